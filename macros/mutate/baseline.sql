{# The trial of the model as it is. Tests with no SQL are left out from here on. #}
{% macro open_baseline(job, subject) %}
  {% set trial = dict(dex.open_trial(subject.select), is_baseline=true) %}
  {% do subject.update({'baseline': trial, 'tests': subject.tests | selectattr('sql') | list}) %}
  {% for part in subject.tests + subject.readers %}
    {% if part.sql %}
      {% do part.update({'sql': dex.redirected(subject, part.sql)}) %}
    {% else %}
      {% do trial.blocked.update(dex.reachable(job.survey.nodes, [part.id], 'children')) %}
    {% endif %}
  {% endfor %}
  {{ return(trial) }}
{% endmacro %}


{# Keeps only the tests and readers that pass on the model as it is. Returns whether the model itself ran. #}
{% macro settle_baseline(job, subject) %}
  {% set trial = subject.baseline %}
  {% if not trial or trial.rejected %}
    {% do dex.leave_unfinished(job.survey, subject.name, 'It does not run as it is: ' ~ trial.rejected) if trial %}
    {{ return(false) }}
  {% endif %}
  {% set dropped = {} %}
  {% for check in dex.named_checks(subject) if trial.results.get(check.id, 0 if check.is_model and check.id not in trial.blocked else 2) == 2 %}
    {% set status, reason = ['error', 'It already raises an error: ' ~ trial.errors[check.id]] if check.id in trial.errors
      else ['fail', 'It already fails.'] if check.id in trial.results else ['skipped', 'It needs a model that does not build.'] %}
    {% do dex.exclude_test(subject, check, status, reason) %}
    {% do dropped.setdefault(check.id) %}
  {% endfor %}
  {% for owner in [subject] + subject.readers if 'contract.' ~ owner.id in dropped %}
    {% do owner.update({'contract': none}) %}
  {% endfor %}
  {% for key in ['tests', 'units', 'readers'] %}
    {% do subject.update({key: subject[key] | rejectattr('id', 'in', dropped) | list}) %}
  {% endfor %}
  {% do job.survey.warnings.append(subject.name ~ ' has no rows on this target, so its data tests can catch little.') if not trial.rows %}
  {{ return(true) }}
{% endmacro %}


{# Everything that can fail a build of the subject, as {id, name, downstream, is_model}. #}
{% macro named_checks(subject) %}
  {% set checks = subject.tests + subject.units %}
  {% for owner in [subject] + subject.readers %}
    {% set downstream = not loop.first %}
    {% do checks.append({'id': owner.id, 'name': owner.name, 'downstream': true, 'is_model': true}) if downstream %}
    {% do checks.append({'id': 'contract.' ~ owner.id, 'name': 'contract of ' ~ owner.name, 'downstream': downstream}) if owner.contract %}
  {% endfor %}
  {{ return(checks) }}
{% endmacro %}
