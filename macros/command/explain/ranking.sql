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
    {% set pair = dex.scored_segment(case, cell, whole, split.within.parts, split.candidate) %}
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
    {% do segments.append(dex.scored_segment(case, cell, whole, [], case.candidates[cell.candidate - 1])) %}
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
{% macro scored_segment(case, cell, whole, outer_parts, candidate) %}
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
