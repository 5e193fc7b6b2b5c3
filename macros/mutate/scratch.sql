{# Makes a scratch table or view, in place of any that has its name. #}
{% macro build_scratch(job, name, kind, sql) %}
  {% set made = job.scratch.made %}
  {% set parts = {'name': name, 'bare': name[job.scratch.schema | length + 1:], 'sql': sql} %}
  {% do dex.execute_sql(job.scratch.drop % dict(parts, kind=made[name])) if name in made %}
  {% do made.update({name: kind}) %}
  {% do dex.execute_sql(job.scratch.get('create_' ~ kind, job.scratch.create) % dict(parts, kind=kind)) %}
  {% do dex.execute_sql(job.scratch.bind_view % parts) if kind == 'view' and job.scratch.bind_view %}
{% endmacro %}


{# Drops what was made for another subject. On DuckDB, its last mutant would hide the real model from a view. #}
{% macro claim_scratch(job, subject) %}
  {% set made = job.scratch.made %}
  {% for name in made | list if job.scratch.subject != subject.id %}
    {% do dex.execute_sql(job.scratch.drop % {'name': name, 'kind': made[name]}) %}
    {% do made.pop(name) %}
  {% endfor %}
  {% do job.scratch.update({'subject': subject.id}) %}
{% endmacro %}


{% macro scratch_columns(job, name) %}
  {{ return(dex.columns_in_scratch(job.survey.dialect, job.scratch, job.scratch.schema, name)) }}
{% endmacro %}


{# The columns of the relation `name` in `schema`, both given as SQL. #}
{% macro columns_in_scratch(dialect, scratch, schema, name) %}
  {% set spellings = {
    'sql': name,
    'text': dex.text_literal(name),
    'table': dex.text_literal(name[schema | length + 1:] | trim(dialect.quote)),
    'schema': schema,
    'schema_name': dex.text_literal(schema.rpartition('.')[2] | trim(dialect.quote)),
  } %}
  {% set rows = [] %}
  {% for row in dex.fetch_rows(scratch.columns % spellings) %}
    {% do rows.append([row[0], row[1], true]) %}
  {% endfor %}
  {{ return(dex.build_columns(dialect, rows)) }}
{% endmacro %}


{# The columns of a SELECT, with types that a cast accepts. It reads no rows. #}
{% macro columns_of_select(dialect, sql) %}
  {% set job = {'scratch': dict(dex.scratch_sql(), made={}), 'survey': {'dialect': dialect}} %}
  {% set name = job.scratch.schema ~ '.' ~ dex.quote_name(dialect, 'dex_described') %}
  {% do dex.open_scratch(job) if job.scratch.teardown %}
  {% do dex.build_scratch(job, name, 'view', sql) %}
  {% set columns = dex.scratch_columns(job, name) %}
  {% do dex.close_scratch(job) if job.scratch.teardown else dex.execute_sql('drop view ' ~ name) %}
  {{ return(columns) }}
{% endmacro %}
