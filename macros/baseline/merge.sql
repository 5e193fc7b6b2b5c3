{# The baseline to store: what the survey found for the objects in scope, and the old records for the rest. #}
{% macro next_baseline(survey, project_only) %}
  {% do dex.withhold_flagged(survey) %}
  {% set old, now = survey.baseline, dex.utc_now().isoformat() ~ 'Z' %}
  {% set is_whole = not old or not (survey.narrowed or project_only) %}
  {% set joins = {} %}
  {% for id, join in survey.joins.items() if join.rows is number %}
    {% do joins.update({id: join}) %}
  {% endfor %}

  {% set baseline = {
    'created_at': now if is_whole else old.created_at,
    'project': project_name | string,
    'target': dex.current_target(),
    'salt': survey.salt,
    'nodes': dex.merge_section(survey, 'nodes', dex.fingerprint_nodes(survey.nodes)),
    'definitions': dex.merge_section(survey, 'definitions', survey.definitions),
  } %}
  {% if project_only %}
    {% do baseline.update({'relations': dict(old.relations), 'joins': dict(old.joins)}) %}
  {% else %}
    {% do baseline.update({
      'relations': dex.merge_section(survey, 'relations', survey.relations, measured_at=none if is_whole else now),
      'joins': dex.merge_section(survey, 'joins', joins),
    }) %}
  {% endif %}
  {% do dex.keep_unpaid_records(survey, baseline) if old and survey.ran_out %}

  {% for section in ['relations', 'joins', 'nodes', 'definitions'] %}
    {% for id in survey.unwatched %}
      {% do baseline[section].pop(id, none) %}
    {% endfor %}
  {% endfor %}
  {% do dex.mark_views_at_risk(survey, baseline) if old and survey.narrowed and not project_only %}
  {{ return(baseline) }}
{% endmacro %}


{# One section: the `fresh` records in scope over the old ones outside it. A join is in scope with its child. #}
{% macro merge_section(survey, section, fresh, measured_at=none) %}
  {% set old, merged = survey.baseline, {} %}
  {% for id, record in old.get(section, {}).items() %}
    {% set is_of_unread_layer = record.layer and not survey.reads_layers %}
    {% do merged.update({id: record}) if is_of_unread_layer or not dex.in_scope(survey, record.get('child', id)) %}
  {% endfor %}
  {% for id, record in fresh.items() if not old or dex.in_scope(survey, record.get('child', id)) %}
    {% do merged.update({id: dict(record, measured_at=measured_at) if measured_at else record}) %}
  {% endfor %}
  {{ return(merged) }}
{% endmacro %}


{# What the budget did not reach keeps its old measurements, rather than none. #}
{% macro keep_unpaid_records(survey, baseline) %}
  {% set old = survey.baseline %}
  {% for id, record in old.relations.items() if survey.relations.get(id, {}).get('unpaid') %}
    {% do baseline.relations.update({id: dict(record, measured_at=record.measured_at or old.created_at)}) %}
  {% endfor %}
  {% for id, record in old.joins.items() if id in survey.joins %}
    {% do baseline.joins.setdefault(id, record) %}
  {% endfor %}
{% endmacro %}


{# Once a breaking change is accepted, only this mark keeps an operation away from the views below it. #}
{% macro mark_views_at_risk(survey, baseline) %}
  {% for identifier in dex.breaking_changes(survey) if dex.in_scope(survey, identifier) %}
    {% set views = dex.views_below(survey, survey.claims.get(identifier, [])) %}
    {% for view in views if not dex.in_scope(survey, view.identifier) %}
      {% do baseline.relations.get(view.identifier, {}).update({'at_risk': true}) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
