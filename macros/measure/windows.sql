{# What orders a relation's rows by arrival, as {column, last}: its clock, else an integer key. #}
{% macro choose_cursor(relation) %}
  {% if relation.clock and relation.clock.last %}
    {% set cursor = {'column': relation.clock.column, 'last': relation.clock.last} %}
    {{ return(dict(cursor, expression=relation.clock.expression) if relation.clock.expression else cursor) }}
  {% endif %}
  {% for grain in relation.grains if grain.columns | length == 1 and dex.is_proven(grain) %}
    {% set column = relation.columns[grain.columns[0]] %}
    {% if column.family == 'integer' and column.max is integer %}
      {{ return({'column': column.name, 'last': column.max}) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The newest 2% of the rows, and at least 20. Ties are all in, so the window is the same on every run. #}
{% macro newest_window(survey, relation, cursor) %}
  {% set sql = dex.cursor_sql(survey, dex.time_column(survey, relation, cursor)) %}
  {% set size = [20, relation.rows // 50] | max %}
  {% set times = 'select ' ~ sql.time ~ ' as v from ' ~ relation.sql ~ ' where ' ~ sql.real %}
  {% set start = '(select min(v) from (' ~ times ~ ' order by 1 desc limit ' ~ size ~ ') as n)' %}
  {{ return({'name': 'newest', 'where': sql.real ~ ' and ' ~ sql.time ~ ' >= ' ~ start}) }}
{% endmacro %}


{# The rows past the baseline's last one. #}
{% macro arrived_window(survey, relation, cursor) %}
  {% set sql = dex.cursor_sql(survey, dex.time_column(survey, relation, cursor)) %}
  {% set last = cursor.last if cursor.last is integer else dex.time_literal(survey.dialect, cursor.last) %}
  {{ return({'name': 'arrived', 'where': sql.real ~ ' and ' ~ sql.time ~ ' > ' ~ last}) }}
{% endmacro %}


{% macro cursor_sql(survey, column) %}
  {% if column.family == 'integer' %}
    {{ return({'time': column.sql, 'real': column.sql ~ ' is not null'}) }}
  {% endif %}
  {{ return(dex.clock_sql(survey, column)) }}
{% endmacro %}
