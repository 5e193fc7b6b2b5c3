{# Which periods of a relation to judge, and against which. #}

{# The probe for how the baseline's newest period of each unit has filled since, which tells how rows arrive. #}
{% macro arrival_probe(survey, before, relation, units) %}
  {% set time = dex.clock_sql(survey, dex.time_column(survey, relation, before.clock)).time %}
  {% set newest = dex.time_literal(survey.dialect, dex.newest_moment(before.clock)) %}
  {% set newer_rows = 'count(case when ' ~ time ~ ' > ' ~ newest ~ ' then 1 end)' %}
  {% set arrivals, fields = [], [] %}
  {% for unit in units %}
    {% set calendar = {'unit': unit, 'origin': dex.period_floor(unit, dex.parse_time(before.clock.last))} %}
    {% set end = dex.time_literal(survey.dialect, dex.period_start(calendar, 1)) %}
    {% set later_rows = 'count(case when ' ~ time ~ ' >= ' ~ end ~ ' then 1 end)' %}
    {% do arrivals.append({'unit': unit}) %}
    {% do fields.append([arrivals[-1], 'earlier_rows', 'count', 'count(*) - ' ~ later_rows]) %}
    {% do fields.append([arrivals[-1], 'older_rows', 'count', 'count(*) - ' ~ newer_rows]) %}
  {% endfor %}
  {% do relation.update({'arrivals': arrivals}) %}
  {{ return(dex.probe(survey, [relation], fields, relation.sql)) }}
{% endmacro %}


{# A calendar with the periods to judge: from `since` to `last`, those up to `due` being whole. Its history starts at
   period 0, and repeats every `cycle` periods. None when nothing is new, or the history is too short. #}
{% macro plan_periods(survey, before, relation, arrival) %}
  {% set unit = arrival.unit %}
  {% set limits = dex.period_units()[unit] %}
  {% set from_baseline = {'unit': unit, 'origin': dex.period_floor(unit, dex.parse_time(before.clock.last))} %}
  {% set span = dex.hours_between(before.clock.first, before.clock.last) / 24 %}
  {% set usual_rows = dex.recent_rows_a_day(before, span) * limits.hours / 24 %}

  {# How much of a period's rows came into the baseline's own periods after it was taken. #}
  {% set filled = (arrival.earlier_rows - before.rows) / [usual_rows, 1] | max %}
  {# And how much came out of order, behind the baseline's newest row. #}
  {% set straggled = (arrival.older_rows - before.rows) / [usual_rows, 1] | max %}
  {% set due = dex.last_whole_period(survey, before, relation, from_baseline, filled, straggled) %}
  {% set last = [due, dex.period_of(from_baseline, dex.parse_time(relation.clock.last))] | max %}
  {# The baseline's own newest period is judged if it is mostly new. #}
  {% set since = 0 if filled >= 0.5 else 1 %}
  {% if last < since %}
    {{ return(none) }}
  {% endif %}

  {# A table's first period is seldom whole. #}
  {% set oldest = dex.period_of(from_baseline, dex.parse_time(relation.clock.first)) + 1 %}
  {% set judged_since = [since, last - limits.most_judged + 1, oldest + limits.least] | max %}
  {% if judged_since > since %}
    {% set why = dex.why_periods_are_left(unit, judged_since > last) %}
    {% do survey.suppressed.update({dex.periods_name(relation, unit): why}) %}
  {% endif %}
  {% if judged_since > last %}
    {{ return(none) }}
  {% endif %}

  {% set first = [oldest, judged_since - limits.most] | max %}
  {% set cycles = limits.cycles | select('le', (judged_since - first) / 3) | list %}
  {% set plan = {
    'unit': unit,
    'origin': dex.period_start(from_baseline, first),
    'since': judged_since - first,
    'due': due - first,
    'last': last - first,
    'cycle': cycles | first or 1,
    'usual_rows': usual_rows,
    'new_part_of_first': [filled, 1] | min if judged_since == 0 else 1,
  } %}
  {% do plan.update({'overdue_at_baseline': dex.overdue_at_baseline(survey, before, relation, plan)}) %}
  {{ return(dict(plan, holidays=dex.holiday_periods(plan, dex.settings_of(survey, relation.identifier)))) }}
{% endmacro %}


{# The periods after the baseline's newest that it would have held, had its feed been as prompt as it is now. #}
{% macro overdue_at_baseline(survey, before, relation, plan) %}
  {% set elapsed = dex.utc_now() - dex.time_measured(survey, before) %}
  {# Rows that come straight after a baseline say nothing of a schedule. #}
  {% set least_hours = 6 %}
  {% if elapsed.total_seconds() / 3600 < least_hours %}
    {{ return([]) }}
  {% endif %}
  {% set held = dex.period_of(plan, dex.parse_time(before.clock.last)) %}
  {% set reachable = dex.newest_moment(relation.clock) - elapsed %}
  {% set last = dex.period_of(plan, reachable) - (0 if dex.reaches_period_end(plan.unit, reachable) else 1) %}
  {{ return(range([held + 1, plan.since] | max, last + 1) | list) }}
{% endmacro %}


{% macro reaches_period_end(unit, time) %}
  {{ return(dex.period_progress(unit, time) >= 0.8) }}
{% endmacro %}


{% macro periods_name(relation, unit) %}
  {{ return(unit ~ 's of ' ~ relation.identifier) }}
{% endmacro %}


{% macro why_periods_are_left(unit, are_all) %}
  {% set limits = dex.period_units()[unit] %}
  {% set need = 'A period needs ' ~ dex.counted(limits.least, unit) ~ ' before it' %}
  {% if are_all %}
    {{ return(need ~ ', so only totals and the newest rows were compared.') }}
  {% endif %}
  {{ return(need ~ ', and a check judges at most ' ~ limits.most_judged ~ ', so the oldest new ones were left out.') }}
{% endmacro %}


{% macro was_filling(filled) %}
  {{ return(filled >= 0.15) }}
{% endmacro %}


{# The newest period that should be whole by now, counted from the baseline's newest. Rows are taken to come as late
   as they did at the baseline. #}
{% macro last_whole_period(survey, before, relation, calendar, filled, straggled) %}
  {# A feed that was further behind than this keeps no schedule that dex could hold it to. #}
  {% set most_lag = 3 %}
  {% set most_hourly_lag = 2 %}
  {% set unit, now = calendar.unit, dex.utc_now() %}
  {% set taken = dex.time_measured(survey, before) %}
  {% set lag = dex.period_of(calendar, taken) %}
  {% set newest_time = dex.newest_moment(relation.clock) %}
  {% set newest = dex.period_of(calendar, newest_time) %}
  {% set is_seed = survey.owners.get(relation.identifier, {}).kind == 'seed' %}
  {% set runs_ahead = (dex.parse_time(before.clock.last) - taken).days >= 1 %}

  {% if unit == 'hour' and (lag > most_hourly_lag or runs_ahead) %}
    {# Hours that come many at a time, as in a nightly load, are whole once a later one has rows. #}
    {{ return(newest - 1) }}
  {% elif lag > most_lag or runs_ahead or is_seed %}
    {% set reaches_its_end = dex.reaches_period_end(unit, newest_time) and newest < dex.period_of(calendar, now) %}
    {{ return(newest if reaches_its_end else newest - 1) }}
  {% elif lag >= 1 and not dex.was_filling(filled) %}
    {# Whole periods come in a batch. The load had run by the baseline's hour, and is given half as long. #}
    {% set hours_in = (taken - dex.period_floor(unit, taken)).total_seconds() / 3600 %}
    {% set grace = dex.time_span(hours=hours_in / 2) %}
    {% set ended = dex.period_of(calendar, now) - 1 %}
    {% set loaded = dex.last_load_time(before, taken, now - grace) if unit == 'day' else now - grace %}
    {{ return([dex.period_of(calendar, loaded) - lag, [newest, ended] | min] | max) }}
  {% endif %}

  {# Rows come all the time. What filled in beyond the rest of the baseline's newest period came late. #}
  {% set reached = dex.earlier_time(dex.newest_moment(before.clock), taken) %}
  {% set late = filled - (1 - dex.period_progress(unit, reached)) %}
  {# Soon after the baseline, most late rows have yet to come. Those out of order give them away, if they have times. #}
  {% set straggles = dex.was_filling(straggled) and not dex.is_midnight(before.clock.last) %}
  {% set settling = [late - 0.5, 1 if straggles else 0] | max | round(0, 'ceil') | int %}
  {% set slack = dex.time_span(hours=dex.period_units()[unit].slack_hours) %}
  {% set expected_newest = dex.earlier_time(reached + (now - taken) + slack, now) %}
  {{ return(dex.period_of(calendar, expected_newest) - 1 - [settling, most_lag] | min) }}
{% endmacro %}


{# `time`, or the same hour of the last open day. A feed with no rows at the weekend may have no load then either, and
   bring Friday's rows on Monday, unless the baseline saw them come sooner. #}
{% macro last_load_time(before, taken, time) %}
  {% set closed = dex.closed_weekdays(before.history) %}
  {% set day_after_newest = (dex.parse_time(before.clock.last).weekday() + 1) % 7 %}
  {% if taken.weekday() in closed and day_after_newest in closed %}
    {{ return(time) }}
  {% endif %}
  {% for days_back in range(7) if (time.weekday() - days_back) % 7 not in closed %}
    {{ return(time - modules.datetime.timedelta(days=days_back)) }}
  {% endfor %}
{% endmacro %}


{# A date stands for its whole day. A clock holds dates if its oldest and its newest time are both midnight. #}
{% macro newest_moment(clock) %}
  {% set newest = dex.parse_time(clock.last) %}
  {% set holds_dates = dex.is_midnight(clock.first) and dex.is_midnight(clock.last) %}
  {{ return(newest.replace(hour=23, minute=59, second=59) if holds_dates else newest) }}
{% endmacro %}


{% macro is_midnight(time) %}
  {{ return(time[11:19] in ['', '00:00:00']) }}
{% endmacro %}


{# The judged hours or days that fall on one of the `holidays`, each a date, or a month and day of every year. #}
{% macro holiday_periods(plan, settings) %}
  {% set holidays = settings.holidays | map('string') | list %}
  {% set periods = [] %}
  {% for period in range(plan.since, plan.last + 1) if holidays and plan.unit in ['hour', 'day'] %}
    {% set date = dex.period_name(plan, period)[:10] %}
    {% do periods.append(period) if date in holidays or date[5:] in holidays %}
  {% endfor %}
  {{ return(periods) }}
{% endmacro %}
