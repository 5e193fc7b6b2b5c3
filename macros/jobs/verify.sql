{# A verification's job. `run` is dbt's run results, or none; `options.built` lists the nodes of a run
   that has just ended. The dex command adds `survey.analyses`, what it read in each model's SQL. #}
{% macro open_verify(options, run) %}
  {% set survey = dex.open_survey(options, {}) %}
  {% set scans = dex.may_scan(survey, options) %}
  {% do survey.update({'judge': 'judge_now', 'results': dex.read_results(survey, options, run), 'model_joins': [], 'scans': scans}) %}
  {% do dex.skip_unbuilt(survey) %}
  {% if scans %}
    {% do survey.stages.extend(['list_view_columns', 'list_row_checks', 'list_model_joins', 'list_meaning_checks']) %}
    {% do dex.skip_risky_views(survey) if not options.called_from_python %}
  {% else %}
    {% do dex.leave_unscanned(survey, options, ['row counts', 'grains', 'joins', 'declared populations and units']) %}
  {% endif %}
  {% if scans and not options.called_from_python %}
    {% do survey.suppressed.update(dict.fromkeys(
      ['joins inside models', 'inflated aggregates', 'columns that a join left null'], 'They need the SQL to be read: run `dex maintain verify`.',
    )) %}
  {% endif %}
  {{ return({'options': options, 'surveys': [survey]}) }}
{% endmacro %}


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
  {% set data = dex.findings_data(dex.judge_now(survey), job.options.fail_on) %}
  {% do dex.leave_unreadable(survey) if survey.scans %}
  {% do data.update({
    'axes_run': ['verify'],
    'suppressed': survey.suppressed,
    'coverage': dex.verify_coverage(survey),
    'scope': scope | sort,
    'model_count': scope | length,
  }) %}
  {% do data.update({'offer': {'axes': ['verify'], 'estimate': none, 'hint': dex.how_to_scan(job.options)}}) if not survey.scans %}
  {{ return(dex.envelope(survey, data)) }}
{% endmacro %}
