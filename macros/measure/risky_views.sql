{# Jinja cannot catch an error, so an operation must not read a view that may have broken. Marks as
   `skipped` every view below a relation that is gone or whose columns changed since the baseline. #}
{% macro skip_risky_views(survey) %}
  {% set causes = dex.breaking_changes(survey) %}
  {% set listed_before = survey.suppressed | length %}
  {% for identifier, cause in causes.items() %}
    {% for view in dex.views_below(survey, survey.claims.get(identifier, [])) %}
      {% do dex.skip_view(survey, view, 'It reads ' ~ identifier ~ ', which ' ~ cause) %}
    {% endfor %}
  {% endfor %}
  {% for identifier, before in survey.baseline.get('relations', {}).items() if before.at_risk and survey.judge %}
    {% set view = survey.relations.get(identifier) %}
    {% do dex.skip_view(survey, view, 'A change to what it reads was accepted without it') if view %}
  {% endfor %}
  {% set skipped = survey.suppressed | length - listed_before %}
  {% do survey.warnings.append(dex.counted(skipped, 'view') ~ ' may be broken, and went unread.') if skipped %}

  {% set files = survey.nodes.values() | selectattr('external') | list if survey.judge else [] %}
  {% for view in dex.views_below(survey, files) %}
    {% do dex.skip_view(survey, view, 'It reads a file, whose changes are in no catalog', by_nature=true) %}
  {% endfor %}

  {% for table in survey.relations.values() if table.needs_filter %}
    {% for view in dex.views_below(survey, survey.claims.get(table.identifier, [])) %}
      {% do dex.skip_view(survey, view, 'It reads ' ~ table.identifier ~ ', which requires a partition filter') %}
    {% endfor %}
  {% endfor %}

  {% set changed = causes | select('in', survey.baseline.get('relations', {})) | first %}
  {% do dex.skip_foreign_views(survey, 'It may read ' ~ changed ~ ', which ' ~ causes[changed]) if changed %}
{% endmacro %}


{# Nothing says what a view reads when dbt did not build it; its own readers share the risk. #}
{% macro skip_foreign_views(survey, cause) %}
  {% for view in survey.relations.values() if view.type == 'view' %}
    {% set owner = survey.owners.get(view.identifier) %}
    {% if not owner or owner.kind == 'source' %}
      {% for id in (dex.reachable(survey.nodes, [owner.id], 'children') if owner else []) %}
        {% set reader = survey.relations.get(survey.nodes[id].identifier) %}
        {% do dex.skip_view(survey, reader, cause) if reader and reader.type == 'view' %}
      {% endfor %}
      {% do dex.skip_view(survey, view, cause) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# The views that read these nodes each time they are read: those with no table in between. #}
{% macro views_below(survey, nodes) %}
  {% set queue, seen, views = nodes | list, {}, [] %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set node = queue[position] %}
    {% for id in node.children if id not in seen and survey.nodes[id].kind in ['model', 'source'] %}
      {% set child = seen.setdefault(id, survey.nodes[id]) %}
      {% set relation = survey.relations.get(child.identifier) %}
      {% do queue.append(child) if not relation or relation.type == 'view' or child.kind == 'source' %}
      {% do views.append(relation) if relation and relation.type == 'view' and child.kind == 'model' %}
    {% endfor %}
  {% endfor %}
  {{ return(views) }}
{% endmacro %}


{# A view that an operation can never scan is skipped `by_nature`. Any other leaves the run incomplete. #}
{% macro skip_view(survey, view, cause, by_nature=false) %}
  {% do view.update({'skipped': true}) %}
  {% if dex.in_scope(survey, view.identifier) and view.identifier not in survey.suppressed %}
    {% set why = cause ~ ', so the view was not scanned. The dex command can try it safely.' %}
    {% do survey.suppressed.update({view.identifier: why}) %}
    {% do dex.leave_unfinished(survey, view.identifier, why) if not by_nature %}
  {% endif %}
{% endmacro %}


{# {identifier: what happened} for the relations whose readers may now fail. #}
{% macro breaking_changes(survey) %}
  {% set causes, gained = {}, {} %}
  {% for identifier in survey.claims if identifier not in survey.relations %}
    {% do causes.update({identifier: 'does not exist'}) %}
  {% endfor %}
  {% for identifier, before in survey.baseline.get('relations', {}).items() %}
    {% set relation = survey.relations.get(identifier) %}
    {% if not relation %}
      {% do causes.update({identifier: 'does not exist'}) %}
    {% else %}
      {% set changes = dex.column_changes(before, relation) %}
      {% do causes.update({identifier: 'lost or retyped a column'}) if changes.dropped or changes.retyped %}
      {% do gained.update({identifier: changes.added}) if changes.added %}
    {% endif %}
  {% endfor %}

  {# A new column can also make a name that a reader already uses ambiguous. #}
  {% set always = gained and dex.added_columns_break_views() %}
  {% for identifier, columns in gained.items() %}
    {% for column in columns if always or dex.readers_of(survey, identifier, column.name).named %}
      {% do causes.setdefault(identifier, 'gained a column') %}
    {% endfor %}
  {% endfor %}
  {{ return(causes) }}
{% endmacro %}
