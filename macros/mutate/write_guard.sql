{# Until `end_write_guard`, whatever is rendered finds an `adapter` that can only read.
   A macro looks its names up in `context` each time that it is called, and dbt's `statement` is no exception. #}
{% macro begin_write_guard() %}
  {% set rules = dex.compile_rules() %}
  {% set guard = {'adapter': adapter, 'rules': rules, 'has_skipped': false} %}
  {% set stand_in = {
    'execute': dex.guarded_execute,
    'add_query': dex.skip_write,
    'commit': dex.skip_commit,
    'get_column_schema_from_query': dex.guarded_column_schema,
  } %}
  {% for name in rules.lookups + ['dispatch', 'type', 'config', 'behavior', 'Relation'] %}
    {% do stand_in.update({name: adapter[name]}) %}
  {% endfor %}
  {% do stand_in.update(dict.fromkeys(rules.writes, dex.skip_write)) %}
  {% do context.update({'dex_write_guard': guard, 'adapter': stand_in}) %}
  {% do builtins.update({'adapter': stand_in}) %}
  {{ return(guard) }}
{% endmacro %}


{% macro end_write_guard(guard) %}
  {% do context.update({'adapter': guard.adapter}) %}
  {% do builtins.update({'adapter': guard.adapter}) %}
{% endmacro %}


{% macro skip_write() %}
  {# Naming these lets the macro take any method's arguments. #}
  {% do [varargs, kwargs] %}
  {% do context.dex_write_guard.update({'has_skipped': true}) %}
  {{ return('') }}
{% endmacro %}


{% macro skip_commit() %}
  {{ return('') }}
{% endmacro %}


{# After a skipped write nothing more is sent: a read might fail for want of it, and Jinja cannot catch that. #}
{% macro guarded_execute(sql, auto_begin=false, fetch=false, limit=none) %}
  {% set guard = context.dex_write_guard %}
  {% if guard.has_skipped or not dex.is_plainly_a_read(sql | string, guard.rules) %}
    {% do dex.skip_write() %}
    {{ return(guard.adapter.execute('select null as skipped', fetch=true)) }}
  {% endif %}
  {% do dex.begin_reading(guard) %}
  {% set result = guard.adapter.execute(sql, fetch=fetch, limit=limit) %}
  {% do dex.end_reading(guard) %}
  {{ return(result) }}
{% endmacro %}


{% macro guarded_column_schema(sql) %}
  {% set guard = context.dex_write_guard %}
  {% if guard.has_skipped or not dex.is_plainly_a_read(sql | string, guard.rules) %}
    {% do dex.skip_write() %}
    {{ return([]) }}
  {% endif %}
  {% do dex.begin_reading(guard) %}
  {% set columns = guard.adapter.get_column_schema_from_query(sql) %}
  {% do dex.end_reading(guard) %}
  {{ return(columns) }}
{% endmacro %}


{% macro begin_reading(guard) %}
  {% if guard.rules.begin %}
    {# dbt may have a transaction open. It cannot be asked, and `commit` fails if there is none. #}
    {% do guard.adapter.execute('select 1', auto_begin=true) %}
    {% do guard.adapter.commit() %}
    {% do guard.adapter.execute(guard.rules.begin) %}
  {% endif %}
{% endmacro %}


{% macro end_reading(guard) %}
  {% do guard.adapter.execute('rollback') if guard.rules.begin %}
{% endmacro %}


{# Jinja has no SQL parser, so a doubtful word or a semicolon counts even inside a string or a comment. #}
{% macro is_plainly_a_read(sql, rules) %}
  {% set re = modules.re %}
  {% set text = re.sub('(?s)^(\\s|\\(|--[^\\n\\r]*|/\\*((?!/\\*).)*?\\*/)*', '', sql) | trim | trim(';') %}
  {% set opens_as_a_read = re.match('(?i)(select|with|show|describe)\\b', text) %}
  {% set doubtful_words = 'insert|update|delete|merge|into|create|drop|alter|truncate|call|' ~ rules.side_effects %}
  {% set is_doubtful = re.search('(?i);|\\b(' ~ doubtful_words ~ ')\\b', text) %}
  {{ return(opens_as_a_read and not is_doubtful) }}
{% endmacro %}
