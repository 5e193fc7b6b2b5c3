{# Readies a connection for scratch relations. Where they are not temporary, `close_scratch` or the next run drops them. #}
{% macro open_scratch(job) %}
  {% do job.scratch.update({'made': {}}) %}
  {% for sql in job.scratch.setup %}
    {% do dex.execute_sql(sql) %}
  {% endfor %}
{% endmacro %}


{% macro close_scratch(job) %}
  {% for sql in job.scratch.teardown %}
    {% do dex.execute_sql(sql) %}
  {% endfor %}
{% endmacro %}


{% macro build_scratch(job, name, kind, sql) %}
  {% set made, parts = job.scratch.made, {'name': name, 'bare': name[job.scratch.schema | length + 1:], 'sql': sql} %}
  {% do dex.execute_sql(job.scratch.drop % dict(parts, kind=made[name])) if name in made %}
  {% do made.update({name: kind}) %}
  {% do dex.execute_sql(job.scratch.get('create_' ~ kind, job.scratch.create) % dict(parts, kind=kind)) %}
{% endmacro %}


{% macro scratch_columns(job, name) %}
  {% set rows, table = [], name[job.scratch.schema | length + 1:] | trim(job.survey.dialect.quote) %}
  {% for row in dex.fetch_rows(job.scratch.columns % {'sql': name, 'text': dex.text_literal(name), 'table': dex.text_literal(table)}) %}
    {% do rows.append([row[0], row[1], true]) %}
  {% endfor %}
  {{ return(dex.build_columns(job.survey.dialect, rows)) }}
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
