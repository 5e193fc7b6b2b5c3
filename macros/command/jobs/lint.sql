{# The envelope for the `problems` that the dex command's convention rules found. No problem causes another. #}
{% macro judge_lint(job) %}
  {% set survey = job.surveys[0] %}
  {% set found = [] %}
  {% for problem in job.problems %}
    {% set node = survey.nodes[problem.node] %}
    {% set finding = dex.finding(
      problem.code, problem.severity, node.identifier or node.name, problem.detail, {'path': problem.path},
      column=problem.column, variant=problem.about, node=node.id,
    ) %}
    {% do found.append(dict(finding, axis='convention', advice=problem.advice)) %}
  {% endfor %}

  {% set model_count = job.scope | length %}
  {% set report = dex.report_findings(survey, found) %}
  {% set data = dex.findings_data(report, job.options.fail_on) %}
  {% do data.update({
    'axes_run': ['convention'],
    'suppressed': survey.suppressed,
    'scope': job.scope,
    'model_count': model_count,
    'coverage': dex.coverage([['model', {'checked': model_count, 'total': model_count}]]),
  }) %}
  {% do data.update(dex.acceptance_data(survey, report, job.options, 'lint', job.codes)) %}
  {{ return(dex.envelope(survey, data)) }}
{% endmacro %}
