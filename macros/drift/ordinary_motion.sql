{# Lowers the findings that the passing of time explains. They stay in the report, with the reason. #}
{% macro allow_for_motion(survey, found) %}
  {% for finding in found if finding.severity != 'low' %}
    {% set reason = dex.why_ordinary(survey, finding) %}
    {% do finding.update({'severity': 'low', 'detail': finding.detail ~ ' ' ~ reason}) if reason %}
  {% endfor %}
{% endmacro %}


{% macro why_ordinary(survey, finding) %}
  {% set now, before = survey.relations.get(finding.subject), survey.baseline.relations.get(finding.subject) %}
  {% if not (now and before) %}
    {{ return(none) }}
  {% endif %}
  {% set motion = now.moves_with_time or {} %}
  {% if finding.parent and dex.parent_moved_on(survey, finding) %}
    {{ return('The other side is a window that moves with time.') }}
  {% elif motion.kind == 'window' and dex.window_explains(survey, before, now, finding) %}
    {{ return('It is a window that moves with time.') }}
  {% elif motion.kind == 'replaced' and dex.is_about_periods(finding) %}
    {{ return('It is replaced whole at each load.') }}
  {% elif dex.is_upsert(before, now, finding) %}
    {{ return('They are older rows that were loaded again.') }}
  {% elif dex.is_still_filling(survey, before, now, finding) %}
    {{ return('Its newest totals are still filling.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro is_about_periods(finding) %}
  {{ return(finding.code == 'history_changed' or 'span' in finding or 'gap_start' in finding.data) }}
{% endmacro %}


{# Whether a period of load times has more rows than the whole table gained. #}
{% macro is_upsert(before, now, finding) %}
  {% set rose = finding.symptom == 'period_rows_rose' and dex.is_load_time(before.clock.column) %}
  {{ return(rose and now.rows - before.rows < finding.data.observed / 2) }}
{% endmacro %}


{# Rows outlive their parents in a window, and a parent's key may have been unique by chance. #}
{% macro parent_moved_on(survey, finding) %}
  {% set parent = survey.relations[finding.parent] %}
  {% if (parent.moves_with_time or {}).kind != 'window' %}
    {{ return(false) }}
  {% elif finding.code == 'join_cardinality_exceeded' %}
    {{ return(not dex.is_meant_as_key(survey, parent, finding.data.to_columns)) }}
  {% endif %}
  {# Two windows that matched in full move together. #}
  {{ return(finding.data.orphans_before > 0 or not survey.relations[finding.subject].moves_with_time) }}
{% endmacro %}


{% macro window_explains(survey, before, now, finding) %}
  {% set motion, code = now.moves_with_time, finding.code %}
  {% if code == 'row_count_changed' %}
    {{ return(dex.window_explains_rows(motion, before.rows, now.rows)) }}
  {% elif dex.is_about_periods(finding) %}
    {# Otherwise the rules have judged only periods that are still inside the window. #}
    {{ return(motion.was_reset or not now.rows) }}
  {% elif code == 'stale_data' %}
    {# Last week's rows are as old as the week is. #}
    {{ return(finding.symptom == 'stopped' and motion.unit and not motion.is_to_date) }}
  {% elif code in ['category_set_changed', 'dimension_cardinality_changed'] %}
    {{ return(dex.window_explains_labels(survey, now, finding)) }}
  {% elif code in ['null_rate_changed', 'value_scale_changed'] %}
    {{ return(dex.window_explains_values(survey, before, now, finding)) }}
  {% elif code == 'join_orphans_increased' %}
    {{ return(dex.window_explains_orphans(before, finding)) }}
  {% elif code == 'key_lost_uniqueness' %}
    {{ return(not dex.is_meant_as_key(survey, now, finding.columns)) }}
  {% endif %}
  {{ return(false) }}
{% endmacro %}


{% macro window_explains_rows(motion, was, is_now) %}
  {% if motion.is_to_date %}
    {# Within one week or month, rows only come. #}
    {{ return(is_now > was or (motion.was_reset and (is_now > 0 or motion.is_new))) }}
  {% endif %}
  {# Whole weeks differ little. A shorter window swings with the weekend. #}
  {% set is_short = motion.days is number and motion.days < 5.5 %}
  {% set least_factor = 10 if is_short else 1.6 %}
  {% set least_errors = 3 if is_now else 2 %}
  {% set is_large = [was, is_now] | max >= least_factor * [was, is_now] | min %}
  {% set is_past_chance = (was - is_now) | abs >= least_errors * (was + is_now) ** 0.5 %}
  {{ return(not (is_large and is_past_chance)) }}
{% endmacro %}


{# Labels leave a window and come back. A model's are also watched where it reads them; a loaded table's are not. #}
{% macro window_explains_labels(survey, now, finding) %}
  {% set is_model = survey.owners.get(now.identifier, {}).kind == 'model' %}
  {{ return(is_model or now.moves_with_time.was_reset or not finding.data.relabelled) }}
{% endmacro %}


{# Both states must hold enough rows of the same mix of days to be compared, unless a column is wholly spoilt. #}
{% macro window_explains_values(survey, before, now, finding) %}
  {% set enough_rows, enough_if_spoilt = 100, 30 %}
  {% set motion, fewest = now.moves_with_time, [before.rows, now.rows] | min %}
  {% if finding.code == 'null_rate_changed' and dex.is_meant_as_key(survey, now, finding.columns) %}
    {{ return(false) }}
  {% elif finding.severity == 'high' %}
    {# A week's first rows may all await their delivery date. #}
    {% set was_partly_null = before.columns[finding.column].nulls > 0 %}
    {{ return(fewest < enough_if_spoilt or (motion.is_to_date and was_partly_null)) }}
  {% endif %}
  {{ return(motion.is_to_date or fewest < enough_rows) }}
{% endmacro %}


{# Where some rows always lacked a parent, their share varies with the rows that the window holds. #}
{% macro window_explains_orphans(before, finding) %}
  {% set least_errors, few_rows = 4, 3 %}
  {% set data = finding.data %}
  {% set was = [data.orphans_before / [before.rows, 1] | max, 1] | min %}
  {% set expected = was * data.row_count %}
  {# A rare orphan may have been absent from the baseline's rows by chance. #}
  {% set margin = least_errors * expected ** 0.5 + few_rows * [data.row_count / [before.rows, 1] | max, 1] | max %}
  {{ return(data.orphans_after <= expected + margin) }}
{% endmacro %}


{# Whether columns are a key by declaration, by name, or in a relation above that holds the same events. #}
{% macro is_meant_as_key(survey, relation, names) %}
  {% if dex.declaration_of(survey, relation, {'columns': names}) %}
    {{ return(true) }}
  {% elif names | length == 1 and dex.names_own_rows(relation, names[0]) %}
    {{ return(true) }}
  {% endif %}
  {% set owner = survey.owners.get(relation.identifier) %}
  {% for id in (dex.reachable(survey.nodes, owner.parents, 'parents') if owner and relation.clock else []) %}
    {% set above = survey.baseline.relations.get(survey.nodes[id].identifier) %}
    {% set is_window = survey.relations.get(survey.nodes[id].identifier, {}).moves_with_time %}
    {% if above and not is_window and (above.clock or {}).column == relation.clock.column %}
      {% if above.grains | selectattr('columns', 'eq', names) | selectattr('duplicates', 'eq', 0) | first %}
        {{ return(true) }}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# Whether a finding is about the small values in a summary's row for today, or for this week or month. #}
{% macro is_still_filling(survey, before, now, finding) %}
  {% set about_amounts = ['value_scale_changed', 'distribution_shifted', 'null_rate_changed'] %}
  {% if finding.code not in about_amounts or not dex.has_span(now) or not dex.is_midnight(now.clock.last) %}
    {{ return(false) }}
  {% endif %}
  {% set newest = dex.parse_time(now.clock.last) %}
  {% if finding.span %}
    {% set is_only_newest = finding.span[0] >= newest %}
    {% set end = finding.span[1] %}
  {% else %}
    {% set is_only_newest = finding.data.window in ['arrived', 'newest'] %}
    {% set end = newest + dex.time_span(hours=[dex.usual_gap_hours(before), 24] | max) %}
  {% endif %}
  {% set is_larger = finding.data.get('factor', 0) > 1 %}
  {{ return(is_only_newest and not is_larger and end > dex.utc_now() and dex.is_aggregated(survey, now)) }}
{% endmacro %}
