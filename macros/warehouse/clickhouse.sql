{# In ClickHouse a cast refuses a null, and an outer join fills a column that is not Nullable with zeros. #}
{% macro clickhouse__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    schema_takes_database=false,
    quote='`',
    escapes_names=true,
    text='toString(%s)',
    float='toFloat64(%s)',
    bigint='toInt64(%s)',
    single='toFloat32(%s)',
    timestamp="toDateTime64(%s, 6, 'UTC')",
    utc="toDateTime64(%s, 6, 'UTC')",
    cast='cast(%s as Nullable(%s))',
    nullable='toNullable(%s)',
    distinct_estimate='uniq(%s)',
    matches="match(%s, '%s')",
    differs='(not ifNull(%(a)s = %(b)s, %(a)s is null and %(b)s is null))',
    days="dateDiff('day', %(start)s, %(end)s)",
    hash='lower(hex(MD5(%s)))',
    counts="arrayStringConcat(groupArray(concat('\"', toString(label), '\":', toString(n))), ',')",
    row={'open': 'arrayStringConcat([', 'value': "ifNull(toString(%s), '')", 'separator': ', ', 'close': "], '|')"},
    settings=' settings aggregate_functions_null_for_empty = 1',
    table_options=' engine = MergeTree order by tuple()',
    schema_word='database',
    prune='alter table %s delete where %s',
  )) }}
{% endmacro %}


{% macro clickhouse__dex_catalog_sql(database, schemas) %}
  select
    null as catalog, c.database, c.table,
    if(t.engine = 'View', 'view', 'table') as relation_type,
    1 as readable,
    c.name, c.type, c.type like '%Nullable(%' as is_nullable
  from system.columns as c
  inner join system.tables as t on t.database = c.database and t.name = c.table
  where lower(c.database) {{ schemas }} and c.database != 'system' and not startsWith(c.table, '.inner')
  order by c.database, c.table, c.position
{% endmacro %}


{% macro clickhouse__dex_relation_rows(survey) %}
  {% set sql %}
    select null, database, name, total_rows, nullIf(as_select, '') from system.tables where database != 'system'
  {% endset %}
  {{ return(dex.fetch_rows(sql)) }}
{% endmacro %}


{% macro clickhouse__dex_scratch_sql() %}
  {{ return(dict(
    dex.own_scratch_schema('database', ' sync'),
    create_table='create table %(name)s engine = Memory as\n%(sql)s',
    hash='cityHash64(toString(tuple(%s)))',
    enforces=[],
  )) }}
{% endmacro %}


{% macro clickhouse__dex_text_literal(text) %}
  {{ return(dex.backslash_literal(text)) }}
{% endmacro %}
