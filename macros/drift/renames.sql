{# Evidence that something new is something old under another name. #}

{# One schema, the same columns in the same order, and about as many rows. #}
{% macro same_table(old, new) %}
  {# Loads go on after a rename, but a table that grew more than this may well be another. #}
  {% set most_growth = 1.2 %}
  {% if not (old.schema == new.schema and old.rows and new.rows) %}
    {{ return(false) }}
  {% endif %}
  {% set old_types = old.columns.values() | map(attribute='type') | list %}
  {% set new_types = new.columns.values() | map(attribute='type') | list %}
  {% set has_same_columns = old.columns | list == new.columns | list and old_types == new_types %}
  {{ return(has_same_columns and new.rows >= old.rows and new.rows <= old.rows * most_growth) }}
{% endmacro %}


{# The same place among the columns, the same type and like statistics. A column with no values proves nothing. #}
{% macro same_column(before, old, now, new) %}
  {% set has_values = before.rows and now.rows and new.nulls is number and old.nulls < before.rows %}
  {% if not has_values or dex.compare_types(old.type, new.type) != 'same' %}
    {{ return(false) }}
  {% endif %}
  {{ return(
    dex.has_same_place(before, old, now, new)
    and dex.has_like_statistics(before, old, now, new)
    and dex.has_like_minimum(before, old, now, new)
  ) }}
{% endmacro %}


{# The same number of columns comes before it, or the same ones of those that both states have. #}
{% macro has_same_place(before, old, now, new) %}
  {% set old_names, new_names = before.columns | list, now.columns | list %}
  {% set earlier_then = old_names[:old_names.index(old.name)] %}
  {% set earlier_now = new_names[:new_names.index(new.name)] %}
  {% set kept_then = earlier_then | select('in', new_names) | list %}
  {% set kept_now = earlier_now | select('in', old_names) | list %}
  {{ return(earlier_then | length == earlier_now | length or kept_then == kept_now) }}
{% endmacro %}


{# Whether the statistics differ by no more than the relation's growth explains. #}
{% macro has_like_statistics(before, old, now, new) %}
  {# Rows are also updated in place, which moves a statistic a little with no growth at all. #}
  {% set least_slack = 0.02 %}
  {% set slack = least_slack + (now.rows / before.rows - 1) | abs %}
  {# Distinct counts are estimates, so they get twice the room. #}
  {% set margins = {
    'distinct': 2 * slack * old.get('distinct', 0),
    'length': slack * old.get('length', 0),
    'log_mean': slack,
    'log_spread': slack,
  } %}
  {% for statistic, margin in margins.items() if old[statistic] is number and new[statistic] is number %}
    {% if (new[statistic] - old[statistic]) | abs > margin %}
      {{ return(false) }}
    {% endif %}
  {% endfor %}
  {{ return((new.nulls / now.rows - old.nulls / before.rows) | abs <= slack) }}
{% endmacro %}


{# Unless rows were lost, the least value stays, or new rows bring a lower number. #}
{% macro has_like_minimum(before, old, now, new) %}
  {% if old.get('min') is none or new.get('min') is none or now.rows < before.rows %}
    {{ return(true) }}
  {% endif %}
  {% set is_lower = new.min is number and old.min is number and new.min < old.min %}
  {{ return(new.min == old.min or (is_lower and now.rows > before.rows)) }}
{% endmacro %}
