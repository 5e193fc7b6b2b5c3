{# How the relation `b` differs from `a`. python/dex/operations/difference.py describes the result, which
   `publish_difference` makes safe to show. `keys` are lists of names to try after the declared grains. #}
{% macro compare_relations(survey, a, b, keys=[], ignored=[], tolerance=none) %}
  {% set comparison = dex.open_comparison(survey, a, b, ignored, tolerance) %}
  {% set rows = dex.measure_sides(survey, comparison) %}
  {% set search = dex.find_key(survey, comparison, keys, rows) %}
  {% set difference = dex.count_difference(survey, comparison, search.key, rows) %}

  {# Noise in a float of the key would make one row look like two. #}
  {% if search.key and search.key | selectattr('is_float') | list and difference.only_a and difference.only_b %}
    {% set of_whole_rows = dex.count_difference(survey, comparison, none, rows) %}
    {% set difference = of_whole_rows if of_whole_rows.only_a < difference.only_a else difference %}
  {% endif %}
  {{ return(dict(difference, lost_key=search.lost_key)) }}
{% endmacro %}


{# A copy of a difference without what the flags of `a` and `b` forbid: the sums of personal data, and the names of
   withheld columns, which are only counted. #}
{% macro publish_difference(survey, difference, a, b) %}
  {% set pairs = dex.open_comparison(survey, a, b, [], none).columns %}
  {% set withheld, columns, changes, key = [], [], [], [] %}
  {% for column in difference.columns %}
    {% set pair = pairs.get(column.name) %}
    {% if not pair %}
      {% do withheld.append(column.name) %}
    {% elif survey.values_free or dex.is_private_pair(pair.a, pair.b) %}
      {% do columns.append(dict(column, sum_a=none, sum_b=none)) %}
    {% else %}
      {% do columns.append(dict(column)) %}
    {% endif %}
  {% endfor %}

  {% for change in difference.schema_changes %}
    {# A column may seem to be on one side alone because the other withholds it. #}
    {% set is_shown = {
      'added': change.column in b.columns and not a.withheld_columns,
      'removed': change.column in a.columns and not b.withheld_columns,
      'retyped': change.column in pairs,
    }[change.kind] %}
    {% do changes.append(dict(change)) if is_shown else withheld.append(change.column) %}
  {% endfor %}

  {% for name in difference.key or [] %}
    {% do key.append(name if name in pairs else '(withheld)') %}
    {% do withheld.append(name) if name not in pairs %}
  {% endfor %}
  {% set lost_key = difference.lost_key %}
  {{ return(dict(
    difference,
    key=key or none,
    lost_key=none if not lost_key or lost_key.columns | reject('in', pairs) | list else lost_key,
    columns=columns,
    schema_changes=changes,
    withheld_columns=withheld | unique(case_sensitive=true) | list | length,
  )) }}
{% endmacro %}


{# A few rows of each kind that a difference counts. Flagged columns are matched on, and never selected. #}
{% macro example_rows(survey, difference, a, b, limit) %}
  {% set comparison = dex.open_comparison(survey, a, b, [], difference.tolerance) %}
  {% set key_names = difference.key or [] %}
  {% set pairs, shown = {}, [] %}
  {% for name in key_names + difference.columns | map(attribute='name') | list if name in comparison.columns %}
    {% set pair = comparison.columns[name] %}
    {% do pairs.update({name: pair}) %}
    {% do shown.append(pair) if not survey.values_free and not dex.is_private_pair(pair.a, pair.b) %}
  {% endfor %}
  {% do comparison.update({'columns': pairs}) %}

  {% set examples = {'columns': shown | map(attribute='name') | list, 'only_a': [], 'only_b': [], 'changed': []} %}
  {% set key = dex.pairs_named(comparison, key_names) %}
  {% if not shown or key is none %}
    {{ return(examples) }}
  {% elif key %}
    {% set matching = dex.exact_matching(comparison, key, dex.pairs_outside(comparison, key)) %}
  {% elif pairs.values() | selectattr('slack') | list %}
    {% set matching = dex.close_matching(survey.dialect, comparison) %}
  {% else %}
    {% set matching = dex.exact_matching(comparison, pairs.values() | list, []) %}
  {% endif %}

  {% for side in ['a', 'b'] if difference['only_' ~ side] %}
    {% do examples.update({'only_' ~ side: dex.unmatched_examples(matching, side, shown, limit)}) %}
  {% endfor %}
  {% set changed_names = difference.columns | selectattr('changed_rows') | map(attribute='name') | list %}
  {% set changed = shown | selectattr('name', 'in', changed_names) | list %}
  {% if changed %}
    {% set shown_key = shown | selectattr('name', 'in', key_names) | list %}
    {% do examples.update({'changed': dex.changed_examples(survey.dialect, matching, shown_key, changed, limit)}) %}
  {% endif %}
  {{ return(examples) }}
{% endmacro %}


{# The request of `dex diff`, checked, with the relations that its names mean as `a` and `b`. It scans nothing. #}
{% macro open_diff(survey, a, b, key, tolerance) %}
  {% if not a or not b %}
    {% do dex.refuse('request', 'Name two models or relations to compare.') %}
  {% elif tolerance is not none and (tolerance is not number or tolerance < 0 or not tolerance < 1) %}
    {% do dex.refuse('request', 'The tolerance is a share, from 0 to below 1: 0.01 allows 1%.') %}
  {% endif %}
  {% set request = {
    'names': [a | string, b | string],
    'a': dex.relation_named(survey, a),
    'b': dex.relation_named(survey, b),
    'key': (key.split(',') if key is string else dex.as_list(key)) | map('trim') | select | list,
    'tolerance': tolerance or none,
  } %}
  {% if request.a.identifier == request.b.identifier %}
    {% do survey.warnings.append('Both names mean ' ~ request.a.identifier ~ ', so it was compared with itself.') %}
  {% endif %}

  {% set selected = dict.fromkeys([request.a.identifier, request.b.identifier]) %}
  {% set views = dex.list_view_columns(dict(survey, selected=selected)) %}
  {% do dex.run_batch(views) if views %}
  {% do dex.adopt_view_columns(survey) %}
  {% do dex.withhold_value_names(survey.relations, true) if survey.values_free %}
  {{ return(request) }}
{% endmacro %}


{# The difference that a request asks for. It scans. #}
{% macro run_diff(survey, request) %}
  {% set a, b = request.a, request.b %}
  {% do dex.require_readable(a) %}
  {% do dex.require_readable(b) %}
  {% if not request.key %}
    {% set grains_of_a = survey.declared_grains.get(a.identifier, []) | map(attribute='columns') | list %}
    {{ return(dex.compare_relations(survey, a, b, grains_of_a, [], request.tolerance)) }}
  {% endif %}
  {% set comparison = dex.open_comparison(survey, a, b, [], request.tolerance) %}
  {% set key = dex.given_key(comparison, request.key) %}
  {% do dex.require_unique_key(survey, comparison, key) %}
  {{ return(dex.count_difference(survey, comparison, key, dex.measure_sides(survey, comparison))) }}
{% endmacro %}


{# The envelope of a request's difference, once its relations carry their flags. Any difference meets `fail_on`. #}
{% macro diff_envelope(survey, request, difference, fail_on) %}
  {% set shown = dex.publish_difference(survey, difference, request.a, request.b) %}
  {# What the survey left out of the rest of the warehouse says nothing about these two. #}
  {% set report = dict(survey, suppressed={}, unfinished=[]) %}
  {% for relation in [request.a, request.b] if relation.withheld_columns %}
    {% set why = 'Their names are cell values, as after a pivot.' %}
    {% do dex.leave_unfinished(report, 'some columns of ' ~ relation.identifier, why) %}
  {% endfor %}

  {% set name_a, name_b = request.names %}
  {% set differs = not shown.same_rows or shown.schema_changes | length > 0 %}
  {% set data = dict({
    'summary': dex.diff_summary(shown, name_a, name_b, not report.unfinished),
    'method': dex.diff_method(shown, name_b),
    'same': not differs and not report.unfinished,
    'a': request.a.identifier,
    'b': request.b.identifier,
  }, **shown) %}
  {% do data.update({'fail_on': {'severity': fail_on, 'met': differs}}) if fail_on %}
  {{ return(dex.explore_envelope(report, data)) }}
{% endmacro %}
