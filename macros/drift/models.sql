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
  {% set before, now, found = survey.baseline.nodes, dex.fingerprint_nodes(survey.nodes), [] %}
  {% for id, old in before.items() if id not in now and old.code %}
    {% do found.append(dex.finding('model_removed', 'low', old.identifier or old.name, 'The ' ~ old.kind ~ ' ' ~ old.name ~ ' was removed or disabled.', {'model': old.name}, subject=id)) %}
  {% endfor %}

  {% for id, new in now.items() %}
    {% set old, identifier = before.get(id), new.identifier or new.name %}
    {% if not old and new.code %}
      {% do found.append(dex.finding('model_added', 'low', identifier, 'A new ' ~ new.kind ~ ', ' ~ new.name ~ '.', {'model': new.name}, subject=id, node=id)) %}
    {% elif old %}
      {% if new.vars and old.vars is not mapping and dex.in_scope(survey, id) %}
        {% do survey.suppressed.update({'vars of ' ~ new.name: 'The baseline does not record vars. A new snapshot will.'}) %}
      {% endif %}
      {% set is_edited = [old.code, old.config, old.macros, old.get('identifier')] != [new.code, new.config, new.macros, new.identifier] %}
      {% if new.code and (is_edited or dex.changed_variables(old, new)) %}
        {% do found.append(dex.changed_model(old, new)) %}
      {% endif %}
      {% for test in old.tests | unique if old.tests.count(test) > new.tests.count(test) %}
        {% do found.append(dex.finding(
          'test_removed', 'low', identifier, 'The test ' ~ test ~ ' on ' ~ new.name ~ ' was removed or disabled.', {'test': test}, subject=id, node=id, variant=test,
        )) %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro changed_model(old, new) %}
  {% set config, macros = dex.changed_keys(old.config, new.config), [] %}
  {# When the model's own code changed, a macro that it started or stopped calling is part of that. #}
  {% for id in dex.changed_keys(old.macros, new.macros) if old.code == new.code or (id in old.macros and id in new.macros) %}
    {% do macros.append(id.split('.')[-1]) %}
  {% endfor %}
  {% set variables = dex.changed_variables(old, new) %}
  {% set parts = [
    'its code' if old.code != new.code,
    'its config (' ~ config | join(', ') ~ ')' if config,
    'the macro' ~ ('s' if macros | length > 1) ~ ' ' ~ dex.listed(macros) ~ ' that it calls' if macros,
    'the var' ~ ('s' if variables | length > 1) ~ ' ' ~ dex.listed(variables) ~ ' that it reads' if variables,
    'its relation (it was ' ~ (old.identifier or 'ephemeral') ~ ')' if old.get('identifier') != new.identifier,
  ] | select | list %}
  {{ return(dex.finding(
    'model_changed', 'low', new.identifier or new.name, 'The ' ~ new.kind ~ ' ' ~ new.name ~ ' changed in ' ~ parts | join(' and in ') ~ '.',
    {'model': new.name, 'code_changed': old.code != new.code, 'config': config, 'macros': macros, 'vars': variables},
    subject=new.id, node=new.id, variant=[new.code, new.config, new.macros] + ([new.vars] if variables else []), also=[old.identifier] | select | list,
  )) }}
{% endmacro %}


{# The vars that have another value. When the code changed too, one that it started or stopped reading is part of that. #}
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
