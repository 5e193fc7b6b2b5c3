{# The stages that prove a profile's keys, once the column statistics are in. #}

{# Exact counts where an estimate was made and is not good enough: near the row count, or small. #}
{% macro list_exact_counts(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) %}
    {% for column in relation.columns.values() %}
      {% do dex.flag_by_shape(relation, column) %}
      {% set is_estimate = column.distinct is number and not column.exact %}
      {% set is_nearly_unique = is_estimate and column.distinct >= relation.rows / 2 %}
      {% if (is_estimate and column.distinct < 1000) or (is_nearly_unique and dex.key_rank(relation, column)) %}
        {% do column.update({'exact': true}) %}
        {% set field = [column, 'distinct', 'count', 'count(distinct ' ~ column.sql ~ ')'] %}
        {% do probes.append(dex.probe(survey, [relation], [field], relation.sql)) %}
      {% endif %}
    {% endfor %}
    {% for grain in dex.declared_grains(survey, relation) if grain.columns | length > 1 %}
      {% do probes.append(dex.grain_probe(survey, relation, grain.columns)) %}
    {% endfor %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro list_key_pairs(survey) %}
  {{ return(dex.list_composite_keys(survey, 2)) }}
{% endmacro %}


{% macro list_key_triples(survey) %}
  {{ return(dex.list_composite_keys(survey, 3)) }}
{% endmacro %}


{# For relations with no identifier or combination proven so far, the likeliest combinations of `size` columns. #}
{% macro list_composite_keys(survey, size) %}
  {% set probes = [] %}
  {% set combination_rank, most_tried = 3, 6 %}
  {% for relation in dex.readable_relations(survey) if relation.rows > 1 %}
    {% if not dex.profile_keys(relation) | selectattr(0, 'le', combination_rank) | first %}
      {% set ranked = [] %}
      {% for column in relation.columns.values() if column.nulls == 0 and column.distinct is number %}
        {% set rank = column.distinct > 1 and column.distinct < relation.rows and dex.key_rank(relation, column) %}
        {% do ranked.append([rank, loop.index, column]) if rank %}
      {% endfor %}
      {% set parts = ranked | sort | map('last') | list %}
      {% set tried = relation.grains | map(attribute='columns') | list %}
      {% for names in dex.likeliest_combinations(relation, parts, size, most_tried) if names not in tried %}
        {% do probes.append(dex.grain_probe(survey, relation, names)) %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# How well a column could name rows, 1 being best; none for a measure or a timestamp, which are unique by accident. #}
{% macro key_rank(relation, column) %}
  {% if dex.is_identifier(column) %}
    {{ return(1 if dex.names_own_rows(relation, column.name) else 2) }}
  {% endif %}
  {% set periods = '(^|_)(year|quarter|month|week|day|hour|date|version|position|index)$' %}
  {% set is_period = column.family != 'float' and modules.re.search(periods, dex.name_words(column.name)) %}
  {% set is_label = column.family in ['text', 'boolean'] and (column.length or 0) < 80 %}
  {{ return(4 if column.family == 'date' or is_period else 5 if is_label else none) }}
{% endmacro %}


{# [rank, columns] for each key that exact counts prove, best first. #}
{% macro profile_keys(relation) %}
  {% set keys = [] %}
  {% for column in relation.columns.values() if relation.rows and column.exact and column.distinct == relation.rows %}
    {% set rank = dex.key_rank(relation, column) %}
    {% do keys.append([rank, [column.name]]) if rank %}
  {% endfor %}
  {% for grain in relation.grains if dex.is_proven(grain) and not grain.null_rows %}
    {% do keys.append([3, grain.columns]) %}
  {% endfor %}
  {{ return(keys | sort(attribute='0')) }}
{% endmacro %}
