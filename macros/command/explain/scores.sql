{# `<measure>_score` scores one cell against the cell of all rows, for each measure that a symptom can have. It gives
   a segment's `surprise`, `share` and `is_distinct`, or none if the cell holds no more than its part of the fault. #}

{# How many times more affected than the rest a segment must be. #}
{% macro least_contrast() %}
  {{ return(4) }}
{% endmacro %}


{# Bad rows against good. Those that the segment's own history expects count as neither. #}
{% macro test_score(case, cell, whole) %}
  {% set rest = dex.rest_of(cell, whole) %}
  {% set bad = [cell.x - cell.n * dex.usual_mean(cell, whole), 0] | max %}
  {% set other_bad = [rest.x - rest.n * dex.usual_mean(rest, whole), 0] | max %}
  {% set good, other_good = cell.n - cell.x, rest.n - rest.x %}
  {% if not bad or not other_bad + other_good or bad / (bad + good) <= other_bad / (other_bad + other_good) %}
    {{ return(none) }}
  {% endif %}
  {% set usual = dex.usual_mean(cell, whole) %}
  {% set burstiness = dex.swing_of(cell) / (usual * (1 - usual)) if usual > 0 and usual < 1 else 1 %}
  {{ return({
    'surprise': dex.table_surprise(bad, good, other_bad, other_good) / [burstiness, 1] | max,
    'share': bad / (bad + other_bad),
    'is_distinct': bad / (bad + good) >= dex.least_contrast() * other_bad / (other_bad + other_good),
  }) }}
{% endmacro %}


{# How far the segment's mean moved from its own history, against how far the rest moved from theirs.
   Its own swing is left out of its fit, or a steady part of the true segment would outrank the whole. #}
{% macro amount_score(case, cell, whole) %}
  {% set rest = dex.rest_of(cell, whole) %}
  {% if not (cell.n and rest.n and cell.past_n and rest.past_n) %}
    {{ return(none) }}
  {% endif %}
  {% set shift = cell.x / cell.n - cell.past_x / cell.past_n %}
  {% set other_shift = rest.x / rest.n - rest.past_x / rest.past_n %}
  {% set total = shift * cell.n + other_shift * rest.n %}
  {% if shift * total <= 0 or shift | abs <= other_shift | abs %}
    {{ return(none) }}
  {% endif %}
  {% set overall = whole.past_xx / whole.past_n - (whole.past_x / whole.past_n) ** 2 %}
  {% set variance = [overall, dex.swing_of(cell), 1e-12] | max %}
  {% set weights = 1 / cell.n + 1 / cell.past_n + 1 / rest.n + 1 / rest.past_n %}
  {{ return({
    'surprise': (shift - other_shift) ** 2 / (variance * weights),
    'fit': (shift - other_shift) ** 2 / weights,
    'share': shift * cell.n / total,
    'is_distinct': shift | abs >= dex.least_contrast() * other_shift * (1 if shift > 0 else -1),
  }) }}
{% endmacro %}


{# The segment's rows against what its history expects, given how the rest did. #}
{% macro count_score(case, cell, whole) %}
  {% set other_n, other_past = whole.n - cell.n, whole.past_n - cell.past_n %}
  {% if other_n <= 0 or other_past <= 0 %}
    {{ return(none) }}
  {% endif %}
  {% set expected = cell.past_n * other_n / other_past %}
  {% set change, direction = cell.n - expected, case.symptom.direction %}
  {% if not change or change * direction < 0 %}
    {{ return(none) }}
  {% endif %}

  {# Rows come in clumps, such as the lines of one basket, so a share swings more than its count alone suggests. #}
  {% set usual, periods = cell.past_n / whole.past_n, whole.past_periods %}
  {% set has_swung = usual and periods > 1 %}
  {% set clumping = (cell.n_swing / usual - cell.past_n) / ((periods - 1) * (1 - usual)) if has_swung else 1 %}
  {% set least_factor = 1.6 %}
  {% set sizes = [cell.n, expected] %}
  {{ return({
    'surprise': dex.table_surprise(cell.n, cell.past_n, other_n, other_past) / [clumping, 1] | max,
    'share': change | abs / [dex.rows_off(case, whole), change | abs] | max,
    'is_distinct': sizes | max >= least_factor * sizes | min,
    'noun': 'extra rows' if change > 0 else 'missing rows',
  }) }}
{% endmacro %}


{# How many rows the finding says are missing, extra or moved. #}
{% macro rows_off(case, whole) %}
  {% set data, gaps = case.lead.data, [] %}
  {% for point in data.series or [] if point.period >= data.first and point.period <= data.last %}
    {% do gaps.append((point.value - point.expected) | abs) %}
  {% endfor %}
  {% if gaps %}
    {% set is_a_share = case.lead.incident.kind != 'rows' %}
    {{ return(gaps | sum / gaps | length * whole.n if is_a_share else gaps | sum) }}
  {% elif case.lead.code == 'history_changed' %}
    {{ return([data.rows_lost, data.rows_gained] | max) }}
  {% endif %}
  {{ return((whole.n - whole.past_n) | abs if case.lead.code == 'row_count_changed' else 0) }}
{% endmacro %}


{% macro rest_of(cell, whole) %}
  {% set rest = {} %}
  {% for name in ['n', 'x', 'past_n', 'past_x'] %}
    {% do rest.update({name: whole[name] - cell[name]}) %}
  {% endfor %}
  {{ return(rest) }}
{% endmacro %}


{% macro usual_mean(cell, whole) %}
  {% set known = cell if cell.past_n else whole %}
  {{ return(known.past_x / known.past_n if known.past_n else 0) }}
{% endmacro %}


{# The variance of one row, as the movement of the cell's mean from period to period implies it. #}
{% macro swing_of(cell) %}
  {% if cell.past_periods < 2 %}
    {{ return(0) }}
  {% endif %}
  {{ return((cell.x_swing - cell.past_x ** 2 / cell.past_n) / (cell.past_periods - 1)) }}
{% endmacro %}
