{# [role, evidence] for a column of a profile. #}
{% macro draft_role(column, grain) %}
  {% set most_values_of_a_dimension = 50 %}
  {% if column.name in grain %}
    {{ return(['key', 'It is in the grain.']) }}
  {% elif column.is_identifier and dex.name_words(column.name).endswith(('_id', '_key', 'sku')) %}
    {{ return(['foreign_key', 'It is named like a key, and is not in the grain.']) }}
  {% elif column.family in ['date', 'timestamp', 'instant'] %}
    {{ return(['time', 'Its type is ' ~ column.data_type ~ '.']) }}
  {% elif column.family in ['integer', 'decimal', 'float'] and not column.is_identifier %}
    {{ return(['measure', 'It is a number that identifies nothing.']) }}
  {% elif column.distinct_count and column.distinct_count <= most_values_of_a_dimension and not column.is_unique %}
    {{ return(['dimension', 'It has ' ~ dex.counted(column.distinct_count, 'value') ~ '.']) }}
  {% endif %}
  {{ return(['attribute', 'No other role fits.']) }}
{% endmacro %}


{# A measure's `unit` and `unit_evidence`, or an empty dict. #}
{% macro draft_unit(column) %}
  {% set words = dex.name_words(column.name).split('_') %}
  {% set is_never_negative = column.min_value is number and column.max_value is number and column.min_value >= 0 %}
  {% set is_named_percent = words | select('in', ['pct', 'percent', 'percentage']) | first %}
  {% if is_never_negative and column.max_value > 0 and column.max_value <= 1 and column.family != 'integer' %}
    {{ return({'unit': 'fraction', 'unit_evidence': 'Every value is from 0 to 1.'}) }}
  {% elif is_never_negative and column.max_value <= 100 and is_named_percent %}
    {{ return({'unit': 'percent', 'unit_evidence': 'Its name says so, and every value is from 0 to 100.'}) }}
  {% elif words[-1] in ['cents', 'usd', 'eur', 'gbp', 'seconds', 'minutes', 'days', 'kg'] %}
    {{ return({'unit': words[-1], 'unit_evidence': 'Its name says so.'}) }}
  {% endif %}
  {{ return({}) }}
{% endmacro %}
