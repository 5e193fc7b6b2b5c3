{# The declared joins whose two sides can be read, each once, with names as the catalog spells them. #}
{% macro declared_joins(survey) %}
  {% set joins = {} %}
  {% for declared in survey.declared.joins if declared.child in survey.nodes and declared.parent in survey.nodes %}
    {% set child = survey.relations.get(survey.nodes[declared.child].identifier) %}
    {% set parent = survey.relations.get(survey.nodes[declared.parent].identifier) %}
    {% set columns = child and parent and dex.resolve_columns(survey, child, declared.columns, declared.by) %}
    {% set parent_columns = columns and dex.resolve_columns(survey, parent, declared.parent_columns, declared.by) %}
    {% if parent_columns %}
      {% set join = dex.join_of(child.identifier, columns, parent.identifier, parent_columns) %}
      {% set all_only_warn = declared.warn_only and joins.get(join.id, declared).warn_only %}
      {% do joins.update({join.id: dict(join, warn_only=true if all_only_warn else false)}) %}
    {% elif not (child and parent) %}
      {% set what = survey.nodes[declared.child].name ~ ' -> ' ~ survey.nodes[declared.parent].name %}
      {% do survey.suppressed.update({what: 'One side of the join has no relation in the warehouse.'}) %}
    {% endif %}
  {% endfor %}
  {{ return(joins) }}
{% endmacro %}


{# The joins that a baseline watches: those declared, and those that `dex explore` verified. Only the dex
   command reads the latter, so an operation keeps the ones that the last baseline marks. #}
{% macro watched_joins(survey) %}
  {% set joins = dex.declared_joins(survey) %}
  {% set verified_before = survey.baseline.get('joins', {}).values() | selectattr('verified') | list %}
  {% for known in survey.verified_joins + verified_before %}
    {% set child, parent = survey.relations.get(known.child), survey.relations.get(known.parent) %}
    {% set has_child_key = child and parent and dex.still_has(survey, child, known.columns) %}
    {% if has_child_key and dex.still_has(survey, parent, known.parent_columns) %}
      {% set join = dex.join_of(known.child, known.columns, known.parent, known.parent_columns) %}
      {% do joins.setdefault(join.id, dict(join, verified=true)) %}
    {% endif %}
  {% endfor %}
  {{ return(joins) }}
{% endmacro %}


{% macro join_of(child, columns, parent, parent_columns) %}
  {% set id = child ~ '(' ~ columns | join(', ') ~ ') -> ' ~ parent ~ '(' ~ parent_columns | join(', ') ~ ')' %}
  {{ return({'id': id, 'child': child, 'columns': columns, 'parent': parent, 'parent_columns': parent_columns}) }}
{% endmacro %}


{# Adds a join to the survey and returns its probe: the child rows with a key, those with no parent,
   and the rows that an inner join would give. #}
{% macro join_probe(survey, join) %}
  {% set child, parent = survey.relations[join.child], survey.relations[join.parent] %}
  {% set measured = survey.joins.setdefault(join.id, dict(join, rows=none, orphans=none, joined=none)) %}
  {% set keys, groups, conditions, present = [], [], [], [] %}
  {% for own, other in zip(join.columns, join.parent_columns) %}
    {% set left, right = child.columns[own], parent.columns[other] %}
    {% set cast = dex.key_cast(survey.dialect, left, right) %}
    {% do groups.append(cast % right.sql) %}
    {% do keys.append(cast % right.sql ~ ' as k' ~ loop.index) %}
    {% do conditions.append(cast % ('c.' ~ left.sql) ~ ' = p.k' ~ loop.index) %}
    {% do present.append('c.' ~ left.sql ~ ' is not null') %}
  {% endfor %}
  {% set matches = survey.dialect.nullable % dex.matches_sql(survey, parent, join.parent_columns) %}
  {% set parents = 'select ' ~ keys | join(', ') ~ ', ' ~ matches ~ ' as n from ' ~ parent.sql
    ~ ' group by ' ~ groups | join(', ') %}
  {% set children = child.recent.window_sql if child.recent else child.sql %}
  {% set source = children ~ ' as c left join (' ~ parents ~ ') as p on ' ~ conditions | join(' and ')
    ~ ' where ' ~ present | join(' and ') %}
  {{ return(dex.probe(survey, [child, parent], [
    [measured, 'rows', 'count', 'count(*)'],
    [measured, 'orphans', 'count', 'count(*) - count(p.n)'],
    [measured, 'joined', 'count', 'sum(p.n)'],
  ], source)) }}
{% endmacro %}


{# The template that makes two key columns comparable. #}
{% macro key_cast(dialect, left, right) %}
  {% set numbers = ['integer', 'decimal', 'float'] %}
  {% set is_comparable = left.family == right.family or (left.family in numbers and right.family in numbers) %}
  {{ return('%s' if is_comparable else dialect.text) }}
{% endmacro %}


{# How many of a parent's rows answer to one key. A snapshot's history is read one version at a time, so only its
   current rows count, and a key that has none counts once. A profile describes the rows as they are. #}
{% macro matches_sql(survey, parent, names) %}
  {% set validity = none if survey.profiling else dex.validity_of(survey, parent) %}
  {% if not dex.repeats_in_versions(validity, names) %}
    {{ return('count(*)') }}
  {% endif %}
  {% set current_rows = 'sum(case when ' ~ dex.is_current_sql(survey, validity) ~ ' then 1 else 0 end)' %}
  {{ return('greatest(' ~ current_rows ~ ', 1)') }}
{% endmacro %}
