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
  {% set changes = ['lost ' ~ dex.counted(lost, 'row') if lost, 'gained ' ~ dex.counted(gained, 'row') if gained] | select | join(' and ') %}
  {{ return(dex.finding(
    'history_changed', 'low' if rolled else 'medium', now.identifier,
    dex.counted(periods | length, 'settled day' if history.days == 1 else 'settled period') ~ ' of ' ~ column ~ ' ' ~ changes
      ~ ' (' ~ first ~ (' to ' ~ last if last != first) ~ ').',
    {'periods': periods | length, 'period_days': history.days, 'first': first | string, 'last': last | string, 'rows_lost': lost, 'rows_gained': gained},
    column=column, symptom='history_lost' if lost >= gained else 'history_gained', variant=[first | string, last | string],
  )) }}
{% endmacro %}
