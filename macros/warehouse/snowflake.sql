{# Snowflake's regexp_like must match the whole text, and regexp_instr need not. #}
{% macro snowflake__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    merge_strategy='merge',
    float_is_double=true,
    timestamp='cast(%s as timestamp_ntz)',
    utc="cast(convert_timezone('UTC', %s) as timestamp_ntz)",
    single='cast(to_varchar(%s, \'9.999999EEEE\') as double)',
    distinct_estimate='approx_count_distinct(%s)',
    matches="(regexp_instr(%s, '%s') > 0)",
  )) }}
{% endmacro %}


{# `data_type` says NUMBER for whole numbers and decimals alike. #}
{% macro snowflake__dex_catalog_sql(database, schemas) %}
  {% set number = "'NUMBER(' || c.numeric_precision || ',' || c.numeric_scale || ')'" %}
  {% set data_type = "case when c.data_type = 'NUMBER' then " ~ number ~ ' else c.data_type end as data_type' %}
  {{ return(dex.default__dex_catalog_sql(database, schemas) | replace('c.data_type', data_type)) }}
{% endmacro %}


{% macro snowflake__dex_relation_rows(survey) %}
  {% set sql %}
    select table_catalog, table_schema, table_name, row_count, null as definition
    from {{ api.Relation.create(database=target.get('database')) }}.information_schema.tables
    where table_type = 'BASE TABLE'
  {% endset %}
  {{ return(dex.fetch_rows(sql)) }}
{% endmacro %}


{% macro snowflake__dex_scratch_sql() %}
  {{ return(dict(dex.own_scratch_schema(), columns='describe view %(sql)s', hash='hash(%s)')) }}
{% endmacro %}


{% macro snowflake__dex_text_literal(text) %}
  {{ return(dex.backslash_literal(text)) }}
{% endmacro %}
