{# Snowflake's regexp_like must match the whole text, and regexp_instr need not. #}
{% macro snowflake__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    timestamp='cast(%s as timestamp_ntz)',
    utc="cast(convert_timezone('UTC', %s) as timestamp_ntz)",
    single='cast(to_varchar(%s, \'9.999999EEEE\') as double)',
    distinct_estimate='approx_count_distinct(%s)',
    matches="(regexp_instr(%s, '%s') > 0)",
  )) }}
{% endmacro %}


{# `data_type` says NUMBER for whole numbers and decimals alike. #}
{% macro snowflake__dex_catalog_sql(database, schemas) %}
  {{ return(dex.default__dex_catalog_sql(database, schemas) | replace(
    'c.data_type', "case when c.data_type = 'NUMBER' then 'NUMBER(' || c.numeric_precision || ',' || c.numeric_scale || ')' else c.data_type end as data_type",
  )) }}
{% endmacro %}


{% macro snowflake__dex_metadata_sql() %}
  {% set tables = ' from ' ~ api.Relation.create(database=target.get('database')) ~ ".information_schema.tables where table_type = 'BASE TABLE'" %}
  {{ return({
    'version': 'select current_version()',
    'relations': 'select table_catalog, table_schema, table_name, row_count, null as definition' ~ tables,
    'cap': 'alter session set statement_timeout_in_seconds = %(seconds)d',
    'explain': 'explain using json %s',
    'markers': 'select table_catalog, table_schema, table_name, cast(last_altered as varchar) as marker' ~ tables ~ ' and year(last_altered) > 2000',
    'sample': 'select * from (%(select)s) as t order by hash(*) limit %(rows)d',
  }) }}
{% endmacro %}


{% macro snowflake__dex_scratch_sql() %}
  {{ return(dict(dex.own_scratch_schema(), columns='describe view %(sql)s', hash='hash(%s)')) }}
{% endmacro %}
