{# The rows that a join finds no match for. #}

{# The counts of `misses_sql` for the join's key alone: the rest of ON is the model's own filter. So is a further
   equality, where the others already pick one row of a side. #}
{% macro key_counts(join) %}
  {% set rows, misses = join.rows, join.misses %}
  {% if misses.found is not number %}
    {{ return({'keyed': rows.keyed, 'found': rows.matched, 'other_rows': rows.others, 'other_keyed': rows.others}) }}
  {% endif %}
  {% set counts = dict(misses, keyed=rows.keyed) %}
  {% if misses.core_found %}
    {% set picks_ours = misses.core_keys == misses.core_keyed and misses.core_keyed > 1 %}
    {% set picks_theirs = misses.core_other_keys == misses.core_other_keyed and misses.core_other_keyed > 1 %}
    {% for name, count in misses.items() if name.startswith('core_') and (picks_ours or picks_theirs) %}
      {% do counts.update({name['core_' | length:]: count}) %}
    {% endfor %}
  {% endif %}
  {% do counts.update({'found': rows.matched}) if join.as_of %}
  {{ return(counts) }}
{% endmacro %}


{% macro has_misses_to_judge(join) %}
  {% set rows = join.rows %}
  {% if join.kind == 'inner' %}
    {{ return(rows.matched < rows.before) }}
  {% endif %}
  {{ return(not rows.matched or (rows.matched < rows.keyed and dex.may_be_lookup(join))) }}
{% endmacro %}


{# With no equality, ON compares a range, and is all filter. #}
{% macro is_all_filter(join) %}
  {{ return(join.by_range and not join['keys'] and not join.as_of) }}
{% endmacro %}


{% macro has_zero_overlap(join) %}
  {% set key = dex.key_counts(join) %}
  {% set both_have_keys = key.keyed and key.other_keyed and join.rows.others %}
  {{ return(both_have_keys and not key.found and not dex.is_all_filter(join)) }}
{% endmacro %}


{# An outer join from a unique key looks for children, so the evidence is theirs. A filter on the side that is
   pointed at, or a single missing value, says less than a whole key that is wrong. #}
{% macro zero_overlap_severity(join) %}
  {% set key = dex.key_counts(join) %}
  {% set is_outer = join.kind != 'inner' %}
  {% set seeks_children = is_outer and key.get('keys') == key.keyed %}
  {% if dex.is_thin(key.keyed) or (seeks_children and dex.is_thin(key.other_keyed)) %}
    {{ return('low') }}
  {% endif %}
  {% set parents_are_filtered = join.kept_filtered if seeks_children else join.other_filtered %}
  {# Fewer chosen parents than this may all be childless by chance. #}
  {% set enough_parents = 20 %}
  {% if seeks_children and parents_are_filtered and key.keyed < enough_parents %}
    {{ return('low') }}
  {% endif %}
  {% set has_few_keys = dex.is_thin(key.get('keys', key.keyed)) %}
  {{ return('medium' if is_outer and (parents_are_filtered or has_few_keys) else 'high') }}
{% endmacro %}


{% macro unmatched_rows(survey, join) %}
  {% if join.seeks_unmatched or dex.is_allowed(survey, join, 'allow_row_loss') %}
    {{ return([]) }}
  {% endif %}
  {{ return(dex.zero_overlap(survey, join) if dex.has_zero_overlap(join) else dex.orphans_of_lookup(survey, join)) }}
{% endmacro %}


{% macro zero_overlap(survey, join) %}
  {% set rows = join.rows %}
  {% set detail = join.words ~ ' matches none of ' ~ dex.counted(rows.keyed, 'row')
    ~ ', though the other side has ' ~ dex.counted(rows.others) ~ '.' %}
  {% set data = {'rows_before': rows.before, 'other_rows': rows.others} %}
  {% set finding = dex.join_finding(survey, join, 'join_zero_overlap', dex.zero_overlap_severity(join), detail, data) %}
  {{ return([dict(finding, faults=dex.unmatched_sources(survey, join))]) }}
{% endmacro %}


{# Whether a left join gives each row one row of a whole relation at most. #}
{% macro may_be_lookup(join) %}
  {{ return(join.kind == 'left' and join.other_whole and join.rows.pairs == join.rows.matched) }}
{% endmacro %}


{# A left join whose own key is unique looks for optional children, and one that mostly misses looks for an
   optional attribute. #}
{% macro orphans_of_lookup(survey, join) %}
  {% set key = dex.key_counts(join) %}
  {% set orphans = key.keyed - key.found %}
  {% set is_lookup = dex.may_be_lookup(join) and key.get('keys', key.keyed) < key.keyed %}
  {% if orphans <= 0 or not is_lookup or not key.other_keyed %}
    {{ return([]) }}
  {% endif %}
  {% set share = orphans / key.keyed %}
  {% set severity = dex.orphan_severity(survey, survey.nodes[join.node].identifier, share) %}
  {% set detail = join.words ~ ' finds no match for ' ~ dex.counted(orphans) ~ ' of ' ~ dex.counted(key.keyed, 'row')
    ~ ' (' ~ dex.percent(share) ~ ').' %}
  {% set data = {'rows_before': key.keyed, 'orphans': orphans} %}
  {% set severity = 'low' if severity == 'high' else severity %}
  {{ return([dex.join_finding(survey, join, 'join_orphans', severity, detail, data)]) }}
{% endmacro %}


{# The kept rows that an inner join does not lose. A row outside every period of its key may be a loss. #}
{% macro rows_not_lost(join) %}
  {% set found = dex.key_counts(join).found %}
  {{ return(join.rows.matched if join.by_period and found == join.rows.before else found) }}
{% endmacro %}


{% macro lost_rows(survey, join) %}
  {% set before, after = join.rows.before, dex.rows_not_lost(join) %}
  {% set drops_rows = join.kind == 'inner' and after != before %}
  {% if not drops_rows or dex.why_loss_is_unjudged(join) or dex.is_allowed(survey, join, 'allow_row_loss') %}
    {{ return([]) }}
  {% endif %}
  {% set share = 1 - after / before %}
  {% set verb = ' keeps ' if after == join.rows.matched else ' finds the key of ' %}
  {% set detail = join.words ~ verb ~ dex.counted(after) ~ ' of ' ~ dex.counted(before, 'row')
    ~ ', and drops ' ~ dex.percent(share) ~ ('.' if after == join.rows.matched else ' for the lack of it.') %}
  {% set data = {'rows_before': before, 'rows_after': after, 'change_fraction': dex.to_places(-share, 4)} %}
  {% set severity = dex.loss_severity(survey, join, before - after) %}
  {{ return([dex.join_finding(survey, join, 'row_loss', severity, detail, data)]) }}
{% endmacro %}


{# A join to a filtered side may be how the model filters. #}
{% macro loss_severity(survey, join, lost) %}
  {% set share, settings = lost / join.rows.before, survey.nodes[join.node].settings %}
  {% if dex.loss_looks_meant(survey, join) or share < [settings.orphans_medium, settings.rows_fall_high] | min %}
    {{ return('low') }}
  {% endif %}
  {% set may_be_a_filter = join.other_filtered and lost < join.rows.before %}
  {% set is_large = share >= settings.rows_fall_high and not dex.is_thin(lost) %}
  {{ return('high' if is_large and not may_be_a_filter else 'medium') }}
{% endmacro %}


{% macro loss_looks_meant(survey, join) %}
  {% set key = dex.key_counts(join) %}
  {% set only_by_range = dex.is_all_filter(join) or key.found == join.rows.before %}
  {% if join.may_be_meant or only_by_range or (join.kept_generated and key.found) %}
    {{ return(true) }}
  {% endif %}
  {# Parents with no child go, and every child stays. A model folded to a declared grain may want those parents. #}
  {% set is_one_to_many = key.get('keys') == key.keyed and key.other_keys < key.other_keyed %}
  {% set has_grain = survey.declared_grains.get(survey.nodes[join.node].identifier) %}
  {{ return(is_one_to_many and key.other_found == key.other_keyed and not (join.folded and has_grain)) }}
{% endmacro %}
