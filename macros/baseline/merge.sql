{# The baseline to store: what the survey found for the objects in scope, and the old records for the rest. #}
{% macro next_baseline(survey, project_only) %}
  {% set old, now = survey.baseline, dex.utc_now().isoformat() ~ 'Z' %}
  {% set whole = not old or not (survey.narrowed or project_only) %}
  {% set baseline = {
    'created_at': now if whole else old.created_at,
    'project': project_name | string,
    'target': dex.current_target(),
    'salt': survey.salt,
  } %}
  {% set joins = {} %}
  {% for id, join in survey.joins.items() if join.rows is number %}
    {% do joins.update({id: join}) %}
  {% endfor %}

  {% for section, fresh in [
    ['relations', survey.relations], ['joins', joins], ['nodes', dex.fingerprint_nodes(survey.nodes)], ['definitions', survey.definitions],
  ] %}
    {% set merged = {} %}
    {% set frozen = project_only and section in ['relations', 'joins'] %}
    {% for id, record in old.get(section, {}).items() if frozen or not dex.in_scope(survey, record.get('child', id)) %}
      {% do merged.update({id: record}) %}
    {% endfor %}
    {% for id, record in fresh.items() if not frozen and (not old or dex.in_scope(survey, record.get('child', id))) %}
      {% do merged.update({id: dict(record, measured_at=now) if section == 'relations' and not whole else record}) %}
    {% endfor %}
    {% for id in survey.unwatched %}
      {% do merged.pop(id, none) %}
    {% endfor %}
    {% do baseline.update({section: merged}) %}
  {% endfor %}
  {{ return(baseline) }}
{% endmacro %}
