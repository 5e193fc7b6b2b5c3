{# Free statements that the command runs, by name. A warehouse may lack any of them.
   version       its version
   relations     database, schema, name, estimated rows and, for a view, its SQL
   functions     the names of the functions that users defined
   read_only     makes the connection refuse writes
   timeout       limits a statement to %d milliseconds
   cap           limits every later statement to %(milliseconds)d, or to whole %(seconds)d
   explain       plans %s without running it
   markers       database, schema and name of each table, and a text that changes whenever its rows do
   memory        limits the engine, where it shares dex's process
   slow_planners names the optimizers that cost a batch of probes more than they save, for `planners_off`
   sample        a repeatable sample of at most %(rows)d rows of %(select)s #}
{% macro metadata_sql() %}
  {{ return(adapter.dispatch('dex_metadata_sql', 'dex')()) }}
{% endmacro %}


{% macro default__dex_metadata_sql() %}
  {{ return({'sample': '%(select)s limit %(rows)d'}) }}
{% endmacro %}


{% macro duckdb__dex_metadata_sql() %}
  {{ return({
    'version': 'select version()',
    'relations': 'select database_name, schema_name, table_name, estimated_size, null from duckdb_tables() where not internal'
      ~ ' union all select database_name, schema_name, view_name, null, sql from duckdb_views() where not internal',
    'functions': 'select distinct function_name from duckdb_functions() where not internal',
    'read_only': 'begin transaction read only',
    'memory': 'set memory_limit = %s',
    'slow_planners': "select name from duckdb_optimizers() where name = 'common_subplan' and current_setting('disabled_optimizers') = ''",
    'planners_off': "set disabled_optimizers = '%s'",
    'sample': 'select * from (%(select)s) using sample reservoir(%(rows)d rows) repeatable (0)',
  }) }}
{% endmacro %}


{# reltuples is -1 until the table is first analysed. #}
{% macro postgres__dex_metadata_sql() %}
  {% set own = " inner join pg_catalog.pg_namespace as n on n.oid = %s where n.nspname not in ('information_schema', 'pg_catalog')" %}
  {{ return({
    'version': "select current_setting('server_version')",
    'relations': "select current_database(), n.nspname, c.relname, cast(nullif(c.reltuples, -1) as bigint), pg_get_viewdef(c.oid)"
      ~ ' from pg_catalog.pg_class as c' ~ own % 'c.relnamespace' ~ " and c.relkind in ('r', 'p', 'f', 'v', 'm')",
    'functions': 'select distinct p.proname from pg_catalog.pg_proc as p' ~ own % 'p.pronamespace'
      ~ " and not exists (select 1 from pg_catalog.pg_proc as b where b.proname = p.proname and b.pronamespace = 'pg_catalog'::regnamespace)",
    'read_only': 'set transaction read only',
    'timeout': 'set local statement_timeout = %d',
    'cap': 'set statement_timeout = %(milliseconds)d',
    'explain': 'explain (format json) %s',
    'sample': 'select * from (%(select)s) as t order by md5(cast(t as text)) limit %(rows)d',
  }) }}
{% endmacro %}


{# The rows that `relations` describes, for the survey's relations at least. #}
{% macro default__dex_relation_rows(survey) %}
  {% set sql = dex.metadata_sql().get('relations') %}
  {{ return(dex.fetch_rows(sql) if sql else []) }}
{% endmacro %}
