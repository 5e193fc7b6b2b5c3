{# {findings, accepted}: every axis of a measured survey against its baseline, grouped and ranked. #}
{% macro judge_drift(survey) %}
  {% set found = [] %}
  {% for axis, rules in [
    ['schema', ['relation_drift', 'column_drift', 'model_drift']],
    ['volume', ['row_count_drift', 'freshness_drift', 'history_drift']],
    ['grain', ['key_drift', 'join_drift']],
    ['values', ['value_drift', 'category_drift']],
    ['semantic', ['definition_drift', 'reference_drift', 'dimension_drift']],
  ] if axis in survey.axes %}
    {% for rule in rules %}
      {% for finding in dex[rule](survey) if dex.in_scope(survey, finding.subject) %}
        {% do found.append(dict(finding, axis=axis)) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}

  {# On any axis, a relation that has stopped answering is news. #}
  {% for identifier, relation in survey.relations.items() if relation.unreadable and dex.in_scope(survey, identifier) %}
    {% if not survey.baseline.relations.get(identifier, {}).unreadable and not survey.baseline.relations is sameas survey.relations %}
      {% do found.append(dict(dex.finding(
        'relation_unreadable', 'high' if identifier in survey.owners else 'low', identifier,
        'The ' ~ relation.type ~ ' cannot be read: ' ~ relation.unreadable, {'reason': relation.unreadable},
      ), axis='schema')) %}
    {% endif %}
  {% endfor %}
  {{ return(dex.report_findings(survey, found)) }}
{% endmacro %}


{# [before, now] for each relation that both the baseline and this survey measured. #}
{% macro measured_pairs(survey) %}
  {% set pairs = [] %}
  {% for identifier, now in survey.relations.items() if now.rows is number and not now.unreadable %}
    {% set before = survey.baseline.relations.get(identifier) %}
    {% do pairs.append([before, now]) if before and before.rows is number %}
  {% endfor %}
  {{ return(pairs) }}
{% endmacro %}
