{# Each side's count of rows, as {a, b}. It also gives each pair that is a measure its `sum_a` and `sum_b`. #}
{% macro measure_sides(survey, comparison) %}
  {% set rows, probes = {}, [] %}
  {% for side in ['a', 'b'] %}
    {% set fields = [[rows, side, 'count', 'count(*)']] %}
    {% for pair in comparison.columns.values() if pair.is_measure and not survey.values_free %}
      {% do fields.append([pair, 'sum_' ~ side, 'float', dex.finite_sum_sql(survey.dialect, pair[side])]) %}
    {% endfor %}
    {% do probes.append(dex.probe(survey, [], fields, comparison[side].sql)) %}
  {% endfor %}
  {% do dex.run_batch(probes) %}
  {% do dex.sum_large_integers(survey, comparison) %}
  {{ return(rows) }}
{% endmacro %}


{# A float has lost digits of an integer past 2^53, so such sums are taken again, as far as any warehouse's decimal
   holds them. #}
{% macro sum_large_integers(survey, comparison) %}
  {% set probes = [] %}
  {% for side in ['a', 'b'] %}
    {% set fields, key = [], 'sum_' ~ side %}
    {% for pair in comparison.columns.values() if pair[side].family == 'integer' and pair.get(key) %}
      {% if pair[key] | abs >= 2 ** 53 and pair[key] | abs < 1e28 %}
        {% set exact = dex.cast_sql(survey.dialect, pair[side].sql, 'decimal(38, 0)') %}
        {% do fields.append([pair, key, 'number', 'sum(' ~ exact ~ ')']) %}
      {% endif %}
    {% endfor %}
    {% do probes.append(dex.probe(survey, [], fields, comparison[side].sql)) if fields %}
  {% endfor %}
  {% do dex.run_batch(probes) if probes %}
{% endmacro %}


{# {only_a, only_b} of a matching. #}
{% macro count_unmatched(survey, matching) %}
  {% set counts = {} %}
  {% set fields = [
    [counts, 'only_a', 'count', 'sum(' ~ matching.only_a ~ ')'],
    [counts, 'only_b', 'count', 'sum(' ~ matching.only_b ~ ')'],
  ] %}
  {% do dex.run_batch([dex.probe(survey, [], fields, matching.source)]) %}
  {{ return(counts) }}
{% endmacro %}


{# {only_a, only_b}: the rows that one side has more often than the other. Each way to count them costs more than the
   one before, and is tried only if that leaves doubt. #}
{% macro count_surplus_rows(survey, comparison) %}
  {% set pairs = comparison.columns.values() | list %}
  {% set counts = dex.count_unmatched(survey, dex.exact_matching(comparison, pairs, [])) %}
  {% if not (counts.only_a and counts.only_b and pairs | selectattr('slack') | list) %}
    {{ return(counts) }}
  {% endif %}
  {# With a tolerance, a row's equal may be needed as the partner of another. #}
  {% set counts = none if comparison.tolerance else dex.count_leftover_rows(survey, comparison) %}
  {{ return(counts or dex.count_unmatched(survey, dex.close_matching(survey.dialect, comparison))) }}
{% endmacro %}


{# The same counts, from the rows that have no exact equal, where the columns that are no floats leave each of those
   one possible partner at most. Otherwise none. #}
{% macro count_leftover_rows(survey, comparison) %}
  {% set pairs = comparison.columns.values() | list %}
  {% set loose = pairs | selectattr('slack') | list %}
  {% set groups = pairs | rejectattr('slack') | map(attribute='alias') | list %}
  {% set exact = dex.exact_matching(comparison, pairs, []) %}
  {% set items = [] %}
  {% for side in ['a', 'b'] %}
    {% set surplus = exact['only_' ~ side] %}
    {% do items.append('sum(' ~ surplus ~ ') as dex_left_' ~ side) %}
    {% for pair in loose %}
      {% set value = 'max(case when ' ~ surplus ~ ' > 0 then ' ~ pair.alias ~ ' end)' %}
      {% do items.append(value ~ ' as ' ~ pair.alias ~ '_' ~ side) %}
    {% endfor %}
  {% endfor %}
  {% set source = '(select ' ~ items | join(', ') ~ ' from ' ~ exact.source ~ ' where dex_in_a <> dex_in_b'
    ~ (' group by ' ~ groups | join(', ') if groups else '') ~ ') as dex_leftovers' %}

  {% set choices = 'dex_left_a * dex_left_b' %}
  {% set is_paired = choices ~ ' = 1 and not ' ~ dex.any_differs_sql(survey.dialect, loose) %}
  {% set counts = {} %}
  {% do dex.run_batch([dex.probe(survey, [], [
    [counts, 'left_a', 'count', 'sum(dex_left_a)'],
    [counts, 'left_b', 'count', 'sum(dex_left_b)'],
    [counts, 'paired', 'count', 'count(case when ' ~ is_paired ~ ' then 1 end)'],
    [counts, 'in_doubt', 'count', 'count(case when ' ~ choices ~ ' > 1 then 1 end)'],
  ], source)]) %}
  {% set surplus = {'only_a': counts.left_a - counts.paired, 'only_b': counts.left_b - counts.paired} %}
  {{ return(none if counts.in_doubt else surplus) }}
{% endmacro %}


{# {only_a, only_b, changed, changed_rows}, with rows matched on the pairs `key`. The last is by column name. #}
{% macro count_changes_by_key(survey, comparison, key) %}
  {% set compared = dex.pairs_outside(comparison, key) %}
  {% set matching = dex.exact_matching(comparison, key, compared) %}
  {% set counts = {'changed_rows': {}} %}
  {% set items = [matching.only_a ~ ' as dex_only_a', matching.only_b ~ ' as dex_only_b'] %}
  {% set fields = [[counts, 'only_a', 'count', 'sum(dex_only_a)'], [counts, 'only_b', 'count', 'sum(dex_only_b)']] %}
  {% set conditions = [] %}
  {% for pair in compared %}
    {% set differs = dex.sides_differ_sql(survey.dialect, pair) %}
    {% do items.append('case when dex_in_a = dex_in_b then ' ~ differs ~ ' else 0 end as ' ~ pair.alias) %}
    {% do fields.append([counts.changed_rows, pair.name, 'count', 'sum(' ~ pair.alias ~ ')']) %}
    {% do conditions.append(pair.alias ~ ' = 1') %}
  {% endfor %}
  {% set is_changed = conditions | join(' or ') or '1 = 0' %}
  {% do fields.append([counts, 'changed', 'count', 'count(case when ' ~ is_changed ~ ' then 1 end)']) %}

  {% set source = '(select ' ~ items | join(', ') ~ ' from ' ~ matching.source ~ dex.evaluate_once() ~ ') as t' %}
  {% do dex.run_batch([dex.probe(survey, [], fields, source)]) %}
  {{ return(counts) }}
{% endmacro %}


{% macro pairs_outside(comparison, key) %}
  {% set names = key | map(attribute='name') | list %}
  {{ return(comparison.columns.values() | rejectattr('name', 'in', names) | list) }}
{% endmacro %}


{# The difference of a comparison, with rows matched on the pairs `key`, or whole if that is none. #}
{% macro count_difference(survey, comparison, key, rows) %}
  {% if key %}
    {% set counts = dex.count_changes_by_key(survey, comparison, key) %}
  {% else %}
    {% set counts = dex.count_surplus_rows(survey, comparison) %}
  {% endif %}
  {% set has_same_keys = not counts.only_a and not counts.only_b %}

  {% set columns = [] %}
  {% for pair in dex.pairs_outside(comparison, key or []) %}
    {% set changed_rows = counts.changed_rows[pair.name] if key else none %}
    {# Equal values have one sum, whatever order they were added up in. #}
    {% set is_equal = has_same_keys and not changed_rows and not comparison.tolerance %}
    {% do columns.append({
      'name': pair.name,
      'changed_rows': changed_rows,
      'sum_a': pair.get('sum_a'),
      'sum_b': pair.get('sum_a' if is_equal else 'sum_b'),
    }) %}
  {% endfor %}
  {{ return({
    'key': key | map(attribute='name') | list if key else none,
    'rows_a': rows.a,
    'rows_b': rows.b,
    'only_a': counts.only_a,
    'only_b': counts.only_b,
    'changed': counts.get('changed'),
    'columns': columns,
    'schema_changes': dex.schema_changes(dex.match_columns(comparison.a, comparison.b)),
    'same_rows': has_same_keys and not counts.get('changed'),
    'tolerance': comparison.tolerance,
    'lost_key': none,
  }) }}
{% endmacro %}
