{# The baseline in a table, for a dbt whose macros have no disk. Not every warehouse can swap tables atomically, so a
   snapshot adds its pieces under a new generation and then one row that seals it. A reader takes the newest sealed one. #}
{% macro baseline_table() %}
  {{ return(dex.own_schema('_dex') ~ '.baseline') }}
{% endmacro %}


{# The stored text; none if there is none. #}
{% macro read_baseline_table() %}
  {% set table = dex.baseline_table() %}
  {% if 'baseline' not in dex.catalog_rows(target.get('database'), [target.schema ~ '_dex']) | map(attribute=2) | map('lower') %}
    {{ return(none) }}
  {% endif %}
  {% set newest = 'select max(generation) from ' ~ table ~ ' where piece = 0' %}
  {% set pieces = dex.fetch_rows('select content from ' ~ table ~ ' where piece > 0 and generation = (' ~ newest ~ ') order by piece') %}
  {# agate would read a piece as a number or as JSON if it could, so each stands between two marks. #}
  {% set text = [] %}
  {% for row in pieces %}
    {% do text.append(row[0][1:-1]) %}
  {% endfor %}
  {{ return(text | join if text else none) }}
{% endmacro %}


{% macro write_baseline_table(lines) %}
  {% set table, dialect, text = dex.baseline_table(), dex.dialect(), lines | join(' ') %}
  {% set generation = dex.text_literal(modules.datetime.datetime.now(modules.pytz.utc).strftime('g%Y%m%d%H%M%S%f')) %}
  {% set statements = [
    'create ' ~ dialect.get('schema_word', 'schema') ~ ' if not exists ' ~ dex.own_schema('_dex'),
    'create table if not exists ' ~ table ~ ' (generation ' ~ dialect.long_text ~ ', piece ' ~ dbt.type_int() ~ ', content ' ~ dialect.long_text ~ ')' ~ dialect.get('table_options', ''),
  ] %}
  {% set rows = [] %}
  {% for start in range(0, text | length, 40000) %}
    {% do rows.append('(' ~ generation ~ ', ' ~ loop.index ~ ', ' ~ dex.text_literal('<' ~ text[start:start + 40000] ~ '>') ~ ')') %}
  {% endfor %}
  {% for some in rows | batch(4) | list + [['(' ~ generation ~ ", 0, 'sealed')"]] %}
    {% do statements.append('insert into ' ~ table ~ ' values ' ~ some | join(', ')) %}
  {% endfor %}
  {% do statements.append(dialect.prune % (table, 'generation < ' ~ generation)) if dialect.prune %}
  {% for sql in statements + ([dialect.commit] if dialect.commit else []) %}
    {% do dex.execute_sql(sql) %}
  {% endfor %}
{% endmacro %}


{% macro stores_in_table() %}
  {{ return(dex.read_settings([]).store == 'table') }}
{% endmacro %}
