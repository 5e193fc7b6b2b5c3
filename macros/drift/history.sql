{% macro history_rule() %}
  {{ return({
    'axis': 'volume',
    'judges': ['history_drift', 'gap_drift'],
    'findings': {
      'history_changed': {
        'example': 'Seven settled days lost 699 rows',
        'severity': 'Medium: past figures moved. Low for a rolling window',
        'advice': 'Look for a backfill or a purge.',
        'shows_values': true,
      },
    },
  }) }}
{% endmacro %}


{# Volume axis: periods that had settled at the baseline, and now hold another number of rows. #}
{% macro history_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.rows and now.history and now.history.periods is mapping and now.history.periods != before.history.periods %}
    {% set old, new = before.history.periods, now.history.periods %}
    {% set threshold = [dex.settings_of(survey, now.identifier).period_shift / before.history.days, 0.01] | max %}
    {% set moved, lost, gained = [], [], [] %}
    {% for period in dex.changed_keys(old, new) %}
      {% set change = new.get(period, 0) - old.get(period, 0) %}
      {% if change | abs >= threshold * old.get(period, 0) %}
        {% do moved.append(period | int) %}
        {% do (gained if change > 0 else lost).append(change | abs) %}
      {% endif %}
    {% endfor %}
    {% if lost | sum + gained | sum >= [10, [2, before.rows / 50] | max] | min %}
      {% do found.append(dex.changed_history(before, now, moved | sort, lost | sum, gained | sum)) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro changed_history(before, now, periods, lost, gained) %}
  {% set history, column = before.history, before.clock.column %}
  {% set start, day = dex.parse_time(history.start).date(), modules.datetime.timedelta(days=1) %}
  {% set first, last = start + day * history.days * periods[0], start + day * (history.days * (periods[-1] + 1) - 1) %}
  {# A rolling window, or a reload that stamps every row anew, loses only its oldest rows and stays as large. #}
  {% set rolled = not gained and now.rows >= before.rows * 0.99 and now.clock.last
    and now.clock.last > before.clock.last and dex.parse_time(now.clock.first).date() >= last - day * history.days %}
  {# An upsert moves a row's load time forward, and loses nothing. #}
  {% set restamped = not gained and now.rows >= before.rows and modules.re.search('loaded|ingested|extracted|emitted', column | lower) %}
  {% set changes = ['lost ' ~ dex.counted(lost, 'row') if lost, 'gained ' ~ dex.counted(gained, 'row') if gained] | select | join(' and ') %}
  {{ return(dex.finding(
    'history_changed', 'low' if rolled or restamped else 'medium', now.identifier,
    dex.counted(periods | length, 'settled day' if history.days == 1 else 'settled period') ~ ' of ' ~ column ~ ' ' ~ changes
      ~ ' (' ~ first ~ (' to ' ~ last if last != first) ~ ').',
    {'periods': periods | length, 'period_days': history.days, 'first': first | string, 'last': last | string, 'rows_lost': lost, 'rows_gained': gained},
    column=column, symptom='history_lost' if lost >= gained else 'history_gained', variant=[first | string, last | string],
  )) }}
{% endmacro %}


{# Volume axis: a busy feed that paused since the baseline for much longer than it ever had, and resumed. #}
{% macro gap_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.history and now.history.since and before.history.periods | length >= 14 %}
    {% set history, day = before.history, modules.datetime.timedelta(days=1) %}
    {% set start = dex.parse_time(history.start).date() %}
    {% set edge = (dex.parse_time(before.clock.last).date() - start).days // history.days %}
    {% set length, first = dex.longest_gap([edge] + now.history.since | map('int') | select('gt', edge) | list) %}
    {% set usual = dex.longest_gap(history.periods | map('int') | list)[0] %}
    {% if length > 2 * usual + 1 and length * (history.periods.values() | sum) / (history.periods | length) >= 20 %}
      {% set from, days = start + day * history.days * first, length * history.days %}
      {% do found.append(dex.finding(
        'stale_data', 'medium', now.identifier, before.clock.column ~ ' has no rows for ' ~ dex.counted(days, 'day') ~ ' from ' ~ from ~ ', and then resumes.',
        {'gap_start': from | string, 'gap_days': days}, column=before.clock.column, symptom='stopped', variant=from | string,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# [length, first] of the longest run of numbers that `periods` skips. #}
{% macro longest_gap(periods) %}
  {% set ordered, gaps = periods | sort, [[0, 0]] %}
  {% for earlier, later in zip(ordered, ordered[1:]) if later > earlier + 1 %}
    {% do gaps.append([later - earlier - 1, earlier + 1]) %}
  {% endfor %}
  {{ return(gaps | max) }}
{% endmacro %}
