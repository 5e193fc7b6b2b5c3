{# The SQL for a value as a column would store it. `type` is spelt as the catalog spells it. #}
{% macro cast_sql(dialect, value, type) %}
  {{ return(adapter.dispatch('dex_cast_sql', 'dex')(dialect, value, type)) }}
{% endmacro %}


{% macro default__dex_cast_sql(dialect, value, type) %}
  {{ return(dialect.cast % (value, type)) }}
{% endmacro %}


{# A column may be NUMERIC(12, 2), but a cast takes no parameters. #}
{% macro bigquery__dex_cast_sql(dialect, value, type) %}
  {% set name, has_parameters, _ = type.partition('(') %}
  {% set cast = dialect.cast % (value, name) %}
  {% set parsed = dex.read_type(type) %}
  {{ return('round(' ~ cast ~ ', ' ~ parsed.size[1] ~ ')' if has_parameters and parsed.family == 'decimal' else cast) }}
{% endmacro %}


{# The catalog says `numeric` whatever the scale, and in a cast that means a scale of 0. #}
{% macro redshift__dex_cast_sql(dialect, value, type) %}
  {{ return(dialect.cast % (value, 'decimal(38, 10)' if type | lower == 'numeric' else type)) }}
{% endmacro %}
