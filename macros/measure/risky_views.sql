{# Jinja cannot catch an error, so an operation must not read a view that may have broken. Marks as
   `skipped` every view below a relation that is gone or whose columns changed since the baseline. #}
{% macro skip_risky_views(survey) %}
  {% set causes = dex.breaking_changes(survey) %}
  {% for identifier, cause in causes.items() %}
    {% set queue = survey.claims.get(identifier, []) | list %}
    {% set seen = {} %}
    {% for node in queue %}
      {% for id in node.children if id not in seen and survey.nodes[id].kind in ['model', 'source'] %}
        {% set child = survey.nodes[id] %}
        {% set relation = survey.relations.get(child.identifier) %}
        {% if not relation or relation.type == 'view' or child.kind == 'source' %}
          {% do seen.setdefault(id) %}
          {% do queue.append(child) %}
          {% do dex.skip_view(survey, relation, 'It reads ' ~ identifier ~ ', which ' ~ cause) if relation and relation.type == 'view' and child.kind == 'model' %}
        {% endif %}
      {% endfor %}
    {% endfor %}
  {% endfor %}

  {# Nothing says what a view reads when dbt did not build it; its own readers share the risk. #}
  {% set changed = causes | select('in', survey.baseline.get('relations', {})) | first %}
  {% for view in survey.relations.values() if changed and view.type == 'view' %}
    {% set owner = survey.owners.get(view.identifier) %}
    {% if not owner or owner.kind == 'source' %}
      {% for id in dex.reachable(survey.nodes, [owner.id], 'children') if owner %}
        {% set reader = survey.relations.get(survey.nodes[id].identifier) %}
        {% do dex.skip_view(survey, reader, 'It may read ' ~ changed ~ ', which ' ~ causes[changed]) if reader and reader.type == 'view' %}
      {% endfor %}
      {% do dex.skip_view(survey, view, 'It may read ' ~ changed ~ ', which ' ~ causes[changed]) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{% macro skip_view(survey, view, why) %}
  {% do view.update({'skipped': true}) %}
  {% if dex.in_scope(survey, view.identifier) %}
    {% do survey.suppressed.setdefault(view.identifier, why ~ ', so the view was not scanned. The dex command can try it safely.') %}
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
