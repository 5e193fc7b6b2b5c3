{# An array, because a PostgreSQL function takes at most 100 arguments. #}
{% macro postgres__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    begin_read_only='begin transaction read only',
    schema_takes_database=false,
    utc="timezone('UTC', %s)",
    matches="%s ~ '%s'",
    commit='commit',
    numbers='select n from generate_series(0, %d - 1) as counting (n)',
    unbounded=['float', 'decimal'],
    row={'open': 'array_to_string(array[', 'value': 'cast(%s as text)', 'separator': ', ', 'close': "], '|', '')"},
  )) }}
{% endmacro %}


{# information_schema leaves out materialized views, and whatever the user may not read. #}
{% macro postgres__dex_catalog_sql(database, schemas) %}
  select
    current_database(), n.nspname, c.relname,
    case c.relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as relation_type,
    c.relispopulated and has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select') as readable,
    a.attname,
    case t.typtype
      when 'e' then 'enum'
      when 'd' then format_type(t.typbasetype, t.typtypmod)
      else format_type(a.atttypid, a.atttypmod)
    end as data_type,
    not a.attnotnull as nullable
  from pg_catalog.pg_class as c
  inner join pg_catalog.pg_namespace as n on n.oid = c.relnamespace
  inner join pg_catalog.pg_attribute as a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  inner join pg_catalog.pg_type as t on t.oid = a.atttypid
  where c.relkind in ('r', 'p', 'f', 'v', 'm') and not c.relispartition and c.relpersistence != 't'
    and lower(current_database()) = {{ dex.text_literal(database | lower) }}
    and lower(n.nspname) {{ schemas }}
  order by n.nspname, c.relname, a.attnum
{% endmacro %}


{# The driver opens a transaction once. After a `commit` in SQL, each statement stands alone. #}
{% macro postgres__dex_scratch_sql() %}
  {{ return({
    'schema': 'pg_temp',
    'create': 'create temporary %(kind)s %(bare)s as (\n%(sql)s\n)',
    'drop': 'drop %(kind)s if exists %(name)s cascade',
    'setup': ['commit'],
    'timeout': 'set statement_timeout = %d',
    'columns': 'select attname, format_type(atttypid, atttypmod) from pg_catalog.pg_attribute'
      ~ ' where attrelid = cast(%(text)s as regclass) and attnum > 0 order by attnum',
    'hash': 'hashtextextended(cast(row(%s) as text), 0)',
    'enforces': ['not_null', 'unique', 'primary_key', 'foreign_key', 'check'],
  }) }}
{% endmacro %}


{% macro postgres__dex_added_columns_break_views() %}
  {{ return(false) }}
{% endmacro %}


{# reltuples is -1 until the table is first analysed. #}
{% macro postgres__dex_relation_rows(survey) %}
  {% set sql %}
    select current_database(), n.nspname, c.relname, cast(nullif(c.reltuples, -1) as bigint), pg_get_viewdef(c.oid)
    from pg_catalog.pg_class as c
    inner join pg_catalog.pg_namespace as n on n.oid = c.relnamespace
    where n.nspname not in ('information_schema', 'pg_catalog') and c.relkind in ('r', 'p', 'f', 'v', 'm')
  {% endset %}
  {{ return(dex.fetch_rows(sql)) }}
{% endmacro %}


{# PostgreSQL copies a subquery's expression into every aggregate that reads it, unless the subquery has an offset. #}
{% macro postgres__dex_evaluate_once() %}
  {{ return(' offset 0') }}
{% endmacro %}
