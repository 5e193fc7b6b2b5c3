{# The envelope for the `problems` that the dex command's convention rules found. No problem causes another. #}
{% macro judge_lint(survey, problems, scope, fail_on) %}
  {% set found = [] %}
  {% for problem in problems %}
    {% set node = survey.nodes[problem.node] %}
    {% do found.append(dict(dex.finding(
      problem.code, problem.severity, node.identifier or node.name, problem.detail, {'path': problem.path},
      column=problem.column, variant=problem.about, node=node.id,
    ), axis='convention')) %}
  {% endfor %}
  {% set data = dex.findings_data(dex.report_findings(survey, found), fail_on) %}
  {% do data.update({'axes_run': ['convention'], 'suppressed': survey.suppressed, 'scope': scope, 'model_count': scope | length}) %}
  {% do data.update({'coverage': dex.coverage([['model', {'checked': scope | length, 'total': scope | length}]])}) %}
  {{ return(dex.envelope(survey, data)) }}
{% endmacro %}


{% macro models_in_scope(survey) %}
  {% set ids = [] %}
  {% for node in survey.nodes.values() if node.kind == 'model' and dex.in_scope(survey, node.id) %}
    {% do ids.append(node.id) %}
  {% endfor %}
  {{ return(ids) }}
{% endmacro %}
