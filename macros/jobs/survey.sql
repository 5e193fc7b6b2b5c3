{# A survey is one look at the project and its warehouse: what the graph says, what the catalog holds,
   and, as its stages run, what was measured. Opening one scans nothing. #}
{% macro open_survey(options, baseline) %}
  {% set warnings, dialect = [], dex.dialect() %}
  {% set settings = dex.read_settings(warnings) %}
  {% set nodes = dex.read_nodes(settings) %}
  {% set survey = {
    'settings': settings,
    'dialect': dialect,
    'nodes': nodes,
    'definitions': dex.read_definitions(nodes),
    'declared': dex.read_declarations(nodes),
    'baseline': baseline,
    'salt': baseline.salt or dex.digest('dex:' ~ project_name),
    'joins': {},
    'verified_joins': options.verified_joins or [],
    'values_free': options.values_free or false,
    'illustrate': options.illustrate or false,
    'shares_views': options.called_from_python and not dialect.metered,
    'stages': [],
    'suppressed': dex.unchecked_here(dialect),
    'unfinished': [],
    'warnings': warnings,
    'reads_layers': options.layers is defined,
    'layers': {},
  } %}
  {% for layer in options.layers or [] %}
    {% do survey.layers.update({layer.vendor: layer}) %}
    {% do dex.add_native_layer(survey, layer) %}
    {% do warnings.extend(layer.problems + layer.notes) %}
  {% endfor %}
  {% do survey.update({'relations': baseline.relations if options.project_only else {} if options.no_warehouse else dex.read_catalog(survey.dialect, dex.watched_schemas(survey, options))}) %}
  {% do dex.match_relations(survey) %}
  {% do dex.set_scope(survey, options) %}
  {% for node in nodes.values() if node.external and dex.in_scope(survey, node.id) %}
    {% do survey.suppressed.update({node.raw.source_name ~ '.' ~ node.name: 'The source is read from outside the warehouse; the models that read it are watched instead.'}) %}
  {% endfor %}
  {{ return(survey) }}
{% endmacro %}


{# [database, schema] of everything that the project uses now, or used at the baseline.
   For the whole warehouse, every allowed schema of those databases. #}
{% macro watched_schemas(survey, options) %}
  {% set schemas = {} %}
  {% for place in survey.nodes.values() | selectattr('identifier') | map(attribute='raw') | list + survey.baseline.get('relations', {}).values() | list %}
    {% do schemas.setdefault((place.database, place.schema)) %}
  {% endfor %}
  {% if not options.whole_warehouse %}
    {{ return(schemas | list) }}
  {% endif %}
  {% set everywhere = [] %}
  {% for database in ([target.get('database')] + schemas | map('first') | list) | unique %}
    {% for schema in options.allowed or [none] %}
      {% do everywhere.append([database, schema]) %}
    {% endfor %}
  {% endfor %}
  {{ return(everywhere) }}
{% endmacro %}


{# Respells each node's identifier as the catalog does, and indexes nodes and declared grains by it.
   `claims` has every node that names a relation; `owners` has the one that builds it, if any does. #}
{% macro match_relations(survey) %}
  {% set spellings = {} %}
  {% for identifier in survey.baseline.get('relations', {}) | list + survey.relations | list %}
    {% do spellings.update({identifier | lower: identifier}) %}
  {% endfor %}
  {% set claims, owners, grains = {}, {}, {} %}
  {% for node in survey.nodes.values() if node.identifier %}
    {% if node.identifier not in survey.relations %}
      {% do node.update({'identifier': spellings.get(node.identifier | lower, node.identifier)}) %}
    {% endif %}
    {% do claims.setdefault(node.identifier, []).append(node) %}
    {% do owners.update({node.identifier: node}) if node.kind != 'source' or node.identifier not in owners %}
  {% endfor %}
  {% for grain in survey.declared.grains if grain.node in survey.nodes %}
    {% do grains.setdefault(survey.nodes[grain.node].identifier, []).append(grain) %}
  {% endfor %}
  {% do survey.update({'claims': claims, 'owners': owners, 'declared_grains': grains, 'spellings': spellings}) %}
{% endmacro %}


{% macro set_scope(survey, options) %}
  {% set select, exclude = dex.as_list(options.select), dex.as_list(options.exclude) %}
  {% set selected = dex.select_objects(survey, select) if select else dex.with_relations(survey, dict.fromkeys(options.built)) if options.built is defined else none %}
  {% if options.schemas %}
    {% set selectors = [] %}
    {% for schema in options.schemas %}
      {% do selectors.append('schema:' ~ schema.split('.')[-1]) %}
    {% endfor %}
    {% set within = dex.select_objects(survey, selectors) %}
    {% set selected = within if selected is none else dict.fromkeys(selected | select('in', within)) %}
  {% endif %}

  {% set excluded = dex.select_objects(survey, exclude) if exclude else {} %}
  {% set unwatched = dex.select_objects(survey, dex.as_list(survey.settings.exclude), must_match=false) if survey.settings.exclude else {} %}
  {% for identifier in survey.relations if identifier in excluded or identifier in unwatched %}
    {% do survey.suppressed.update({identifier: 'It is excluded' ~ (' by vars.dex.exclude.' if identifier in unwatched else '.')}) %}
  {% endfor %}
  {% do excluded.update(unwatched) %}
  {% do survey.update({'selected': selected, 'excluded': excluded, 'unwatched': unwatched, 'narrowed': true if selected is not none or exclude else false}) %}
{% endmacro %}


{# The relations in scope that nothing speaks against reading. #}
{% macro readable_relations(survey) %}
  {% set found = [] %}
  {% for identifier, relation in survey.relations.items() if not relation.unreadable and not relation.skipped %}
    {% do found.append(relation) if (survey.selected is none or identifier in survey.selected) and identifier not in survey.excluded %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro can_join(survey, join) %}
  {% for identifier in [join.child, join.parent] %}
    {% set relation = survey.relations.get(identifier) %}
    {% if not relation or relation.unreadable or relation.skipped or identifier in survey.excluded %}
      {{ return(false) }}
    {% endif %}
  {% endfor %}
  {{ return(true) }}
{% endmacro %}


{# The settings for one relation: the project's, under its node's `meta.dex`. #}
{% macro settings_of(survey, identifier) %}
  {{ return(survey.owners.get(identifier, survey).settings) }}
{% endmacro %}
