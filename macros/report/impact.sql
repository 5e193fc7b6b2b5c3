{# The names of the models, metrics and exposures that a finding reaches. #}
{% macro impact_of(survey, finding) %}
  {% set start = [finding.node] if finding.node in survey.nodes else [] %}
  {% if finding.metrics is not none %}
    {% set start = [] %}
    {% for name in finding.metrics if 'metric.' ~ name in survey.definitions %}
      {% do start.append(survey.definitions['metric.' ~ name].node) %}
    {% endfor %}
  {% else %}
    {% do start.extend(survey.claims.get(finding.identifier, []) | map(attribute='id')) %}
  {% endif %}

  {% set names = {'model': [], 'metric': (finding.metrics or []) | list, 'exposure': []} %}
  {% for id in dex.reachable(survey.nodes, start, 'children') %}
    {% set node = survey.nodes[id] %}
    {% do names.get('model' if node.kind == 'snapshot' else node.kind, []).append(node.name) %}
  {% endfor %}
  {{ return({
    'impacted_models': names.model | unique | sort,
    'impacted_metrics': names.metric | unique | sort,
    'impacted_exposures': names.exposure | unique | sort,
  }) }}
{% endmacro %}
