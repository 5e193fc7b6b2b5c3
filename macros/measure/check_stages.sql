{# The stages that measure again what a baseline holds. Tables come before views, which can fail. #}

{% macro list_table_checks(survey) %}
  {{ return(dex.list_checks(survey, views=false)) }}
{% endmacro %}


{% macro list_view_checks(survey) %}
  {% do dex.adopt_view_columns(survey) %}
  {{ return(dex.list_checks(survey, views=true)) }}
{% endmacro %}


{% macro list_checks(survey, views) %}
  {% set probes = [] %}
  {% set compares_times = 'volume' in survey.axes or 'values' in survey.axes %}
  {% set dimensions = dex.dimension_columns(survey) if 'semantic' in survey.axes else {} %}
  {% set relations = dex.readable_relations(survey) | selectattr('type', 'eq' if views else 'ne', 'view') | list %}
  {% do dex.narrow_to_windows(survey, relations) if survey.is_recent %}
  {% for relation in relations %}
    {% set before = survey.baseline.relations.get(relation.identifier) or {'rows': none, 'grains': []} %}
    {% if before.rows is number %}
      {% do probes.extend(dex.column_checks(survey, before, relation, dimensions.get(relation.identifier, {}))) %}
      {% do probes.extend(dex.time_checks(survey, before, relation)) if compares_times and not before.other_rows %}
    {% elif 'schema' in survey.axes and relation.identifier not in survey.baseline.relations and not views %}
      {% do probes.extend(dex.statistics_probes(survey, relation, [])) %}
    {% endif %}
    {% do probes.extend(dex.key_checks(survey, before, relation)) if 'grain' in survey.axes %}
  {% endfor %}
  {% do probes.extend(dex.join_checks(survey, views)) if 'grain' in survey.axes %}
  {{ return(probes) }}
{% endmacro %}


{% macro key_checks(survey, before, relation) %}
  {% set watched = before.grains | map(attribute='columns') | list %}
  {% set declared = dex.declared_grains(survey, relation) | map(attribute='columns') | reject('in', watched) | list %}
  {% if before.rows == 0 and not watched + declared %}
    {% set why = 'None is declared, and it was empty at the baseline.' %}
    {% do survey.suppressed.update({'keys of ' ~ relation.identifier: why}) %}
  {% endif %}
  {% set probes = [] %}
  {% for names in watched + declared if dex.still_has(survey, relation, names) %}
    {% do probes.append(dex.grain_probe(survey, relation, names)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro join_checks(survey, views) %}
  {% set probes = [] %}
  {% for join in survey.baseline.joins.values() if dex.can_join(survey, join) %}
    {% set child, parent = survey.relations[join.child], survey.relations[join.parent] %}
    {% if ('view' in [child.type, parent.type]) == views and dex.in_scope(survey, join.child) %}
      {% if dex.still_has(survey, child, join.columns) and dex.still_has(survey, parent, join.parent_columns) %}
        {% do probes.append(dex.join_probe(survey, join)) if dex.fits_the_windows(survey, join) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro column_checks(survey, before, relation, dimensions) %}
  {% set probes, wanted = [], [] %}
  {% set compares_values = 'values' in survey.axes and not before.other_rows %}
  {% set seeks_future = 'volume' in survey.axes and not before.other_rows %}
  {% set may_be_renamed = 'schema' in survey.axes and before.columns | reject('in', relation.columns) | list %}
  {% for name, column in relation.columns.items() %}
    {% set old = before.columns.get(name) %}
    {% if not old %}
      {% do wanted.append([column, dex.statistics_for(column) | reject('eq', 'shapes') | list]) if may_be_renamed %}
    {% else %}
      {% set statistics = dex.statistics_like(old, column) if compares_values else [] %}
      {% if seeks_future and old.max is string and dex.is_watched_for_future(survey, before, column) %}
        {% do statistics.append('furthest') %}
      {% endif %}
      {% do wanted.append([column, statistics]) if statistics %}
      {% if old.categories and ('values' in survey.axes or name in dimensions) %}
        {% do probes.append(dex.category_probe(survey, relation, column, dex.category_limit(old))) %}
      {% elif old.cardinality is number and name in dimensions and relation.recent %}
        {% set why = 'Only a full check counts how many a dimension has.' %}
        {% do survey.suppressed.update({'values of ' ~ relation.identifier ~ '.' ~ name: why}) %}
      {% elif old.cardinality is number and name in dimensions %}
        {% do probes.append(dex.cardinality_probe(survey, relation, column)) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {% set counted = wanted or probes or 'volume' in survey.axes %}
  {{ return((dex.statistics_probes(survey, relation, wanted) if counted else []) + probes) }}
{% endmacro %}


{# How many of a column's values a check fetches: room for all the known ones and many new. #}
{% macro category_limit(before) %}
  {% set room_for_new = 100 %}
  {{ return(before.categories | length + room_for_new) }}
{% endmacro %}


{% macro time_checks(survey, before, relation) %}
  {% if not dex.still_has_clock(survey, before, relation) %}
    {{ return([]) }}
  {% endif %}
  {% do relation.update({
    'clock': dict(before.clock, first=before.clock.first if relation.recent else none, last=none, future=0),
    'history': dict(before.history, periods=none) if before.history else none,
  }) %}
  {% set probes = [dex.clock_probe(survey, relation)] %}
  {% do probes.append(dex.history_probe(survey, relation)) if before.history %}
  {% set units = dex.choose_period_units(before) %}
  {% do probes.append(dex.arrival_probe(survey, before, relation, units)) if units %}
  {{ return(probes) }}
{% endmacro %}


{% macro still_has_clock(survey, before, relation) %}
  {% if not (before.clock and before.clock.last) %}
    {% if dex.declared_clock(survey, relation) %}
      {% set why = 'Its declared time column held no past times at the baseline, or was not read.' %}
      {% do survey.suppressed.update({'time of ' ~ relation.identifier: why}) %}
    {% endif %}
    {{ return(false) }}
  {% endif %}
  {% set column = dex.time_column(survey, relation, before.clock) %}
  {% if not column or column.family not in ['date', 'timestamp', 'instant'] %}
    {% set why = before.clock.column ~ ' is gone, is read in another way, or no longer holds times.' %}
    {% do survey.suppressed.update({'time of ' ~ relation.identifier: why}) %}
    {{ return(false) }}
  {% endif %}
  {{ return(true) }}
{% endmacro %}


{# The newest rows on their own, wherever the totals show that something was written. #}
{% macro list_window_checks(survey) %}
  {% set probes = [] %}
  {% for before, relation in dex.measured_pairs(survey) if relation.rows %}
    {% if relation.history and relation.clock.last %}
      {% set days_on = dex.hours_between(before.clock.last, relation.clock.last) // 24 %}
      {% set could_have_paused = days_on > 2 * relation.history.days %}
      {% do probes.append(dex.history_probe(survey, relation, since=true)) if could_have_paused %}
    {% endif %}
    {% if 'values' in survey.axes and before.cursor and not relation.periods %}
      {% do probes.extend(dex.new_row_checks(survey, before, relation)) %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro new_row_checks(survey, before, relation) %}
  {% set cursor = before.cursor %}
  {% if not dex.time_column(survey, relation, cursor) %}
    {{ return([]) }}
  {% endif %}
  {% set wanted, moved = [], [] %}
  {% for name, column in relation.columns.items() if name in before.columns %}
    {% do wanted.append([column, dex.statistics_like(before.columns[name], column)]) %}
    {% do moved.append(name) if dex.has_moved(before.columns[name], column) %}
  {% endfor %}
  {% if not moved and relation.rows == before.rows %}
    {{ return([]) }}
  {% elif relation.columns[cursor.column].family != dex.read_type(before.columns[cursor.column].type).family %}
    {{ return([]) }}
  {% endif %}
  {% set arrived = dex.statistics_probes(survey, relation, wanted, dex.arrived_window(survey, relation, cursor)) %}
  {{ return(arrived + dex.statistics_probes(survey, relation, wanted, dex.newest_window(survey, relation, cursor))) }}
{% endmacro %}


{% macro still_has(survey, relation, names) %}
  {% for name in names if name not in relation.columns %}
    {% set why = 'The column ' ~ name ~ ' is gone, so its key and joins were not measured.' %}
    {% do survey.suppressed.setdefault(relation.identifier ~ ' (' ~ names | join(', ') ~ ')', why) %}
    {{ return(false) }}
  {% endfor %}
  {{ return(true) }}
{% endmacro %}
