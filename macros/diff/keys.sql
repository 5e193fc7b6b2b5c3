{# A probe that counts, into `candidate`, each side's rows that repeat a value of its `pairs`. #}
{% macro key_probe(survey, comparison, candidate) %}
  {% set fields = [
    [candidate, 'duplicates_a', 'count', 'sum(case when dex_in_a > 1 then dex_in_a - 1 end)'],
    [candidate, 'duplicates_b', 'count', 'sum(case when dex_in_b > 1 then dex_in_b - 1 end)'],
  ] %}
  {{ return(dex.probe(survey, [], fields, dex.exact_matching(comparison, candidate.pairs, []).source)) }}
{% endmacro %}


{# Counts those of `keys` (lists of names) that the `search` has not tried, in one statement. The first that is unique
   on both sides becomes its `key`. The first before that one which is unique in a alone becomes its `lost_key`. #}
{% macro try_keys(survey, comparison, search, keys) %}
  {% set candidates, probes = [], [] %}
  {% for names in keys %}
    {% set pairs = dex.pairs_named(comparison, names) %}
    {% set aliases = (pairs or []) | map(attribute='alias') | sort %}
    {% if pairs and aliases not in search.tried %}
      {% do search.tried.append(aliases) %}
      {% do candidates.append({'pairs': pairs}) %}
      {% do probes.append(dex.key_probe(survey, comparison, candidates[-1])) %}
    {% endif %}
  {% endfor %}
  {% do dex.run_batch(probes) if probes %}

  {% for candidate in candidates if not candidate.duplicates_a %}
    {% if not candidate.duplicates_b %}
      {% do search.update({'key': candidate.pairs}) %}
      {% break %}
    {% elif not search.lost_key %}
      {% set names = candidate.pairs | map(attribute='name') | list %}
      {% do search.update({'lost_key': {'columns': names, 'duplicates': candidate.duplicates_b}}) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# {key, lost_key}, as `try_keys` leaves them. It tries b's declared grains, then `keys`, and then guesses.
   `rows` has each side's count. #}
{% macro find_key(survey, comparison, keys, rows) %}
  {% set most_columns = 3 %}
  {% set declared = survey.declared_grains.get(comparison.b.identifier, []) | map(attribute='columns') | list %}
  {% set search = {'key': none, 'lost_key': none, 'tried': []} %}
  {% do dex.try_keys(survey, comparison, search, declared + keys | list) %}
  {% if search.key %}
    {{ return(search) }}
  {% endif %}

  {# b may have gained duplicates, so a shows better what a row is. #}
  {% set side = 'a' if rows.a else 'b' %}
  {% set lost_stated_key = search.lost_key %}
  {% set parts = dex.key_parts(survey, comparison, side) %}
  {% for size in range(1, most_columns + 1) %}
    {% do dex.try_keys(survey, comparison, search, dex.guess_keys(parts, size, rows[side])) if not search.key %}
  {% endfor %}

  {# A guess may have been unique in a by chance, unless it is named after a's own rows. #}
  {% set lost = search.lost_key.columns if search.lost_key else [] %}
  {% set is_own_key = lost | length == 1 and dex.key_rank(comparison.b, comparison.columns[lost[0]].b) == 1 %}
  {{ return(search if is_own_key else dict(search, lost_key=lost_stated_key)) }}
{% endmacro %}


{# The columns that a key may be made of, likeliest first, each with an estimate of its `distinct` values on `side`. #}
{% macro key_parts(survey, comparison, side) %}
  {# The number of combinations grows fast, and a key's columns tend to come first. #}
  {% set most_identifiers, most_times, most_labels = 6, 2, 3 %}
  {% set own, others, times, labels = [], [], [], [] %}
  {% for pair in comparison.columns.values() if not pair.slack %}
    {% set rank = dex.key_rank(comparison.b, pair.b) %}
    {% if dex.is_identifier(pair.b) %}
      {% do (own if rank == 1 else others).append(pair) %}
    {% elif pair.b.family in ['date', 'timestamp', 'instant'] %}
      {% do times.append(pair) %}
    {% elif rank %}
      {% do labels.append(pair) %}
    {% endif %}
  {% endfor %}

  {% set parts, fields = [], [] %}
  {% for pair in (own + others)[:most_identifiers] + times[:most_times] + labels[:most_labels] %}
    {% set value = pair['sql_' ~ side] %}
    {% set has_null = 'max(case when ' ~ value ~ ' is null then 1 else 0 end)' %}
    {% set distinct = survey.dialect.distinct_estimate % value ~ ' + ' ~ has_null %}
    {% do parts.append({'name': pair.name, 'is_label': pair in labels}) %}
    {% do fields.append([parts[-1], 'distinct', 'count', distinct]) %}
  {% endfor %}
  {% do dex.run_batch([dex.probe(survey, [], fields, comparison[side].sql)]) if fields %}
  {{ return(parts) }}
{% endmacro %}


{# The names of a few combinations of `size` of `parts` that have enough values to tell `rows` rows apart, likeliest
   first. A label, such as a channel, only completes a key, and only if it repeats. #}
{% macro guess_keys(parts, size, rows) %}
  {# An estimate can be a third off. #}
  {% set least_values = rows / 2 %}
  {% set most_guesses = 4 %}
  {% set usable = [] %}
  {% for part in parts if not part.is_label or (part.distinct > 1 and part.distinct <= least_values) %}
    {% do usable.append(part) %}
  {% endfor %}

  {% set guesses = [] %}
  {% for columns in dex.combinations(usable, size) if not columns[0].is_label %}
    {% set product = namespace(distinct=1) %}
    {% for column in columns %}
      {% set product.distinct = product.distinct * column.distinct %}
    {% endfor %}
    {% set names = columns | map(attribute='name') | list %}
    {# When something happened is unique only by chance. #}
    {% set is_moment = size == 1 and dex.name_words(names[0]).endswith('_at') %}
    {% if product.distinct >= least_values and not is_moment %}
      {% set is_short_of_values = size > 1 and product.distinct < rows %}
      {% set labels = columns | selectattr('is_label') | list | length %}
      {% do guesses.append([is_short_of_values, labels, loop.index, names]) %}
    {% endif %}
  {% endfor %}
  {{ return((guesses | sort | map('last') | list)[:most_guesses]) }}
{% endmacro %}
