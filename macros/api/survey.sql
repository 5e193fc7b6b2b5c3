{# A survey is one look at the project and its warehouse: what the graph says, what the catalog holds,
   and, as its stages run, what was measured. Opening one scans nothing.
   With `options.only_schemas`, as [database, schema] pairs, it sees those, and no node or setting of the project. #}
{% macro open_survey(options, baseline) %}
  {% set warnings = [] %}
  {% set dialect = dex.dialect() %}
  {% set settings = dex.default_settings() if options.only_schemas else dex.read_settings(warnings) %}
  {% set nodes = {} if options.only_schemas else dex.read_nodes(settings) %}
  {% set survey = {
    'settings': settings,
    'dialect': dialect,
    'nodes': nodes,
    'definitions': dex.read_definitions(nodes),
    'declared': dex.read_declarations(nodes),
    'baseline': baseline,
    'replaced_baseline': {},
    'salt': baseline.salt or dex.digest('dex:' ~ project_name),
    'joins': {},
    'verified_joins': options.verified_joins or [],
    'values_free': options.values_free or false,
    'illustrate': options.illustrate or false,
    'shares_views': true if options.called_from_python and not dialect.metered else false,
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

  {% do dex.read_relations(survey, options) %}
  {% do dex.match_relations(survey) %}
  {% do dex.set_scope(survey, options) %}

  {% set why = 'The source is read from outside the warehouse; the models that read it are watched instead.' %}
  {% for node in nodes.values() if node.external and dex.in_scope(survey, node.id) %}
    {% do survey.suppressed.update({node.raw.source_name ~ '.' ~ node.name: why}) %}
  {% endfor %}
  {% for node in nodes.values() if node.out_of_reach and dex.in_scope(survey, node.id) %}
    {% do dex.leave_unfinished(survey, node.raw.source_name ~ '.' ~ node.name, node.out_of_reach) %}
  {% endfor %}
  {{ return(survey) }}
{% endmacro %}


{# An envelope that names the connection, for a command to fill. #}
{% macro open_envelope() %}
  {{ return(dex.empty_envelope()) }}
{% endmacro %}


{# Refuses a target whose name, database or schema looks like production. #}
{% macro require_dev_target() %}
  {% for part in ['name', 'database', 'schema'] if target[part] %}
    {# `main` is a production target's name, but also DuckDB's default schema. #}
    {% set words = 'prod|production|prd|live' ~ ('|release|main|master' if part == 'name') %}
    {% set production = '(^|_)(?<!non_)(?<!pre_)(' ~ words ~ ')\\d*(_|$)' %}
    {% if modules.re.search(production, dex.name_words(target[part])) %}
      {% do dex.refuse(
        'guard',
        'The target\'s ' ~ part ~ ', `' ~ target[part] ~ '`, looks like production, and dex builds only on dev.'
        ~ ' Pick another with --target.'
      ) %}
    {% endif %}
  {% endfor %}
{% endmacro %}
