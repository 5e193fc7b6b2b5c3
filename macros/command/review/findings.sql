{# What verify finds on one side of a review. A test or a model that failed counts wherever its subject is. #}
{% macro side_findings(survey) %}
  {% set judged_elsewhere = ['results', 'built_relations', 'incremental', 'forks'] %}
  {% set found = dex.result_findings(survey) %}
  {% for name in dex.rule_names() | reject('in', judged_elsewhere) %}
    {% set rule = dex[name ~ '_rule']() %}
    {% for judge in rule.judges if rule.axis == 'verify' %}
      {% for finding in dex[judge](survey) if dex.in_scope(survey, finding.subject) %}
        {% do found.append(finding) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% for finding in found %}
    {% do finding.update({'axis': 'verify', 'node': finding.node or survey.owners.get(finding.identifier, {}).id}) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Equal for one fault on both sides, though its numbers or the wording of its join differ. #}
{% macro fault_identity(finding) %}
  {% set other_relation = finding.variant[0] if finding.variant is sequence and finding.variant is not string %}
  {% set test = finding.data.get('node') %}
  {{ return([finding.code, finding.node, finding.column, finding.parent or other_relation or none, test]) }}
{% endmacro %}


{% macro is_worse(finding, earlier) %}
  {% set levels = dex.severities() %}
  {% if finding.severity != earlier.severity %}
    {{ return(levels.index(finding.severity) < levels.index(earlier.severity)) }}
  {% endif %}
  {% for count in ['failures', 'duplicate_rows', 'orphans'] %}
    {% if (finding.data.get(count) or 0) > (earlier.data.get(count) or 0) %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# Each of `findings` with its counterpart among `others`, or with none. No counterpart serves twice. #}
{% macro paired_findings(findings, others) %}
  {% set waiting, pairs = {}, [] %}
  {% for other in others %}
    {% do waiting.setdefault(tojson(dex.fault_identity(other)), []).append(other) %}
  {% endfor %}
  {% for finding in findings %}
    {% set alike = waiting.get(tojson(dex.fault_identity(finding))) %}
    {% do pairs.append([finding, alike.pop(0) if alike else none]) %}
  {% endfor %}
  {{ return(pairs) }}
{% endmacro %}


{# Those that are new, or worse than they were. #}
{% macro brought_findings(before, after) %}
  {% set brought = [] %}
  {% for finding, earlier in dex.paired_findings(after, before) %}
    {% do brought.append(finding) if not earlier or dex.is_worse(finding, earlier) %}
  {% endfor %}
  {{ return(brought) }}
{% endmacro %}


{# Those that were looked for again, and are gone. In a model with a new fault, they may only be hidden by it. #}
{% macro fixed_findings(before, after, survey) %}
  {% set fixed = [] %}
  {% set newly_faulty = dex.brought_findings(before, after) | map(attribute='node') | list %}
  {% for finding, later in dex.paired_findings(before, after) if not later and not survey.ran_out %}
    {% set is_of_a_test = finding.data.get('node', finding.node) != finding.node %}
    {% set passes = survey.results.get(finding.data.get('node'), {}).status == 'pass' %}
    {% set was_verified = dex.in_scope(survey, finding.node) and finding.node not in newly_faulty %}
    {% do fixed.append(finding) if (passes if is_of_a_test else was_verified) %}
  {% endfor %}
  {{ return(fixed) }}
{% endmacro %}


{# Taking a key's or a relationship's test away does not fix what it found. #}
{% macro still_declared(found, after) %}
  {% set kept = [] %}
  {% for finding in found %}
    {% if finding.code == 'grain_broken' %}
      {% set grains = after.relations.get(finding.identifier, {}).get('grains', []) %}
      {% do kept.append(finding) if finding.columns in grains | map(attribute='columns') %}
    {% elif 'to_columns' in finding.data %}
      {% set joins = after.joins.values() | selectattr('child', 'eq', finding.identifier) %}
      {% do kept.append(finding) if finding.columns in joins | map(attribute='columns') %}
    {% else %}
      {% do kept.append(finding) %}
    {% endif %}
  {% endfor %}
  {{ return(kept) }}
{% endmacro %}
