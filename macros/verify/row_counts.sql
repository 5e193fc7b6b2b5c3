{# Empty models, and models that should have exactly their one parent's rows and do not. #}
{% macro row_count_findings(survey) %}
  {% set found = [] %}
  {% for identifier, node in survey.owners.items() if node.kind == 'model' and survey.relations.get(identifier, {}).rows is number %}
    {% set rows = survey.relations[identifier].rows %}
    {% set parent = survey.relations.get(node.mirrors, {}) %}
    {% if not rows and not node.meta.allow_empty %}
      {% do found.append(dex.finding('no_rows', 'medium', identifier, node.name ~ ' has no rows.', {'row_count': 0})) %}
    {% endif %}
    {% if parent.rows is number and rows != parent.rows and not node.meta['allow_row_loss' if rows < parent.rows else 'allow_fanout'] %}
      {% set change = rows / parent.rows - 1 if parent.rows else none %}
      {# A table lags a source that is still loading, so a small gap is only worth knowing. #}
      {% set severity = 'high' if change is none or -change >= node.settings.rows_fall_high or change + 1 >= node.settings.fanout_high
        else 'medium' if change | abs >= node.settings.rows_fall_medium else 'low' %}
      {% set parent_name = survey.owners[node.mirrors].name %}
      {% do found.append(dex.finding(
        'row_loss' if rows < parent.rows else 'row_fanout', severity, identifier,
        node.name ~ ' has ' ~ dex.counted(rows, 'row') ~ ' and its only parent, ' ~ parent_name ~ ', has ' ~ dex.counted(parent.rows)
          ~ ', though nothing in its SQL changes their number. It may need a rebuild.',
        {
          'driving_parent': parent_name, 'driving_parent_relation': node.mirrors, 'row_count': rows, 'parent_row_count': parent.rows,
          'change_fraction': change | round(4) if change else none, 'joins': [], 'join_keys': [],
        },
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The relation whose rows a model must have one for one: its only parent, when no word in the model
   or its macros could change their number. Otherwise none. #}
{% macro mirrored_parent(survey, node, known_macros) %}
  {% if node.parents | length != 1 or node.raw.language != 'sql' or node.raw.config.materialized not in ['table', 'view']
    or node.raw.config['post-hook'] %}
    {{ return(none) }}
  {% endif %}
  {% set texts = [node.raw.raw_code] %}
  {% for id in dex.macro_hashes(node.raw.depends_on.macros, known_macros) %}
    {% do texts.append(known_macros[id].text) %}
  {% endfor %}
  {% set shaping = '\\b(where|join|group|having|distinct|qualify|limit|offset|top|fetch|union|except|intersect|minus|(un)?pivot\\w*|(table)?sample'
    ~ '|lateral|values|unnest|explode\\w*|flatten|generate_\\w+|\\w+_(each|elements|keys|table|subscripts|matches)\\w*|deduplicate|date_spine|var|env_var'
    ~ '|(count|sum|min|max|avg|median|list|\\w+_agg|bool_\\w+|any_value) \\()(?!\\w)|\\bfrom (\\{\\{[^}]*\\}\\}|\\w+)( as)?( \\w+)? ,' %}
  {% set code = dex.canonical_code(texts | join('\n')) %}
  {% set reads_it = modules.re.search('\\bfrom \\{\\{ (ref|source) \\(', code) %}
  {{ return(survey.nodes[node.parents[0]].identifier if reads_it and not modules.re.search(shaping, code) else none) }}
{% endmacro %}
