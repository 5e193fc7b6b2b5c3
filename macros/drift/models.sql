{% macro models_rule() %}
  {{ return({
    'axis': 'schema',
    'judges': ['model_drift'],
    'findings': {
      'model_added': {
        'example': 'A new model file',
        'severity': 'Low',
        'advice': 'Accept it with `dex maintain snapshot --project-only`.',
      },
      'model_removed': {
        'example': 'A model was deleted or disabled',
        'severity': 'Low',
        'advice': 'Accept it with `dex maintain snapshot --project-only`.',
      },
      'model_changed': {
        'example': 'Its SQL, its config, a macro that it calls or a var that it reads changed. Comments and layout'
          ~ ' do not count',
        'severity': 'Low, until it changes the rows',
        'advice': 'Read its effects.',
      },
      'test_removed': {
        'example': '`unique(order_id)` was deleted or disabled',
        'severity': 'Low. A fault that it caught would now pass',
        'advice': 'Restore it.',
      },
    },
  }) }}
{% endmacro %}


{# Schema axis: models that came, went or changed, and tests that were removed. #}
{% macro model_drift(survey) %}
  {% set before, now = survey.baseline.nodes, dex.fingerprint_nodes(survey.nodes) %}
  {% do survey.suppressed.update(dex.unseen_edits()) if now.values() | selectattr('code') | first %}
  {% set found = [] %}
  {% for id, old in before.items() if id not in now and old.code %}
    {% set detail = 'The ' ~ old.kind ~ ' ' ~ old.name ~ ' was removed or disabled.' %}
    {% do found.append(dex.finding(
      'model_removed', 'low', old.identifier or old.name, detail, {'model': old.name}, subject=id,
    )) %}
  {% endfor %}

  {% for id, new in now.items() %}
    {% if id in before %}
      {% do found.extend(dex.model_edits(survey, before[id], new)) if new.code %}
      {% do found.extend(dex.removed_tests(before[id], new)) if before[id].tests != new.tests %}
    {% elif new.code %}
      {% set detail = 'A new ' ~ new.kind ~ ', ' ~ new.name ~ '.' %}
      {% do found.append(dex.finding(
        'model_added', 'low', new.identifier or new.name, detail, {'model': new.name}, subject=id, node=id,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The finding for a model that was edited, in a list that is otherwise empty. #}
{% macro model_edits(survey, old, new) %}
  {% if old.get('read_by') != new.read_by %}
    {% do survey.suppressed.update({'configs, macros and vars': dex.why_another_dbt_differs()}) %}
    {% set old = dict(new, code=old.code, identifier=old.get('identifier')) %}
  {% endif %}
  {% if new.vars and old.vars is not mapping and dex.in_scope(survey, new.id) %}
    {% set why = 'The baseline does not record vars. A new snapshot will.' %}
    {% do survey.suppressed.update({'vars of ' ~ new.name: why}) %}
  {% endif %}
  {% set config = dex.changed_config(survey, old, new) if old.config != new.config else [] %}
  {% set is_edited = [old.code, old.macros, old.get('identifier')] != [new.code, new.macros, new.identifier] %}
  {% if is_edited or config or dex.changed_variables(old, new) %}
    {{ return([dex.changed_model(old, new, config)]) }}
  {% endif %}
  {{ return([]) }}
{% endmacro %}


{# The config keys that were edited. One that reads the clock goes by how it is written, not by today's value. #}
{% macro changed_config(survey, old, new) %}
  {% set old_clocks, new_clocks = old.clock_config or {}, new.clock_config or {} %}
  {% set edited = [] %}
  {% for key in dex.changed_keys(old.config or {}, new.config) %}
    {% if key not in new_clocks or key not in old.config %}
      {% do edited.append(key) %}
    {% elif old.clock_config is mapping %}
      {% do edited.append(key) if old_clocks.get(key) != new_clocks[key] %}
    {% elif dex.in_scope(survey, new.id) %}
      {% set why = 'It reads the clock, and the baseline holds only its value. A new snapshot will tell an edit.' %}
      {% do survey.suppressed.update({key ~ ' of ' ~ new.name: why}) %}
    {% endif %}
  {% endfor %}
  {{ return(edited) }}
{% endmacro %}


{% macro removed_tests(old, new) %}
  {% set found = [] %}
  {% for test in old.tests | unique if old.tests.count(test) > new.tests.count(test) %}
    {% set detail = 'The test ' ~ test ~ ' on ' ~ new.name ~ ' was removed or disabled.' %}
    {% do found.append(dex.finding(
      'test_removed', 'low', new.identifier or new.name, detail, {'test': test},
      subject=new.id, node=new.id, variant=test,
    )) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro changed_model(old, new, config) %}
  {% set macros = [] %}
  {# When the model's own code changed, a macro that it started or stopped calling is part of that. #}
  {% for id in dex.changed_keys(old.macros, new.macros) %}
    {% set is_still_called = id in old.macros and id in new.macros %}
    {% do macros.append(id.split('.')[-1]) if is_still_called or old.code == new.code %}
  {% endfor %}
  {% set variables = dex.changed_variables(old, new) %}
  {% set parts = [
    'its code' if old.code != new.code,
    'its config (' ~ config | join(', ') ~ ')' if config,
    'the macro' ~ ('s' if macros | length > 1) ~ ' ' ~ dex.listed(macros) ~ ' that it calls' if macros,
    'the var' ~ ('s' if variables | length > 1) ~ ' ' ~ dex.listed(variables) ~ ' that it reads' if variables,
    'its relation (it was ' ~ (old.identifier or 'ephemeral') ~ ')' if old.get('identifier') != new.identifier,
  ] | select | list %}
  {% set detail = 'The ' ~ new.kind ~ ' ' ~ new.name ~ ' changed in ' ~ parts | join(' and in ') ~ '.' %}
  {% set data = {
    'model': new.name,
    'code_changed': old.code != new.code,
    'config': config,
    'macros': macros,
    'vars': variables,
  } %}
  {% set steady_config = dict(new.config, **(new.clock_config or {})) %}
  {% set variant = [new.code, steady_config, new.macros] + ([new.vars] if variables else []) %}
  {{ return(dex.finding(
    'model_changed', 'low', new.identifier or new.name, detail, data,
    subject=new.id, node=new.id, variant=variant, also=[old.identifier] | select | list,
  )) }}
{% endmacro %}


{# The vars that have another value. When the code changed too, one that it started or stopped reading is part of
   that. #}
{% macro changed_variables(old, new) %}
  {% if old.vars is not mapping or old.vars == new.vars %}
    {{ return([]) }}
  {% endif %}
  {% set names = dex.changed_keys(old.vars, new.vars) %}
  {% if [old.code, old.macros] == [new.code, new.macros] %}
    {{ return(names) }}
  {% endif %}
  {{ return(names | select('in', old.vars) | select('in', new.vars) | list) }}
{% endmacro %}


{# The keys that two mappings do not agree on, sorted. #}
{% macro changed_keys(before, now) %}
  {% set keys = [] %}
  {% for key in dict(before, **now) | sort if before.get(key) != now.get(key) %}
    {% do keys.append(key) %}
  {% endfor %}
  {{ return(keys) }}
{% endmacro %}
