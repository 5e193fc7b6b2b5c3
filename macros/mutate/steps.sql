{# The steps of a trial. #}

{# A view reads no rows, yet shows whether the SQL is valid, and its types. Unit tests need those before any build.
   A mutant of one column is never built: its view stands in for the model, if anything reads that column. #}
{% macro step_define(job, subject, trial) %}
  {% set stands_in = trial.column and (subject.contract or dex.affected(subject.tests + subject.readers, trial)) %}
  {% if trial.is_baseline or subject.units or stands_in %}
    {% do dex.build_scratch(job, subject.scratch, 'view', trial.sql) %}
    {% do dex.describe_trial(job, subject, trial) %}
  {% endif %}
{% endmacro %}


{% macro step_unit_tests(job, subject, trial) %}
  {% do dex.run_checks(trial, dex.unit_checks(job, subject, trial)) %}
{% endmacro %}


{% macro step_build(job, subject, trial) %}
  {% do dex.build_scratch(job, trial.scratch or subject.scratch, 'table', trial.sql) if not trial.column %}
{% endmacro %}


{% macro step_tests(job, subject, trial) %}
  {% set tests = dex.data_checks(job, subject, trial, downstream=false) %}
  {% do dex.run_checks(trial, tests + dex.contract_checks(job, trial, [subject])) %}
{% endmacro %}


{% macro step_compare(job, subject, trial) %}
  {% if job.equivalence.enabled or trial.is_baseline %}
    {% do dex.describe_trial(job, subject, trial) if 'columns' not in trial %}
    {% do dex.run_batch([dex.rows_probe(job, subject, trial)]) %}
  {% endif %}
{% endmacro %}


{# Nothing below can notice a mutant that has the same rows, or that changes only a column which nothing reads. #}
{% macro step_downstream(job, subject, trial) %}
  {% set below = subject.readers + subject.tests | selectattr('downstream') | list %}
  {% if trial.is_baseline or (dex.affected(below, trial) and not dex.has_original_rows(subject, trial)) %}
    {% for reader in subject.readers if reader.id not in trial.rebuilt and reader.id not in trial.blocked %}
      {% do trial.rebuilt.append(reader.id) %}
      {% do trial.update({'running': [reader.id]}) %}
      {% do dex.build_scratch(job, reader.scratch, reader.kind, reader.sql) %}
    {% endfor %}
    {% set built = subject.readers | rejectattr('id', 'in', trial.blocked) | list %}
    {% set tests = dex.data_checks(job, subject, trial, downstream=true) %}
    {% do dex.run_checks(trial, tests + dex.contract_checks(job, trial, built)) %}
  {% endif %}
{% endmacro %}
