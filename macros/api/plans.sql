{# How many rows only one of two SELECTs gives, over the columns that they share. A row that is repeated counts each
   time. Each SELECT has its `sql`, and its `columns` as [name, type] pairs. #}
{% macro count_unlike_rows(survey, old, new) %}
  {% set old_columns = dex.planned_columns(survey, old.columns, {}) %}
  {% set new_columns = dex.planned_columns(survey, new.columns, {}) %}
  {% set old_values, new_values = [], [] %}
  {% for name, column in old_columns.items() %}
    {% set later = dex.find_column({'columns': new_columns}, name) %}
    {% if later %}
      {% set are_floats = column.family == 'float' and later.family == 'float' %}
      {% do old_values.extend(dex.comparable_values(survey.dialect, column, are_floats)) %}
      {% do new_values.extend(dex.comparable_values(survey.dialect, later, are_floats)) %}
    {% endif %}
  {% endfor %}

  {% set counts = {} %}
  {% set fields = [
    [counts, 'only_old', 'count', 'coalesce(sum(case when surplus > 0 then surplus end), 0)'],
    [counts, 'only_new', 'count', 'coalesce(sum(case when surplus < 0 then -surplus end), 0)'],
  ] %}
  {% do dex.run_batch([dex.probe(survey, [], fields, dex.surplus_sql(old.sql, old_values, new.sql, new_values))]) %}
  {{ return(counts) }}
{% endmacro %}


{# Two versions of a model, each with a `select` and `columns`: how each measure's total moves and, matched
   on the first grain that holds in the old one, how many rows change in each column. #}
{% macro compare_versions(survey, old, new, keys) %}
  {% set grain = dex.matching_grain(survey, old, new, keys) %}
  {% set result = {
    'grain': grain,
    'matched_rows': none,
    'rows_added': none,
    'rows_removed': none,
    'changes': [],
    'reason': none if grain else 'No grain holds in the old rows, so they cannot be matched.',
  } %}
  {% for name, column in new.columns.items() if name in old.columns and name not in (grain or []) %}
    {% do result.changes.append({
      'name': name,
      'retyped': old.columns[name].family != column.family,
      'changed_rows': none,
      'total_before': none,
      'total_after': none,
    }) %}
  {% endfor %}

  {% set probes = dex.total_probes(survey, old, new, result.changes) %}
  {% if grain %}
    {% do probes.append(dex.matched_rows_probe(survey, old, new, result)) %}
  {% endif %}
  {% do dex.run_batch(probes) if probes %}
  {{ return(result) }}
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
