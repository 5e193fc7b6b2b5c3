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
  {% for before, now in dex.measured_pairs(survey) if now.rows and now.history %}
    {% if now.history.periods is mapping and now.history.periods != before.history.periods %}
      {% set changes = dex.changed_periods(survey, before, now) %}
      {% set inside = dex.changes_inside_window(before, now, changes) %}
      {% if dex.are_enough_rows(before, inside) %}
        {% do found.append(dex.changed_history(before, now, inside, is_ordinary=false)) %}
      {% elif dex.are_enough_rows(before, changes) %}
        {% do found.append(dex.changed_history(before, now, changes, is_ordinary=true)) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# {period number: rows gained, or if negative lost} for the periods that changed by a share that matters. #}
{% macro changed_periods(survey, before, now) %}
  {# A day's change is diluted in a longer period, but one below this share is never told. #}
  {% set smallest_share = 0.01 %}
  {% set old, new = before.history.periods, now.history.periods %}
  {% set diluted_share = dex.settings_of(survey, now.identifier).period_shift / before.history.days %}
  {% set least_share = [diluted_share, smallest_share] | max %}
  {% set changes = {} %}
  {% for period in dex.changed_keys(old, new) %}
    {% set change = new.get(period, 0) - old.get(period, 0) %}
    {% do changes.update({period | int: change}) if change | abs >= least_share * old.get(period, 0) %}
  {% endfor %}
  {{ return(changes) }}
{% endmacro %}


{# The changes, without the periods that a moving relation has left behind, in whole or in part. #}
{% macro changes_inside_window(before, now, changes) %}
  {% if not (now.moves_with_time and now.clock.first) %}
    {{ return(changes) }}
  {% endif %}
  {% set oldest = dex.hours_between(before.history.start, now.clock.first) // (24 * before.history.days) %}
  {{ return(dict(changes.items() | selectattr('0', 'gt', oldest))) }}
{% endmacro %}


{# Ten rows are worth telling, and in a small table a fiftieth of it, but never a single row. #}
{% macro are_enough_rows(before, changes) %}
  {% set always_enough, never_enough, enough_share = 10, 1, 0.02 %}
  {% set rows = changes.values() | map('abs') | sum %}
  {{ return(rows >= always_enough or (rows > never_enough and rows >= enough_share * before.rows)) }}
{% endmacro %}


{% macro changed_history(before, now, changes, is_ordinary) %}
  {% set history, column = before.history, before.clock.column %}
  {% set first = dex.span_start(history, changes | min) | string %}
  {% set last = (dex.span_start(history, changes | max + 1) - modules.datetime.timedelta(days=1)) | string %}
  {% set lost = changes.values() | select('lt', 0) | sum | abs %}
  {% set gained = changes.values() | select('gt', 0) | sum %}
  {# An upsert moves a row's load time forward, and loses nothing. #}
  {% set is_restamped = not gained and now.rows >= before.rows and dex.is_load_time(column) %}

  {% set parts = [] %}
  {% do parts.append('lost ' ~ dex.counted(lost, 'row')) if lost %}
  {% do parts.append('gained ' ~ dex.counted(gained, 'row')) if gained %}
  {% set periods = dex.counted(changes | length, 'settled day' if history.days == 1 else 'settled period') %}
  {% set dates = first if last == first else first ~ ' to ' ~ last %}
  {% set detail = periods ~ ' of ' ~ column ~ ' ' ~ parts | join(' and ') ~ ' (' ~ dates ~ ').' %}
  {% set data = {
    'periods': changes | length,
    'period_days': history.days,
    'first': first,
    'last': last,
    'rows_lost': lost,
    'rows_gained': gained,
  } %}
  {{ return(dex.finding(
    'history_changed', 'low' if is_ordinary or is_restamped else 'medium', now.identifier, detail, data,
    column=column, symptom='history_lost' if lost >= gained else 'history_gained', variant=[first, last],
  )) }}
{% endmacro %}


{# Volume axis: a busy feed that paused since the baseline for much longer than it ever had, and resumed. #}
{% macro gap_drift(survey) %}
  {# Two weeks show a feed's usual pauses, and a pause that lacks few rows may be chance. #}
  {% set least_periods, least_rows_missed = 14, 20 %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.history and now.history.since %}
    {% set history = before.history %}
    {% if history.periods | length >= least_periods %}
      {% set length, first = dex.longest_gap(dex.periods_since_baseline(before, now)) %}
      {% set usual = dex.longest_gap(history.periods | map('int') | list)[0] %}
      {% set rows_missed = length * (history.periods.values() | sum) / (history.periods | length) %}
      {% if length > 2 * usual + 1 and rows_missed >= least_rows_missed %}
        {% do found.append(dex.gap_finding(before, now, first, length)) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The periods that have rows, from the baseline's newest on, unless a window has moved past that one. #}
{% macro periods_since_baseline(before, now) %}
  {% set history = before.history %}
  {% set edge = (dex.hours_between(history.start, before.clock.last) // (24 * history.days)) | int %}
  {% set later = now.history.since | map('int') | select('gt', edge) | list %}
  {{ return(later if now.moves_with_time and now.clock.first > before.clock.last else [edge] + later) }}
{% endmacro %}


{% macro gap_finding(before, now, first, length) %}
  {% set column = before.clock.column %}
  {% set start, days = dex.span_start(before.history, first) | string, length * before.history.days %}
  {% set detail = column ~ ' has no rows for ' ~ dex.counted(days, 'day') ~ ' from ' ~ start ~ ', and then resumes.' %}
  {{ return(dex.finding(
    'stale_data', 'medium', now.identifier, detail, {'gap_start': start, 'gap_days': days},
    column=column, symptom='stopped', variant=start,
  )) }}
{% endmacro %}


{# [length, first] of the longest run of numbers that `periods` skips. #}
{% macro longest_gap(periods) %}
  {% set ordered, gaps = periods | sort, [[0, 0]] %}
  {% for earlier, later in zip(ordered, ordered[1:]) if later > earlier + 1 %}
    {% do gaps.append([later - earlier - 1, earlier + 1]) %}
  {% endfor %}
  {{ return(gaps | max) }}
{% endmacro %}
