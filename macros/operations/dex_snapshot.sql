{# Writes the baseline. With `update`, or with a selection to merge, it starts from the old one. Otherwise it keeps
   only that one's flags of personal data. #}
{% macro dex_snapshot(select=none, exclude=none, update=false, scan=none, format='text') %}
  {% set options = dex.read_options({
    'select': select,
    'exclude': exclude,
    'update': update,
    'scan': scan,
    'format': format,
  }) %}
  {% do dex.require_file_store() if not dex.stores_in_table() %}
  {% set old = dex.read_baseline() if update or select else {} %}
  {% set job = dex.open_snapshot(options, old) %}
  {% if not old %}
    {% set survey, replaced = job.surveys[0], dex.read_replaced_baseline() %}
    {% do survey.update({'replaced_baseline': replaced.baseline}) %}
    {% do survey.warnings.extend(replaced.warnings) %}
  {% endif %}
  {% do dex.run_job(job) %}
  {% set outcome = dex.judge_snapshot(job) %}
  {% do dex.write_baseline(outcome.written, old) if outcome.written %}
  {% do dex.print_envelope(outcome.envelope, format, dex.snapshot_text) %}
{% endmacro %}
