{# The rows that a join repeats, and the aggregates that then count them twice. #}

{# The rows that a join adds by pairing a kept row more than once. #}
{% macro extra_rows(join) %}
  {{ return(join.rows.pairs - join.rows.get('paired', join.rows.matched)) }}
{% endmacro %}


{# The rows that a join would give if it paired no kept row twice. #}
{% macro rows_without_repeats(join) %}
  {{ return(join.rows.pairs - dex.extra_rows(join) if join.kind == 'inner' else join.rows.before) }}
{% endmacro %}


{# Repeats do no harm to a model's rows when a later step folds them, when they are allowed, or when the
   model's declared grain holds and comes from the join's other side. #}
{% macro repeats_are_meant(survey, join) %}
  {% if (join.folded and not join.made_distinct) or dex.is_allowed(survey, join, 'allow_fanout') %}
    {{ return(true) }}
  {% endif %}
  {% set relation = survey.relations.get(survey.nodes[join.node].identifier, {}) %}
  {% set fed = join.feeds | map('lower') | list %}
  {% for grain in relation.get('grains', []) if dex.is_proven(grain) %}
    {% if grain.columns | map('lower') | select('in', fed) | first %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{% macro has_repeats_to_judge(survey, join) %}
  {% set may_be_judged = not dex.repeats_are_meant(survey, join) and not dex.why_repeats_are_unjudged(join) %}
  {{ return(may_be_judged and dex.extra_rows(join) > 0) }}
{% endmacro %}


{# A lookup is meant to find one row: it is on the other side's own id, or from a key that repeats to one that
   seldom does. #}
{% macro is_lookup(join) %}
  {% set most_matches_a_row = 1.5 %}
  {% set rows = join.rows %}
  {% set seldom_repeats = rows.pairs < most_matches_a_row * (rows.pairs - dex.extra_rows(join)) %}
  {% set is_from_many = join.repeats.get('keys', rows.keyed) < rows.keyed %}
  {{ return(not join.other_generated and (join.on_own_id or (is_from_many and seldom_repeats))) }}
{% endmacro %}


{# The extra rows that do harm: all of them in a lookup or under a broken grain, and otherwise those that no column
   of the model tells apart. #}
{% macro harmful_repeats(survey, join) %}
  {% set node, extra = survey.nodes[join.node], dex.extra_rows(join) %}
  {% set broken = survey.relations.get(node.identifier, {}).get('grains', []) | selectattr('duplicates') | list %}
  {% if broken or dex.is_lookup(join) %}
    {{ return(extra) }}
  {% elif join.other_generated %}
    {{ return(0) }}
  {% elif join.repeats.told is not number %}
    {{ return(extra) }}
  {% endif %}
  {% set alike = join.rows.pairs - join.repeats.told %}
  {% set is_chance = alike < extra * node.settings.rows_fall_low %}
  {{ return(0 if is_chance else alike) }}
{% endmacro %}


{% macro repeated_rows(survey, join) %}
  {% if not dex.has_repeats_to_judge(survey, join) %}
    {{ return([]) }}
  {% endif %}
  {% set extra, harmful = dex.extra_rows(join), dex.harmful_repeats(survey, join) %}
  {% set before = dex.rows_without_repeats(join) %}
  {% set after = before + extra %}
  {% if not harmful %}
    {% set severity = 'low' %}
  {% elif after / (after - harmful) >= survey.nodes[join.node].settings.fanout_high and not dex.is_thin(harmful) %}
    {% set severity = 'high' %}
  {% else %}
    {% set severity = 'medium' %}
  {% endif %}

  {% set detail = join.words ~ ' turns ' ~ dex.counted(before, 'row') ~ ' into ' ~ dex.counted(after)
    ~ ' (' ~ dex.times(after / before) ~ ').' %}
  {% if not harmful %}
    {% set detail = detail ~ ' It looks like a deliberate one-to-many join; declare the grain to settle it.' %}
  {% elif harmful < extra %}
    {% set detail = detail ~ ' No column tells ' ~ dex.counted(harmful) ~ ' of them from another.' %}
  {% endif %}
  {% set data = {
    'rows_before': before,
    'rows_after': after,
    'factor': dex.to_places(after / before, 4),
    'change_fraction': dex.to_places(after / before - 1, 4),
  } %}
  {% set finding = dex.join_finding(survey, join, 'row_fanout', severity, detail, data) %}
  {{ return([finding if harmful else dict(finding, symptom='one_to_many')]) }}
{% endmacro %}


{# Whether a join's nth aggregate counts a row of its own side more than once. Over a range, once a group is meant.
   Repeats cannot move the average of a value that is the same throughout its group. #}
{% macro counts_rows_twice(join, number) %}
  {% set summed = join.rows['summed_' ~ number] %}
  {% set once_a_group = join.rows['grouped_' ~ number] == summed %}
  {% set is_constant = join.rows['varied_' ~ number] == 0 %}
  {{ return(summed > join.rows['once_' ~ number] and not (once_a_group and join.by_range) and not is_constant) }}
{% endmacro %}


{# Whether the nth aggregate may well be right, though it counts rows twice:
   - a looked-up unit price, summed over the rows that use it, is how revenue is counted;
   - a count of a looked-up column is how matches are counted;
   - where a row counts once in each of several groups, only a total over the groups is wrong;
   - an average stands while all of a group's rows repeat equally. #}
{% macro may_be_right(join, number) %}
  {% set aggregate, rows = join.aggregates[number], join.rows %}
  {% set words = dex.name_words(aggregate.inputs | join('_')) %}
  {% set per_unit = modules.re.search('(^|_)(price|unit|rate|weight)(_|$)', words) %}
  {% set counts_matches = aggregate.is_count and dex.extra_rows(join) == 0 %}
  {% if aggregate.side == 'other' and (per_unit or counts_matches) %}
    {{ return(true) }}
  {% endif %}
  {{ return(rows['grouped_' ~ number] == rows['summed_' ~ number] or rows['skewed_' ~ number] == 0) }}
{% endmacro %}


{% macro inflated_aggregates(survey, join) %}
  {% set found = [] %}
  {% for aggregate in join.aggregates if not dex.is_allowed(survey, join, 'allow_fanout') %}
    {% set before, after = join.rows['once_' ~ loop.index0], join.rows['summed_' ~ loop.index0] %}
    {% if aggregate.additive and dex.counts_rows_twice(join, loop.index0) %}
      {% set at_most = 'medium' if dex.is_thin(before) else 'high' %}
      {% set severity = 'low' if dex.may_be_right(join, loop.index0) else at_most %}
      {% set detail = aggregate.sql ~ ' counts rows ' ~ dex.times(after / before) ~ ' over. ' ~ join.words
        ~ ' first turns the ' ~ dex.counted(before, 'row') ~ ' that it reads into ' ~ dex.counted(after) ~ '.' %}
      {% set data = {
        'aggregate': aggregate.sql,
        'rows_before': before,
        'rows_after': after,
        'factor': dex.to_places(after / before, 4),
      } %}
      {% do found.append(dex.join_finding(
        survey, join, 'aggregate_inflated', severity, detail, data, column=aggregate.column,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# `count(*)` belongs to neither side, and is taken to count the kept rows where the join is on the other's own id. #}
{% macro inflated_row_count(survey, join) %}
  {% set extra = dex.extra_rows(join) %}
  {% set may_be_meant = join.by_range or join.filtered_later or dex.is_allowed(survey, join, 'allow_fanout') %}
  {% if not join.row_count or not join.on_own_id or extra <= 0 or may_be_meant %}
    {{ return([]) }}
  {% endif %}
  {% set before = dex.rows_without_repeats(join) %}
  {% set after = before + extra %}
  {% set detail = 'COUNT(*) counts rows ' ~ dex.times(after / before) ~ ' over. ' ~ join.words
    ~ ' finds that id more than once, and turns ' ~ dex.counted(before, 'row') ~ ' into ' ~ dex.counted(after) ~ '.' %}
  {% set data = {
    'aggregate': 'COUNT(*)',
    'rows_before': before,
    'rows_after': after,
    'factor': dex.to_places(after / before, 4),
  } %}
  {{ return([dex.join_finding(survey, join, 'aggregate_inflated', 'medium', detail, data, column=join.row_count)]) }}
{% endmacro %}
