{# {findings, accepted} for a verification, grouped and ranked. #}
{% macro judge_now(survey) %}
  {{ return(dex.report_findings(survey, survey.found if 'found' in survey else dex.verify_findings(survey))) }}
{% endmacro %}


{# The envelope of a verification whose statements have run. #}
{% macro judge_verify(job) %}
  {% set survey, scope = job.surveys[0], [] %}
  {% for node in survey.nodes.values() if node.kind == 'model' and dex.in_scope(survey, node.id) %}
    {% do scope.append(node.name) %}
  {% endfor %}
  {% set report = dex.judge_now(survey) %}
  {% set data = dex.findings_data(report, job.options.fail_on) %}
  {% do dex.leave_unreadable(survey) if survey.scans %}
  {% do data.update({
    'axes_run': ['verify'],
    'suppressed': survey.suppressed,
    'coverage': dex.verify_coverage(survey),
    'scope': scope | sort,
    'model_count': scope | length,
  }) %}
  {% set sought = dex.codes_sought_by_verify(survey, job.options) %}
  {% do data.update(dex.acceptance_data(survey, report, job.options, 'verify', sought)) %}
  {% do data.update({'offer': dex.scan_offer(['verify'], job.options)}) if not survey.scans %}
  {{ return(dex.envelope(survey, data)) }}
{% endmacro %}
