{% macro current_target() %}
  {{ return({
    'name': target.name,
    'adapter': adapter.type(),
    'database': target.get('database'),
    'schema': target.schema,
  }) }}
{% endmacro %}


{% macro require_same_target(baseline) %}
  {% set then, now = baseline.target, dex.current_target() %}
  {% if then != now %}
    {% set place = '`%(name)s` (%(adapter)s, %(database)s.%(schema)s)' %}
    {% do dex.refuse(
      'configuration',
      '.dex/snapshot.json was taken on the target ' ~ dex.filled(place, then)
      ~ ', and this is ' ~ dex.filled(place, now) ~ '.'
      ~ ' Run with that target, or move the file away and take a new snapshot.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro require_same_project(baseline) %}
  {% if baseline.project != project_name %}
    {% do dex.refuse(
      'configuration',
      '.dex/snapshot.json belongs to the project `' ~ baseline.project ~ '`, not `' ~ project_name ~ '`.'
      ~ ' After a rename, run `dex maintain snapshot --project-only`;'
      ~ ' otherwise move the file away and take a new snapshot.'
    ) %}
  {% endif %}
{% endmacro %}
