{# [cause, effects] pairs. Findings are taken from upstream to downstream, and each joins the group of
   the earlier finding that explains it best, or starts a group of its own. #}
{% macro group_findings(survey, found) %}
  {% set explains = dex.explanations() %}
  {% set groups, placed = [], {} %}
  {% for finding in dex.upstream_first(survey, found, explains | list) %}
    {% set cause = dex.best_cause(survey, finding, placed, explains) %}
    {% if cause %}
      {% do finding.update({'group': cause.group}) %}
      {% do groups[cause.group][1].append(finding) %}
    {% else %}
      {% do finding.update({'group': groups | length}) %}
      {% do groups.append([finding, []]) %}
    {% endif %}
    {% for place in [finding.node, finding.identifier] + finding.also if place and finding.symptom in explains %}
      {% do placed.setdefault(place, []).append(finding) %}
    {% endfor %}
  {% endfor %}
  {{ return(dex.merge_same_faults(groups)) }}
{% endmacro %}


{# The findings, each before all that it may explain. Each gains `above`, its node's ancestors, and `beside`, those of
   a join's other side. A node has more ancestors than any of its ancestors has, so their number orders the graph. #}
{% macro upstream_first(survey, found, symptoms) %}
  {% set leading, levels = dex.leading_symptoms(), dex.severities() %}
  {% set ancestors, ranked = {}, [] %}
  {% for finding in found %}
    {% set other_side = survey.owners[finding.parent].id if finding.parent in survey.owners else none %}
    {% do finding.update({
      'above': dex.ancestors_of(survey, finding.node, ancestors),
      'beside': dex.ancestors_of(survey, other_side, ancestors),
    }) %}
    {% set is_gone = finding.symptom in ['table_renamed', 'model_removed'] %}
    {% set depth = 0 if is_gone else [finding.above | length, finding.beside | length, 1] | max %}
    {% if finding.symptom in leading %}
      {% set turn = leading.index(finding.symptom) - leading | length %}
    {% else %}
      {% set turn = 1 if finding.parent else 0 %}
    {% endif %}
    {% set precedence = symptoms.index(finding.symptom) if finding.symptom in symptoms else symptoms | length %}
    {% do ranked.append([depth, turn, levels.index(finding.severity), precedence, loop.index, finding]) %}
  {% endfor %}
  {{ return(ranked | sort | map('last') | list) }}
{% endmacro %}


{# A node and everything upstream of it, as a set. `known` remembers answers between calls. #}
{% macro ancestors_of(survey, id, known) %}
  {% if id not in known %}
    {% do known.update({id: dex.reachable(survey.nodes, [id], 'parents') if id in survey.nodes else {}}) %}
  {% endif %}
  {{ return(known[id]) }}
{% endmacro %}


{# The likeliest cause among the findings already `placed`: first the join that leaves a bound null, then one with
   the same symptom, then one about the same column, then an edit to this model, then one in the data over an edit
   upstream. #}
{% macro best_cause(survey, finding, placed, explains) %}
  {% set ranked = [] %}
  {% set causes = dex.possible_causes(finding, placed, explains) %}
  {% for cause in causes if dex.may_coincide(cause, finding) and dex.is_large_enough(cause, finding) %}
    {% set is_here = cause.node == finding.node %}
    {% set by_column = not is_here and not cause.join and dex.is_about_values(survey, cause) %}
    {% set may_explain = dex.depends_on(survey, cause, finding) and not dex.is_beyond_repeats(cause, finding) %}
    {% if may_explain and (not by_column or dex.column_explains(survey, cause, finding)) %}
      {% set other_symptom = cause.symptom != finding.symptom %}
      {% set other_column = not dex.share_a_column(cause, finding) %}
      {% set is_edit = cause.symptom == 'model_changed' %}
      {% set distance = dex.distance_to_bound(cause, finding) %}
      {% do ranked.append([
        distance, other_symptom, other_column, not (is_edit and is_here), is_edit, cause.group, loop.index, cause,
      ]) %}
    {% endif %}
  {% endfor %}
  {{ return((ranked | min)[-1] if ranked else none) }}
{% endmacro %}


{% macro possible_causes(finding, placed, explains) %}
  {% set causes = [] %}
  {% for cause in placed.get(finding.node, []) + placed.get(finding.identifier, []) %}
    {% if finding.symptom in explains[cause.symptom].here %}
      {% do causes.append(cause) if dex.share_a_column(cause, finding) or not dex.needs_same_column(cause, finding) %}
    {% endif %}
  {% endfor %}

  {# A join goes wrong through its parent. Upstream of its child, only the same fault explains it, or a null bound. #}
  {% set through_parent = finding.parent and not dex.has_null_bound(finding) %}
  {% for id in finding.above if id in placed and id != finding.node %}
    {% for cause in placed[id] if finding.symptom in explains[cause.symptom].below %}
      {% do causes.append(cause) if not through_parent or cause.symptom in [finding.symptom, 'model_changed'] %}
    {% endfor %}
  {% endfor %}
  {% for id in finding.beside if id in placed %}
    {% for cause in placed[id] if finding.symptom in explains[cause.symptom].below %}
      {% do causes.append(cause) if cause.join or not cause.parent %}
    {% endfor %}
  {% endfor %}
  {{ return(causes) }}
{% endmacro %}


{% macro share_a_column(one, other) %}
  {{ return(one.columns | select('in', other.columns) | first is defined) }}
{% endmacro %}


{# Two findings that each have a `span` of time must overlap. #}
{% macro may_coincide(one, other) %}
  {{ return(not (one.span and other.span) or (one.span[0] < other.span[1] and other.span[0] < one.span[1])) }}
{% endmacro %}
