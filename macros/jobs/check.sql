{% macro asked_axes(options) %}
  {% set all_axes = ['schema', 'volume', 'grain', 'values', 'semantic'] %}
  {% set asked = dex.as_list(options.axes) or all_axes %}
  {% for axis in asked if axis not in all_axes %}
    {% do dex.refuse('request', '`' ~ axis ~ '` is not an axis. The axes are ' ~ all_axes | join(', ') ~ '.') %}
  {% endfor %}
  {{ return(all_axes | select('in', asked) | list) }}
{% endmacro %}


{# Those of the `asked` axes that another target's baseline can answer. Rows are compared only in shared relations. #}
{% macro comparable_axes(survey, asked) %}
  {% set why = 'Two targets hold different rows.' %}
  {% set row_axes = asked | select('in', ['volume', 'values']) | list %}
  {% set relations = survey.baseline.relations.values() | list %}
  {% if relations | rejectattr('other_rows') | first %}
    {% for relation in relations if relation.other_rows and dex.in_scope(survey, relation.identifier) %}
      {% do survey.suppressed.update({'rows of ' ~ relation.identifier: why}) if row_axes or 'semantic' in asked %}
    {% endfor %}
    {{ return(asked) }}
  {% endif %}

  {% do survey.suppressed.update(dict.fromkeys(row_axes, why)) %}
  {% do survey.suppressed.update({'dimension values': why}) if 'semantic' in asked %}
  {% if row_axes == asked %}
    {% do dex.refuse('request', 'Volumes and values cannot be compared: the two targets share no relation.') %}
  {% endif %}
  {{ return(asked | reject('in', row_axes) | list) }}
{% endmacro %}


{# The envelope of a check whose statements have run. #}
{% macro judge_check(job) %}
  {% set survey = job.surveys[0] %}
  {% set report = dex.judge_drift(survey) %}
  {% set data = dex.findings_data(report, job.options.fail_on) %}
  {% do dex.leave_unreadable(survey) if survey.scans %}
  {% do data.update({
    'axes_run': survey.axes,
    'semantic_layer': dex.semantic_summary(survey, survey.definitions, job.options),
    'suppressed': survey.suppressed,
    'coverage': dex.check_coverage(survey),
    'baseline': {
      'snapshot_created_at': survey.baseline.created_at,
      'dataset_count': survey.baseline.relations | length,
    },
  }) %}
  {% do data.update({'recent': dex.recent_data(survey)}) if survey.is_recent %}
  {% set sought = dex.codes_sought_by_check(survey, job.options) %}
  {% do data.update(dex.acceptance_data(survey, report, job.options, 'check', sought)) %}
  {% do data.update({'offer': dex.scan_offer(job.offered_axes, job.options)}) if job.offered_axes %}
  {{ return(dex.envelope(survey, data, 'ok' if survey.axes else 'needs_confirmation')) }}
{% endmacro %}


{% macro utc_now() %}
  {{ return(dex.parse_time(modules.datetime.datetime.now(modules.pytz.utc).isoformat())) }}
{% endmacro %}
