{# Marks each relation whose rows leave as time passes. `moves_with_time` has a `kind`: `replaced`, when every row was
   stamped anew, or `window`. A window also has what `window_in_code` gives, and:
     days       its length at the baseline; none if it has no clock that tells
     was_reset  it holds a week or a month so far, and another has begun since the baseline
     is_new     that one began within the last day, so it may have no rows yet #}
{% macro mark_moving_relations(survey) %}
  {% set pairs = dex.measured_pairs(survey) %}
  {% set windows = dex.windows_by_node(survey) if pairs else {} %}
  {% for before, now in pairs %}
    {% set coded = windows.get(survey.owners.get(now.identifier, {}).id) %}
    {% set motion = dex.coded_motion(survey, before, now, coded) if coded else none %}
    {% set motion = motion or dex.measured_motion(before, now) %}
    {% do now.update({'moves_with_time': motion}) if motion %}
  {% endfor %}
{% endmacro %}


{# {node id: the nearest window in its code or above it}. It `is_whole` if all that the node reads comes through one. #}
{% macro windows_by_node(survey) %}
  {% set own = {} %}
  {% for id, node in survey.nodes.items() if node.kind == 'model' %}
    {% set window = dex.window_in_code(node) %}
    {% do own.update({id: window}) if window %}
  {% endfor %}

  {% set windows = {} %}
  {% for id, window in own.items() %}
    {% for below, distance in dex.reachable(survey.nodes, [id], 'children').items() %}
      {% if below not in windows or distance < windows[below].distance %}
        {% do windows.update({below: dict(window, distance=distance, is_whole=true)}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% set mixed = [] %}
  {% for id in windows if id not in own and survey.nodes[id].parents | reject('in', windows) | first %}
    {% do mixed.append(id) %}
  {% endfor %}
  {% for position in dex.positions() %}
    {% if position == mixed | length %}{% break %}{% endif %}
    {% set id = mixed[position] %}
    {% do windows[id].update({'is_whole': false}) %}
    {% do mixed.extend(survey.nodes[id].children | reject('in', own) | reject('in', mixed) | list) %}
  {% endfor %}
  {{ return(windows) }}
{% endmacro %}


{# The motion that the code promises; none where the rows say otherwise, as when the oldest stayed. #}
{% macro coded_motion(survey, before, now, coded) %}
  {% set longest_days = {'week': 7, 'month': 31, 'quarter': 92, 'year': 366} %}
  {% set has_span = dex.has_span(before) and not dex.is_load_time(before.clock.column) %}
  {% set days = dex.hours_between(before.clock.first, before.clock.last) / 24 if has_span else none %}
  {% set has_both_spans = has_span and dex.has_span(now) %}
  {% set is_to_date = coded.is_to_date and (days or 0) <= longest_days[coded.unit] %}

  {% if has_span %}
    {% set oldest_left = not has_both_spans or now.clock.first > before.clock.first %}
    {% set moves = is_to_date or oldest_left %}
  {% else %}
    {% set moves = coded.is_whole or not before.rows %}
  {% endif %}
  {% if not moves %}
    {{ return(none) }}
  {% endif %}

  {% set motion = {'kind': 'window', 'unit': coded.unit, 'is_to_date': is_to_date, 'days': days} %}
  {% do motion.update(dex.calendar_turn(survey, before, now, coded)) if is_to_date %}
  {% do motion.update({'was_reset': now.clock.first > before.clock.last}) if is_to_date and has_both_spans %}
  {{ return(motion) }}
{% endmacro %}


{# {was_reset, is_new} by the calendar. Where a var stands for today, the newest rows upstream are taken to be
   yesterday's. #}
{% macro calendar_turn(survey, before, now, coded) %}
  {% set day = modules.datetime.timedelta(days=1) %}
  {% set upstream = none if coded.reads_clock else dex.newest_upstream(survey, now) %}
  {% set then, today = upstream or [dex.time_measured(survey, before), dex.utc_now()] %}
  {% set yesterday = today if upstream else today - day %}

  {% set starts_on_sunday = coded.unit == 'week' and dex.has_span(before)
    and dex.parse_time(before.clock.first).isoweekday() == 7 %}
  {% set shift = dex.time_span(days=1 if starts_on_sunday else 0) %}
  {% set current = dex.calendar_period(coded.unit, yesterday + day + shift) %}
  {{ return({
    'was_reset': current != dex.calendar_period(coded.unit, then + shift),
    'is_new': current != dex.calendar_period(coded.unit, yesterday + shift),
  }) }}
{% endmacro %}


{# [at the baseline, now] for the newest time above a relation; none if nothing there has a clock. #}
{% macro newest_upstream(survey, relation) %}
  {% set then, now = [], [] %}
  {% for id in dex.reachable(survey.nodes, [survey.owners[relation.identifier].id], 'parents') %}
    {% set above = survey.relations.get(survey.nodes[id].identifier) %}
    {% if above and dex.has_span(above) %}
      {% do then.append(survey.baseline.relations[above.identifier].clock.last) %}
      {% do now.append(above.clock.last) %}
    {% endif %}
  {% endfor %}
  {{ return([dex.parse_time(then | max), dex.parse_time(now | max)] if now else none) }}
{% endmacro %}


{# A value that is the same for all times in one week, month, quarter or year. #}
{% macro calendar_period(unit, time) %}
  {{ return({
    'week': time.strftime('%G-%V'),
    'month': (time.year, time.month),
    'quarter': (time.year, (time.month - 1) // 3),
    'year': time.year,
  }[unit]) }}
{% endmacro %}


{# The motion that the rows alone show. In a purge the oldest time moves much further than the newest. #}
{% macro measured_motion(before, now) %}
  {% if not (dex.has_span(now) and now.clock.first > before.clock.first and now.clock.last > before.clock.last) %}
    {{ return(none) }}
  {% endif %}
  {% set days = dex.hours_between(before.clock.first, before.clock.last) / 24 %}
  {% if now.clock.first > before.clock.last %}
    {% for unit in ['week', 'month'] if dex.is_period_so_far(unit, before.clock) %}
      {% if dex.is_period_so_far(unit, now.clock) and not dex.is_load_time(before.clock.column) %}
        {{ return({'kind': 'window', 'unit': unit, 'is_to_date': true, 'days': days, 'was_reset': true}) }}
      {% endif %}
    {% endfor %}
    {% if days < 1 or dex.is_load_time(before.clock.column) %}
      {{ return({'kind': 'replaced'}) }}
    {% endif %}
  {% endif %}

  {% set oldest_advance = dex.hours_between(before.clock.first, now.clock.first) %}
  {% set newest_advance = dex.hours_between(before.clock.last, now.clock.last) %}
  {# A window is cut at midnight or at the hour of its build, and its first row comes some time after the cut. #}
  {% set slack = 24 + 2 * dex.usual_gap_hours(before) %}
  {% set keeps_its_length = (oldest_advance - newest_advance) | abs <= slack and oldest_advance >= newest_advance / 3 %}
  {{ return({'kind': 'window', 'unit': none, 'is_to_date': false, 'days': days} if keeps_its_length else none) }}
{% endmacro %}


{# Whether a clock's span starts on the first day of a week or a month, and stays within it. #}
{% macro is_period_so_far(unit, clock) %}
  {{ return(dex.period_floor(unit, dex.parse_time(clock.last)).date() == dex.parse_time(clock.first).date()) }}
{% endmacro %}


{% macro has_span(relation) %}
  {{ return(true if relation.clock and relation.clock.last else false) }}
{% endmacro %}


{# Whether a time is named like the stamp of a load or a build, rather than of an event. #}
{% macro is_load_time(name) %}
  {% set pattern = 'loaded|ingested|extracted|emitted|synced|refreshed|built|(^|_)(etl|dbt|run)_' %}
  {{ return(modules.re.search(pattern, name | lower) is not none) }}
{% endmacro %}
