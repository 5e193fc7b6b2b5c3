{# Whether the baseline is from another target of the same warehouse. Two kinds of warehouse spell their types apart. #}
{% macro is_from_another_target(baseline) %}
  {{ return(baseline.target != dex.current_target() and baseline.target.adapter == adapter.type()) }}
{% endmacro %}


{# Gives the survey another target's baseline, with each relation moved to where its node is now. What no node owns
   cannot be matched, and is left out on both sides, as is a model that this target has not built. #}
{% macro adopt_foreign_baseline(survey, baseline) %}
  {% set moved, adopted = {}, dict(baseline, relations={}, joins={}, nodes={}) %}
  {% for id, record in baseline.nodes.items() %}
    {% set node, old = survey.nodes.get(id), baseline.relations.get(record.identifier) %}
    {% do adopted.nodes.update({id: dict(record, identifier=node.identifier if node and record.identifier else none)}) %}
    {% set now = survey.relations.get(node.identifier) if node else none %}
    {% if old and now %}
      {% set columns = {} %}
      {% for name, column in old.columns.items() %}
        {% do columns.update({name: dict(column, categories=none, cardinality=none)}) %}
      {% endfor %}
      {% do moved.update({old.identifier: now.identifier}) %}
      {% do adopted.relations.update({now.identifier: dict(old, identifier=now.identifier, database=now.database, schema=now.schema, name=now.name, columns=columns)}) %}
    {% elif old and node and node.identifier and node.kind != 'source' %}
      {% do survey.suppressed.update({node.identifier: 'It is not built on this target.'}) %}
    {% endif %}
  {% endfor %}
  {% for join in baseline.joins.values() if join.child in moved and join.parent in moved %}
    {% set new = dex.join_of(moved[join.child], join.columns, moved[join.parent], join.parent_columns) %}
    {% do adopted.joins.update({new.id: dict(join, **new)}) %}
  {% endfor %}
  {% for identifier in survey.relations | reject('in', survey.claims) | list %}
    {% do survey.relations.pop(identifier) %}
  {% endfor %}
  {% do survey.update({'baseline': adopted}) %}
  {% set place = '`' ~ baseline.target.name ~ '` (' ~ [baseline.target.database, baseline.target.schema] | select | join('.') ~ ')' %}
  {% do survey.warnings.append('The baseline was taken on the target ' ~ place ~ ', so relations are matched by their dbt node.') %}
{% endmacro %}
