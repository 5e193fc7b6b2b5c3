{# Whether a finding of verify depends on the columns or the rows that its would-be cause concerns. A finding about a
   join inside a model has `join`, as `dex.join_facts` gives it. #}
{% macro depends_on(survey, cause, effect) %}
  {% if cause.symptom == 'column_missing' and effect.symptom == 'column_missing' %}
    {{ return(not effect.columns | reject('in', cause.columns) | list) }}
  {% elif cause.symptom == 'no_rows' %}
    {{ return(dex.lacks_rows_of(survey, cause, effect)) }}
  {% elif cause.join and cause.node == effect.node %}
    {{ return(dex.follows_in_model(cause.join, effect)) }}
  {% elif cause.join %}
    {{ return(dex.follows_below(survey, cause, effect)) }}
  {% elif cause.symptom == 'join_zero_overlap' and effect.symptom == 'row_loss' and cause.node != effect.node %}
    {{ return(false) }}
  {% elif effect.join and cause.symptom in ['join_zero_overlap', 'join_orphans'] %}
    {{ return(dex.reads_any_of(survey, effect, cause.identifier, cause.columns)) }}
  {% endif %}
  {{ return(true) }}
{% endmacro %}


{% macro follows_in_model(join, effect) %}
  {% if effect.symptom == 'no_rows' %}
    {{ return(join.matches_nothing and (join.is_inner or join.filtered_later)) }}
  {% elif not effect.join or effect.join.number == join.number %}
    {{ return(true) }}
  {% elif join.is_inner %}
    {{ return(join.number in effect.join.other_from) }}
  {% endif %}
  {{ return(join.matches_nothing and join.number in effect.join.key_from) }}
{% endmacro %}


{# An inner join or a fanout harms a model's rows, and an outer join that misses only the columns that it feeds. #}
{% macro follows_below(survey, cause, effect) %}
  {% set join = cause.join %}
  {# An ephemeral model's joins are in the SQL of its readers too. #}
  {% if effect.join and effect.join.identity == join.identity and not survey.nodes[cause.node].identifier %}
    {{ return(true) }}
  {% elif cause.symptom == 'join_zero_overlap' and effect.symptom == 'row_loss' %}
    {{ return(dex.feeds_null_bound(survey, cause, effect)) }}
  {% elif cause.symptom in ['row_fanout', 'one_to_many'] %}
    {{ return(not effect.join or dex.is_on_other_side(survey, cause, effect)) }}
  {% elif cause.symptom == effect.symptom and not effect.join %}
    {{ return(effect.parent == cause.parent) }}
  {% elif join.is_inner %}
    {{ return(dex.lacks_rows_of(survey, cause, effect)) }}
  {% endif %}
  {% set harmed = cause.columns if join.harmed is none else join.harmed %}
  {{ return(dex.reads_any_of(survey, effect, cause.identifier, harmed)) }}
{% endmacro %}


{# Whether the effect's range has an always null bound that is computed from what the cause's outer join brings. #}
{% macro feeds_null_bound(survey, cause, effect) %}
  {% if cause.join.is_inner or not dex.has_null_bound(effect) %}
    {{ return(false) }}
  {% endif %}
  {% set above = dex.columns_above(survey, effect.join.null_bounds) %}
  {# An ephemeral model has no columns of its own: its join brings those of its readers. #}
  {% for join in survey.model_joins if join.rows.matched == 0 and dex.join_identity(join) == cause.join.identity %}
    {% set relation = survey.nodes[join.node].identifier | lower %}
    {% for name in join.feeds if (relation, name | lower) in above %}
      {{ return(true) }}
    {% endfor %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{% macro has_null_bound(finding) %}
  {{ return(finding.symptom == 'row_loss' and finding.join and finding.join.null_bounds) }}
{% endmacro %}


{# Sorts the joins that feed a null bound, the last first: mending an earlier one would leave the bound null. #}
{% macro distance_to_bound(cause, effect) %}
  {{ return([-(cause.above | length), -cause.join.number] if cause.join and dex.has_null_bound(effect) else [0, 0]) }}
{% endmacro %}


{% macro is_on_other_side(survey, cause, effect) %}
  {% set other = survey.owners.get(effect.join.parent) %}
  {{ return(other and cause.node in dex.reachable(survey.nodes, [other.id], 'parents')) }}
{% endmacro %}


{# Whether the rows that the cause's model lacks are ones that the effect needed. #}
{% macro lacks_rows_of(survey, cause, effect) %}
  {% if effect.join %}
    {{ return(dex.is_on_other_side(survey, cause, effect)) }}
  {% elif effect.symptom != 'no_rows' %}
    {{ return(true) }}
  {% endif %}
  {% set queue = [effect.node] %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set id = queue[position] %}
    {% for parent in dex.needed_parents(survey, id) if parent not in queue %}
      {% do queue.append(parent) if not survey.relations.get(survey.nodes[parent].identifier, {}).rows %}
    {% endfor %}
  {% endfor %}
  {{ return(cause.node in queue) }}
{% endmacro %}


{# The ids of a node's parents, without those that it only left-joins. #}
{% macro needed_parents(survey, id) %}
  {% set analysis = survey.get('analyses', {}).get(id, {}) %}
  {% set optional, required = [], [analysis.get('driving_parent')] %}
  {% for join in analysis.get('joins', []) %}
    {% set is_optional = join.kind in ['left', 'full'] and not join.filtered_later %}
    {% do (optional if is_optional else required).append(join.relation) %}
  {% endfor %}
  {% set needed = [] %}
  {% for parent in survey.nodes[id].parents %}
    {% set relation = survey.nodes[parent].identifier | lower %}
    {% do needed.append(parent) if relation in required or relation not in optional %}
  {% endfor %}
  {{ return(needed) }}
{% endmacro %}


{# Whether what went wrong in the effect is computed from one of these columns of a relation. #}
{% macro reads_any_of(survey, effect, identifier, names) %}
  {% set above = dex.columns_above(survey, dex.columns_behind(survey, effect)) %}
  {% for name in names if (identifier | lower, name | lower) in above %}
    {{ return(true) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# An empty model's filters, a missing join's key, or else the finding's own columns. #}
{% macro columns_behind(survey, finding) %}
  {% if finding.symptom == 'no_rows' %}
    {{ return(survey.get('analyses', {}).get(finding.node, {}).get('sifts', [])) }}
  {% elif finding.join and (finding.join.matches_nothing or finding.symptom != 'fully_null_column') %}
    {{ return(finding.join.key_origins) }}
  {% endif %}
  {% set columns = [] %}
  {% for name in finding.columns %}
    {% do columns.append([finding.identifier | lower, name | lower]) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# Groups whose causes share one of their `faults`, such as a source key that matches nothing, become one, under the
   worst cause. Two relations that one model's key fails to match stay apart, since either may be at fault. #}
{% macro merge_same_faults(groups) %}
  {% set levels, ranked = dex.severities(), [] %}
  {% for cause, effects in groups if cause.faults %}
    {% do ranked.append([levels.index(cause.severity), loop.index, cause, effects]) %}
  {% endfor %}
  {% set leaders, merged = {}, {} %}
  {% for _, _, cause, effects in ranked | sort %}
    {% set alike = [] %}
    {% for fault in cause.faults if fault in leaders %}
      {% set leader = leaders[fault] %}
      {% set stays_apart = leader.node == cause.node and leader.join.parent != cause.join.parent %}
      {% do alike.append(leader) if cause.symptom == 'fully_null_column' or not stays_apart %}
    {% endfor %}
    {% if alike %}
      {% do groups[alike[0].group][1].extend([cause] + effects) %}
      {% do merged.update({cause.group: true}) %}
    {% endif %}
    {% for fault in cause.faults if not alike %}
      {% do leaders.setdefault(fault, cause) %}
    {% endfor %}
  {% endfor %}
  {{ return(groups | rejectattr('0.group', 'in', merged) | list) }}
{% endmacro %}
