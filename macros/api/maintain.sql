{# A check's job: one survey that measures again what `baseline` holds. `options.called_from_python` says that
   the caller runs the statements, and can survive one that fails. #}
{% macro open_check(options, baseline) %}
  {% do dex.read_options(options) %}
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
    'rules': 'drift_findings',
    'judge': 'judge_drift',
    'is_recent': true if options.recent and scans and asked != ['schema'] else false,
    'read_whole': {},
  }) %}
  {% do dex.withhold_flagged(survey) %}

  {% set offer = unscanned_axes | list %}
  {% if scans %}
    {% do survey.stages.extend(['list_table_checks', 'list_view_columns', 'list_view_checks']) %}
    {% do survey.stages.extend(dex.rule_stages(survey.axes)) %}
    {% do survey.stages.append('list_window_checks') %}
    {% do survey.update({'stages': dex.recent_stages(survey.stages)}) if survey.is_recent %}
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
  {{ return({'options': options, 'surveys': [survey], 'judge': 'judge_check', 'offered_axes': offer}) }}
{% endmacro %}


{# A verification's job. `run` is dbt's run results, or none; `options.built` lists the nodes of a run
   that has just ended. The dex command adds `survey.analyses`, what it read in each model's SQL. #}
{% macro open_verify(options, run) %}
  {% set survey = dex.open_survey(dex.read_options(options), {}) %}
  {% set scans = dex.may_scan(survey, options) %}
  {% do survey.update({
    'rules': 'verify_findings',
    'judge': 'judge_now',
    'results': dex.read_results(survey, options, run),
    'model_joins': [],
    'scans': scans,
  }) %}
  {% do dex.skip_unbuilt(survey) %}

  {% if scans %}
    {% do survey.stages.extend(['list_view_columns', 'list_row_checks', 'list_model_joins']) %}
    {% do survey.stages.extend(dex.rule_stages(['verify'])) %}
  {% else %}
    {% do dex.leave_unscanned(survey, options, ['row counts', 'grains', 'joins', 'declared populations and units']) %}
  {% endif %}
  {% if scans and not options.called_from_python %}
    {% do dex.skip_risky_views(survey) %}
    {% for check in ['joins inside models', 'inflated aggregates', 'columns that a join left null'] %}
      {% do survey.suppressed.update({check: 'They need the SQL to be read: run `dex maintain verify`.'}) %}
    {% endfor %}
  {% endif %}
  {{ return({'options': options, 'surveys': [survey], 'judge': 'judge_verify'}) }}
{% endmacro %}


{# Applies the rules of a check or a verification, and keeps what they make in `survey.found`.
   Returns the ids of the nodes whose lineage would narrow those findings' reach. #}
{% macro collect_findings(survey) %}
  {% do survey.update({'found': dex[survey.rules](survey)}) %}
  {{ return(dex.models_below_columns(survey, survey.found)) }}
{% endmacro %}


{# The envelope of a check, a verification or a lint whose work is done. #}
{% macro judge_job(job) %}
  {{ return(dex[job.judge](job)) }}
{% endmacro %}


{# A snapshot's job. With an `old` baseline, a check runs first, to say what is being accepted. #}
{% macro open_snapshot(options, old) %}
  {% if options.project_only and not old %}
    {% do dex.refuse(
      'prerequisite', 'There is no baseline to refresh. Take a whole one first with `dex maintain snapshot`.'
    ) %}
  {% endif %}
  {% set review = dex.open_check(options, old).surveys if old else [] %}
  {% set survey = dex.open_survey(options, old) %}
  {% if not survey.relations %}
    {% do dex.refuse('prerequisite', 'The schemas that the project uses hold no relations. Run `dbt build` first.') %}
  {% endif %}

  {% set scans = not options.project_only and dex.may_scan(survey, options) %}
  {% if scans %}
    {% do survey.stages.extend([
      'list_view_columns', 'list_column_statistics', 'list_keys_and_categories', 'list_history_and_newest',
      'list_recent_statistics',
    ]) %}
    {% do dex.skip_risky_views(survey) if not options.called_from_python %}
  {% endif %}
  {# The dex command follows personal data through the definitions of views. #}
  {% do dex.read_metadata(survey) if options.called_from_python and not options.project_only %}

  {% set declines_to_scan = options.project_only or options.scan is sameas false %}
  {{ return({
    'options': options,
    'surveys': review + [survey],
    'to_measure': dex.readable_relations(survey) | map(attribute='identifier') | list if scans else [],
    'waiting': not scans and not declines_to_scan,
  }) }}
{% endmacro %}


{# {envelope, written} for a snapshot whose statements have run. `written` has the `lines` of the baseline and, for a
   file, of its `summary`. It is none while the scans wait to be confirmed. #}
{% macro judge_snapshot(job) %}
  {% set survey, options = job.surveys[-1], job.options %}
  {% if job.waiting %}
    {% set data = {'offer': dex.scan_offer(['volume', 'grain', 'values', 'semantic'], options), 'suppressed': {}} %}
    {{ return({'envelope': dex.envelope(survey, data, 'needs_confirmation'), 'written': none}) }}
  {% endif %}

  {# The review of drift must withhold whatever the dex command has flagged. #}
  {% for review in job.surveys[:-1] if options.called_from_python and not options.project_only %}
    {% do dex.share_flags(survey, review) %}
  {% endfor %}
  {% do dex.settle_measurements(survey) if survey.stages %}
  {% set baseline = dex.next_baseline(survey, options.project_only) %}
  {% do dex.leave_unreadable(survey) if survey.stages %}

  {% set data = dex.snapshot_data(survey, baseline, options) %}
  {% do data.update({'accepted_drift': dex.accepted_drift(job.surveys[0])}) if survey.baseline %}
  {% do survey.warnings.extend(dex.unwatched_key_warnings(baseline, data.get('accepted_drift', []))) %}
  {% set measured, total = data.baseline.column_detail_count, data.baseline.dataset_count %}
  {% if measured < total %}
    {% set share = measured ~ ' of ' ~ dex.counted(total, 'relation') %}
    {% do survey.warnings.append('The baseline is partial: ' ~ share ~ ' measured.') %}
  {% endif %}
  {% set summary = [] if dex.stores_in_table() else dex.summary_lines(baseline, data.get('accepted_drift', [])) %}
  {% set written = {'lines': dex.baseline_lines(baseline), 'summary': summary} %}
  {{ return({'envelope': dex.envelope(survey, data), 'written': written}) }}
{% endmacro %}


{# The two hashes in a fork's stamp: of the original's SQL with the macros that it reaches, and of its contract. #}
{% macro hash_original(code, macros, contract) %}
  {{ return({'sql_hash': dex.code_hash(code, macros), 'contract_hash': dex.digest(contract)}) }}
{% endmacro %}
