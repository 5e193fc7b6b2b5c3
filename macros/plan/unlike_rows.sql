{# Expressions that are equal exactly when two values of the column are. A float's last digits depend on the order
   in which rows were added up, so it goes by its sign and by its logarithm, which keeps about eight digits. #}
{% macro comparable_values(dialect, column, is_float) %}
  {% if not is_float %}
    {{ return([dex.as_text(dialect, column)]) }}
  {% endif %}
  {% set value = dialect.float % column.sql %}
  {{ return([
    'case when ' ~ value ~ ' > 0 then 1 when ' ~ value ~ ' < 0 then -1 when ' ~ value ~ ' = 0 then 0 end',
    'round(ln(nullif(abs(' ~ value ~ '), 0)) * 1e8)',
  ]) }}
{% endmacro %}


{# A FROM item with a row for each distinct row of either SELECT. `surplus` is how much more often the old gives it. #}
{% macro surplus_sql(old_sql, old_values, new_sql, new_values) %}
  {% set sides, names = [], [] %}
  {% for value in old_values %}
    {% do names.append('value_' ~ loop.index) %}
  {% endfor %}
  {% for weight, sql, values in [[1, old_sql, old_values], [-1, new_sql, new_values]] %}
    {% set items = [weight ~ ' as dex_weight'] %}
    {% for value in values %}
      {% do items.append(value ~ ' as ' ~ names[loop.index0]) %}
    {% endfor %}
    {% do sides.append('select ' ~ items | join(', ') ~ ' from (\n' ~ sql ~ '\n) as dex_version') %}
  {% endfor %}
  {% set both = '(' ~ sides | join(' union all ') ~ ') as dex_both' %}
  {% set grouping = ' group by ' ~ names | join(', ') if names else '' %}
  {{ return('(select sum(dex_weight) as surplus from ' ~ both ~ grouping ~ ') as t') }}
{% endmacro %}
