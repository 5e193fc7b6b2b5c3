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
    {% if names and (names | join('\n') not in found or found[names | join('\n')].warn_only) %}
      {% do found.update({names | join('\n'): dict(declared, columns=names)}) %}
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
      {% do survey.suppressed.update({
        relation.identifier ~ ' (' ~ wanted | join(', ') ~ ')': 'It is named by ' ~ declared_by ~ ', but `' ~ name ~ '` is not a column of the relation.',
      }) %}
      {{ return(none) }}
    {% endif %}
    {% do names.append(column.name) %}
  {% endfor %}
  {{ return(names | sort) }}
{% endmacro %}


{# Identifier columns whose estimated distinct count comes near the row count. Estimates can be a
   third off, so the bar is low: it only chooses what to count exactly. #}
{% macro candidate_keys(relation) %}
  {% set found = [] %}
  {% for column in relation.columns.values() if relation.rows > 1 and column.nulls == 0 and column.distinct is number and column.distinct >= relation.rows / 2 %}
    {% do found.append([column.name]) if dex.is_identifier(column) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# For a relation with no key so far: the likeliest few pairs of identifier columns. #}
{% macro candidate_pairs(relation) %}
  {% set parts = [] %}
  {% for column in relation.columns.values() if column.nulls == 0 and column.distinct is number and column.distinct > 1 %}
    {% do parts.append(column) if dex.is_identifier(column) %}
  {% endfor %}
  {{ return(dex.likeliest_combinations(relation, parts, 2, 4)) }}
{% endmacro %}


{# Up to `most` combinations of `size` of the first `parts` that have enough values to be a key, smallest first. #}
{% macro likeliest_combinations(relation, parts, size, most) %}
  {% set found = [] %}
  {% for columns in dex.combinations(parts[:8], size) %}
    {% set product = namespace(values=1) %}
    {% for column in columns %}
      {% set product.values = product.values * column.distinct %}
    {% endfor %}
    {% set exact = columns | rejectattr('exact') | list | length == 0 %}
    {% do found.append([product.values, columns | map(attribute='name') | sort]) if product.values >= relation.rows / (1 if exact else 2) %}
  {% endfor %}
  {{ return((found | sort | map('last') | list)[:most]) }}
{% endmacro %}


{# dbt has deprecated `modules.itertools`. #}
{% macro combinations(items, size) %}
  {% set found = [[]] if size == 0 else [] %}
  {% for item in items if size %}
    {% for rest in dex.combinations(items[loop.index:], size - 1) %}
      {% do found.append([item] + rest) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# In a small table with a key of its own, a reference to something else may merely not have repeated yet. #}
{% macro unique_by_chance(relation, grain) %}
  {% set own = [] %}
  {% for other in relation.grains if other.columns | length == 1 and dex.is_proven(other) and dex.names_own_rows(relation, other.columns[0]) %}
    {% do own.append(other.columns) %}
  {% endfor %}
  {{ return(relation.rows < 200 and own and grain.columns not in own and dex.name_words(grain.columns[0]).endswith('_id')) }}
{% endmacro %}
