{# The SQL fragments that differ between warehouses, as `%` templates. Dispatched once per command. A warehouse may
   add `counts`, `hash` and `days` where dbt's own listagg, hash and datediff do not serve, and `numbers`, which
   selects `n` from 0 to below %d. `unbounded` has the type families that can hold NaN or infinity.
   `begin_read_only` opens a transaction in which the engine refuses writes. `lookup_methods` and `write_methods` add
   the adapter's own methods to `compile_rules`. `float_is_double` says that the type FLOAT has eight bytes.
   `filter_refusal` is in the error for a read that lacks a required partition filter.
   `upper_cases_names` says that a name without quotes is read in capitals. `types_have_sizes` says that no text or
   decimal is unbounded, so one that a baseline has without its size may have had any. `reads_files` says that SQL
   can read a file of the project. #}
{% macro dialect() %}
  {{ return(adapter.dispatch('dex_dialect', 'dex')()) }}
{% endmacro %}


{% macro default__dex_dialect() %}
  {% set text = 'cast(%s as ' ~ dbt.type_string() ~ ')' %}
  {{ return({
    'metered': true,
    'quote': adapter.quote('')[0],
    'text': text,
    'float': 'cast(%s as double precision)',
    'bigint': 'cast(%s as ' ~ dbt.type_bigint() ~ ')',
    'timestamp': 'cast(%s as timestamp)',
    'utc': 'cast(%s as timestamp)',
    'distinct_estimate': 'count(distinct %s)',
    'matches': none,
    'row': {'open': '', 'value': 'coalesce(' ~ text ~ ", '')", 'separator': " || '|' || ", 'close': ''},
    'view_columns': none,
    'cast': 'cast(%s as %s)',
    'single': 'cast(%s as real)',
    'differs': '%(a)s is distinct from %(b)s',
    'nullable': '%s',
    'unbounded': ['float'],
    'batch': 64,
    'long_text': dbt.type_string(),
    'prune': 'delete from %s where %s',
    'begin_read_only': none,
    'merge_strategy': 'delete+insert',
    'schema_takes_database': true,
    'lookup_methods': [],
    'write_methods': [],
  }) }}
{% endmacro %}


{% macro as_text(dialect, column) %}
  {% set family = 'nested' if column.family == 'json' else column.family %}
  {{ return(dialect.get(family ~ '_text', dialect.text) % column.sql) }}
{% endmacro %}


{% macro quote_name(dialect, name) %}
  {% set quote = dialect.quote %}
  {% if dialect.escapes_names %}
    {{ return(quote ~ name.replace('\\', '\\\\').replace(quote, '\\' ~ quote) ~ quote) }}
  {% endif %}
  {{ return(quote ~ name.replace(quote, quote * 2) ~ quote) }}
{% endmacro %}


{% macro text_literal(text) %}
  {{ return(adapter.dispatch('dex_text_literal', 'dex')(text)) }}
{% endmacro %}


{% macro default__dex_text_literal(text) %}
  {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}


{# Where a backslash escapes, it is the only way that all of those warehouses share to write a quote. #}
{% macro backslash_literal(text) %}
  {{ return("'" ~ text.replace('\\', '\\\\').replace("'", "\\'").replace('\n', '\\n') ~ "'") }}
{% endmacro %}


{# What dex leaves out on a warehouse that it has no fragments for, as {what: why}. #}
{% macro unchecked_here(dialect) %}
  {% set why = 'dex has only portable SQL for ' ~ adapter.type() ~ '.' %}
  {% set left_out = ['personal data by its shape', 'types disguised as text', 'row estimates', 'server-side caps'] %}
  {{ return({} if dialect.matches else dict.fromkeys(left_out, why)) }}
{% endmacro %}
