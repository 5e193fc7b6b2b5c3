{# A snapshot's job. With an `old` baseline, a check runs first, to say what is being accepted. #}
{% macro open_snapshot(options, old) %}
  {% if options.project_only and not old %}
    {% do dex.refuse('prerequisite', 'There is no baseline to refresh. Take a whole one first with `dex maintain snapshot`.') %}
  {% endif %}
  {% set review = dex.open_check(options, old).surveys if old else [] %}
  {% set survey = dex.open_survey(options, old) %}
  {% if not survey.relations %}
    {% do dex.refuse('prerequisite', 'The schemas that the project uses hold no relations. Run `dbt build` first.') %}
  {% endif %}
  {% set scans = not options.project_only and dex.may_scan(survey, options) %}
  {% if scans %}
    {% do survey.stages.extend(['list_view_columns', 'list_column_statistics', 'list_keys_and_categories', 'list_history_and_newest']) %}
    {% do dex.skip_risky_views(survey) if not options.called_from_python %}
  {% endif %}
  {{ return({
    'options': options,
    'surveys': review + [survey],
    'waiting': not (scans or options.project_only or options.scan is sameas false),
  }) }}
{% endmacro %}


{# {envelope, lines} for a snapshot whose statements have run. With no `lines`, nothing is to be written. #}
{% macro judge_snapshot(job) %}
  {% set survey = job.surveys[-1] %}
  {% if job.waiting %}
    {% set offer = {'axes': ['volume', 'grain', 'values', 'semantic'], 'estimate': none, 'hint': dex.how_to_scan(job.options)} %}
    {{ return({'envelope': dex.envelope(survey, {'offer': offer, 'suppressed': {}}, 'needs_confirmation'), 'lines': none}) }}
  {% endif %}

  {% do dex.settle_measurements(survey) if survey.stages %}
  {% set baseline = dex.next_baseline(survey, job.options.project_only) %}
  {% set measured = baseline.relations.values() | selectattr('rows', 'number') | list %}
  {% do dex.leave_unreadable(survey) if survey.stages %}
  {% set kinds = baseline.nodes.values() | map(attribute='kind') | list %}
  {% set data = {
    'snapshot_path': dex.baseline_path(),
    'baseline': {
      'dataset_count': baseline.relations | length,
      'column_detail_count': measured | length,
      'grain_baseline_count': measured | selectattr('grains') | list | length,
      'relationship_count': baseline.joins | length,
      'carried_forward': true if job.options.project_only else false,
    },
    'transform_layer': none if job.options.no_dbt_project else {'model_count': kinds.count('model'), 'source_count': kinds.count('source')},
    'semantic_layer': dex.semantic_summary(survey, baseline.definitions, job.options),
    'suppressed': survey.suppressed,
    'coverage': dex.snapshot_coverage(survey, baseline),
  } %}
  {% do data.update({'accepted_drift': dex.accepted_drift(job.surveys[0])}) if survey.baseline %}
  {% if measured | length < baseline.relations | length %}
    {% do survey.warnings.append('The baseline is partial: ' ~ measured | length ~ ' of ' ~ dex.counted(baseline.relations | length, 'relation') ~ ' measured.') %}
  {% endif %}
  {{ return({'envelope': dex.envelope(survey, data), 'lines': dex.baseline_lines(baseline)}) }}
{% endmacro %}


{# The findings that the new baseline makes disappear. A standing fault outlives it. #}
{% macro accepted_drift(review) %}
  {% set standing = ['declared_grain_not_unique', 'dangling_source', 'dangling_reference', 'orphan_relation'] %}
  {% set found = [] %}
  {% for finding in dex.judge_drift(review).findings if ([finding] + finding.effects) | rejectattr('code', 'in', standing) | first %}
    {% do found.append(finding) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
