{# The units that suit the baseline's density. Everything is judged by the first. A busy table also has `hour`, in
   which only an outage is looked for. None suits rows that are too few, or that have no time that stays put. #}
{% macro choose_period_units(before) %}
  {# With fewer rows than this in a period, chance hides all but the gravest fault. #}
  {% set least_rows = 10 %}
  {# Hours are noisier than days, and many more to judge. They come first only in a table too young for days. #}
  {% set busy_hour, young_busy_hour = 100, 20 %}

  {% set clock = before.clock %}
  {% if not (clock and clock.last) or clock.moves or before.other_rows %}
    {{ return([]) }}
  {% endif %}
  {% set span = dex.hours_between(clock.first, clock.last) / 24 %}
  {% set days_apart = span / [before.columns[clock.column].get('distinct', 0) - 1, 1] | max %}
  {% set rows_a_day = dex.recent_rows_a_day(before, span) %}
  {% set rows_an_hour = rows_a_day / 24 if days_apart < 1 / 12 else 0 %}

  {% if span <= dex.period_units().day.least and rows_an_hour >= young_busy_hour %}
    {{ return(['hour']) }}
  {% elif rows_an_hour >= busy_hour %}
    {{ return(['day', 'hour']) }}
  {% elif days_apart < 4 and (rows_a_day >= 0.9 * least_rows or dex.has_fixed_rows(before)) %}
    {{ return(['day']) }}
  {% elif days_apart < 14 and (rows_a_day * 7 >= least_rows or dex.has_fixed_rows(before)) %}
    {{ return(['week']) }}
  {% elif days_apart < 45 and (rows_a_day * 30 >= least_rows or dex.has_fixed_rows(before)) %}
    {{ return(['month']) }}
  {% endif %}
  {{ return([]) }}
{% endmacro %}


{% macro recent_rows_a_day(before, span) %}
  {% set history = before.history %}
  {% if not (history and history.periods) %}
    {{ return(before.rows / [span, 1] | max) }}
  {% endif %}
  {% set held = (dex.parse_time(history.end) - dex.parse_time(history.start)).days // history.days %}
  {% set recent = range([held - 56, 0] | max, [held, 1] | max) %}
  {% set counts = [] %}
  {% for period in recent %}
    {% do counts.append(history.periods.get(period | string, 0)) %}
  {% endfor %}
  {{ return(counts | sum / (recent | length * history.days)) }}
{% endmacro %}


{# Whether every settled day that has rows has about as many, as in a daily or weekly summary. #}
{% macro has_fixed_rows(before) %}
  {% set history = before.history or {} %}
  {% set counts = (history.get('periods') or {}).values() | sort %}
  {% set skipped = counts | length // 10 %}
  {% set is_even = counts and counts[skipped] == counts[-1 - skipped] %}
  {# One row on each day that has any is also what rare events look like. A summary has dates, not times. #}
  {{ return(true if is_even and dex.is_midnight(before.clock.last) else false) }}
{% endmacro %}
