{# In ClickHouse a cast refuses a null, and an outer join fills a column that is not Nullable with zeros. #}
{% macro clickhouse__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    quote='`',
    escapes_names=true,
    text='toString(%s)',
    float='toFloat64(%s)',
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


{# A part is never changed in place, so the same active parts are the same rows, unless a mask hides some. #}
{% macro clickhouse__dex_metadata_sql() %}
  {{ return({
    'version': 'select version()',
    'relations': "select null, database, name, total_rows, nullIf(as_select, '') from system.tables where database != 'system'",
    'functions': "select name from system.functions where origin != 'System'",
    'cap': 'set max_execution_time = %(milliseconds)de-3',
    'explain': 'explain estimate %s',
    'markers': 'select null, database, table, hex(MD5(toString(arraySort(groupArray((name, hash_of_all_files)))))) from system.parts'
      ~ ' where active and (database, table) not in (select database, table from system.mutations where not is_done) group by database, table',
    'sample': 'select * from (%(select)s) order by cityHash64(*) limit %(rows)d',
  }) }}
{% endmacro %}


{% macro clickhouse__dex_scratch_sql() %}
  {{ return(dict(
    dex.own_scratch_schema('database', ' sync'),
    create_table='create table %(name)s engine = Memory as\n%(sql)s',
    hash='cityHash64(toString(tuple(%s)))',
    enforces=[],
  )) }}
{% endmacro %}
