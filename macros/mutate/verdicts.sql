{# The envelope of a mutation whose trials have run. #}
{% macro judge_mutation(job) %}
  {% set survey = job.survey %}
  {% set data = {'model': job.subjects[0].name if job.subjects | length == 1 else dex.as_list(job.options.select) | join(' '), 'target': target.name} %}
  {% if not job.scans %}
    {% do data.update({'offer': {'axes': ['mutation'], 'estimate': none, 'hint': dex.how_to_scan(job.options)}, 'suppressed': {}}) %}
    {{ return(dex.envelope(survey, data, 'needs_confirmation')) }}
  {% endif %}

  {% set mutants, models, tests, excluded, below = [], [], {}, {}, [] %}
  {% for subject in job.subjects if subject.mutants %}
    {% set checks, own = dex.named_checks(subject), [] %}
    {% set unchecked = dex.why_not_comparable(job, subject) %}
    {% for mutant in subject.mutants %}
      {% do own.append(dex.verdict(job, subject, mutant, checks, unchecked)) %}
    {% endfor %}
    {% do mutants.extend(own) %}
    {% do models.append(dict(dex.tally_mutants(own), name=subject.name, path=subject.path, **({'source': subject.source} if survey.illustrate else {}))) %}
    {% for check in checks if not check.is_model %}
      {% do tests.update({check.id: {'name': check.name, 'status': 'warn' if subject.baseline.results[check.id] else 'pass'}}) %}
    {% endfor %}
    {% do excluded.update(zip(subject.excluded | map(attribute='name'), subject.excluded)) %}
    {% do below.extend(subject.readers | map(attribute='name')) %}
  {% endfor %}

  {% set ranked, elided = [], {} %}
  {% for status in dex.mutant_statuses() %}
    {% set group = mutants | selectattr('status', 'eq', status) | list %}
    {% for label in ['distinguishable', 'not_checked', 'equivalent'] if status == 'survived' %}
      {% do ranked.extend(group | selectattr('equivalence.status', 'eq', label)) %}
    {% else %}
      {% do ranked.extend(group) %}
    {% endfor %}
  {% endfor %}
  {% for operator in job.elided | unique | sort %}
    {% do elided.update({operator: job.elided.count(operator)}) %}
  {% endfor %}
  {% do survey.warnings.append('The cap of ' ~ job.limit ~ ' left out ' ~ dex.counted(job.elided | length, 'mutant') ~ '.') if elided %}
  {% do data.update(dex.tally_mutants(mutants)) %}
  {% for mutant in (mutants | selectattr('status', 'eq', 'not_run') | list)[:1] %}
    {% do dex.leave_unfinished(survey, dex.counted(data.counts.not_run, 'mutant'), mutant.reason) %}
  {% endfor %}
  {% set selected = {'checked': models | length, 'total': job.subjects | length} %}
  {% do data.update({'coverage': dex.coverage([['model', selected]])}) %}
  {% do data.update({
    'models': models,
    'baseline': {'tests': tests.values() | sort(attribute='name'), 'excluded': excluded.values() | list},
    'mutants': ranked,
    'cap': {'limit': job.limit, 'generated': mutants | length, 'considered': job.generated, 'elided': elided},
    'downstream': dict(job.downstream, models=below | unique | list),
    'equivalence': {'checked': job.equivalence.enabled, 'reason': job.equivalence.reason},
    'suppressed': survey.suppressed,
  }) %}
  {{ return(dex.envelope(survey, data)) }}
{% endmacro %}


{% macro mutant_statuses() %}
  {{ return(['survived', 'caught_downstream', 'killed', 'rejected', 'not_run']) }}
{% endmacro %}


{# `score` is the share of the mutants that ran which the model's own tests killed. #}
{% macro tally_mutants(mutants) %}
  {% set statuses, counts = mutants | map(attribute='status') | list, {'generated': mutants | length} %}
  {% for status in dex.mutant_statuses() %}
    {% do counts.update({status: statuses.count(status)}) %}
  {% endfor %}
  {% set ran = counts.killed + counts.caught_downstream + counts.survived %}
  {{ return({
    'counts': counts,
    'score': counts.killed / ran if ran else none,
    'score_with_downstream': (ran - counts.survived) / ran if ran else none,
  }) }}
{% endmacro %}


{% macro verdict(job, subject, mutant, checks, unchecked) %}
  {% set trial, caught, warned = mutant.trial, {true: [], false: []}, [] %}
  {% for check in checks if not trial.rejected %}
    {% set outcome = trial.results.get(check.id, 0) %}
    {% do caught[check.downstream is sameas true].append(check.name) if outcome == 2 %}
    {% do warned.append(check.name) if outcome == 1 and not subject.baseline.results[check.id] %}
  {% endfor %}
  {% set status = 'not_run' if subject.original.rejected or trial.unpaid else 'rejected' if trial.rejected
    else 'killed' if caught[false] else 'caught_downstream' if caught[true] else 'survived' %}
  {% set same = dex.has_same_rows(subject, trial) %}
  {% set result = {
    'id': mutant.id, 'model': subject.name, 'operator': mutant.operator, 'scope': mutant.scope, 'column': mutant.column,
    'defect': mutant.defect, 'before': mutant.before, 'after': mutant.after,
    'path': subject.path, 'line': mutant.line, 'macro': mutant.macro or none, 'source_line': subject.source.split('\n')[mutant.line - 1] | trim,
    'status': status, 'reason': subject.original.rejected or trial.rejected,
    'caught_by': caught[false], 'caught_downstream_by': caught[true], 'warned_by': warned, 'warn_only': status == 'survived' and warned | length > 0,
    'suggested_test': 'a unit test with a row that reaches this case' if same and not unchecked and mutant.around else mutant.suggested_test,
    'equivalence': {
      'status': 'not_checked' if unchecked else 'equivalent' if same else 'distinguishable', 'reason': unchecked,
      'mutant_rows': trial.get('rows'), 'baseline_rows': subject.baseline.rows,
    } if status == 'survived' else none,
  } %}
  {% do result.update({'sql': mutant.sql or mutant.around | join('(\n' ~ subject.select ~ '\n)')}) if job.options.show_sql %}
  {{ return(result) }}
{% endmacro %}
