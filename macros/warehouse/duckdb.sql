{# DuckDB binds a view when it is read, so its catalog may hold columns that the view no longer has. #}
{% macro duckdb__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    reads_files=true,
    begin_read_only='begin transaction read only',
    metered=false,
    numbers='select cast(n as integer) as n from range(%d) as counting (n)',
    utc="timezone('UTC', %s)",
    distinct_estimate='approx_count_distinct(%s)',
    matches="regexp_matches(%s, '%s')",
    row={'open': 'concat(', 'value': '%s', 'separator': ", '|', ", 'close': ')'},
    view_columns="(select to_json(list([column_name, column_type])) from (describe select * from %s))",
  )) }}
{% endmacro %}


{% macro duckdb__dex_catalog_sql(database, schemas) %}
  select
    database_name, schema_name, table_name,
    case
      when (database_name, schema_name, table_name)
        in (select (database_name, schema_name, table_name) from duckdb_tables())
      then 'table' else 'view'
    end as relation_type,
    true as readable,
    column_name, data_type, is_nullable
  from duckdb_columns()
  where not internal
    and lower(database_name) = {{ dex.text_literal(database | lower) }}
    and lower(schema_name) {{ schemas }}
  order by schema_name, table_name, column_index
{% endmacro %}


{% macro duckdb__dex_scratch_sql() %}
  {{ return({
    'schema': 'temp.main',
    'hides': 'main',
    'create': 'create temporary %(kind)s %(bare)s as (\n%(sql)s\n)',
    'drop': 'drop %(kind)s if exists %(name)s cascade',
    'columns': 'describe %(sql)s',
    'review_database': 'dex_review',
    'review_setup': ["attach if not exists ':memory:' as dex_review (read_write)"],
    'hash': 'hash(%s)',
    'enforces': ['not_null', 'unique', 'primary_key', 'foreign_key', 'check'],
  }) }}
{% endmacro %}


{# Before 1.5, DuckDB refuses such a view with "Contents of view were altered". #}
{% macro duckdb__dex_added_columns_break_views() %}
  {% set version = dex.fetch_rows('select version()')[0][0] %}
  {{ return(modules.re.findall('\\d+', version)[:2] | map('int') | list < [1, 5]) }}
{% endmacro %}


{# A path as a pattern that matches only that path. #}
{% macro glob_literal(path) %}
  {{ return(dex.text_literal(modules.re.sub('[*?\\[]', '[\\g<0>]', path))) }}
{% endmacro %}


{% macro duckdb__dex_file_is_known_to_exist(path) %}
  {% set pattern = dex.glob_literal(path) %}
  {% set may_read_files = dex.fetch_rows("select current_setting('enable_external_access')")[0][0] %}
  {{ return(may_read_files and dex.fetch_rows('select count(*) from glob(' ~ pattern ~ ')')[0][0] > 0) }}
{% endmacro %}


{% macro duckdb__dex_relation_rows(survey) %}
  {% set sql %}
    select database_name, schema_name, table_name, estimated_size, null from duckdb_tables() where not internal
    union all
    select database_name, schema_name, view_name, null, sql from duckdb_views() where not internal
  {% endset %}
  {{ return(dex.fetch_rows(sql)) }}
{% endmacro %}
