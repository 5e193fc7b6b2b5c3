{# Why a join of `survey.model_joins` is listed as not checked; none when it was measured and wholly judged.
   The rules for joins ask the same macros before they stay silent, so nothing is declined without a word. #}
{% macro why_join_is_unchecked(survey, join) %}
  {% if join.rows.before is not number %}
    {{ return(join.unmeasured or 'It was not measured.') }}
  {% endif %}
  {% do dex.name_join(survey, join) %}
  {% if join.shape == 'cross' %}
    {{ return(dex.unjudged_product(survey, join)) }}
  {% elif 'matched' not in join.rows %}
    {{ return('It expands rows that a function or a lateral join made, and dex cannot tell those rows apart.') }}
  {% endif %}
  {% if not dex.looks_are_complete(join) %}
    {{ return('It was not measured in full.') }}
  {% endif %}
  {% set reasons = [] %}
  {% for doubt in ['unjudged_overlap', 'unjudged_loss', 'unjudged_repeats', 'unjudged_aggregates'] %}
    {% do reasons.append(dex[doubt](survey, join)) %}
  {% endfor %}
  {{ return(reasons | select | join(' ') or none) }}
{% endmacro %}


{# A cross join to a single row changes no row count, and one that reads no data, as in a date spine, harms none. #}
{% macro unjudged_product(survey, join) %}
  {% if join.kept_generated and join.other_generated %}
    {{ return(none) }}
  {% endif %}
  {% set before, others = join.rows.before, join.rows.others %}
  {% set repeats = before > 1 and others > 1 and not dex.is_allowed(survey, join, 'allow_fanout') %}
  {% set empties = before > 0 and others == 0 and not dex.is_allowed(survey, join, 'allow_row_loss') %}
  {% set spreads = others > 1 and join.unmeasured_aggregates | selectattr('side', 'eq', 'kept') | list %}
  {% if repeats or empties or (spreads and not dex.is_allowed(survey, join, 'allow_fanout')) %}
    {{ return('It pairs ' ~ dex.counted(before, 'row') ~ ' with ' ~ dex.counted(others, 'row')
      ~ ' on no condition, and dex cannot tell whether that is meant.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro unjudged_overlap(survey, join) %}
  {% set matches_nothing = join.shape == 'match' and dex.has_zero_overlap(join) %}
  {% if matches_nothing and join.seeks_unmatched and not dex.is_allowed(survey, join, 'allow_row_loss') %}
    {{ return('It matches nothing, but a filter reads the joined side, and may be looking for unmatched rows.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro unjudged_loss(survey, join) %}
  {% set why = dex.why_loss_is_unjudged(join) %}
  {% set drops = join.kind == 'inner' and dex.rows_not_lost(join) < join.rows.before %}
  {% if why and drops and not dex.is_allowed(survey, join, 'allow_row_loss') %}
    {% set kept = dex.counted(join.rows.matched) ~ ' of ' ~ dex.counted(join.rows.before, 'row') %}
    {{ return('It keeps ' ~ kept ~ ', but ' ~ why ~ '.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro unjudged_repeats(survey, join) %}
  {% set why = dex.why_repeats_are_unjudged(join) %}
  {% if not why or dex.repeats_are_meant(survey, join) %}
    {{ return(none) }}
  {% elif join.kind == 'right' %}
    {{ return('It is a right join after other joins, and dex does not count the repeats of its right side.') }}
  {% elif dex.extra_rows(join) > 0 %}
    {{ return('Its repeats add ' ~ dex.counted(dex.extra_rows(join), 'row') ~ ', but ' ~ why ~ '.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro unjudged_aggregates(survey, join) %}
  {% set doubtful = [] %}
  {% for aggregate in join.aggregates %}
    {% do doubtful.append(aggregate.sql) if not aggregate.additive and dex.counts_rows_twice(join, loop.index0) %}
  {% endfor %}
  {# The join's own counts show whether the kept side's rows repeat, and not whether the other side's do. #}
  {% for aggregate in join.unmeasured_aggregates if aggregate.side == 'other' or dex.extra_rows(join) > 0 %}
    {% do doubtful.append(aggregate.sql) %}
  {% endfor %}
  {% if doubtful and not dex.is_allowed(survey, join, 'allow_fanout') %}
    {{ return('It may repeat the rows that ' ~ doubtful[0] ~ ' reads, and dex cannot tell whether that is meant.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# Why the rows that a join drops would be no finding, to follow "but"; or none. #}
{% macro why_loss_is_unjudged(join) %}
  {% if join.shape != 'match' %}
    {{ return('dropping a row that expands to nothing may be meant') }}
  {% elif not join.on_spine %}
    {{ return('they are not the rows that drive the model') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# Why the rows that a join repeats would be no finding, to follow "but"; or none. #}
{% macro why_repeats_are_unjudged(join) %}
  {% if join.shape != 'match' %}
    {{ return('expanding rows may be its purpose') }}
  {% elif not join.on_spine %}
    {{ return('they are not the rows that drive the model') }}
  {% elif join.filtered_later or join.made_distinct %}
    {{ return('a later filter or `distinct` reads the joined side, and may undo them') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
