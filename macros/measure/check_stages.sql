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
  {% set dimensions = dex.dimension_columns(survey) if 'semantic' in survey.axes else {} %}
  {% for relation in dex.readable_relations(survey) if (relation.type == 'view') == views %}
    {% set before = survey.baseline.relations.get(relation.identifier) or {'rows': none, 'grains': []} %}
    {% if before.rows is number %}
      {% do probes.extend(dex.column_checks(survey, before, relation, dimensions.get(relation.identifier, {}))) %}
      {% if survey.axes | select('in', ['volume', 'values']) | first and not before.other_rows %}
        {% do probes.extend(dex.clock_checks(survey, before, relation)) %}
        {% set unit = dex.choose_period_unit(before) if relation.clock else none %}
        {% do probes.append(dex.arrival_probe(survey, before, relation, unit)) if unit %}
      {% endif %}
    {% elif 'schema' in survey.axes and relation.identifier not in survey.baseline.relations and not views %}
      {% do probes.extend(dex.statistics_probes(survey, relation, [])) %}
    {% endif %}

    {% if 'grain' in survey.axes %}
      {% set watched = before.grains | map(attribute='columns') | list %}
      {% set declared = dex.declared_grains(survey, relation) | map(attribute='columns') | reject('in', watched) | list %}
      {% if before.rows == 0 and not watched + declared %}
        {% do survey.suppressed.update({'keys of ' ~ relation.identifier: 'None is declared, and it was empty at the baseline.'}) %}
      {% endif %}
      {% for names in watched + declared if dex.still_has(survey, relation, names) %}
        {% do probes.append(dex.grain_probe(survey, relation, names)) %}
      {% endfor %}
    {% endif %}
  {% endfor %}

  {% for join in survey.baseline.joins.values() if 'grain' in survey.axes and dex.can_join(survey, join) %}
    {% set child, parent = survey.relations[join.child], survey.relations[join.parent] %}
    {% if ('view' in [child.type, parent.type]) == views and dex.in_scope(survey, join.child)
      and dex.still_has(survey, child, join.columns) and dex.still_has(survey, parent, join.parent_columns) %}
      {% do probes.append(dex.join_probe(survey, join)) %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro column_checks(survey, before, relation, dimensions) %}
  {% set probes, wanted = [], [] %}
  {% set may_be_renamed = 'schema' in survey.axes and before.columns | reject('in', relation.columns) | list %}
  {% for name, column in relation.columns.items() %}
    {% set old = before.columns.get(name) %}
    {% if not old %}
      {% do wanted.append([column, dex.statistics_for(column) | reject('eq', 'shapes') | list]) if may_be_renamed %}
    {% else %}
      {% do wanted.append([column, dex.statistics_like(old, column)]) if 'values' in survey.axes and not before.other_rows %}
      {% if old.categories and ('values' in survey.axes or name in dimensions) %}
        {% do probes.append(dex.category_probe(survey, relation, column, dex.category_limit(old))) %}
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
  {{ return(before.categories | length + 100) }}
{% endmacro %}


{% macro clock_checks(survey, before, relation) %}
  {% if not (before.clock and before.clock.last) %}
    {% if dex.declared_clock(survey, relation) %}
      {% do survey.suppressed.update({'time of ' ~ relation.identifier: 'Its declared time column held no past times at the baseline, or was not read.'}) %}
    {% endif %}
    {{ return([]) }}
  {% elif (dex.time_column(survey, relation, before.clock) or {}).family not in ['date', 'timestamp', 'instant'] %}
    {% do survey.suppressed.update({'time of ' ~ relation.identifier: before.clock.column ~ ' is gone, is read in another way, or no longer holds times.'}) %}
    {{ return([]) }}
  {% endif %}
  {% do relation.update({'clock': dict(before.clock, first=none, last=none), 'history': dict(before.history, periods=none) if before.history else none}) %}
  {{ return([dex.clock_probe(survey, relation)] + ([dex.history_probe(survey, relation)] if before.history else [])) }}
{% endmacro %}


{# The newest rows on their own, wherever the totals show that something was written. #}
{% macro list_window_checks(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) if relation.history and relation.clock.last %}
    {% set advance = dex.parse_time(relation.clock.last) - dex.parse_time(survey.baseline.relations[relation.identifier].clock.last) %}
    {% do probes.append(dex.history_probe(survey, relation, since=true)) if advance.days > 2 * relation.history.days %}
  {% endfor %}
  {% for relation in dex.readable_relations(survey) if 'values' in survey.axes and relation.rows and not relation.periods %}
    {% set before = survey.baseline.relations.get(relation.identifier) %}
    {% set is_comparable = before and before.cursor and not before.other_rows and dex.time_column(survey, relation, before.cursor) %}
    {% set cursor = before.cursor if is_comparable else none %}
    {% set wanted, moved = [], [] %}
    {% for name, column in relation.columns.items() if cursor and name in before.columns %}
      {% set old = before.columns[name] %}
      {% do wanted.append([column, dex.statistics_like(old, column)]) %}
      {% do moved.append(name) if dex.has_moved(old, column) %}
    {% endfor %}
    {% if cursor and (moved or relation.rows != before.rows) and relation.columns[cursor.column].family == dex.read_type(before.columns[cursor.column].type).family %}
      {% do probes.extend(dex.statistics_probes(survey, relation, wanted, dex.arrived_window(survey, relation, cursor))) %}
      {% do probes.extend(dex.statistics_probes(survey, relation, wanted, dex.newest_window(survey, relation, cursor))) %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro still_has(survey, relation, names) %}
  {% for name in names if name not in relation.columns %}
    {% do survey.suppressed.setdefault(relation.identifier ~ ' (' ~ names | join(', ') ~ ')', 'The column ' ~ name ~ ' is gone, so its key and joins were not measured.') %}
    {{ return(false) }}
  {% endfor %}
  {{ return(true) }}
{% endmacro %}
