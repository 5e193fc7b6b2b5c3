{# Who reads a column, judged from code: {named: the readers that spell out its name, directly or
   below a `select *`; nodes: the ids of the models among them; possible: whether anything else may depend on it}. #}
{% macro readers_of(survey, identifier, column) %}
  {% set queue = survey.claims.get(identifier, []) | list %}
  {% set named, nodes, seen = [], [], {} %}
  {% set state = namespace(possible=queue | selectattr('kind', 'eq', 'model') | list | length > 0) %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set node = queue[position] %}
    {% for id in node.children if id not in seen %}
      {% set child = seen.setdefault(id, survey.nodes[id]) %}
      {% set state.possible = true %}
      {% if child.kind == 'semantic_model' %}
        {% for definition in survey.definitions.values() if definition.node == id %}
          {% do named.append(definition.name) if column | lower in definition.columns | map('lower') %}
        {% endfor %}
      {% elif child.raw.raw_code %}
        {% set code = dex.canonical_code(child.raw.raw_code) %}
        {% if dex.mentions(code, column) %}
          {% do named.append(child.name) %}
          {% do nodes.append(id) %}
        {% elif '*' in code or dex.mentions(code, 'star') %}
          {% do queue.append(child) %}
        {% endif %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return({'named': named | unique | list, 'nodes': nodes, 'possible': state.possible}) }}
{% endmacro %}
