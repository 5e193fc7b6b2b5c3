{# Whether a column is flagged on either side. #}
{% macro is_private_pair(in_a, in_b) %}
  {{ return([in_a, in_b] | selectattr('pii') | rejectattr('cleared') | list | length > 0) }}
{% endmacro %}


{# The first rows of a matching's source that meet `condition`, in the order of the values of `items`. #}
{% macro first_matched_rows(matching, items, condition, limit) %}
  {% set named, order = [], [] %}
  {% for item in items %}
    {% do named.append(item ~ ' as dex_shown_' ~ loop.index) %}
    {% do order.append('dex_shown_' ~ loop.index ~ ' nulls last') %}
  {% endfor %}
  {% set sql %}
    select {{ named | join(', ') }} from {{ matching.source }}
    where {{ condition }} order by {{ order | join(', ') }} limit {{ limit | int }}
  {% endset %}
  {{ return(dex.fetch_rows(sql)) }}
{% endmacro %}


{# A truth value is compared as text. #}
{% macro example_cell(pair, value) %}
  {% set is_truth = pair.a.family == 'boolean' and pair.b.family == 'boolean' and value is not none %}
  {{ return(value | lower == 'true' if is_truth else value) }}
{% endmacro %}


{# Rows that only `side` has, each as {name: value} over the pairs `shown`. #}
{% macro unmatched_examples(matching, side, shown, limit) %}
  {% set compared = matching.compared | map(attribute='alias') | list %}
  {% set items, examples = [], [] %}
  {% for pair in shown %}
    {% do items.append(pair.alias ~ '_' ~ side if pair.alias in compared else pair.alias) %}
  {% endfor %}
  {% for row in dex.first_matched_rows(matching, items, matching['only_' ~ side] ~ ' > 0', limit) %}
    {% do examples.append({}) %}
    {% for pair, value in zip(shown, row) %}
      {% do examples[-1].update({pair.name: dex.example_cell(pair, value)}) %}
    {% endfor %}
  {% endfor %}
  {{ return(examples) }}
{% endmacro %}


{# Rows in which one of the pairs `changed` differs, each as {key, a, b}. `a` and `b` hold only what differs. #}
{% macro changed_examples(dialect, matching, key, changed, limit) %}
  {% set items, examples = key | map(attribute='alias') | list, [] %}
  {% for pair in changed %}
    {% do items.extend([pair.alias ~ '_a', pair.alias ~ '_b', dex.sides_differ_sql(dialect, pair)]) %}
  {% endfor %}
  {% set condition = 'dex_in_a = dex_in_b and ' ~ dex.any_differs_sql(dialect, changed) %}
  {% for row in dex.first_matched_rows(matching, items, condition, limit) %}
    {% set example = {'key': {}, 'a': {}, 'b': {}} %}
    {% for pair, value in zip(key, row) %}
      {% do example.key.update({pair.name: dex.example_cell(pair, value)}) %}
    {% endfor %}
    {% for pair, (in_a, in_b, differs) in zip(changed, (row | list)[key | length:] | batch(3)) if differs %}
      {% do example.a.update({pair.name: dex.example_cell(pair, in_a)}) %}
      {% do example.b.update({pair.name: dex.example_cell(pair, in_b)}) %}
    {% endfor %}
    {% do examples.append(example) %}
  {% endfor %}
  {{ return(examples) }}
{% endmacro %}
