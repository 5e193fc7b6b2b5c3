{# What mutation needs of a warehouse; none where dex has no safe place for scratch relations.
   schema     holds the scratch relations
   create     makes the %(kind)s %(name)s, or %(bare)s without its schema, from %(sql)s
   drop       drops the %(kind)s %(name)s if it exists
   setup      statements that ready the connection and the schema
   teardown   statements that leave nothing behind
   timeout    limits every statement to %d milliseconds
   columns    the name and type of each column of the relation %(sql)s, also given as the literal %(text)s, and its
              bare name as %(table)s
   hash       a whole number for a row's values, which with `hashes_text` are given as text
   enforces   the constraints that a table's contract makes the warehouse check #}
{% macro scratch_sql() %}
  {{ return(adapter.dispatch('dex_scratch_sql', 'dex')()) }}
{% endmacro %}


{% macro default__dex_scratch_sql() %}
  {{ return(none) }}
{% endmacro %}


{# For a warehouse with no temporary views: a schema beside the target's, made afresh and dropped whole. #}
{% macro own_scratch_schema(word='schema', cascade=' cascade') %}
  {% set schema = dex.own_schema('_dex_scratch') %}
  {% set drop = 'drop ' ~ word ~ ' if exists ' ~ schema ~ cascade %}
  {{ return({
    'schema': schema,
    'create': 'create %(kind)s %(name)s as\n%(sql)s',
    'drop': 'drop %(kind)s if exists %(name)s',
    'setup': [drop, 'create ' ~ word ~ ' ' ~ schema],
    'teardown': [drop],
    'columns': 'describe %(sql)s',
    'enforces': ['not_null'],
  }) }}
{% endmacro %}


{# A schema of dex's own beside the target's, as SQL. #}
{% macro own_schema(suffix) %}
  {% set database = target.get('database') if dex.dialect().schema_takes_database else none %}
  {% set schema = api.Relation.create(database=database or none, schema=target.schema ~ suffix) %}
  {% if database %}
    {{ return(schema.render()) }}
  {% endif %}
  {{ return(schema.quoted(schema.schema) if schema.quote_policy.schema else schema.schema) }}
{% endmacro %}
