{# What mutation needs of a warehouse; none where dex has no safe place for scratch relations.
   schema     holds relations that only this connection sees, and that end with it
   setup      lets the connection outlive a failed statement
   timeout    limits every statement to %d milliseconds
   columns    the name and type of each column of the relation %(sql)s, also given as the literal %(text)s
   hash       a whole number for a row's values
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
    'columns': 'describe %(sql)s',
    'hash': 'hash(%s)',
    'enforces': ['not_null', 'unique', 'primary_key', 'foreign_key', 'check'],
  }) }}
{% endmacro %}


{# The driver opens a transaction once. After a `commit` in SQL, each statement stands alone. #}
{% macro postgres__dex_scratch_sql() %}
  {{ return({
    'schema': 'pg_temp',
    'setup': 'commit',
    'timeout': 'set statement_timeout = %d',
    'columns': 'select attname, format_type(atttypid, atttypmod) from pg_catalog.pg_attribute'
      ~ ' where attrelid = cast(%(text)s as regclass) and attnum > 0 order by attnum',
    'hash': 'hashtextextended(cast(row(%s) as text), 0)',
    'enforces': ['not_null', 'unique', 'primary_key', 'foreign_key', 'check'],
  }) }}
{% endmacro %}
