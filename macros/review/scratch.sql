{% macro review_schema_sql(survey, database, schema) %}
  {% set parts = [] %}
  {% for part in [database if survey.dialect.schema_takes_database else none, schema] if part %}
    {% do parts.append(dex.quote_name(survey.dialect, part)) %}
  {% endfor %}
  {{ return(parts | join('.')) }}
{% endmacro %}


{# A model's Jinja looks at scratch tables through another connection, which sees only what is committed. #}
{% macro execute_and_commit(survey, sql) %}
  {% do dex.execute_sql(sql) %}
  {% do dex.execute_sql(survey.dialect.commit) if survey.dialect.commit %}
{% endmacro %}
