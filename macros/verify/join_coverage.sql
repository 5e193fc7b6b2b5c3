{# {checked, total} for the joins inside the models and snapshots in scope. A join is checked when it was
   measured and wholly judged. #}
{% macro join_coverage(survey) %}
  {% set totals = [] %}
  {% for node in survey.nodes.values() if node.kind in ['model', 'snapshot'] and dex.in_scope(survey, node.id) %}
    {% do totals.append(dex.count_joins(survey, node)) %}
  {% endfor %}
  {% set checked = [] %}
  {% for join in survey.get('model_joins', []) if not dex.why_join_is_unchecked(survey, join) %}
    {% do checked.append(join.label) %}
  {% endfor %}
  {{ return({'checked': checked | length, 'total': totals | sum}) }}
{% endmacro %}


{# Where the SQL was not read, the word JOIN in the node's own file is all there is to count. #}
{% macro count_joins(survey, node) %}
  {% set analysis = survey.get('analyses', {}).get(node.id, {}) %}
  {% if 'joins' in analysis %}
    {{ return(analysis.joins | length + analysis.other_joins | length) }}
  {% endif %}
  {% set code = node.raw.raw_code if node.raw.language == 'sql' else '' %}
  {% set jinja = '\\{\\{.*?\\}\\}|\\{%.*?%\\}|\\{#.*?#\\}' %}
  {% set comments = '--[^\\n]*|/\\*.*?\\*/' %}
  {% set quoted = "'[^']*'" ~ '|"[^"]*"' %}
  {% set words = modules.re.sub('(?s)' ~ [jinja, comments, quoted] | join('|'), ' ', code) %}
  {{ return(modules.re.findall('(?i)\\bjoin\\b', words) | length) }}
{% endmacro %}
