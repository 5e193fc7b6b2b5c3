{# The dbt graph as {unique_id: node}, tests aside. A node keeps dbt's own record under `raw`. #}
{% macro read_nodes(settings) %}
  {% set nodes = {} %}
  {% for group in ['sources', 'nodes', 'semantic_models', 'metrics', 'saved_queries', 'exposures'] %}
    {% for id, raw in graph[group].items() if raw.resource_type not in ['test', 'unit_test', 'operation', 'analysis'] %}
      {% do nodes.update({id: dex.read_node(raw, settings)}) %}
    {% endfor %}
  {% endfor %}

  {% set builders = {} %}
  {% for node in nodes.values() if node.identifier and node.kind != 'source' %}
    {% do builders.update({node.identifier | lower: node.id}) %}
  {% endfor %}
  {% for node in nodes.values() %}
    {# A source may name a table that a seed or a model of the same project builds. #}
    {% set builder = builders.get(node.identifier | lower) if node.kind == 'source' %}
    {% set is_exposure = node.kind == 'exposure' %}
    {% set reads = dex.exposure_parents(node.raw) if is_exposure else node.raw.get('depends_on', {}).get('nodes', []) %}
    {% for parent in ([builder] if builder else reads) if parent in nodes %}
      {% do node.parents.append(parent) %}
      {% do nodes[parent].children.append(node.id) %}
    {% endfor %}
  {% endfor %}
  {{ return(nodes) }}
{% endmacro %}


{% macro read_node(raw, settings) %}
  {% set kind = raw.resource_type | string %}
  {% set config = raw.config or {} %}
  {% set meta = dex.meta_of(raw) %}
  {% set own = meta.get('dex') or {} %}
  {% if own is not mapping %}
    {% do dex.refuse('configuration', 'meta.dex of ' ~ raw.name ~ ' must be a mapping.') %}
  {% endif %}
  {# dbt-duckdb reads such a source from a file or a plugin, so it is in no catalog. #}
  {% set external = kind == 'source' and ['external_location', 'plugin'] | select('in', dict(config, **meta)) | list %}
  {% set is_relation = kind in ['source', 'model', 'seed', 'snapshot'] and config.materialized != 'ephemeral' %}
  {% set stored = is_relation and not external %}
  {{ return({
    'id': raw.unique_id,
    'kind': kind,
    'name': raw.name ~ ('.v' ~ raw.version if kind == 'model' and raw.version is not none else ''),
    'identifier': dex.identifier_of(raw.database, raw.schema, raw.identifier or raw.alias) if stored else none,
    'external': true if external else false,
    'meta': own,
    'settings': dex.override_settings(settings, own, raw.name ~ ': meta.dex') if own else settings,
    'parents': [],
    'children': [],
    'raw': raw,
  }) }}
{% endmacro %}


{# A node's meta: its config's, over its own, over its source's. #}
{% macro meta_of(raw) %}
  {% set configured = (raw.config or {}).get('meta') or {} %}
  {{ return(dict(raw.get('source_meta') or {}, **dict(raw.get('meta') or {}, **configured))) }}
{% endmacro %}


{% macro identifier_of(database, schema, name) %}
  {{ return([database, schema, name] | select | join('.')) }}
{% endmacro %}


{# Every id reached from `ids` along `edge` ('parents' or 'children'), `ids` included, as
   {id: distance}. A `depth` other than 0 is the furthest to go. #}
{% macro reachable(nodes, ids, edge, depth=0) %}
  {% set seen = dict.fromkeys(ids, 0) %}
  {% set queue = ids | list %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set id = queue[position] %}
    {% for next in nodes[id][edge] if next not in seen and (not depth or seen[id] < depth) %}
      {% do seen.setdefault(next, seen[id] + 1) %}
      {% do queue.append(next) %}
    {% endfor %}
  {% endfor %}
  {{ return(seen) }}
{% endmacro %}


{# Lower-cased identifiers that the project writes but that are no node's own relation. #}
{% macro side_relations() %}
  {% set found = [] %}
  {% for raw in graph.nodes.values() if raw.config.store_failures or raw.config.store_failures_as or raw.version %}
    {% do found.append(dex.identifier_of(raw.database, raw.schema, raw.name if raw.version else raw.alias)) %}
  {% endfor %}
  {% for query in graph.saved_queries.values() %}
    {% for export in query.exports %}
      {% set to = export.config %}
      {% set database, schema = to.database or target.get('database'), to.schema_name or target.schema %}
      {% do found.append(dex.identifier_of(database, schema, to.alias or export.name)) %}
    {% endfor %}
  {% endfor %}
  {{ return(found | map('lower') | list) }}
{% endmacro %}
