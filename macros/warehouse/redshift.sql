{# dbt gives Redshift the PostgreSQL fragments unless it has its own, and few of those work there. #}
{% macro redshift__dex_dialect() %}
  {% set text = 'cast(%s as varchar(65535))' %}
  {{ return(dict(
    dex.default__dex_dialect(),
    begin_read_only='begin transaction read only',
    schema_takes_database=false,
    text=text,
    long_text='varchar(65535)',
    utc="(%s at time zone 'UTC')",
    nested_text='json_serialize(%s)',
    boolean_text="case %s when true then 'true' when false then 'false' end",
    matches="%s ~ '%s'",
    differs='(not coalesce(%(a)s = %(b)s, %(a)s is null and %(b)s is null))',
    row={'open': '', 'value': 'coalesce(' ~ text ~ ", '')", 'separator': " || '|' || ", 'close': ''},
  )) }}
{% endmacro %}


{# svv_columns has external tables and late-binding views too. #}
{% macro redshift__dex_catalog_sql(database, schemas) %}
  select
    c.table_catalog, c.table_schema, c.table_name,
    case when t.table_type = 'VIEW' then 'view' else 'table' end as relation_type,
    1 as readable,
    c.column_name, c.data_type, case when upper(c.is_nullable) = 'NO' then 0 else 1 end as is_nullable
  from svv_columns as c
  inner join svv_tables as t
    on t.table_catalog = c.table_catalog and t.table_schema = c.table_schema and t.table_name = c.table_name
  where lower(c.table_catalog) = {{ dex.text_literal(database | lower) }} and lower(c.table_schema) {{ schemas }}
  order by c.table_schema, c.table_name, c.ordinal_position
{% endmacro %}


{# svv_table_info has row counts, but by default only a superuser may read it. #}
{% macro redshift__dex_relation_rows(survey) %}
  {% set sql %}
    select current_database(), n.nspname, c.relname, cast(c.reltuples as bigint), null
    from pg_catalog.pg_class as c
    inner join pg_catalog.pg_namespace as n on n.oid = c.relnamespace
    where c.relkind = 'r'
  {% endset %}
  {{ return(dex.fetch_rows(sql)) }}
{% endmacro %}


{% macro redshift__dex_scratch_sql() %}
  {% set scratch = dex.own_scratch_schema() %}
  {% set in_table = 'table_schema = %(schema_name)s and table_name = %(table)s' %}
  {{ return(dict(
    scratch,
    drop=scratch.drop ~ ' cascade',
    columns='select column_name, data_type from svv_columns where ' ~ in_table ~ ' order by ordinal_position',
    hash='cast(fnv_hash(json_serialize(array(%s))) as decimal(38, 0))',
    hashes_text=true,
  )) }}
{% endmacro %}


{% macro redshift__dex_text_literal(text) %}
  {{ return(dex.backslash_literal(text)) }}
{% endmacro %}


{# It would otherwise inherit PostgreSQL's. #}
{% macro redshift__dex_evaluate_once() %}
  {{ return('') }}
{% endmacro %}


{# The catalog says `numeric` whatever the scale, and in a cast that means a scale of 0. #}
{% macro redshift__dex_cast_sql(dialect, value, type) %}
  {{ return(dialect.cast % (value, 'decimal(38, 10)' if type | lower == 'numeric' else type)) }}
{% endmacro %}
