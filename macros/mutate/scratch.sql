{# Readies a connection for scratch relations. They are temporary, so none outlives it, however it ends. #}
{% macro open_scratch(job) %}
  {% do job.scratch.update({'made': {}}) %}
  {% do dex.execute_sql(job.scratch.setup) if job.scratch.setup %}
{% endmacro %}


{% macro build_scratch(job, name, kind, sql) %}
  {% set made = job.scratch.made %}
  {% do dex.execute_sql('drop ' ~ made[name] ~ ' if exists ' ~ name ~ ' cascade') if name in made %}
  {% do made.update({name: kind}) %}
  {% do dex.execute_sql('create temporary ' ~ kind ~ ' ' ~ name[job.scratch.schema | length + 1:] ~ ' as (\n' ~ sql ~ '\n)') %}
{% endmacro %}


{% macro scratch_columns(job, name) %}
  {% set rows = [] %}
  {% for row in dex.fetch_rows(job.scratch.columns % {'sql': name, 'text': dex.text_literal(name)}) %}
    {% do rows.append([row[0], row[1], true]) %}
  {% endfor %}
  {{ return(dex.build_columns(job.survey.dialect, rows)) }}
{% endmacro %}


{# The columns of a SELECT, with types that a cast accepts. It reads no rows. #}
{% macro columns_of_select(dialect, sql) %}
  {% set job = {'scratch': dict(dex.scratch_sql(), made={}), 'survey': {'dialect': dialect}} %}
  {% set name = job.scratch.schema ~ '.dex_described' %}
  {% do dex.build_scratch(job, name, 'view', sql) %}
  {% set columns = dex.scratch_columns(job, name) %}
  {% do dex.execute_sql('drop view ' ~ name) %}
  {{ return(columns) }}
{% endmacro %}
