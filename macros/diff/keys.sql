{# A probe that counts, into `candidate`, each side's rows that repeat a value of its `pairs`. #}
{% macro key_probe(survey, comparison, candidate) %}
  {% set fields = [
    [candidate, 'duplicates_a', 'count', 'sum(case when dex_in_a > 1 then dex_in_a - 1 end)'],
    [candidate, 'duplicates_b', 'count', 'sum(case when dex_in_b > 1 then dex_in_b - 1 end)'],
  ] %}
  {{ return(dex.probe(survey, [], fields, dex.exact_matching(comparison, candidate.pairs, []).source)) }}
{% endmacro %}


{# Counts those of `keys` (lists of names) that are not in `tried`, in one statement, and adds them to it.
   Returns the pairs of the first that is unique on both sides, or none. #}
{% macro first_unique_key(survey, comparison, keys, tried) %}
  {% set candidates, probes = [], [] %}
  {% for names in keys %}
    {% set pairs = dex.pairs_named(comparison, names) %}
    {% set aliases = (pairs or []) | map(attribute='alias') | sort %}
    {% if pairs and aliases not in tried %}
      {% do tried.append(aliases) %}
      {% do candidates.append({'pairs': pairs}) %}
      {% do probes.append(dex.key_probe(survey, comparison, candidates[-1])) %}
    {% endif %}
  {% endfor %}
  {% do dex.run_batch(probes) if probes %}
  {% set unique = candidates | rejectattr('duplicates_a') | rejectattr('duplicates_b') %}
  {{ return(unique | map(attribute='pairs') | first or none) }}
{% endmacro %}


{# The pairs of a key that is unique on both sides, or none: a declared grain, one of `keys`, or else a guess.
   `rows` has each side's count. #}
{% macro find_key(survey, comparison, keys, rows) %}
  {% set most_columns, most_guesses = 3, 3 %}
  {% set declared = survey.declared_grains.get(comparison.b.identifier, []) | map(attribute='columns') | list %}
  {% set tried = [] %}
  {% set stated = dex.first_unique_key(survey, comparison, declared + keys | list, tried) %}
  {% if stated %}
    {{ return(stated) }}
  {% endif %}

  {# b may have gained duplicates, so a shows better what a row is. #}
  {% set side = 'a' if rows.a else 'b' %}
  {% set parts = dex.key_parts(survey, comparison, side) %}
  {% for size in range(1, most_columns + 1) %}
    {% set guesses = dex.guess_keys(parts, size, rows[side])[:most_guesses] %}
    {% set found = dex.first_unique_key(survey, comparison, guesses, tried) %}
    {% if found %}
      {{ return(found) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The columns that a key may be made of, likeliest first, each with an estimate of its `distinct` values on `side`. #}
{% macro key_parts(survey, comparison, side) %}
  {# The number of combinations grows fast, and a key's columns tend to come first. #}
  {% set most_identifiers, most_times = 6, 2 %}
  {% set own, others, times = [], [], [] %}
  {% for pair in comparison.columns.values() if not pair.slack %}
    {% if dex.is_identifier(pair.a) or dex.is_identifier(pair.b) %}
      {% do (own if dex.names_own_rows(comparison.b, pair.name) else others).append(pair) %}
    {% elif pair.b.family in ['date', 'timestamp', 'instant'] %}
      {% do times.append(pair) %}
    {% endif %}
  {% endfor %}

  {% set parts, fields = [], [] %}
  {% for pair in (own + others)[:most_identifiers] + times[:most_times] %}
    {% set value = pair['sql_' ~ side] %}
    {% set has_null = 'max(case when ' ~ value ~ ' is null then 1 else 0 end)' %}
    {% set distinct = survey.dialect.distinct_estimate % value ~ ' + ' ~ has_null %}
    {% do parts.append({'name': pair.name}) %}
    {% do fields.append([parts[-1], 'distinct', 'count', distinct]) %}
  {% endfor %}
  {% do dex.run_batch([dex.probe(survey, [], fields, comparison[side].sql)]) if fields %}
  {{ return(parts) }}
{% endmacro %}


{# The names of each `size` of `parts` that have enough values to tell `rows` rows apart, likeliest first. #}
{% macro guess_keys(parts, size, rows) %}
  {# An estimate can be a third off. #}
  {% set least_values = rows / 2 %}
  {% set likely, possible = [], [] %}
  {% for columns in dex.combinations(parts, size) %}
    {% set product = namespace(values=1) %}
    {% for column in columns %}
      {% set product.values = product.values * column.distinct %}
    {% endfor %}
    {% set names = columns | map(attribute='name') | list %}
    {# When something happened is unique only by chance. #}
    {% set is_moment = size == 1 and dex.name_words(names[0]).endswith('_at') %}
    {% if product.values >= least_values and not is_moment %}
      {% do (likely if size == 1 or product.values >= rows else possible).append(names) %}
    {% endif %}
  {% endfor %}
  {{ return(likely + possible) }}
{% endmacro %}
