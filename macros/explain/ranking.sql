{# A segment is {parts, surprise, fit, share, is_distinct}. Each of its one or two parts is {candidate, hash, shown}.
   Its `surprise` says how far it is beyond chance, its `fit` how well it separates the fault from the rest, and
   `is_distinct` that the rest is far better. #}

{# The segments that stand out, the best first. #}
{% macro ranked_segments(survey, case) %}
  {% set most_segments, least_share = 3, 0.25 %}
  {# A runner-up that is far weaker mostly echoes the best. #}
  {% set least_of_the_best = 0.5 %}
  {% set bar = dex.chance_bar(dex.segments_tried(case.singles)) %}
  {% set pair_bar = dex.chance_bar(dex.segments_tried(case.singles) + dex.segments_tried(case.pairs)) %}

  {% set singles = dex.scored_singles(survey, case) %}
  {% set segments = singles | selectattr('surprise', 'ge', bar) | list %}
  {% set whole = dex.whole_cell(survey, case) %}
  {% for cell in (case.pairs.rows if case.pairs else []) if cell.candidate and cell.hash %}
    {% set split = case.splits[cell.candidate - 1] %}
    {% set pair = dex.scored_segment(survey, case, cell, whole, split.within.parts, split.candidate) %}
    {# The second column must itself add more than chance could, to either column alone. #}
    {% set alone = singles | selectattr('parts.0.identity', 'eq', pair.parts[1].identity) | list if pair else [] %}
    {% if pair and pair.surprise >= (alone + [split.within]) | map(attribute='surprise') | max + pair_bar %}
      {% do segments.append(pair) %}
    {% endif %}
  {% endfor %}

  {% set standing = segments | selectattr('is_distinct') | selectattr('share', 'ge', least_share) %}
  {% set ranked, seen = [], [] %}
  {% for segment in dex.highest_first(standing, 'fit') %}
    {% set identities = segment.parts | map(attribute='identity') | list %}
    {% set is_told = identities | select('in', seen) | list %}
    {% if not is_told and (not ranked or segment.fit >= least_of_the_best * ranked[0].fit) %}
      {% do ranked.append(segment) %}
      {% do seen.extend(identities) %}
    {% endif %}
  {% endfor %}
  {{ return(ranked[:most_segments]) }}
{% endmacro %}


{% macro segments_tried(measured) %}
  {{ return((measured.rows if measured else []) | unique(attribute='candidate') | map(attribute='labels') | sum) }}
{% endmacro %}


{# The segments of one column that hold more than their part of the fault, the most surprising first. #}
{% macro scored_singles(survey, case) %}
  {% set whole, segments = dex.whole_cell(survey, case), [] %}
  {% set cells = dex.cells_against_baseline(survey, case) if dex.compares_with_baseline(case) else case.singles.rows %}
  {% for cell in cells | sort(attribute='candidate') if cell.candidate and whole %}
    {% do segments.append(dex.scored_segment(survey, case, cell, whole, [], case.candidates[cell.candidate - 1])) %}
  {% endfor %}
  {{ return(dex.highest_first(segments | select, 'surprise')) }}
{% endmacro %}


{# The cell of all rows; none if there are none. #}
{% macro whole_cell(survey, case) %}
  {% set whole = case.singles.rows | rejectattr('candidate') | first or none %}
  {% if whole and dex.compares_with_baseline(case) %}
    {% set before = survey.baseline.get('relations', {}).get(case.symptom.identifier, {}) %}
    {{ return(dict(whole, past_n=before.rows or 0, past_periods=1)) }}
  {% endif %}
  {{ return(whole) }}
{% endmacro %}


{# Cells whose past is the baseline's count. A label that is gone has only its hash. #}
{% macro cells_against_baseline(survey, case) %}
  {% set cells = [] %}
  {% for candidate in case.candidates %}
    {% set number, before = loop.index, dex.baseline_categories(survey, case.symptom.identifier, candidate.name) %}
    {% set now = case.singles.rows | selectattr('candidate', 'eq', number) | selectattr('hash') | list %}
    {% for cell in now %}
      {% do cells.append(dict(cell, past_n=before.get(cell.hash, 0))) %}
    {% endfor %}
    {% for hash in before | reject('in', now | map(attribute='hash') | list) %}
      {% do cells.append({'candidate': number, 'hash': hash, 'is_gone': true, 'n': 0, 'past_n': before[hash]}) %}
    {% endfor %}
  {% endfor %}
  {{ return(cells) }}
{% endmacro %}


{# A cell as a segment; none if it holds no more than its part of the fault. #}
{% macro scored_segment(survey, case, cell, whole, outer_parts, candidate) %}
  {% set score = dex[case.symptom.measure ~ '_score'](case, cell, whole) %}
  {# A column that turned null along with the fault is another symptom, and no place. #}
  {% set is_a_symptom = not cell.hash and case.symptom.measure == 'test' and whole.past_n and not cell.past_n %}
  {% if not score or is_a_symptom %}
    {{ return(none) }}
  {% endif %}
  {% set part = {
    'candidate': candidate,
    'hash': cell.hash,
    'shown': cell.get('shown') or '',
    'is_gone': cell.is_gone or false,
    'identity': candidate.name ~ ':' ~ cell.hash,
  } %}
  {% set fit = score.get('fit', score.surprise) %}
  {{ return(dict(score, parts=outer_parts + [part], fit=fit, share=[score.share, 1] | min)) }}
{% endmacro %}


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
