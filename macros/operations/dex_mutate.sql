{# Plants defects in a built model's rows, and reports the ones that its tests miss. `model` may be a selector. #}
{% macro dex_mutate(model=none, max_mutants=none, check_equivalence=none, show_sql=false, scan=none, format='text') %}
  {% do dex.require_test_rendering() %}
  {% set options = dex.read_options({
    'select': model,
    'max_mutants': max_mutants,
    'check_equivalence': check_equivalence,
    'show_sql': show_sql,
    'scan': scan,
    'format': format,
  }) %}
  {% set job = dex.open_mutation(options) %}
  {% if job.scans %}
    {% do dex.open_scratch(job) %}
    {% for subject in job.subjects %}
      {% do dex.render_subject(job, subject) %}
      {% do dex.run_trial(job, subject, dex.open_baseline(job, subject)) if subject.select %}
    {% endfor %}
    {% for subject in dex.choose_mutants(job) %}
      {% for trial in dex.list_trials(job, subject) %}
        {% do dex.run_trial(job, subject, trial) %}
      {% endfor %}
    {% endfor %}
    {% do dex.close_scratch(job) %}
  {% endif %}
  {% do dex.print_envelope(dex.judge_mutation(job), format, dex.mutation_text) %}
{% endmacro %}
