{# The time column that is likeliest to move when a row changes; none if there is none. #}
{% macro choose_watermark(survey, relation) %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {% set ranked = [] %}
  {% for column in dex.watermark_candidates(relation) %}
    {% do ranked.append([not dex.is_moving_time(column.name), column != declared, loop.index, column]) %}
  {% endfor %}
  {{ return((ranked | min)[-1] if ranked else none) }}
{% endmacro %}


{% macro watermark_sql(survey, column) %}
  {{ return(column.sql if column.family == 'integer' else dex.clock_sql(survey, column).time) }}
{% endmacro %}


{# The relation's column of that name. #}
{% macro probed_column(relation, name) %}
  {% set column = dex.find_column(relation, name) %}
  {% do dex.refuse('request', relation.name ~ ' has no column `' ~ name ~ '`.') if not column %}
  {{ return(column) }}
{% endmacro %}


{# The columns of these families whose values may leave the warehouse. #}
{% macro watermark_candidates(relation, families=['date', 'timestamp', 'instant']) %}
  {% set found = [] %}
  {% for column in relation.columns.values() if column.family in families and not dex.is_flagged(column) %}
    {% do found.append(column) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A probe that fills `mark` with what tells whether the column could be a watermark. #}
{% macro watermark_probe(survey, relation, column, mark) %}
  {% set value = dex.watermark_sql(survey, column) %}
  {% set latest = dex.time_literal(survey.dialect, dex.future_horizon(dex.utc_now())) %}
  {% set is_future = '1 = 0' if column.family == 'integer' else value ~ ' > ' ~ latest %}
  {% set fields = [
    [mark, 'rows', 'count', 'count(*)'],
    [mark, 'nulls', 'count', 'count(*) - count(' ~ value ~ ')'],
    [mark, 'future', 'count', 'count(case when ' ~ is_future ~ ' then 1 end)'],
    [mark, 'values', 'count', 'case when min(' ~ value ~ ') = max(' ~ value ~ ') then 1 else 2 end'],
    [mark, 'newest', 'text', 'max(case when not (' ~ is_future ~ ') then ' ~ value ~ ' end)'],
  ] %}
  {{ return(dex.probe(survey, [relation], fields, relation.sql)) }}
{% endmacro %}


{# The SQL for each of these columns. #}
{% macro probed_columns_sql(relation, names) %}
  {% set columns = [] %}
  {% for name in names %}
    {% do columns.append(dex.probed_column(relation, name).sql) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}
