{# Volume axis: the newest row is older than it was, or a feed that was fresh has stopped. #}
{% macro freshness_drift(survey) %}
  {# Less than this is a newest row that was corrected or withdrawn. #}
  {% set least_hours_lost = 12 %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.clock and now.clock.last %}
    {% set name, gap = before.clock.column, dex.usual_gap_hours(before) %}
    {% set was, is_now = dex.parse_time(before.clock.last), dex.parse_time(now.clock.last) %}
    {% set lost = (was - is_now).total_seconds() / 3600 %}
    {% set silent = dex.hours_silent(survey, before, now, gap) %}
    {% set data = {'latest_before': before.clock.last, 'latest_after': now.clock.last} %}
    {% if now.clock.future and dex.newest_went_to_future(before, now) %}
      {# `future_rows` tells of it. #}
    {% elif lost >= [least_hours_lost, gap / 2] | max %}
      {% set detail = 'The newest ' ~ name ~ ' went back ' ~ dex.duration(lost)
        ~ ', from ' ~ was ~ ' to ' ~ is_now ~ '.' %}
      {% do found.append(dex.finding(
        'stale_data', 'medium', now.identifier, detail, data, column=name, symptom='went_back', variant='back',
      )) %}
    {% elif silent %}
      {% set detail = 'It was fresh at the baseline, but the newest ' ~ name ~ ', ' ~ is_now
        ~ ', is now ' ~ dex.duration(silent) ~ ' old.' %}
      {% do found.append(dex.finding(
        'stale_data', 'medium', now.identifier, detail, data, column=name, symptom='stopped',
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Whether the newest rows are there, and misdated: none is missing, and more than a stray few are in the future. #}
{% macro newest_went_to_future(before, now) %}
  {{ return(now.rows >= before.rows and now.clock.future - before.clock.get('future', 0) > dex.stray_future_rows()) }}
{% endmacro %}


{# The age of the newest row in hours, if the relation was fresh at the baseline and no longer is. #}
{% macro hours_silent(survey, before, now, gap) %}
  {% if survey.owners.get(now.identifier, {}).kind == 'seed' %}
    {{ return(none) }}
  {% endif %}
  {% set allowed = dex.hours_allowed(survey, now, gap) %}
  {# A date stands for its whole day. #}
  {% set grace = 24 if now.columns[now.clock.column].family == 'date' else 0 %}
  {% set taken, today = dex.time_measured(survey, before), dex.utc_now() %}
  {% set age_then = (taken - dex.parse_time(before.clock.last)).total_seconds() / 3600 %}
  {% set age = (today - dex.parse_time(now.clock.last)).total_seconds() / 3600 %}
  {% set had_time_to_load = (today - taken).total_seconds() / 3600 >= allowed / 2 %}
  {% if not had_time_to_load or age <= allowed + grace %}
    {{ return(none) }}
  {% endif %}
  {% set closed = [] if dex.declared_freshness(survey, now) else dex.closed_weekdays(before.history) %}
  {% set open_age_then = age_then - dex.hours_closed(closed, dex.parse_time(before.clock.last), taken) %}
  {% set open_age = age - dex.hours_closed(closed, dex.parse_time(now.clock.last), today) %}
  {% set was_fresh = open_age_then >= -24 and open_age_then <= allowed + grace %}
  {{ return(age if was_fresh and open_age > allowed + grace else none) }}
{% endmacro %}


{# The weekdays, Monday being 0, on which a feed that has rows on most days has none, as a business has a weekend. #}
{% macro closed_weekdays(history) %}
  {% set least_weeks, most_weeks, most_closed = 2, 8, 3 %}
  {% if not (history and history.periods and history.days == 1) %}
    {{ return([]) }}
  {% endif %}
  {% set held = (dex.parse_time(history.end) - dex.parse_time(history.start)).days %}
  {% set weeks = [held // 7, most_weeks] | min %}
  {% set first_weekday = dex.parse_time(history.start).weekday() %}
  {% set with_rows = [] %}
  {% for day in range(held - 7 * weeks, held) if history.periods.get(day | string) %}
    {% do with_rows.append((first_weekday + day) % 7) %}
  {% endfor %}
  {% set closed = [] %}
  {# Someone works on a Saturday now and then. #}
  {% for weekday in range(7) if with_rows.count(weekday) <= weeks / 4 %}
    {% do closed.append(weekday) %}
  {% endfor %}
  {{ return(closed if weeks >= least_weeks and closed | length <= most_closed else []) }}
{% endmacro %}


{# The hours of the closed weekdays in the week after the newest row, up to `until`. #}
{% macro hours_closed(closed, newest, until) %}
  {% set hours = [] %}
  {% for days_on in range(1, 8) if (newest.weekday() + days_on) % 7 in closed %}
    {% set start = dex.period_floor('day', newest) + modules.datetime.timedelta(days=days_on) %}
    {% do hours.append([(until - start).total_seconds() / 3600, 24] | min) if start < until %}
  {% endfor %}
  {{ return(hours | sum) }}
{% endmacro %}


{# How old a fresh relation's newest row may be: the source's own `warn_after`, else the setting or some of its usual
   gaps between rows. #}
{% macro hours_allowed(survey, relation, gap) %}
  {% set usual_gaps = 5 %}
  {% set declared = dex.declared_freshness(survey, relation) %}
  {% if declared %}
    {{ return(declared['count'] * {'minute': 1 / 60, 'hour': 1, 'day': 24}[declared.period]) }}
  {% endif %}
  {{ return([dex.settings_of(survey, relation.identifier).stale_after_hours, usual_gaps * gap] | max) }}
{% endmacro %}


{% macro declared_freshness(survey, relation) %}
  {% set owner = survey.owners.get(relation.identifier) %}
  {% set freshness = (owner.raw.get('freshness') or {}) if owner else {} %}
  {% set limits = [freshness.get('warn_after'), freshness.get('error_after')] %}
  {{ return(limits | select | selectattr('period') | first or none) }}
{% endmacro %}
