{# The settled past of a measured clock as {start, end, days}, in periods of whole days. #}
{% macro settled_span(clock, settings) %}
  {# Two years of days keep a baseline's line to a few kilobytes. #}
  {% set most_periods = 800 %}
  {% set start = dex.parse_time(clock.first).date() %}
  {% set end = dex.parse_time(clock.last).date() - dex.time_span(days=settings.settle_days) %}
  {% if end <= start %}
    {{ return(none) }}
  {% endif %}
  {{ return({'start': start.isoformat(), 'end': end.isoformat(), 'days': (end - start).days // most_periods + 1}) }}
{% endmacro %}


{# The probe for {period number: rows} over `history`: before its end, or with `since`, from there to the newest row. #}
{% macro history_probe(survey, relation, since=false) %}
  {% set history, dialect = relation.history, survey.dialect %}
  {% set sql = dex.clock_sql(survey, dex.time_column(survey, relation, relation.clock)) %}
  {% set end = dex.time_literal(dialect, history.end) %}
  {% if since %}
    {% set newest = dex.time_literal(dialect, relation.clock.last) %}
    {% set within = sql.time ~ ' >= ' ~ end ~ ' and ' ~ sql.time ~ ' <= ' ~ newest %}
  {% else %}
    {% set within = sql.time ~ ' < ' ~ end %}
  {% endif %}
  {% set counts = 'select ' ~ dex.span_number_sql(dialect, history, sql.time) ~ ' as label, count(*) as n'
    ~ ' from ' ~ relation.sql ~ ' where ' ~ sql.real ~ ' and ' ~ within ~ ' group by 1' %}
  {% set field = dex.counts_field(survey, history, 'since' if since else 'periods') %}
  {{ return(dex.probe(survey, [relation], [field], '(' ~ counts ~ ') as t')) }}
{% endmacro %}


{# The SQL for which of the spans of `spans.days` days from `spans.start` holds `time`. #}
{% macro span_number_sql(dialect, spans, time) %}
  {% set day = dex.days_sql(dialect, dex.time_literal(dialect, spans.start), time) %}
  {{ return(dex.whole_quotient_sql(dialect, day, spans.days)) }}
{% endmacro %}


{# The first day of one of those spans. #}
{% macro span_start(spans, number) %}
  {{ return(dex.parse_time(spans.start).date() + dex.time_span(days=spans.days * number)) }}
{% endmacro %}
