{# {findings, accepted}: every axis of a measured survey against its baseline, grouped and ranked. #}
{% macro judge_drift(survey) %}
  {% set found = survey.found if 'found' in survey else dex.drift_findings(survey) %}
  {{ return(dex.report_findings(survey, found)) }}
{% endmacro %}


{# The findings of every axis, as the rules make them, with those that the passing of time explains lowered. #}
{% macro drift_findings(survey) %}
  {% do dex.mark_moving_relations(survey) %}
  {% set found = dex.apply_rules(survey, survey.axes) %}
  {% do dex.allow_for_motion(survey, found) %}
  {{ return(found + dex.newly_unreadable(survey)) }}
{% endmacro %}


{# On any axis, a relation that has stopped answering is news. #}
{% macro newly_unreadable(survey) %}
  {% set found, earlier = [], survey.baseline.relations %}
  {% for identifier, relation in survey.relations.items() if relation.unreadable and not relation.unpaid %}
    {% set is_known = earlier is sameas survey.relations or earlier.get(identifier, {}).unreadable %}
    {% if dex.in_scope(survey, identifier) and not is_known %}
      {% do found.append(dict(dex.unreadable_finding(survey, relation), axis='schema')) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro unreadable_finding(survey, relation) %}
  {% set severity = 'high' if relation.identifier in survey.owners else 'low' %}
  {% set detail = 'The ' ~ relation.type ~ ' cannot be read: ' ~ relation.unreadable %}
  {% set data = {'reason': relation.unreadable} %}
  {{ return(dex.finding('relation_unreadable', severity, relation.identifier, detail, data)) }}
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
