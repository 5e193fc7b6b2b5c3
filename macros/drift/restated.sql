{% macro restated_rule() %}
  {{ return({
    'axis': 'values',
    'judges': ['restated_drift'],
    'stages': ['list_future_counts', 'list_total_checks'],
    'findings': {
      'history_restated': {
        'example': 'The total of `amount` for a settled week went from 101,000 to 131,300, in the same rows; or its'
          ~ ' values became null',
        'severity': 'Medium: past figures moved. Low for values that change by nature, such as a balance',
        'advice': 'Look for an update or a backfill of that period.',
        'about_column': true,
        'shows_values': true,
        'spreads': true,
      },
    },
  }) }}
{% endmacro %}


{# Values axis: settled blocks of time that hold as many rows as they did, and other amounts. #}
{% macro restated_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.history and before.history %}
    {% for column in now.columns.values() | selectattr('totals') if before.columns[column.name].totals %}
      {% set changes = dex.changed_blocks(survey, before, now, column.name) %}
      {% if changes | selectattr('matters') | first %}
        {% do found.append(dex.restated_finding(survey, before, now, column.name, changes)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# [{block, was, is_now, nulled, matters}] in order of time. `nulled` is how many more values are null. #}
{% macro changed_blocks(survey, before, now, name) %}
  {% set old, new = before.columns[name].totals, now.columns[name].totals %}
  {% if old == new %}
    {{ return([]) }}
  {% endif %}
  {# Rounding can move a sum by one unit, and a change below a hundred says little in a total near zero. #}
  {% set rounding_units, least_units = 1, 100 %}
  {% set blocks, rows_now = before.history.blocks, now.history.blocks.rows %}
  {# A week's change is diluted in a longer block. #}
  {% set least_share = dex.settings_of(survey, now.identifier).period_shift * 7 / blocks.days %}

  {% set changes = [] %}
  {% for block, rows in blocks.rows.items() if rows_now.get(block) == rows %}
    {% set was, is_now = old.sums.get(block), new.sums.get(block) %}
    {% set shift = (is_now - was) | abs if was is number and is_now is number else 0 %}
    {% set nulled = new.nulls.get(block, 0) - old.nulls.get(block, 0) %}
    {% if nulled or shift > rounding_units %}
      {% set total_moved = shift >= least_units and shift >= least_share * was | abs %}
      {% set lost_values = nulled > 1 and nulled >= least_share * rows %}
      {% do changes.append({
        'block': block | int, 'was': was, 'is_now': is_now, 'nulled': nulled, 'matters': total_moved or lost_values,
      }) %}
    {% endif %}
  {% endfor %}
  {{ return(changes | sort(attribute='block')) }}
{% endmacro %}


{# Whether a column is of the kind that is rewritten as time passes, by its name, its model or its changes. #}
{% macro changes_by_nature(survey, relation, name, changes) %}
  {% set running = '(^|_)(lifetime|ltv|clv|balance|outstanding|remaining|cumulative|running|stock|age|since)(_|$)' %}
  {% set were_filled_in = not changes | selectattr('matters') | selectattr('nulled', 'ge', 0) | first %}
  {% if were_filled_in or modules.re.search(running, dex.name_words(name)) %}
    {{ return(true) }}
  {% endif %}
  {{ return(dex.are_scattered(changes) or dex.is_aggregated(survey, relation)) }}
{% endmacro %}


{# Changes in many blocks, unless they are mostly large and by one factor. #}
{% macro are_scattered(changes) %}
  {% set many_blocks, same_factor = 4, 1.05 %}
  {% set large = changes | selectattr('matters') | list %}
  {% if changes | length < many_blocks %}
    {{ return(false) }}
  {% elif large | length < changes | length / 2 %}
    {{ return(true) }}
  {% endif %}
  {% set factors = [] %}
  {% for change in large if change.was and change.is_now is number and change.nulled <= 0 %}
    {% do factors.append((change.is_now / change.was) | abs) %}
  {% endfor %}
  {# The blocks at either end of a restated stretch are changed only in part. #}
  {% set middle = factors[1:-1] | sort %}
  {{ return(middle | length > 0 and middle[-1] > same_factor * middle[0]) }}
{% endmacro %}


{% macro restated_finding(survey, before, now, name, changes) %}
  {% set blocks, exponent = before.history.blocks, before.columns[name].totals.exponent %}
  {% set large = changes | selectattr('matters') | list %}
  {% set first = dex.span_start(blocks, large[0].block) %}
  {% set settled_until = dex.parse_time(before.history.end).date() %}
  {% set end = dex.earlier_time(dex.span_start(blocks, large[-1].block + 1), settled_until) %}
  {% set last = end - modules.datetime.timedelta(days=1) %}
  {% set was = dex.from_units(large | map(attribute='was') | select | sum, exponent) %}
  {% set is_now = dex.from_units(large | map(attribute='is_now') | select | sum, exponent) %}
  {% set nulled = large | map(attribute='nulled') | select('gt', 0) | sum %}

  {% set period = dex.counted(large | length, 'settled week' if blocks.days == 7 else 'settled period') %}
  {% set detail = 'The total of ' ~ name ~ ' went from ' ~ dex.total_words(was) ~ ' to ' ~ dex.total_words(is_now)
    ~ ' in ' ~ period ~ ' of ' ~ before.clock.column ~ ' (' ~ first ~ ' to ' ~ last ~ '), with as many rows as before.'
    ~ (' ' ~ dex.counted(nulled, 'value') ~ ' became null.' if nulled else '') %}
  {% set data = {
    'periods': large | length,
    'period_days': blocks.days,
    'first': first | string,
    'last': last | string,
    'total_before': was,
    'total_after': is_now,
    'values_nulled': nulled,
    'series': dex.totals_series(before, now, name),
  } %}
  {% set severity = 'low' if dex.changes_by_nature(survey, now, name, changes) else 'medium' %}
  {{ return(dex.finding(
    'history_restated', severity, now.identifier, detail, data, column=name, variant=[data.first, data.last],
  )) }}
{% endmacro %}


{# For a chart: each block's total now, and the one that the baseline `expected`. #}
{% macro totals_series(before, now, name) %}
  {% set old, new = before.columns[name].totals, now.columns[name].totals %}
  {% set points = [] %}
  {% set first_day = now.recent.since if now.recent else '' %}
  {% for block in old.sums | map('int') | sort if dex.span_start(before.history.blocks, block) | string >= first_day %}
    {% do points.append({
      'period': dex.span_start(before.history.blocks, block) | string,
      'value': dex.from_units(new.sums.get(block | string, 0), old.exponent),
      'expected': dex.from_units(old.sums[block | string], old.exponent),
    }) %}
  {% endfor %}
  {{ return(points) }}
{% endmacro %}


{% macro from_units(units, exponent) %}
  {{ return((units ~ 'e' ~ exponent) | float) }}
{% endmacro %}


{% macro total_words(total) %}
  {% set is_count = total | abs >= 1000 and total | abs < 1e15 %}
  {{ return(dex.counted(dex.nearest_integer(total)) if is_count else dex.significant_text(total, 4)) }}
{% endmacro %}
