{# A lint's job, with the ids of the `models` in scope. The dex command fills `scope`, `codes` and `problems`.
   `unreachable` says why the warehouse cannot be read, if it cannot. #}
{% macro open_lint(options, unreachable=none) %}
  {% set survey = dex.open_survey(dict(dex.read_options(options), no_warehouse=unreachable is not none), {}) %}
  {# A lint reads no source's rows, so it misses nothing of one that is external. #}
  {% for node in survey.nodes.values() if node.external %}
    {% do survey.suppressed.pop(node.raw.source_name ~ '.' ~ node.name, none) %}
  {% endfor %}
  {% if unreachable is not none and graph.sources %}
    {% do dex.leave_unfinished(survey, 'the columns of raw tables', unreachable) %}
  {% endif %}
  {% set models = [] %}
  {% for node in survey.nodes.values() if node.kind == 'model' and dex.in_scope(survey, node.id) %}
    {% do models.append(node.id) %}
  {% endfor %}
  {{ return({
    'options': options,
    'surveys': [survey],
    'judge': 'judge_lint',
    'models': models,
    'scope': [],
    'codes': [],
    'problems': [],
  }) }}
{% endmacro %}


{# Those of a model's column `names` that have no `meta.dex.pii`, less any that a pivot names after personal data. #}
{% macro unclassified_columns(survey, id, identifier, names) %}
  {% set node = survey.nodes[id] %}
  {% set classified = [] %}
  {% for name, meaning in dex.column_meanings(node).items() if meaning.get('pii') is not none %}
    {% do classified.append(name.strip('"') | lower) %}
  {% endfor %}

  {% set relation = {'name': node.raw.name, 'columns': dict.fromkeys(names)} %}
  {% do dex.withhold_value_names(dict(survey.relations, **{identifier: relation})) %}

  {% set found = [] %}
  {% for name in names if name in relation.columns and name | lower not in classified %}
    {% do found.append(name) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
