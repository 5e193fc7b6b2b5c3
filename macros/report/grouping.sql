{# [cause, effects] pairs. Findings are taken from upstream to downstream, and each joins the group of
   the earlier finding that explains it best, or starts a group of its own. #}
{% macro group_findings(survey, found) %}
  {% set table, leading, levels = dex.explanations(), dex.leading_symptoms(), dex.severities() %}
  {% set symptoms, ancestors, ordered = table | list, {}, [] %}
  {% for finding in found %}
    {% set above = dex.ancestors_of(survey, finding.node, ancestors) %}
    {% set parent = survey.owners[finding.parent].id if finding.parent in survey.owners else none %}
    {% set beside = dex.ancestors_of(survey, parent, ancestors) %}
    {% do finding.update({'above': above, 'beside': beside}) %}
    {# A node has more ancestors than any of its ancestors has, so their number orders the graph. #}
    {% do ordered.append([
      0 if finding.symptom in ['table_renamed', 'model_removed'] else [above | length, beside | length, 1] | max,
      leading.index(finding.symptom) - leading | length if finding.symptom in leading else 1 if finding.parent else 0,
      levels.index(finding.severity),
      symptoms.index(finding.symptom) if finding.symptom in table else symptoms | length,
      loop.index,
      finding,
    ]) %}
  {% endfor %}

  {% set groups, placed = [], {} %}
  {% for finding in ordered | sort | map('last') %}
    {% set cause = dex.best_cause(survey, finding, placed, table) %}
    {% do finding.update({'group': cause.group if cause else groups | length}) %}
    {% do groups[cause.group][1].append(finding) if cause else groups.append([finding, []]) %}
    {% for place in [finding.node, finding.identifier] + finding.also if place and finding.symptom in table %}
      {% do placed.setdefault(place, []).append(finding) %}
    {% endfor %}
  {% endfor %}
  {{ return(groups) }}
{% endmacro %}


{# A node and everything upstream of it, as a set. `known` remembers answers between calls. #}
{% macro ancestors_of(survey, id, known) %}
  {% if id not in known %}
    {% do known.update({id: dex.reachable(survey.nodes, [id], 'parents') if id in survey.nodes else {}}) %}
  {% endif %}
  {{ return(known[id]) }}
{% endmacro %}


{# The likeliest cause among the findings already `placed`: first one with the same symptom, then one
   about the same column, then an edit to this model, then one in the data over an edit upstream. #}
{% macro best_cause(survey, finding, placed, table) %}
  {% set candidates = [] %}
  {% for cause in placed.get(finding.node, []) + placed.get(finding.identifier, []) if finding.symptom in table[cause.symptom][0] %}
    {% do candidates.append(cause) if not dex.needs_same_column(cause, finding) or cause.columns | select('in', finding.columns) | first %}
  {% endfor %}
  {# A join goes wrong through its parent. Upstream of its child, only the same fault explains it. #}
  {% for id in finding.above if id in placed and id != finding.node %}
    {% for cause in placed[id] if finding.symptom in table[cause.symptom][1] %}
      {% do candidates.append(cause) if not finding.parent or cause.symptom in [finding.symptom, 'model_changed'] %}
    {% endfor %}
  {% endfor %}
  {% for id in finding.beside if id in placed %}
    {% for cause in placed[id] if finding.symptom in table[cause.symptom][1] and not cause.parent %}
      {% do candidates.append(cause) %}
    {% endfor %}
  {% endfor %}

  {% set scored = [] %}
  {% for cause in candidates if cause.node == finding.node or not dex.is_about_values(cause) or dex.column_explains(survey, cause, finding) %}
    {% set edit = 1 if cause.symptom != 'model_changed' else 0 if cause.node == finding.node else 2 %}
    {% do scored.append([
      cause.symptom != finding.symptom, not cause.columns | select('in', finding.columns) | first, edit, cause.group, loop.index, cause,
    ]) %}
  {% endfor %}
  {{ return((scored | min)[-1] if scored else none) }}
{% endmacro %}


{# Whether a change to a column can have caused a finding downstream: by lineage where the dex command
   gave it, and otherwise by whether anything on the way names the column. #}
{% macro column_explains(survey, cause, finding) %}
  {% if 'analyses' not in survey %}
    {% set readers = [] %}
    {% for column in cause.columns %}
      {% do readers.extend(dex.readers_of(survey, cause.identifier, column).nodes) %}
    {% endfor %}
    {{ return(cause.columns | select('in', finding.columns) | first or readers | select('in', dict(finding.above, **finding.beside)) | first or false) }}
  {% endif %}
  {% set touched = (cause.get('reach') or cause.setdefault('reach', dex.column_reach(survey, [cause.node], cause.columns))).touched %}
  {% if finding.code in ['relation_unreadable', 'table_dropped', 'dangling_reference', 'node_failed', 'no_relation'] %}
    {{ return(touched | reject('eq', cause.node) | select('in', finding.above) | first or finding.axis == 'semantic') }}
  {% endif %}
  {% set places = survey.nodes[finding.node].parents if finding.axis == 'semantic' else [finding.node] %}
  {% for id in places + ([survey.owners[finding.parent].id] if finding.parent in survey.owners else []) if id in touched %}
    {% if touched[id] is sameas true or finding.parent or finding.columns | map('lower') | select('in', touched[id]) | first %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(cause.columns | select('in', finding.columns) | first or false) }}
{% endmacro %}
