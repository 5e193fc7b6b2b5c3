{# The relations in `schemas` ([database, schema] pairs; no schema means all) as {identifier: relation},
   with nothing measured yet. #}
{% macro read_catalog(dialect, schemas) %}
  {% set by_database = {} %}
  {% for database, schema in schemas %}
    {% do by_database.setdefault(database | lower, [database, {}])[1].setdefault(schema or '', none) %}
  {% endfor %}

  {% set relations, columns = {}, {} %}
  {% for wanted, names in by_database.values() %}
    {% set rows = dex.catalog_rows(wanted, none if '' in names else names | sort) %}
    {% for database, schema, name, type, readable, column, column_type, nullable in rows %}
      {% if (database or none, schema, name) not in columns %}
        {% set identifier = dex.identifier_of(database, schema, name) %}
        {% set quoted = [] %}
        {% for part in [database, schema, name] if part %}
          {% do quoted.append(dex.quote_name(dialect, part)) %}
        {% endfor %}
        {% do relations.update({identifier: {
          'identifier': identifier, 'database': database or none, 'schema': schema, 'name': name, 'type': type,
          'sql': quoted | join('.'), 'rows': none, 'grains': [],
          'unreadable': none if readable else dex.not_permitted(type),
        }}) %}
      {% endif %}
      {% do columns.setdefault((database or none, schema, name), []).append([column, column_type, nullable]) %}
    {% endfor %}
  {% endfor %}
  {% for relation in relations.values() %}
    {% set rows = columns[(relation.database, relation.schema, relation.name)] %}
    {% do relation.update({'columns': dex.build_columns(dialect, rows)}) %}
  {% endfor %}
  {% do dex.withhold_value_names(relations) %}
  {{ return(relations) }}
{% endmacro %}


{% macro not_permitted(type) %}
  {% set other_cause = 'it was never refreshed, or ' if type == 'materialized view' else '' %}
  {{ return(other_cause ~ 'the warehouse does not let this user select from it') }}
{% endmacro %}


{# The [database, schema] pairs that hold these relations. #}
{% macro schemas_of(relations) %}
  {% set found = {} %}
  {% for relation in relations.values() %}
    {% do found.update({relation.database ~ '.' ~ relation.schema: [relation.database, relation.schema]}) %}
  {% endfor %}
  {{ return(found.values() | list) }}
{% endmacro %}


{# The relations of a schema that the survey does not cover, each view with its definition. #}
{% macro read_other_schema(survey, database, schema) %}
  {% set other = dict(survey, relations=dex.read_catalog(survey.dialect, [[database, schema]])) %}
  {% do dex.read_metadata(other) if other.relations %}
  {{ return(other.relations) }}
{% endmacro %}


{# Adds each table's `row_estimate` and each view's `definition`, where the warehouse tells them. #}
{% macro read_metadata(survey) %}
  {% for database, schema, name, rows, definition in adapter.dispatch('dex_relation_rows', 'dex')(survey) %}
    {% do survey.relations.get(dex.identifier_of(database, schema, name), {}).update({
      'row_estimate': rows | int if rows is not none and not definition else none, 'definition': definition,
    }) %}
  {% endfor %}
{% endmacro %}


{# {name: column} from rows of [name, type, nullable]. #}
{% macro build_columns(dialect, rows) %}
  {% set types = dialect.setdefault('types', {}) %}
  {% set columns = {} %}
  {% for name, spelling, nullable in rows %}
    {% set type = types.get(spelling) or types.setdefault(spelling, dex.read_type(spelling)) %}
    {% do columns.update({name: {
      'name': name, 'type': type.name, 'family': type.family, 'nullable': true if nullable else false,
      'sql': dex.quote_name(dialect, name),
    }}) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# Probes for the columns that views have now, on a warehouse whose catalog can be behind. #}
{% macro list_view_columns(survey) %}
  {% set probes = [] %}
  {% for view in dex.readable_relations(survey) if view.type == 'view' and survey.dialect.view_columns %}
    {% set field = [view, 'bound_columns', 'json', survey.dialect.view_columns % view.sql] %}
    {% do probes.append(dex.probe(survey, [view], [field], none)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# Gives views the columns that they turned out to have, and withholds what the final columns call for. #}
{% macro adopt_view_columns(survey) %}
  {% set views = survey.relations.values() | selectattr('bound_columns') | list %}
  {% for view in views %}
    {% set rows = [] %}
    {% for name, type in view.pop('bound_columns') %}
      {% do rows.append([name, type, true]) %}
    {% endfor %}
    {% set columns = dex.build_columns(survey.dialect, rows) %}
    {% for name, column in columns.items() if name in view.columns %}
      {% do columns.update({name: dict(view.columns[name], **column)}) %}
    {% endfor %}
    {% do view.update({'columns': columns}) %}
  {% endfor %}
  {% do dex.withhold_value_names(survey.relations) if views %}
  {% do dex.withhold_flagged(survey) %}
{% endmacro %}


{# The column that the project means by `name`, which may be quoted or in another case; else none. #}
{% macro find_column(relation, name) %}
  {% if name in relation.columns %}
    {{ return(relation.columns[name]) }}
  {% endif %}
  {% set bare = dex.bare_column(name) or name | string | trim('"') %}
  {% if bare in relation.columns %}
    {{ return(relation.columns[bare]) }}
  {% endif %}
  {% for column in relation.columns.values() if column.name | lower == bare | lower %}
    {{ return(column) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
