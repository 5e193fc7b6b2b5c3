{# Adds a grain to the relation and returns the probe that counts, exactly, its surplus rows and its
   rows with a null. As in dbt's tests, nulls never collide in one column, and do in a combination. #}
{% macro grain_probe(survey, relation, names) %}
  {% set grain = {'columns': names} %}
  {% do relation.grains.append(grain) %}
  {{ return(dex.duplicates_probe(survey, relation, grain, relation.sql)) }}
{% endmacro %}


{# The probe that fills a grain's counts from `source`: the relation, with or without a `where`. #}
{% macro duplicates_probe(survey, relation, grain, source) %}
  {% set columns = [] %}
  {% for name in grain.columns %}
    {% set column = relation.columns[name] %}
    {% do columns.append(dex.as_text(survey.dialect, column) if column.family == 'json' else column.sql) %}
  {% endfor %}
  {% set has_null = 'case when ' ~ columns | join(' is null or ') ~ ' is null then 1 else 0 end' %}
  {% set groups = '(select count(*) as n, ' ~ has_null ~ ' as has_null from ' ~ source
    ~ ' group by ' ~ columns | join(', ') ~ ') as t' %}
  {% set can_collide = 'has_null = 0' if columns | length == 1 else '1 = 1' %}
  {{ return(dex.probe(survey, [relation], [
    [grain, 'rows', 'count', 'sum(n)'],
    [grain, 'duplicates', 'count', 'sum(case when ' ~ can_collide ~ ' then n - 1 end)'],
    [grain, 'null_rows', 'count', 'sum(n * has_null)'],
  ], groups)) }}
{% endmacro %}


{% macro is_proven(grain) %}
  {{ return(grain.duplicates == 0 and grain.rows > grain.null_rows) }}
{% endmacro %}


{# The relation's declared grains, with their columns as the catalog spells them, each once. #}
{% macro declared_grains(survey, relation) %}
  {% set found = {} %}
  {% for declared in survey.declared_grains.get(relation.identifier, []) %}
    {% set names = dex.resolve_columns(survey, relation, declared.columns, declared.by) %}
    {% set key = (names or []) | join('\n') %}
    {% if names and (key not in found or found[key].warn_only) %}
      {% do found.update({key: dict(declared, columns=names)}) %}
    {% endif %}
  {% endfor %}
  {{ return(found.values() | list) }}
{% endmacro %}


{# The catalog's names for what a declaration lists, sorted. None, and a note, when one is no column. #}
{% macro resolve_columns(survey, relation, wanted, declared_by) %}
  {% set names = [] %}
  {% for name in wanted %}
    {% set column = dex.find_column(relation, name) %}
    {% if not column %}
      {% set what = relation.identifier ~ ' (' ~ wanted | join(', ') ~ ')' %}
      {% set why = 'It is named by ' ~ declared_by ~ ', but `' ~ name ~ '` is not a column of the relation.' %}
      {% do survey.suppressed.update({what: why}) %}
      {{ return(none) }}
    {% endif %}
    {% do names.append(column.name) %}
  {% endfor %}
  {{ return(names | sort) }}
{% endmacro %}
