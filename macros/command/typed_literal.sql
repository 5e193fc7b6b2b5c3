{# The SQL for a value of a type family. `text` spells the value, and none stands for null. #}
{% macro typed_literal(dialect, family, text) %}
  {% if text is none %}
    {% set value = 'null' %}
  {% elif family in ['text', 'date', 'timestamp'] %}
    {% set value = dex.text_literal(text) %}
  {% else %}
    {% set value = text %}
  {% endif %}

  {% set casts = {
    'integer': dialect.bigint,
    'float': dialect.float,
    'text': dialect.text,
    'timestamp': dialect.timestamp,
  } %}
  {% set types = {'decimal': 'decimal(12, 2)', 'boolean': 'boolean', 'date': 'date'} %}
  {{ return(casts[family] % value if family in casts else dex.cast_sql(dialect, value, types[family])) }}
{% endmacro %}
