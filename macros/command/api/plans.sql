{# How many rows only one of two SELECTs gives, over the columns that they share. A row that is repeated counts each
   time. Each SELECT has its `sql`, and its `columns` as [name, type] pairs. #}
{% macro count_unlike_rows(survey, old, new) %}
  {% set sides = [] %}
  {% for select in [old, new] %}
    {% set columns = dex.planned_columns(survey, select.columns, {}) %}
    {% do sides.append({'sql': '(\n' ~ select.sql ~ '\n) as dex_version', 'columns': columns}) %}
  {% endfor %}
  {% set counts = dex.count_surplus_rows(survey, dex.open_comparison(survey, sides[0], sides[1], [], none)) %}
  {{ return({'only_old': counts.only_a, 'only_new': counts.only_b}) }}
{% endmacro %}


{# The duplicates of a relation's columns `names`, in words, or none if they are unique. #}
{% macro duplicates_of_grain(survey, relation, names) %}
  {% set spelt = [] %}
  {% for name in names %}
    {% do spelt.append(dex.find_column(relation, name).name) %}
  {% endfor %}
  {% set measured = dict(relation, grains=[]) %}
  {% do dex.run_batch([dex.grain_probe(survey, measured, spelt)]) %}
  {% set grain = measured.grains[0] %}
  {{ return(dex.duplicates_in(grain) if grain.duplicates else none) }}
{% endmacro %}


{# What a profile suggests that a model means. `sql_grain` is what its own SQL makes unique, if anything. #}
{% macro draft_declaration(profile, sql_grain) %}
  {% set grain, withheld = none, {} %}
  {% if sql_grain and profile.row_count %}
    {% set grain = {'columns': sql_grain, 'evidence': 'Its SQL groups or deduplicates on it.'} %}
  {% elif profile.row_count < 2 %}
    {% set withheld = {'grain': 'Too few rows prove one.'} %}
  {% elif profile.grain %}
    {% set evidence = 'An exact count of ' ~ dex.counted(profile.row_count, 'row') ~ ' finds no duplicate.' %}
    {% set grain = {'columns': profile.grain, 'evidence': evidence} %}
  {% else %}
    {% set withheld = {'grain': 'No column, pair or triple that was tried is unique.'} %}
  {% endif %}

  {% set columns = {} %}
  {% for column in profile.columns %}
    {% set role, evidence = dex.draft_role(column, grain.columns if grain else []) %}
    {% set unit = dex.draft_unit(column) if role == 'measure' else {} %}
    {% do columns.update({column.name: dict({'role': role, 'evidence': evidence}, **unit)}) %}
  {% endfor %}
  {{ return({'grain': grain, 'columns': columns, 'withheld': withheld}) }}
{% endmacro %}


{# What reads these `columns` of the model `id`, at any distance. #}
{% macro reach_of_columns(survey, id, columns) %}
  {% set reach = dex.column_reach(survey, [id], columns) %}
  {{ return({'ids': reach.ids, 'metrics': reach.metrics, 'unknown': reach.unknown}) }}
{% endmacro %}


{# Those of the `models`, by name, whose own rows `column` is named after. #}
{% macro owners_of_key(models, column) %}
  {% set owners = [] %}
  {% for name in models if dex.names_own_rows({'name': name}, column) %}
    {% do owners.append(name) %}
  {% endfor %}
  {{ return(owners) }}
{% endmacro %}
