{# A check's job: one survey that measures again what `baseline` holds. `options.called_from_python` says that
   the caller runs the statements, and can survive one that fails. #}
{% macro open_check(options, baseline) %}
  {% do dex.require_same_project(baseline) if not options.project_only %}
  {% set is_foreign = options.any_target and dex.is_from_another_target(baseline) %}
  {% do dex.require_same_target(baseline) if not is_foreign %}
  {% set asked = dex.asked_axes(options) %}

  {% set survey = dex.open_survey(options, {} if is_foreign else baseline) %}
  {% if is_foreign %}
    {% do dex.adopt_foreign_baseline(survey, baseline) %}
    {% set asked = dex.comparable_axes(survey, asked) %}
  {% endif %}

  {% set scans = not options.project_only and dex.may_scan(survey, options) %}
  {% set unscanned_axes = [] if scans else asked | reject('in', ['schema', 'semantic']) | list %}
  {% do survey.update({
    'axes': asked | reject('in', unscanned_axes) | list,
    'unscanned_axes': unscanned_axes,
    'scans': scans,
    'judge': 'judge_drift',
  }) %}
  {% do dex.withhold_flagged(survey) %}

  {% set offer = unscanned_axes | list %}
  {% if scans %}
    {% do survey.stages.extend(['list_table_checks', 'list_view_columns', 'list_view_checks', 'list_window_checks']) %}
    {% do dex.skip_risky_views(survey) if not options.called_from_python %}
  {% else %}
    {% do dex.leave_unscanned(survey, options, unscanned_axes) %}
    {# A rename that goes unrecognised is still reported, as a drop and an addition. #}
    {% do survey.suppressed.update({'renames': dex.how_to_scan(options)}) if 'schema' in asked %}
    {% if 'semantic' in asked and survey.definitions.values() | rejectattr('layer') | list %}
      {% do dex.leave_unscanned(survey, options, ['dimension values']) %}
      {% do offer.append('semantic') %}
    {% endif %}
  {% endif %}
  {% do dex.note_baseline_gaps(survey) %}
  {{ return({'options': options, 'surveys': [survey], 'offer': offer}) }}
{% endmacro %}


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
  {% set data = dex.findings_data(dex.judge_drift(survey), job.options.fail_on) %}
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
  {% if job.offer %}
    {% do data.update({'offer': {'axes': job.offer, 'estimate': none, 'hint': dex.how_to_scan(job.options)}}) %}
  {% endif %}
  {{ return(dex.envelope(survey, data, 'ok' if survey.axes else 'needs_confirmation')) }}
{% endmacro %}


{% macro utc_now() %}
  {{ return(modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none, microsecond=0)) }}
{% endmacro %}
