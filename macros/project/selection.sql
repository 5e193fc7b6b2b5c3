{# The node ids, relation identifiers and definition ids that `selectors` name, as a set.
   A selector is a name, with `*` as a wildcard, an optional `method:` and dbt's `+` on either side. #}
{% macro select_objects(survey, selectors, must_match=true) %}
  {% set objects = dex.selectable_objects(survey) %}
  {% set selected = {} %}
  {% for selector in selectors %}
    {% set above, name, below = dex.whole_match('(\\d*\\+)?((?s:.)*?)(\\+\\d*)?', selector).groups() %}
    {% set literal = modules.re.escape(name.rstrip('/') | replace('\\', '/')) %}
    {% set pattern = modules.re.compile('(?i)' ~ literal | replace('\\*', '.*')) %}
    {% set ids = [] %}
    {% for id, names in objects.items() %}
      {% for name in names if pattern.fullmatch(name) %}
        {% do ids.append(survey.owners[id].id if id in survey.owners else id) %}
      {% endfor %}
    {% endfor %}
    {% if must_match and not ids %}
      {% do dex.refuse('request', 'No model, source, relation or definition matches `' ~ selector ~ '`.') %}
    {% endif %}
    {% set node_ids = ids | select('in', survey.nodes) | list %}
    {% do selected.update(dict.fromkeys(ids)) %}
    {% do selected.update(dex.reachable(survey.nodes, node_ids, 'parents', above[:-1] | int)) if above %}
    {% do selected.update(dex.reachable(survey.nodes, node_ids, 'children', below[1:] | int)) if below %}
  {% endfor %}
  {{ return(dex.with_relations(survey, selected)) }}
{% endmacro %}


{# A node stands for its relation and its definitions, and a relation for every node that names it. #}
{% macro with_relations(survey, selected) %}
  {% set nodes = survey.nodes.values() | list + survey.baseline.get('nodes', {}).values() | list %}
  {% for node in nodes if node.id in selected and node.identifier %}
    {% do selected.setdefault(node.identifier, none) %}
  {% endfor %}
  {% for node in survey.nodes.values() if node.identifier in selected %}
    {% do selected.setdefault(node.id, none) %}
  {% endfor %}
  {% set definitions = survey.definitions.values() | list + survey.baseline.get('definitions', {}).values() | list %}
  {% for definition in definitions if definition.node in selected %}
    {% do selected.setdefault(definition.id, none) %}
  {% endfor %}
  {{ return(selected) }}
{% endmacro %}


{# {id: the names that it answers to}, for what exists now and what the baseline remembers. #}
{% macro selectable_objects(survey) %}
  {% set objects = {} %}
  {% for state in [survey.baseline, survey] if state %}
    {% for identifier, relation in state.relations.items() %}
      {% set names = [identifier, relation.schema ~ '.' ~ relation.name, relation.name, 'schema:' ~ relation.schema] %}
      {% do objects.update({identifier: names}) %}
    {% endfor %}
    {% for id, item in (state.definitions.items() | list + state.nodes.items() | list) %}
      {% do objects.update({id: [id, item.name, item.kind ~ ':' ~ item.name]}) %}
      {% do objects[id].append(item.element) if item.element %}
    {% endfor %}
  {% endfor %}
  {% for id, node in survey.nodes.items() %}
    {% set raw, names = node.raw, objects[id] %}
    {% do names.extend([raw.name, raw.package_name ~ '.' ~ raw.name, 'package:' ~ raw.package_name]) %}
    {% if node.kind == 'source' %}
      {% set full = raw.source_name ~ '.' ~ raw.name %}
      {% do names.extend([full, 'source:' ~ full, 'source:' ~ raw.source_name]) %}
    {% endif %}
    {% for tag in raw.get('tags') or [] %}
      {% do names.append('tag:' ~ tag) %}
    {% endfor %}
    {% set parts = (raw.original_file_path | replace('\\', '/')).split('/') %}
    {% for _ in parts %}
      {% set path = parts[:loop.index] | join('/') %}
      {% do names.extend(['path:' ~ path] + ([path] if loop.index > 1 else [])) %}
    {% endfor %}
    {% do names.extend(raw.fqn[1:-1]) if node.kind != 'source' %}
  {% endfor %}
  {{ return(objects) }}
{% endmacro %}


{# A list from a list, or from text separated by commas or spaces. #}
{% macro as_list(value) %}
  {% if value is string %}
    {{ return(value.replace(',', ' ').split()) }}
  {% endif %}
  {{ return(value | map('string') | list if value is sequence else [] if not value else [value | string]) }}
{% endmacro %}


{% macro in_scope(survey, id) %}
  {{ return((survey.selected is none or id in survey.selected) and id not in survey.excluded) }}
{% endmacro %}
