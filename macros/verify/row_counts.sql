{% macro row_counts_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['row_count_findings', 'empty_inputs'],
    'findings': {
      'no_rows': {
        'example': 'A model is empty, or a source that several models need',
        'severity': 'Medium. Low if it is only left-joined, and is a source or a model that its own filter empties',
        'advice': 'Check its filters and inputs.',
      },
    },
  }) }}
{% endmacro %}


{# Empty models, and models that should have exactly their one parent's rows and do not. #}
{% macro row_count_findings(survey) %}
  {% set found = [] %}
  {% for identifier, node in survey.owners.items() if node.kind == 'model' %}
    {% set rows = survey.relations.get(identifier, {}).rows %}
    {% set parent_rows = survey.relations.get(node.mirrors, {}).rows %}
    {% if rows == 0 and not node.meta.allow_empty %}
      {% do found.append(dex.empty_model(survey, node)) %}
    {% endif %}
    {% if rows is number and parent_rows is number and rows != parent_rows %}
      {% set is_allowed = node.meta.allow_row_loss if rows < parent_rows else node.meta.allow_fanout %}
      {% do found.append(dex.unlike_its_parent(survey, node, rows, parent_rows)) if not is_allowed %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A model that picks one kind of row, for others to left-join, is empty wherever that kind does not occur. #}
{% macro empty_model(survey, node) %}
  {% set severity, detail = 'medium', node.name ~ ' has no rows.' %}
  {% if dex.is_emptied_by_filter(survey, node) and dex.is_only_optional(survey, node) %}
    {% set severity, detail = 'low', detail ~ ' Its filter keeps none, and its readers only left-join it.' %}
  {% endif %}
  {{ return(dex.finding('no_rows', severity, node.identifier, detail, {'row_count': 0})) }}
{% endmacro %}


{# Whether an empty model has a filter, and neither its driving parent nor an inner join can be what empties it. #}
{% macro is_emptied_by_filter(survey, node) %}
  {% for join in survey.model_joins if join.node == node.id and join.kind not in ['left', 'full'] %}
    {% if join.unmeasured or (join.rows.before and 0 in [join.rows.matched, join.rows.others]) %}
      {{ return(false) }}
    {% endif %}
  {% endfor %}
  {% set filters = survey.get('analyses', {}).get(node.id, {}).get('filters') %}
  {{ return(filters and survey.relations.get(dex.driving_parent(survey, node), {}).get('rows')) }}
{% endmacro %}


{# Whether a node has readers, and each only left-joins it. #}
{% macro is_only_optional(survey, node) %}
  {% set readers = node.children | select('in', survey.nodes) | list %}
  {% for reader in readers if node.id in dex.needed_parents(survey, reader) %}
    {{ return(false) }}
  {% endfor %}
  {{ return(readers | length > 0) }}
{% endmacro %}


{# The ids of the models in scope that have no rows, or a join to no rows, and do not allow it. #}
{% macro starved_models(survey) %}
  {% set ids = [] %}
  {% for identifier, node in survey.owners.items() if node.kind == 'model' and dex.in_scope(survey, node.id) %}
    {% do ids.append(node.id) if survey.relations.get(identifier, {}).rows == 0 and not node.meta.allow_empty %}
  {% endfor %}
  {% for join in survey.model_joins if join.rows.before and join.rows.others == 0 %}
    {% do dex.name_join(survey, join) %}
    {% do ids.append(join.node) if not dex.is_allowed(survey, join, 'allow_row_loss') %}
  {% endfor %}
  {{ return(ids | unique | list) }}
{% endmacro %}


{# An empty source or seed is the one cause of what its readers lack. With one reader, that reader's finding does. #}
{% macro empty_inputs(survey) %}
  {% set found, starved = [], dex.starved_models(survey) %}
  {% for identifier, node in survey.owners.items() if node.kind in ['source', 'seed'] and starved %}
    {% set readers = node.children | select('in', starved) | list %}
    {% if readers | length > 1 and survey.relations.get(identifier, {}).rows == 0 and not node.meta.allow_empty %}
      {% set detail = 'The ' ~ node.kind ~ ' ' ~ node.name ~ ' has no rows.' %}
      {# It is as severe as the worst of its effects. #}
      {% do found.append(dex.finding('no_rows', 'low', identifier, detail, {'row_count': 0}, subject=readers[0])) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A table lags a source that is still loading, so a small gap is only worth knowing. #}
{% macro unlike_its_parent(survey, node, rows, parent_rows) %}
  {% set settings = node.settings %}
  {% set change = rows / parent_rows - 1 if parent_rows else none %}
  {% if change is none or -change >= settings.rows_fall_high or change + 1 >= settings.fanout_high %}
    {% set severity = 'medium' if dex.is_thin((rows - parent_rows) | abs) else 'high' %}
  {% elif change | abs >= settings.rows_fall_medium %}
    {% set severity = 'medium' %}
  {% else %}
    {% set severity = 'low' %}
  {% endif %}

  {% set parent = survey.owners[node.mirrors].name %}
  {% set detail = node.name ~ ' has ' ~ dex.counted(rows, 'row')
    ~ ' and its only parent, ' ~ parent ~ ', has ' ~ dex.counted(parent_rows)
    ~ ', though nothing in its SQL changes their number. It may need a rebuild.' %}
  {% set data = {
    'driving_parent': parent,
    'driving_parent_relation': node.mirrors,
    'row_count': rows,
    'parent_row_count': parent_rows,
    'change_fraction': dex.to_places(change, 4) if change else none,
    'joins': [],
    'join_keys': [],
  } %}
  {{ return(dex.finding('row_loss' if rows < parent_rows else 'row_fanout', severity, node.identifier, detail, data)) }}
{% endmacro %}


{# The relation whose rows a model must have one for one: its only parent, when no word in the model
   or its macros could change their number. Otherwise none. #}
{% macro mirrored_parent(survey, node, known_macros) %}
  {% set config = node.raw.config %}
  {% set is_plain = node.raw.language == 'sql' and config.materialized in ['table', 'view'] %}
  {% if node.parents | length != 1 or not is_plain or config['post-hook'] %}
    {{ return(none) }}
  {% endif %}
  {% set texts = [node.raw.raw_code] %}
  {% for id in dex.macro_hashes(node.raw.depends_on.macros, known_macros) %}
    {% do texts.append(known_macros[id].text) %}
  {% endfor %}
  {% set code = dex.canonical_code(texts | join('\n')) %}
  {% set reads_parent = modules.re.search('\\bfrom \\{\\{ (ref|source) \\(', code) %}
  {% if reads_parent and not modules.re.search(dex.row_shaping_pattern(), code) %}
    {{ return(survey.nodes[node.parents[0]].identifier) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# Matches whatever, in canonical code, may change the number of rows. #}
{% macro row_shaping_pattern() %}
  {% set clauses = 'where|join|group|having|distinct|qualify|limit|offset|top|fetch|union|except|intersect|minus'
    ~ '|(un)?pivot\\w*|(table)?sample|lateral|values' %}
  {% set row_functions = 'unnest|explode\\w*|flatten|generate_\\w+'
    ~ '|\\w+_(each|elements|keys|table|subscripts|matches)\\w*' %}
  {% set jinja = 'deduplicate|date_spine|var|env_var' %}
  {% set aggregates = '(count|sum|min|max|avg|median|list|\\w+_agg|bool_\\w+|any_value) \\(' %}
  {% set comma_join = '\\bfrom (\\{\\{[^}]*\\}\\}|\\w+)( as)?( \\w+)? ,' %}
  {{ return('\\b(' ~ [clauses, row_functions, jinja, aggregates] | join('|') ~ ')(?!\\w)|' ~ comma_join) }}
{% endmacro %}
