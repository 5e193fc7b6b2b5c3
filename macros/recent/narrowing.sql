{# A recent check reads a large relation through its window. While it does, the relation's `sql` is that window, and
   its `recent` is {since, whole_sql, window_sql}. `survey.read_whole` has the large ones that it cannot, with why. #}

{# A check's stages, with those that a recent one adds around them. #}
{% macro recent_stages(stages) %}
  {% set around = {
    'list_table_checks': ['list_table_windows', 'list_table_checks', 'add_older_rows'],
    'list_view_checks': ['list_view_windows', 'list_view_checks', 'add_older_rows'],
  } %}
  {% set all_stages = [] %}
  {% for stage in stages %}
    {% do all_stages.extend(around.get(stage, [stage])) %}
  {% endfor %}
  {{ return(all_stages + ['widen_windows']) }}
{% endmacro %}


{% macro list_table_windows(survey) %}
  {{ return(dex.list_windows(survey, views=false)) }}
{% endmacro %}


{% macro list_view_windows(survey) %}
  {% do dex.adopt_view_columns(survey) %}
  {{ return(dex.list_windows(survey, views=true)) }}
{% endmacro %}


{# Measures again, as `known`, the rows of each window that the baseline had. They stand for all older rows. #}
{% macro list_windows(survey, views) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) if (relation.type == 'view') == views %}
    {% set before = dex.large_at_baseline(survey, relation) %}
    {% if before and not dex.why_read_whole(survey, before, relation) %}
      {% set wanted = [] %}
      {% for name, column in relation.columns.items() if name in before.columns %}
        {% do wanted.append([column, dex.statistics_like(before.columns[name], column)]) %}
      {% endfor %}
      {% set column = relation.columns[before.clock.column] %}
      {% set clock = dex.clock_sql(survey, column) %}
      {% set is_new = clock.real ~ ' and ' ~ clock.time ~ ' > ' ~ dex.time_literal(survey.dialect, before.clock.last) %}
      {% set in_window = dex.in_recent_window_sql(survey, before, column, before.recent.since) %}
      {% set where = in_window ~ ' and case when ' ~ is_new ~ ' then 1 else 0 end = 0' %}
      {% do probes.extend(dex.statistics_probes(survey, relation, wanted, {'name': 'known', 'where': where})) %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# Points each relation that can be read through its window at it. #}
{% macro narrow_to_windows(survey, relations) %}
  {% for relation in relations %}
    {% set before = dex.large_at_baseline(survey, relation) %}
    {% if before %}
      {% set why = dex.why_read_whole(survey, before, relation) %}
      {% do survey.read_whole.update({relation.identifier: why}) if why else dex.narrow(survey, before, relation) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# The baseline's record of a relation that is worth a window; else none. #}
{% macro large_at_baseline(survey, relation) %}
  {% set before = survey.baseline.relations.get(relation.identifier) %}
  {{ return(before if before and not before.other_rows and dex.is_worth_a_window(survey, before) else none) }}
{% endmacro %}


{% macro narrow(survey, before, relation) %}
  {% set since = before.recent.since %}
  {% set where = dex.in_recent_window_sql(survey, before, relation.columns[before.clock.column], since) %}
  {% set window = dex.rows_sql(relation.sql, where) %}
  {% do relation.update({
    'recent': {'since': since, 'whole_sql': relation.sql, 'window_sql': window},
    'sql': window ~ ' as dex_recent',
  }) %}
  {% set why = 'A recent check starts ten weeks before the baseline. Only a full one sees older rows that were'
    ~ ' restated, lost or added, or whose key a new row repeats.' %}
  {% do survey.suppressed.update({'older rows of ' ~ relation.identifier: why}) %}
{% endmacro %}


{% macro why_read_whole(survey, before, relation) %}
  {% if not (before.recent and before.recent.rows and before.history) %}
    {{ return(dex.why_no_window(before) or 'The baseline has no window for it. A new snapshot would.') }}
  {% elif before.columns | reject('in', relation.columns) | list %}
    {{ return('It lost a column, and only all of its rows can show a rename.') }}
  {% elif relation.columns[before.clock.column].type != before.columns[before.clock.column].type %}
    {{ return('Its time column has another type.') }}
  {% elif dex.validity_of(survey, relation) %}
    {{ return('It holds versions, and a current one may be old.') }}
  {% elif relation.known and dex.known_rows_moved(survey, before, relation) %}
    {{ return('Its rows up to the baseline, and those with no time, are no longer as it had them.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# Young rows fill in by nature, so only a loss of values counts. #}
{% macro known_rows_moved(survey, before, relation) %}
  {% set log_of_a_tenth_more = 0.095 %}
  {% set settings = dex.settings_of(survey, relation.identifier) %}
  {% set rows = before.recent.rows %}
  {% if (relation.known.rows - rows) | abs >= settings.rows_fall_medium * rows %}
    {{ return(true) }}
  {% endif %}
  {% for name, column in relation.columns.items() if column.known and before.columns[name].recent %}
    {% set then, now = before.columns[name].recent, column.known %}
    {% for statistic, bad_way in [['nulls', 1], ['blanks', 1], ['negatives', 1], ['nonzero', -1]] %}
      {% if then[statistic] is number and now[statistic] is number %}
        {% if bad_way * (now[statistic] - then[statistic]) >= settings.null_rate_shift * rows %}
          {{ return(true) }}
        {% endif %}
      {% endif %}
    {% endfor %}
    {% if then.log_mean is number and now.log_mean is number %}
      {% if (now.log_mean - then.log_mean) | abs >= log_of_a_tenth_more %}
        {{ return(true) }}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# Whether a join can be judged, and if not, lists it. A window's share of orphans is not that of all rows. #}
{% macro fits_the_windows(survey, join) %}
  {% set child, parent = survey.relations[join.child], survey.relations[join.parent] %}
  {% set was_clean = not join.orphans and join.joined == join.rows %}
  {% if parent.recent %}
    {% set why = 'A recent check does not read all of the rows that it joins to.' %}
  {% elif child.recent and not was_clean %}
    {% set why = 'It had orphans or repeats at the baseline, so only a full check can compare it.' %}
  {% else %}
    {{ return(true) }}
  {% endif %}
  {% do survey.suppressed.update({join.id: why}) %}
  {{ return(false) }}
{% endmacro %}


{# The last stage. What explains a finding reads all rows. #}
{% macro widen_windows(survey) %}
  {% for relation in survey.relations.values() if relation.recent %}
    {% do relation.update({'sql': relation.recent.whole_sql}) %}
  {% endfor %}
  {{ return([]) }}
{% endmacro %}


{# What a recent check adds to its `data`. #}
{% macro recent_data(survey) %}
  {% set since = {} %}
  {% for identifier, relation in survey.relations.items() if relation.recent %}
    {% do since.update({identifier: relation.recent.since}) %}
  {% endfor %}
  {% for identifier, why in survey.read_whole.items() %}
    {% do survey.warnings.append(identifier ~ ' was read whole. ' ~ why) %}
  {% endfor %}
  {{ return({'since': since, 'read_whole': survey.read_whole}) }}
{% endmacro %}
