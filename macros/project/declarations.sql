{# What the project claims about its rows, from tests, `meta.dex`, constraints and semantic entities:
   {'grains': [{node, columns, by, warn_only}], 'joins': [{child, columns, parent, parent_columns, by}],
    'snapshots': {node id: the snapshots whose history it may hold}} #}
{% macro read_declarations(nodes) %}
  {% set declared = {'grains': [], 'joins': [], 'snapshots': dex.snapshots_above(nodes)} %}
  {# A test with `where` speaks of some rows only, so it proves nothing of the relation. #}
  {% for test in graph.nodes.values() if test.get('test_metadata') and not test.config.where %}
    {% do dex.declare_from_test(declared, test, dex.tested_node(test, nodes)) %}
  {% endfor %}
  {% set key_types = ['primary_key', 'unique'] %}
  {% for node in nodes.values() if node.kind == 'model' %}
    {% if node.meta.grain %}
      {% set columns = [node.meta.grain] if node.meta.grain is string else node.meta.grain %}
      {% do declared.grains.append({'node': node.id, 'columns': columns, 'by': 'meta.dex'}) %}
    {% endif %}
    {% for column in node.raw.columns.values() if column.constraints | selectattr('type', 'in', key_types) | list %}
      {% do declared.grains.append({'node': node.id, 'columns': [column.name], 'by': 'a constraint'}) %}
    {% endfor %}
    {% for constraint in node.raw.constraints if constraint.type in key_types and constraint.columns %}
      {% do declared.grains.append({'node': node.id, 'columns': constraint.columns, 'by': 'a constraint'}) %}
    {% endfor %}
  {% endfor %}
  {% do dex.declare_from_entities(declared, nodes) %}
  {{ return(declared) }}
{% endmacro %}


{# The id of the node that a test is about. dbt leaves `attached_node` empty for a source. #}
{% macro tested_node(test, nodes) %}
  {% set ids = test.depends_on.nodes | select('in', nodes) | list %}
  {% for id in ids if not test.get('attached_node') and test.get('test_metadata') %}
    {% set raw = nodes[id].raw %}
    {% if "source('" ~ raw.source_name ~ "', '" ~ raw.name ~ "')" in test.test_metadata.kwargs.get('model', '') %}
      {{ return(id) }}
    {% endif %}
  {% endfor %}
  {{ return(test.get('attached_node') or ids | sort | first or none) }}
{% endmacro %}


{% macro declare_from_test(declared, test, node) %}
  {% set name, arguments = test.test_metadata.name, test.test_metadata.kwargs %}
  {% set columns = arguments.get('combination_of_columns') or [arguments.get('column_name')] %}
  {% if name in ['unique', 'unique_combination_of_columns'] %}
    {% do declared.grains.append({
      'node': node,
      'columns': columns,
      'by': 'a ' ~ name ~ ' test',
      'warn_only': test.config.severity | lower == 'warn',
    }) %}
  {% elif name == 'relationships' %}
    {% do declared.joins.append({
      'child': node,
      'columns': columns,
      'parent': test.depends_on.nodes | reject('eq', node) | first or node,
      'parent_columns': [arguments.get('field')],
      'by': 'a relationships test',
      'warn_only': test.config.severity | lower == 'warn',
    }) %}
  {% endif %}
{% endmacro %}


{% macro declare_from_entities(declared, nodes) %}
  {% set owners, foreign = {}, [] %}
  {% for model in nodes.values() if model.kind == 'semantic_model' and model.parents %}
    {% for entity in model.raw.entities %}
      {% set column = entity.expr or entity.name %}
      {% set side = {'node': model.parents[0], 'columns': [column], 'by': 'the entity ' ~ entity.name} %}
      {% if entity.type in ['primary', 'unique'] %}
        {% do declared.grains.append(side) %}
        {% do owners.setdefault(entity.name, []).append(side) %}
      {% elif entity.type == 'foreign' %}
        {% do foreign.append([entity.name, side]) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% for name, child in foreign %}
    {% for parent in owners.get(name, []) %}
      {% do declared.joins.append({
        'child': child.node,
        'columns': child.columns,
        'parent': parent.node,
        'parent_columns': parent.columns,
        'by': child.by,
      }) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
