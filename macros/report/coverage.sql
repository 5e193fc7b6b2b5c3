{# How much a run covered, from [noun, {checked, total}] pairs: those counts under each noun's plural, and a
   `summary` such as "61 of 65 models, 88 of 94 joins". It names the nouns that there are any of, or else the first. #}
{% macro coverage(parts) %}
  {% set counts, words = {}, [] %}
  {% for noun, count in parts %}
    {% do counts.update({noun ~ 's': count}) %}
    {% if count.total or (loop.first and not parts | map('last') | map(attribute='total') | sum) %}
      {% do words.append(dex.counted(count.checked) ~ ' of ' ~ dex.counted(count.total, noun)) %}
    {% endif %}
  {% endfor %}
  {{ return(dict(counts, summary=words | join(', '))) }}
{% endmacro %}


{# {checked, total} for the selected nodes of one kind. `checked` has the identifiers of the relations that were
   judged. An ephemeral model is checked when its code is, and an excluded node never is. #}
{% macro node_coverage(survey, kind, checked) %}
  {% set outcomes = [] %}
  {% for id, node in survey.nodes.items() if node.kind == kind and (survey.selected is none or id in survey.selected) %}
    {% set is_ephemeral = not node.identifier and not node.external %}
    {% do outcomes.append(id not in survey.excluded and (is_ephemeral or node.identifier in checked)) %}
  {% endfor %}
  {{ return({'checked': outcomes.count(true), 'total': outcomes | length}) }}
{% endmacro %}


{# {checked, total} for those of `joins` whose child is in scope. #}
{% macro relationship_coverage(survey, joins) %}
  {% set outcomes = [] %}
  {% for id, join in joins.items() if dex.in_scope(survey, join.child) %}
    {% do outcomes.append(survey.joins.get(id, {}).rows is number) %}
  {% endfor %}
  {{ return({'checked': outcomes.count(true), 'total': outcomes | length}) }}
{% endmacro %}


{# A relation counts as checked when every axis that was asked for was judged on it. #}
{% macro check_coverage(survey) %}
  {% set checked = {} %}
  {% for identifier, relation in survey.relations.items() if not survey.unscanned_axes %}
    {% set was_read = not relation.unreadable and not relation.skipped %}
    {% set is_listed = identifier in survey.suppressed or 'values of ' ~ identifier in survey.suppressed %}
    {% do checked.setdefault(identifier, none) if was_read and not is_listed %}
  {% endfor %}
  {% set joins = survey.baseline.joins if 'grain' in survey.axes + survey.unscanned_axes else {} %}
  {{ return(dex.coverage([
    ['model', dex.node_coverage(survey, 'model', checked)],
    ['source', dex.node_coverage(survey, 'source', checked)],
    ['join', dex.relationship_coverage(survey, joins)],
  ])) }}
{% endmacro %}


{% macro snapshot_coverage(survey, baseline) %}
  {% set measured = {} %}
  {% for identifier, relation in baseline.relations.items() if relation.rows is number and not relation.unreadable %}
    {% do measured.setdefault(identifier, none) %}
  {% endfor %}
  {{ return(dex.coverage([
    ['model', dex.node_coverage(survey, 'model', measured)],
    ['source', dex.node_coverage(survey, 'source', measured)],
  ])) }}
{% endmacro %}


{# Joins are the declared relationships and those inside models. #}
{% macro verify_coverage(survey) %}
  {% set counted = {} %}
  {% for identifier, relation in survey.relations.items() if relation.rows is number and not relation.unreadable %}
    {% do counted.setdefault(identifier, none) %}
  {% endfor %}
  {% set declared = dex.relationship_coverage(survey, dex.declared_joins(survey)) %}
  {% set inside = dex.join_coverage(survey) %}
  {{ return(dex.coverage([
    ['model', dex.node_coverage(survey, 'model', counted)],
    ['join', {'checked': declared.checked + inside.checked, 'total': declared.total + inside.total}],
  ])) }}
{% endmacro %}
