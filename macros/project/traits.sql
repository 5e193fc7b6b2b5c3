{# What the text of a model, or of one above it, says of how its rows behave. Macros that it calls are not read. #}

{# A SQL model's code in lower case, without comments; empty for any other node. #}
{% macro plain_code(node) %}
  {% set comment = '\\{#[\\s\\S]*?#\\}|--[^\\n]*|/\\*[\\s\\S]*?\\*/' %}
  {{ return(modules.re.sub(comment, ' ', node.raw.raw_code or '') | lower if node.kind == 'model' else '') }}
{% endmacro %}


{# Whether a relation's model, or one above it, sums rows up. #}
{% macro is_aggregated(survey, relation) %}
  {% set owner = survey.owners.get(relation.identifier) %}
  {% set pattern = '\\b(sum|count|avg|count_?if|median)\\s*\\(' %}
  {% for id in (dex.reachable(survey.nodes, [owner.id], 'parents') if owner else []) %}
    {% if modules.re.search(pattern, dex.plain_code(survey.nodes[id])) %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}
