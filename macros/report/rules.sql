{# Every rule, in the order of docs/findings.md. The macro `<name>_rule`, at the top of the rule's file, declares:
     axis      schema, volume, grain, values, semantic, or verify for a rule that needs no baseline
     judges    macros that take a measured survey and return findings, made with `dex.finding`
     stages    optional: macros that take a survey and return the probes that only this rule needs
     findings  for each code: an `example`, its `severity` in words, and the `advice` that goes out with it.
               Optional: `about_column` if it touches only that column's values and not whole rows, `shows_values`
               if its words quote a value, and `spreads` if the same fault upstream, or an edit, explains it. #}
{% macro rule_names() %}
  {{ return([
    'relations',
    'columns',
    'models',
    'volume',
    'future_rows',
    'history',
    'restated',
    'period_rows',
    'grain',
    'values',
    'period_values',
    'categories',
    'first_rows',
    'versions',
    'definitions',
    'semantic_data',
    'results',
    'built_relations',
    'declared_columns',
    'declared_keys',
    'row_counts',
    'incremental',
    'joins',
    'meaning',
    'forks',
    'branch',
  ]) }}
{% endmacro %}


{% macro rules_on(axes) %}
  {% set rules = [] %}
  {% for name in dex.rule_names() %}
    {% do rules.append(dex[name ~ '_rule']()) %}
  {% endfor %}
  {{ return(rules if axes is none else rules | selectattr('axis', 'in', axes) | list) }}
{% endmacro %}


{# {code: its declaration, with its rule's axis}. #}
{% macro finding_kinds() %}
  {% set kinds = {} %}
  {% for rule in dex.rules_on(none) %}
    {% for code, kind in rule.findings.items() %}
      {% do kinds.update({code: dict(kind, axis=rule.axis)}) %}
    {% endfor %}
  {% endfor %}
  {{ return(kinds) }}
{% endmacro %}


{# A finding's declaration. One of a lint rule, which Python declares, has none here. #}
{% macro kind_of(survey, finding) %}
  {% do survey.update({'kinds': dex.finding_kinds()}) if 'kinds' not in survey %}
  {{ return(survey.kinds.get(finding.code, {})) }}
{% endmacro %}


{# The stages that the rules on these axes add to a job's own. #}
{% macro rule_stages(axes) %}
  {{ return(dex.rules_on(axes) | selectattr('stages') | map(attribute='stages') | sum(start=[]) | unique | list) }}
{% endmacro %}


{# What the rules on these axes find in scope, before it is grouped and ranked. #}
{% macro apply_rules(survey, axes) %}
  {% set found = [] %}
  {% for rule in dex.rules_on(axes) %}
    {% for judge in rule.judges %}
      {% for finding in dex[judge](survey) if dex.in_scope(survey, finding.subject) %}
        {% do found.append(dict(finding, axis=rule.axis)) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro verify_findings(survey) %}
  {{ return(dex.apply_rules(survey, ['verify'])) }}
{% endmacro %}
