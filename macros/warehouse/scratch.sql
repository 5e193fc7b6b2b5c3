{# What mutation needs of a warehouse; none where dex has no safe place for scratch relations.
   schema     holds the scratch relations
   hides      a schema whose relations a scratch relation of the same name hides from stored views
   create     makes the %(kind)s %(name)s, or %(bare)s without its schema, from %(sql)s
   create_view, bind_view   make a view where that differs, and then have the warehouse check its SQL
   drop       drops the %(kind)s %(name)s if it exists
   setup      statements that ready the connection and the schema
   teardown   statements that leave nothing behind
   timeout    limits every statement to %d milliseconds
   columns    the name and type of each column of the relation %(sql)s, also given as the literal %(text)s; its bare
              name is the literal %(table)s, and its schema is %(schema)s, or the literal %(schema_name)s
   hash       a whole number for a row's values, which with `hashes_text` are given as text
   enforces   the constraints that a table's contract makes the warehouse check
   A review needs relations that other connections see, in schemas of its own. For that, optionally:
   schema_word, cascade   what a schema is called, and what ends the statement that drops one whole
   create_table           makes the table %(name)s from %(sql)s
   review_database        holds those schemas in place of the target's; `review_setup` makes it #}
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
    'schema_word': word,
    'cascade': cascade,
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
  {{ return(dex.schema_sql(target.get('database'), target.schema ~ suffix)) }}
{% endmacro %}


{# A schema as SQL, quoted as dbt quotes the project's. #}
{% macro schema_sql(database, name) %}
  {% set database = database if dex.dialect().schema_takes_database else none %}
  {% set schema = api.Relation.create(database=database or none, schema=name) %}
  {% if database %}
    {{ return(schema.render()) }}
  {% endif %}
  {{ return(schema.quoted(schema.schema) if schema.quote_policy.schema else schema.schema) }}
{% endmacro %}
