{# What mutation needs of a warehouse; none where dex has no safe place for scratch relations.
   schema     holds the scratch relations
   create     makes the %(kind)s %(name)s, or %(bare)s without its schema, from %(sql)s
   drop       drops the %(kind)s %(name)s if it exists
   setup      statements that ready the connection and the schema
   teardown   statements that leave nothing behind
   timeout    limits every statement to %d milliseconds
   columns    the name and type of each column of the relation %(sql)s, also given as the literal %(text)s, and its bare name as %(table)s
   hash       a whole number for a row's values, which with `hashes_text` are given as text
   enforces   the constraints that a table's contract makes the warehouse check #}
{% macro scratch_sql() %}
  {{ return(adapter.dispatch('dex_scratch_sql', 'dex')()) }}
{% endmacro %}


{% macro default__dex_scratch_sql() %}
  {{ return(none) }}
{% endmacro %}


{% macro duckdb__dex_scratch_sql() %}
  {{ return({
    'schema': 'temp.main',
    'create': 'create temporary %(kind)s %(bare)s as (\n%(sql)s\n)',
    'drop': 'drop %(kind)s if exists %(name)s cascade',
    'columns': 'describe %(sql)s',
    'hash': 'hash(%s)',
    'enforces': ['not_null', 'unique', 'primary_key', 'foreign_key', 'check'],
  }) }}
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


{# For a warehouse with no temporary views: a schema beside the target's, made afresh and dropped whole. #}
{% macro own_scratch_schema(word='schema', cascade=' cascade') %}
  {% set schema = dex.own_schema('_dex_scratch') %}
  {% set drop = 'drop ' ~ word ~ ' if exists ' ~ schema ~ cascade %}
  {{ return({
    'schema': schema,
    'create': 'create %(kind)s %(name)s as\n%(sql)s',
    'drop': 'drop %(kind)s if exists %(name)s',
    'setup': [drop, 'create ' ~ word ~ ' ' ~ schema],
    'teardown': [drop],
    'columns': 'describe %(sql)s',
    'enforces': ['not_null'],
  }) }}
{% endmacro %}


{# A schema of dex's own beside the target's, as SQL. PostgreSQL and Redshift take no database in front of one. #}
{% macro own_schema(suffix) %}
  {% set database = target.get('database') if adapter.type() not in ['postgres', 'redshift', 'clickhouse'] else none %}
  {% set schema = api.Relation.create(database=database or none, schema=target.schema ~ suffix) %}
  {{ return(schema.render() if database else schema.quoted(schema.schema) if schema.quote_policy.schema else schema.schema) }}
{% endmacro %}
