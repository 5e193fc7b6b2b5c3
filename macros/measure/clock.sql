{# The relation's clock, {column, moves}: the time column that says when a row arrived, or none.
   A clock `moves` when it is rewritten as a row changes, so that its past periods never settle. #}
{% macro choose_clock(survey, relation) %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {% if declared %}
    {{ return({'column': declared.name, 'moves': dex.is_moving_time(declared.name)}) }}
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


{% macro declared_clock(survey, relation) %}
  {% for node in survey.claims.get(relation.identifier, []) %}
    {% set field = node.meta.time_column or node.raw.loaded_at_field or node.raw.config.event_time %}
    {% for name in ([field] + dex.columns_in(field) if field else []) %}
      {% set column = dex.find_column(relation, name) %}
      {% if column and column.family in ['date', 'timestamp', 'instant'] and (column.cleared or not column.pii) %}
        {{ return(column) }}
      {% endif %}
    {% endfor %}
    {% do survey.suppressed.update({'time of ' ~ relation.identifier: '`' ~ field ~ '` names no date or timestamp column that dex may read.'}) if field %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# {time, real}: the clock as a UTC timestamp, and the test that leaves out placeholders such as 9999-12-31. #}
{% macro clock_sql(survey, column) %}
  {% set time = (survey.dialect.utc if column.family == 'instant' else survey.dialect.timestamp) % column.sql %}
  {% set literal = survey.dialect.timestamp %}
  {{ return({'time': time, 'real': time ~ ' > ' ~ literal % "'1900-01-02'" ~ ' and ' ~ time ~ ' < ' ~ literal % "'2900-01-01'"}) }}
{% endmacro %}


{% macro clock_probe(survey, relation) %}
  {% set clock = relation.clock %}
  {% set sql = dex.clock_sql(survey, relation.columns[clock.column]) %}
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
  {% set sql = dex.clock_sql(survey, relation.columns[relation.clock.column]) %}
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
