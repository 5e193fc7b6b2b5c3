{# Whether the baseline is from another target of the same warehouse. Two kinds of warehouse spell their types apart. #}
{% macro is_from_another_target(baseline) %}
  {{ return(baseline.target != dex.current_target() and baseline.target.adapter == adapter.type()) }}
{% endmacro %}


{# Gives the survey another target's baseline. A relation that both targets name is the same table, and is compared
   whole. Any other is moved to where its node is now, and marked as holding `other_rows`. #}
{% macro adopt_foreign_baseline(survey, baseline) %}
  {% set adopted = dict(baseline, relations={}, joins={}, nodes={}) %}
  {% set places = {} %}
  {% for id, record in baseline.nodes.items() %}
    {% set identifier = survey.nodes.get(id, {}).get('identifier') if record.identifier else none %}
    {% do adopted.nodes.update({id: dict(record, identifier=identifier)}) %}
    {% set old, now = baseline.relations.get(record.identifier), survey.relations.get(identifier) %}
    {% if old and identifier and identifier | lower == old.identifier | lower %}
      {% do places.update({old.identifier: old.identifier}) %}
      {% do adopted.relations.update({old.identifier: old}) %}
    {% elif old and now %}
      {% do places.update({old.identifier: identifier}) %}
      {% do adopted.relations.update({identifier: dex.moved_relation(old, now)}) %}
    {% elif old and identifier and record.kind != 'source' and dex.in_scope(survey, id) %}
      {% do dex.leave_unfinished(survey, identifier, 'It is not built on this target.') %}
    {% endif %}
  {% endfor %}
  {% do dex.adopt_unowned_relations(survey, baseline, adopted, places) %}

  {% for join in baseline.joins.values() if join.child in places and join.parent in places %}
    {% set moved = dex.join_of(places[join.child], join.columns, places[join.parent], join.parent_columns) %}
    {% do adopted.joins.update({moved.id: dict(join, **moved)}) %}
  {% endfor %}
  {% do survey.update({'baseline': adopted}) %}
  {% do dex.match_relations(survey) %}

  {% set schema = dex.identifier_of(baseline.target.database, baseline.target.schema, none) %}
  {% do survey.warnings.append(
    'The baseline was taken on the target `' ~ baseline.target.name ~ '` (' ~ schema ~ '),'
    ~ ' so relations are matched by their dbt node.'
  ) %}
{% endmacro %}


{# A baseline's record under the name of `now`, without what holds only for its own rows. #}
{% macro moved_relation(old, now) %}
  {% set columns = {} %}
  {% for name, column in old.columns.items() %}
    {% do columns.update({name: dict(column, categories=none, cardinality=none)}) %}
  {% endfor %}
  {{ return(dict(
    old,
    identifier=now.identifier,
    database=now.database,
    schema=now.schema,
    name=now.name,
    columns=columns,
    other_rows=true,
  )) }}
{% endmacro %}


{# What no node owns can be matched only in a schema that the targets share. Elsewhere both sides leave it out. #}
{% macro adopt_unowned_relations(survey, baseline, adopted, places) %}
  {% set shared_schemas = {} %}
  {% for relation in adopted.relations.values() if not relation.other_rows %}
    {% do shared_schemas.setdefault((relation.database, relation.schema), none) %}
  {% endfor %}
  {% for identifier, old in baseline.relations.items() if identifier not in places %}
    {% if (old.database, old.schema) in shared_schemas and identifier not in adopted.relations %}
      {% do places.update({identifier: identifier}) %}
      {% do adopted.relations.update({identifier: old}) %}
    {% endif %}
  {% endfor %}
  {% set unmatched = [] %}
  {% for identifier, relation in survey.relations.items() if identifier not in survey.claims %}
    {% do unmatched.append(identifier) if (relation.database, relation.schema) not in shared_schemas %}
  {% endfor %}
  {% do dex.remove_keys(survey.relations, unmatched) %}
{% endmacro %}
