{# The baseline to store: what the survey found for the objects in scope, and the old records for the rest. #}
{% macro next_baseline(survey, project_only) %}
  {% do dex.withhold_flagged(survey) %}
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
    {% for id, record in old.get(section, {}).items() if frozen or not dex.in_scope(survey, record.get('child', id)) or (record.layer and not survey.reads_layers) %}
      {% do merged.update({id: record}) %}
    {% endfor %}
    {% for id, record in fresh.items() if not frozen and (not old or dex.in_scope(survey, record.get('child', id))) %}
      {% do merged.update({id: dict(record, measured_at=now) if section == 'relations' and not whole else record}) %}
    {% endfor %}
    {# What the budget did not reach keeps its old measurements, rather than none. #}
    {% for id, record in old.get(section, {}).items() if survey.ran_out %}
      {% if section == 'relations' and fresh.get(id, {}).get('unpaid') %}
        {% do merged.update({id: dict(record, measured_at=record.measured_at or old.created_at)}) %}
      {% elif section == 'joins' and id in survey.joins %}
        {% do merged.setdefault(id, record) %}
      {% endif %}
    {% endfor %}
    {% for id in survey.unwatched %}
      {% do merged.pop(id, none) %}
    {% endfor %}
    {% do baseline.update({section: merged}) %}
  {% endfor %}

  {# Once a breaking change is accepted, only this mark keeps an operation away from the views below it. #}
  {% for identifier in (dex.breaking_changes(survey) if survey.narrowed and old and not project_only else []) if dex.in_scope(survey, identifier) %}
    {% for view in dex.views_below(survey, survey.claims.get(identifier, [])) if not dex.in_scope(survey, view.identifier) %}
      {% do baseline.relations.get(view.identifier, {}).update({'at_risk': true}) %}
    {% endfor %}
  {% endfor %}
  {{ return(baseline) }}
{% endmacro %}
