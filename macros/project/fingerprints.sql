{# What each node says, as {unique_id: record}: hashes of its code, config, macros and vars, and its tests. #}
{% macro fingerprint_nodes(nodes) %}
  {% set meaningful = [
    'materialized', 'unique_key', 'incremental_strategy', 'incremental_predicates', 'on_schema_change',
    'sql_header', 'strategy', 'updated_at', 'check_cols', 'event_time',
  ] + dex.hook_keys() %}
  {% set reader, unfilled = dex.graph_reader(), dex.unfilled_config() %}
  {% set tests = dex.test_labels(nodes) %}
  {% set known_macros, known_vars = {}, {} %}
  {% set records = {} %}
  {% for id, node in nodes.items() if node.kind in ['model', 'snapshot', 'seed', 'source'] %}
    {% set record = {'id': id, 'kind': node.kind, 'name': node.name, 'identifier': node.identifier} %}
    {% if node.kind in ['model', 'snapshot'] %}
      {% set raw = node.raw %}
      {% set config = {} %}
      {% for key in meaningful if raw.config.get(key) or key in unfilled %}
        {% do config.update({key: dex.digest(tojson(raw.config.get(key) or unfilled[key], sort_keys=true))}) %}
      {% endfor %}
      {% set code = (dex.canonical_python if raw.language == 'python' else dex.canonical_code)(raw.raw_code) %}
      {% set macros = dex.macro_hashes(raw.depends_on.macros, known_macros) %}
      {% set codes = [raw.raw_code] %}
      {% for macro_id in macros %}
        {% do codes.append(known_macros[macro_id].text) %}
      {% endfor %}
      {% do record.update({
        'code': dex.digest(code),
        'read_by': reader,
        'config': config,
        'clock_config': dex.clock_config_hashes(raw, config, codes) if config | length > 1 else none,
        'macros': macros,
        'vars': dex.variable_hashes(raw.package_name, codes, known_vars),
      }) %}
    {% endif %}
    {% do record.update({'tests': tests.get(id, []) | sort, 'declaration': dex.declaration_hashes(node) or none}) %}
    {% do records.update({id: record}) %}
  {% endfor %}
  {{ return(records) }}
{% endmacro %}


{# {node id: labels such as `unique(order_id)`}. A test's own id changes with how its YAML is spelt. #}
{% macro test_labels(nodes) %}
  {% set labels = {} %}
  {% for test in graph.nodes.values() if test.resource_type == 'test' %}
    {% set generic = test.get('test_metadata') %}
    {% if generic %}
      {% set column = test.column_name or generic.kwargs.get('column_name') %}
      {% set subject = column or generic.kwargs.get('combination_of_columns') or [] %}
      {% set label = generic.name ~ '(' ~ (subject if subject is string else subject | sort | join(', ')) ~ ')' %}
    {% else %}
      {% set label = test.name %}
    {% endif %}
    {% do labels.setdefault(dex.tested_node(test, nodes), []).append(label) %}
  {% endfor %}
  {{ return(labels) }}
{% endmacro %}


{# One hash for a model's SQL and the macros that it reaches. #}
{% macro code_hash(code, macros) %}
  {{ return(dex.digest(dex.canonical_code(code) ~ tojson(dex.macro_hashes(macros, {})))) }}
{% endmacro %}
