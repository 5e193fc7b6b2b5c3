{# A mutation's job, with one subject for each selected model. Opening it scans nothing. #}
{% macro open_mutation(options) %}
  {% do dex.require_dev_target() %}
  {% do dex.require_mutation_options(options) %}
  {% set survey = dex.open_survey(options, {}) %}
  {% set metered = survey.dialect.metered %}
  {% set default_cap = 20 if metered else none %}
  {% if options.called_from_python %}
    {% set downstream = dex.optional_step(options.downstream, metered, '--downstream') %}
    {% set equivalence = dex.optional_step(options.check_equivalence, metered, '--check-equivalence') %}
  {% else %}
    {% set downstream = {'enabled': false, 'reason': 'It needs the dex command.'} %}
    {% set equivalence = dex.optional_step(options.check_equivalence, metered, '`check_equivalence: true`') %}
    {% for part in ['SQL mutants', 'unit tests', 'downstream tests'] %}
      {% do survey.suppressed.update({part: 'They need Python: run `dex transform test --mutate`.'}) %}
    {% endfor %}
  {% endif %}
  {% set job = {
    'options': options,
    'survey': survey,
    'scans': dex.may_scan(survey, options),
    'scratch': dex.scratch_sql(),
    'limit': options.max_mutants or default_cap,
    'downstream': downstream,
    'equivalence': equivalence,
    'subjects': [],
  } %}
  {% for id in survey.selected | sort if id in survey.nodes and id not in survey.excluded %}
    {% do job.subjects.append(dex.open_subject(job, survey.nodes[id])) if survey.nodes[id].kind == 'model' %}
  {% endfor %}
  {% if not job.subjects %}
    {% do dex.refuse('request', '`' ~ dex.as_list(options.select) | join(' ') ~ '` selects no model to mutate.') %}
  {% endif %}
  {{ return(job) }}
{% endmacro %}


{# Readies a connection for scratch relations. Those that are not temporary last until `close_scratch`,
   or the next run. #}
{% macro open_scratch(job) %}
  {% do job.scratch.update({'made': {}}) %}
  {% for sql in job.scratch.setup %}
    {% do dex.execute_sql(sql) %}
  {% endfor %}
{% endmacro %}


{% macro close_scratch(job) %}
  {% for sql in job.scratch.teardown %}
    {% do dex.execute_sql(sql) %}
  {% endfor %}
{% endmacro %}


{# The trial of the model as it is. Tests with no SQL are left out from here on. #}
{% macro open_baseline(job, subject) %}
  {% for test in subject.tests if test.compile_error %}
    {% do dex.exclude_test(subject, test, 'error', 'It does not compile: ' ~ test.compile_error) %}
  {% endfor %}
  {% for unit in subject.units if unit.compile_error %}
    {% do dex.exclude_test(subject, unit, 'error', 'It does not compile: ' ~ unit.compile_error) %}
  {% endfor %}
  {% set trial = dict(dex.open_trial(subject.select), is_baseline=true) %}
  {% do subject.update({
    'baseline': trial,
    'tests': subject.tests | selectattr('sql') | list,
    'units': subject.units | selectattr('sql') | list,
  }) %}
  {% for part in subject.tests + subject.readers %}
    {% if part.sql %}
      {% do part.update({'sql': dex.redirected(subject, part.sql)}) %}
    {% else %}
      {% do trial.blocked.update(dex.reachable(job.survey.nodes, [part.id], 'children')) %}
    {% endif %}
  {% endfor %}
  {{ return(trial) }}
{% endmacro %}


{# Once the baselines have run: lists every mutant, and keeps as many as the cap allows, taking each model's
   operators in turn. Returns the subjects that have any. #}
{% macro choose_mutants(job) %}
  {% set turns, candidates = {}, [] %}
  {% for subject in job.subjects if dex.settle_baseline(job, subject) %}
    {% do dex.mark_output_columns(subject) if job.options.propose %}
    {% for mutant in dex.name_mutants(subject, subject.sql_mutants + dex.output_mutants(job, subject)) %}
      {% set turn = turns.get((subject.id, mutant.operator), 0) %}
      {% do turns.update({(subject.id, mutant.operator): turn + 1}) %}
      {% do candidates.append({'turn': turn, 'position': loop.index, 'mutant': mutant, 'subject': subject}) %}
    {% endfor %}
  {% else %}
    {% set name = job.subjects[0].name %}
    {% do dex.refuse('prerequisite', name ~ ' cannot be mutated. ' ~ job.survey.suppressed[name]) %}
  {% endfor %}
  {% set ranked = candidates | sort(attribute='turn,position') %}
  {% set kept = ranked[:job.limit] %}
  {% for one in kept | sort(attribute='position') %}
    {% do one.subject.mutants.append(one.mutant) %}
  {% endfor %}
  {% set elided = ranked[kept | length:] | map(attribute='mutant.operator') | list %}
  {% do job.update({'generated': ranked | length, 'elided': elided}) %}
  {{ return(job.subjects | selectattr('mutants') | list) }}
{% endmacro %}


{# The trials of a subject's mutants, after one that builds the model again for them to start from. #}
{% macro list_trials(job, subject) %}
  {% do dex.settle_baseline(job, subject) if not subject.baseline.is_settled %}
  {% set original = dict(dex.open_rows_trial(subject.select), scratch=job.scratch.schema ~ '.dex_original') %}
  {% do subject.update({'original': original}) %}
  {% set trials = [original] %}
  {% for mutant in subject.mutants %}
    {% if mutant.around %}
      {% set trial = dex.open_trial(mutant.around | join(original.scratch)) %}
      {% do trial.update({'around': mutant.around, 'column': mutant.column, 'value': mutant.after}) %}
    {% else %}
      {% set trial = dict(dex.open_trial(mutant.sql), units=mutant.units) %}
    {% endif %}
    {% do mutant.update({'trial': trial}) %}
    {% do trials.append(trial) %}
  {% endfor %}
  {{ return(trials) }}
{% endmacro %}


{# A trial that runs no test, and only sums up its rows. #}
{% macro open_rows_trial(sql) %}
  {{ return(dict(dex.open_trial(sql), steps=['step_build', 'step_compare'])) }}
{% endmacro %}


{% macro has_original_rows(subject, trial) %}
  {% set original = subject.original %}
  {% set hashes_alike = 'hash' in trial and trial.rows == original.rows and trial.hash == original.hash %}
  {{ return(trial.changed == 0 or hashes_alike) }}
{% endmacro %}


{# Runs what is left of a trial, in dbt's order: unit tests, the model, its tests, then the models below.
   Unless `thorough`, a mutant stops at the first step that kills it.
   A caller that can catch an error calls this again with the error's cause. #}
{% macro run_trial(job, subject, trial, last_error=none) %}
  {% do dex.record_trial_error(job, trial, last_error) if last_error is not none %}
  {% do dex.claim_scratch(job, subject) if last_error is none %}
  {% for step in trial.steps | list if trial.is_baseline or trial.thorough or not trial.killed %}
    {% do trial.update({'running': none}) %}
    {% do dex[step](job, subject, trial) %}
    {% do trial.steps.remove(step) %}
    {% do trial.update({'killed': 'fail' in trial.results.values()}) %}
  {% endfor %}
{% endmacro %}


{# The envelope of a mutation whose trials have run. #}
{% macro judge_mutation(job) %}
  {% set survey = job.survey %}
  {% set selector = dex.as_list(job.options.select) | join(' ') %}
  {% set data = {'model': job.subjects[0].name if job.subjects | length == 1 else selector, 'target': target.name} %}
  {% if not job.scans %}
    {% set offer = dex.scan_offer(['mutation'], job.options) %}
    {{ return(dex.envelope(survey, dict(data, offer=offer, suppressed={}), 'needs_confirmation')) }}
  {% endif %}
  {% do data.update(dex.mutation_results(job)) %}
  {% if job.elided %}
    {% set left_out = dex.counted(job.elided | length, 'mutant') %}
    {% do survey.warnings.append('The cap of ' ~ job.limit ~ ' left out ' ~ left_out ~ '.') %}
  {% endif %}
  {% set not_run = data.mutants | selectattr('status', 'eq', 'not_run') | list %}
  {% do dex.leave_unfinished(survey, dex.counted(not_run | length, 'mutant'), not_run[0].reason) if not_run %}
  {% set selected = {'checked': data.models | length, 'total': job.subjects | length} %}
  {% do data.update({'coverage': dex.coverage([['model', selected]]), 'suppressed': survey.suppressed}) %}
  {{ return(dex.envelope(survey, data)) }}
{% endmacro %}


{# The columns of a unit test's input: those of the node's relation or, if it has none, those of `sql`. #}
{% macro input_columns(survey, id, sql) %}
  {% if sql %}
    {% set columns = dex.columns_of_select(survey.dialect, sql) %}
  {% else %}
    {% set columns = survey.relations[survey.nodes[id].identifier].columns %}
  {% endif %}
  {{ return(dex.mark_input_columns(survey, id, columns.values())) }}
{% endmacro %}


{# Of outputs, given as [name, SQL], the names of those that a unit test cannot expect: they differ by the day. #}
{% macro volatile_outputs(outputs) %}
  {% set names = [] %}
  {% for name, sql in outputs if dex.volatile_call(sql, daily=true) %}
    {% do names.append(name) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}
