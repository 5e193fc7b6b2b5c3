{# A check's job: one survey that measures again what `baseline` holds. `options.driven` says that
   the caller runs the statements, and can survive one that fails. #}
{% macro open_check(options, baseline) %}
  {% do dex.require_same_project(baseline) if not options.project_only %}
  {% set is_foreign = options.any_target and dex.is_from_another_target(baseline) %}
  {% do dex.require_same_target(baseline) if not is_foreign %}
  {% set all_axes = ['schema', 'volume', 'grain', 'values', 'semantic'] %}
  {% set asked = dex.as_list(options.axes) or all_axes %}
  {% for axis in asked if axis not in all_axes %}
    {% do dex.refuse('request', '`' ~ axis ~ '` is not an axis. The axes are ' ~ all_axes | join(', ') ~ '.') %}
  {% endfor %}

  {% set survey = dex.open_survey(options, {} if is_foreign else baseline) %}
  {% if is_foreign %}
    {% do dex.adopt_foreign_baseline(survey, baseline) %}
    {% for what in asked | select('in', ['volume', 'values']) | list + (['dimension values'] if 'semantic' in asked else []) %}
      {% do survey.suppressed.update({what: 'Two targets hold different rows.'}) %}
    {% endfor %}
    {% set asked = asked | reject('in', ['volume', 'values']) | list or dex.refuse('request', 'Volumes and values cannot be compared across targets.') %}
  {% endif %}
  {% set scans = not options.project_only and dex.may_scan(survey, options) %}
  {% set dark = [] if scans else asked | reject('in', ['schema', 'semantic']) | list %}
  {% do survey.update({'axes': all_axes | select('in', asked) | reject('in', dark) | list, 'scans': scans, 'judge': 'judge_drift'}) %}
  {% if scans %}
    {% do survey.stages.extend(['list_table_checks', 'list_view_columns', 'list_view_checks', 'list_window_checks']) %}
    {% do dex.skip_risky_views(survey) if not options.driven %}
  {% else %}
    {% for what in dark + (['renames'] if 'schema' in asked else []) + (['dimension values'] if 'semantic' in asked and survey.definitions.values() | rejectattr('layer') | list else []) %}
      {% do survey.suppressed.update({what: dex.how_to_scan(options)}) %}
    {% endfor %}
  {% endif %}
  {% do dex.note_baseline_gaps(survey) %}
  {% for vendor in dex.uncompared_layers(survey) if 'semantic' in asked %}
    {% do survey.suppressed.update({vendor ~ ' definitions': 'The baseline is from before this layer was captured, so changes to it are unchecked. Take a new snapshot.'
      if survey.reads_layers else 'Only the dex command reads this layer.'}) %}
  {% endfor %}
  {{ return({'options': options, 'surveys': [survey], 'offer': dark + (['semantic'] if 'dimension values' in survey.suppressed and not is_foreign else [])}) }}
{% endmacro %}


{# Says what the baseline cannot vouch for: its age, and the relations that it did not measure. #}
{% macro note_baseline_gaps(survey) %}
  {% set baseline, unmeasured = survey.baseline, [] %}
  {% for identifier, before in baseline.relations.items() if before.rows is none and identifier in survey.relations and dex.in_scope(survey, identifier) %}
    {% do unmeasured.append(identifier) %}
    {% do survey.relations[identifier].update({'skipped': true}) if before.unreadable %}
    {% do survey.suppressed.update({identifier: 'The baseline ' ~ ('could not read it.' if before.unreadable else 'holds no measurements of it.')}) %}
  {% endfor %}
  {% if unmeasured %}
    {% do survey.warnings.append(
      'The baseline is partial: it did not measure ' ~ unmeasured | length ~ ' of ' ~ dex.counted(baseline.relations | length, 'relation')
      ~ ', so changes to their rows go unseen. Mend any that cannot be read, and take a new snapshot.'
    ) %}
  {% endif %}
  {% set age = (dex.utc_now() - dex.parse_time(baseline.created_at)).days %}
  {% if age > survey.settings.baseline_max_age_days %}
    {% do survey.warnings.append('The baseline is ' ~ dex.counted(age, 'day') ~ ' old. Take a new snapshot after a good build.') %}
  {% endif %}
  {% if baseline.relations and not survey.relations %}
    {% do survey.warnings.append('The warehouse holds none of the relations. If the profile has a relative path, run from the project\'s folder.') %}
  {% endif %}
{% endmacro %}


{# The envelope of a check whose statements have run. #}
{% macro judge_check(job) %}
  {% set survey = job.surveys[0] %}
  {% set judged = dex.judge_drift(survey) %}
  {% set data = dex.findings_data(judged, job.options.fail_on) %}
  {% do data.update({
    'axes_run': survey.axes,
    'semantic_layer': dex.semantic_summary(survey, survey.definitions, job.options),
    'suppressed': survey.suppressed,
    'baseline': {'snapshot_created_at': survey.baseline.created_at, 'dataset_count': survey.baseline.relations | length},
  }) %}
  {% do data.update({'offer': {'axes': job.offer, 'estimate': none, 'hint': dex.how_to_scan(job.options)}}) if job.offer %}
  {{ return(dex.envelope(survey, data, 'ok' if survey.axes else 'needs_confirmation')) }}
{% endmacro %}


{% macro utc_now() %}
  {{ return(modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none, microsecond=0)) }}
{% endmacro %}
