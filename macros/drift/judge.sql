{# {findings, accepted}: every axis of a measured survey against its baseline, grouped and ranked. #}
{% macro judge_drift(survey) %}
  {{ return(dex.report_findings(survey, survey.found if 'found' in survey else dex.drift_findings(survey))) }}
{% endmacro %}


{# The findings of every axis, as the rules make them. #}
{% macro drift_findings(survey) %}
  {% set found = dex.apply_rules(survey, survey.axes) %}

  {# On any axis, a relation that has stopped answering is news. #}
  {% for identifier, relation in survey.relations.items() if relation.unreadable and not relation.unpaid and dex.in_scope(survey, identifier) %}
    {% if not survey.baseline.relations.get(identifier, {}).unreadable and not survey.baseline.relations is sameas survey.relations %}
      {% do found.append(dict(dex.unreadable_finding(survey, relation), axis='schema')) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro unreadable_finding(survey, relation) %}
  {{ return(dex.finding(
    'relation_unreadable', 'high' if relation.identifier in survey.owners else 'low', relation.identifier,
    'The ' ~ relation.type ~ ' cannot be read: ' ~ relation.unreadable, {'reason': relation.unreadable},
  )) }}
{% endmacro %}


{# [before, now] for each relation that both the baseline and this survey measured. #}
{% macro measured_pairs(survey) %}
  {% set pairs = [] %}
  {% for identifier, now in survey.relations.items() if now.rows is number and not now.unreadable %}
    {% set before = survey.baseline.relations.get(identifier) %}
    {% do pairs.append([before, now]) if before and before.rows is number and not before.other_rows %}
  {% endfor %}
  {{ return(pairs) }}
{% endmacro %}
