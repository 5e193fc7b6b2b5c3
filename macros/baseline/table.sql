{# The baseline in a table, for a dbt whose macros have no disk. Not every warehouse can swap tables atomically, so a
   snapshot adds its pieces under a new generation and then one row that seals it.
   A reader takes the newest sealed one. #}
{% macro baseline_table(place=none) %}
  {% set database, schema = dex.baseline_place(place) %}
  {{ return(dex.schema_sql(database, schema) ~ '.baseline') }}
{% endmacro %}


{# The [database, schema] of that table: beside the target's schema, unless another `place` is given. #}
{% macro baseline_place(place) %}
  {{ return(place or [target.get('database'), target.schema ~ '_dex']) }}
{% endmacro %}


{% macro stores_in_table() %}
  {{ return(dex.read_settings([]).store == 'table') }}
{% endmacro %}


{% macro create_baseline_table_sql(place, dialect) %}
  {% set database, schema = dex.baseline_place(place) %}
  {% set table = dex.baseline_table(place) %}
  {% set text = dialect.long_text %}
  {% set columns = 'generation ' ~ text ~ ', piece ' ~ dbt.type_int() ~ ', content ' ~ text %}
  {{ return([
    'create ' ~ dialect.get('schema_word', 'schema') ~ ' if not exists ' ~ dex.schema_sql(database, schema),
    'create table if not exists ' ~ table ~ ' (' ~ columns ~ ')' ~ dialect.get('table_options', ''),
  ]) }}
{% endmacro %}


{# The statements that add `text` in pieces, and then the seal. Warehouses limit the length of a value and of a
   statement. agate would read a piece as a number or as JSON if it could, so each stands between two marks. #}
{% macro insert_baseline_sql(table, generation, text) %}
  {% set piece_length, pieces_per_statement = 40000, 4 %}
  {% set rows = [] %}
  {% for start in range(0, text | length, piece_length) %}
    {% set content = dex.text_literal('<' ~ text[start:start + piece_length] ~ '>') %}
    {% do rows.append('(' ~ generation ~ ', ' ~ loop.index ~ ', ' ~ content ~ ')') %}
  {% endfor %}
  {% set seal = '(' ~ generation ~ ", 0, 'sealed')" %}

  {% set statements = [] %}
  {% for batch in rows | batch(pieces_per_statement) | list + [[seal]] %}
    {% do statements.append('insert into ' ~ table ~ ' values ' ~ batch | join(', ')) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}
