{% macro forget_values(column) %}
  {% set telling = [
    'min', 'max', 'furthest', 'negatives', 'nonzero', 'log_mean', 'log_spread', 'categories', 'totals',
  ] %}
  {% for statistic in telling %}
    {% do column.pop(statistic, none) %}
    {% for window in [column.get('newest'), column.get('arrived'), column.get('recent')] if window is mapping %}
      {% do window.pop(statistic, none) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# A relation's clock and its cursor hold a column's latest value too. #}
{% macro forget_column_values(relation, column) %}
  {% do dex.forget_values(column) %}
  {% if relation.clock and relation.clock.column == column.name %}
    {% do relation.update({'clock': none, 'history': none}) %}
    {% do relation.update({'recent': none}) if relation.recent and not relation.recent.whole_sql %}
  {% endif %}
  {% do relation.update({'cursor': none}) if relation.cursor and relation.cursor.column == column.name %}
{% endmacro %}


{# Leaves a relation of the baseline with only those of its columns that are `shown`. #}
{% macro keep_columns(before, shown) %}
  {% set hidden = before.columns | reject('in', shown) | list %}
  {% for name in hidden %}
    {% do dex.forget_column_values(before, before.columns[name]) %}
    {% for grain in before.grains | list if name in grain.columns %}
      {% do before.grains.remove(grain) %}
    {% endfor %}
  {% endfor %}
  {% do dex.remove_keys(before.columns, hidden) %}
  {% for name, column in (shown.items() if not before.columns else []) %}
    {% do before.columns.update({name: dict(column, nulls=0)}) %}
  {% endfor %}
{% endmacro %}


{# Gives another survey of the same warehouse this one's flags. #}
{% macro share_flags(survey, other) %}
  {% for identifier, relation in other.relations.items() if identifier in survey.relations %}
    {% set flagged = survey.relations[identifier] %}
    {% if flagged.withheld_columns %}
      {% do dex.withhold_columns(relation, relation.columns | reject('in', flagged.columns) | list) %}
    {% endif %}
    {% for name, column in flagged.columns.items() if name in relation.columns %}
      {% do relation.columns[name].update({'pii': column.get('pii'), 'cleared': column.get('cleared')}) %}
    {% endfor %}
  {% endfor %}
  {% do dex.withhold_flagged(other) %}
{% endmacro %}


{# Whether a column of unknown origin could give personal data away. A truth value or a numbered key cannot. #}
{% macro could_be_personal(column) %}
  {{ return(column.family != 'boolean' and not (column.family in ['integer', 'uuid'] and dex.is_identifier(column))) }}
{% endmacro %}
