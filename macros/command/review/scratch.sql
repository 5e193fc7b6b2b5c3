{# A model's Jinja looks at scratch tables through another connection, which sees only what is committed. #}
{% macro execute_and_commit(survey, sql) %}
  {% do dex.execute_sql(sql) %}
  {% do dex.execute_sql(survey.dialect.commit) if survey.dialect.commit %}
{% endmacro %}
