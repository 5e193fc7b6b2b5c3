{# The relation's clock, {column, moves}: the time column that says when a row arrived, or none.
   A clock `moves` when it is rewritten as a row changes, so that its past periods never settle. #}
{% macro choose_clock(survey, relation) %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {% if declared %}
    {% set clock = {'column': declared.name, 'moves': dex.is_moving_time(declared.name)} %}
    {{ return(dict(clock, expression=declared.expression) if declared.expression else clock) }}
  {% endif %}
  {% set unrelated = '(^|_)(due|expir[a-z]*|end|ends|ended|until|to|next|scheduled|planned|estimated|deleted|cancell?ed)(_|$)' %}
  {% set arrival = '(^|_)(created?|inserted|loaded|ingested|received|occurred|event|placed|ordered|order)(_|$)' %}
  {% set ranked = [] %}
  {% for column in relation.columns.values() if column.family in ['date', 'timestamp', 'instant'] and (column.cleared or not column.pii) and column.nulls <= relation.rows / 10 %}
    {% set words = dex.name_words(column.name) %}
    {% if not modules.re.search(unrelated, words) %}
      {% do ranked.append([dex.is_moving_time(column.name), not modules.re.search(arrival, words), loop.index, column.name]) %}
    {% endif %}
  {% endfor %}
  {% set best = ranked | sort | first %}
  {{ return({'column': best[3], 'moves': best[0]} if best else none) }}
{% endmacro %}


{% macro is_moving_time(name) %}
  {{ return(modules.re.search('(^|_)(updated?|modified|changed|synced|refreshed|last|latest|recent)(_|$)', dex.name_words(name)) is not none) }}
{% endmacro %}


{# The time column that the project declares for a relation, or none. #}
{% macro declared_clock(survey, relation) %}
  {% for node in survey.claims.get(relation.identifier, []) %}
    {% set field = node.meta.time_column or node.raw.loaded_at_field or node.raw.config.event_time %}
    {% set column = dex.time_field(relation, field | string) if field else none %}
    {% if column %}
      {{ return(column) }}
    {% elif field %}
      {% set why = '`' ~ field ~ '` names no date or timestamp that dex may read.' %}
      {% do survey.suppressed.update({'time of ' ~ relation.identifier: why}) %}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# A declared field as a column of times, or none. An expression is named after the first column that it reads, and
   has its hash as `expression`. #}
{% macro time_field(relation, field) %}
  {% set column = dex.find_column(relation, field) %}
  {% if column %}
    {% set is_time = column.family in ['date', 'timestamp', 'instant'] %}
    {{ return(column if is_time and (column.cleared or not column.pii) else none) }}
  {% endif %}

  {% set inputs = [] %}
  {% for name in dex.columns_in(field) %}
    {% do inputs.append(dex.find_column(relation, name)) %}
  {% endfor %}
  {% set inputs = inputs | select | list %}
  {% if not inputs or inputs | selectattr('pii') | rejectattr('cleared') | first %}
    {{ return(none) }}
  {% endif %}
  {{ return({
    'name': inputs[0].name,
    'family': 'timestamp',
    'sql': '(' ~ field ~ '\n)',
    'expression': dex.digest(dex.canonical_code(field)),
  }) }}
{% endmacro %}


{# The column that a clock or a cursor reads; none if it is gone. An expression comes from the project, and never
   from the baseline. #}
{% macro time_column(survey, relation, clock) %}
  {% if not clock.expression %}
    {{ return(relation.columns.get(clock.column)) }}
  {% endif %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {{ return(declared if declared and declared.expression == clock.expression else none) }}
{% endmacro %}


{# {time, real}: the clock as a UTC timestamp, and the test that leaves out placeholders such as 9999-12-31. #}
{% macro clock_sql(survey, column) %}
  {% set time = (survey.dialect.utc if column.family == 'instant' else survey.dialect.timestamp) % column.sql %}
  {% set literal = survey.dialect.timestamp %}
  {{ return({'time': time, 'real': time ~ ' > ' ~ literal % "'1900-01-02'" ~ ' and ' ~ time ~ ' < ' ~ literal % "'2900-01-01'"}) }}
{% endmacro %}


{% macro clock_probe(survey, relation) %}
  {% set clock = relation.clock %}
  {% set sql = dex.clock_sql(survey, dex.time_column(survey, relation, clock)) %}
  {{ return(dex.probe(survey, [relation], [
    [clock, 'first', 'text', 'min(' ~ sql.time ~ ')'],
    [clock, 'last', 'text', 'max(' ~ sql.time ~ ')'],
  ], relation.sql ~ ' where ' ~ sql.real)) }}
{% endmacro %}


{# The settled past of a measured clock as {start, end, days}: at most 800 periods of whole days. #}
{% macro settled_span(clock, settings) %}
  {% set start = dex.parse_time(clock.first).date() %}
  {% set end = dex.parse_time(clock.last).date() - modules.datetime.timedelta(days=settings.settle_days) %}
  {{ return({'start': start.isoformat(), 'end': end.isoformat(), 'days': (end - start).days // 800 + 1} if end > start else none) }}
{% endmacro %}


{# The probe for {period number: rows} over `history`: before its end, or with `since`, from its end on. #}
{% macro history_probe(survey, relation, since=false) %}
  {% set history, literal = relation.history, survey.dialect.timestamp %}
  {% set sql = dex.clock_sql(survey, dex.time_column(survey, relation, relation.clock)) %}
  {% set span = {'start': literal % dex.text_literal(history.start), 'end': sql.time} %}
  {% set day = survey.dialect.days % span if survey.dialect.days else dbt.datediff(span.start, span.end, 'day') | trim %}
  {{ return(dex.probe(
    survey, [relation], [dex.counts_field(survey, history, 'since' if since else 'periods')],
    '(select cast(floor(' ~ day ~ ' / ' ~ history.days | int ~ '.0) as ' ~ dbt.type_int() ~ ') as label, count(*) as n from ' ~ relation.sql
      ~ ' where ' ~ sql.real ~ ' and ' ~ sql.time ~ (' >= ' if since else ' < ') ~ literal % dex.text_literal(history.end) ~ ' group by 1) as t',
  )) }}
{% endmacro %}


{% macro parse_time(text) %}
  {{ return(modules.datetime.datetime.fromisoformat(text[:19])) }}
{% endmacro %}
