{# Periods are numbered from an `origin`, the start of period 0. A calendar is {unit, origin}. #}

{# For each unit: its length in `hours`; how many periods of history make an expectation, at `least` and at `most`;
   the `cycles` that a rhythm may have, the best first; how many periods one check judges at most; and how near its
   end a period counts as whole, which for sparse rows is a day or more. #}
{% macro period_units() %}
  {{ return({
    'hour': {'hours': 1, 'least': 48, 'most': 672, 'cycles': [168, 24], 'most_judged': 840, 'slack_hours': 0.01},
    'day': {'hours': 24, 'least': 14, 'most': 70, 'cycles': [7], 'most_judged': 120, 'slack_hours': 0.5},
    'week': {'hours': 168, 'least': 12, 'most': 60, 'cycles': [], 'most_judged': 60, 'slack_hours': 36},
    'month': {'hours': 730, 'least': 12, 'most': 60, 'cycles': [12], 'most_judged': 60, 'slack_hours': 72},
  }) }}
{% endmacro %}


{# The start of the period that holds `time`. A week starts on Monday. #}
{% macro period_floor(unit, time) %}
  {% set hour = time.replace(minute=0, second=0, microsecond=0) %}
  {% set day = hour.replace(hour=0) %}
  {{ return({
    'hour': hour,
    'day': day,
    'week': day - modules.datetime.timedelta(days=day.weekday()),
    'month': day.replace(day=1),
  }[unit]) }}
{% endmacro %}


{% macro period_start(calendar, period) %}
  {% if calendar.unit == 'month' %}
    {% set months = calendar.origin.year * 12 + calendar.origin.month - 1 + period %}
    {{ return(calendar.origin.replace(year=months // 12, month=months % 12 + 1)) }}
  {% endif %}
  {{ return(calendar.origin + dex.time_span(hours=period * dex.period_units()[calendar.unit].hours)) }}
{% endmacro %}


{% macro period_of(calendar, time) %}
  {% if calendar.unit == 'month' %}
    {{ return((time.year - calendar.origin.year) * 12 + time.month - calendar.origin.month) }}
  {% endif %}
  {% set hours = (time - calendar.origin).total_seconds() / 3600 %}
  {{ return((hours // dex.period_units()[calendar.unit].hours) | int) }}
{% endmacro %}


{# How far into its period a time is, from 0 to 1. #}
{% macro period_progress(unit, time) %}
  {% set hours = (time - dex.period_floor(unit, time)).total_seconds() / 3600 %}
  {{ return(hours / dex.period_units()[unit].hours) }}
{% endmacro %}


{# A period's start in ISO form: a date, or for an hour a time. #}
{% macro period_name(calendar, period) %}
  {% set start = dex.period_start(calendar, period) %}
  {{ return(start.isoformat() if calendar.unit == 'hour' else start.date().isoformat()) }}
{% endmacro %}


{# "on Tuesday 2024-03-05", "in the week of 2024-03-04", and so on. #}
{% macro period_words(calendar, period) %}
  {{ return(dex.period_start(calendar, period).strftime({
    'hour': 'in the hour from %Y-%m-%d %H:00',
    'day': 'on %A %Y-%m-%d',
    'week': 'in the week of %Y-%m-%d',
    'month': 'in %B %Y',
  }[calendar.unit])) }}
{% endmacro %}


{# The SQL for the number of the period that holds the timestamp `time`. #}
{% macro period_sql(dialect, calendar, time) %}
  {% set origin = calendar.origin %}
  {% if calendar.unit == 'month' %}
    {% set months = 'extract(year from ' ~ time ~ ') * 12 + extract(month from ' ~ time ~ ')' %}
    {% set number = months ~ ' - ' ~ (origin.year * 12 + origin.month) %}
  {% else %}
    {% set days = dex.days_sql(dialect, dex.time_literal(dialect, origin.date()), time) %}
    {% set number = {
      'hour': days ~ ' * 24 + extract(hour from ' ~ time ~ ') - ' ~ origin.hour,
      'day': days,
      'week': dex.whole_quotient_sql(dialect, days, 7),
    }[calendar.unit] %}
  {% endif %}
  {{ return('cast(' ~ number ~ ' as ' ~ dbt.type_int() ~ ')') }}
{% endmacro %}


{% macro days_sql(dialect, start, end) %}
  {% if dialect.days %}
    {{ return(dex.filled(dialect.days, {'start': start, 'end': end})) }}
  {% endif %}
  {{ return(dbt.datediff(start, end, 'day') | trim) }}
{% endmacro %}


{% macro time_literal(dialect, time) %}
  {{ return(dialect.timestamp % dex.text_literal(time | string)) }}
{% endmacro %}
