{# Whatever made a table, a column that is named like an email address or a phone number is named after one. #}
{% macro names_of_personal_shape(relation) %}
  {% set patterns, names = [], [] %}
  {% for category, _, pattern in dex.personal_shapes() %}
    {% do patterns.append(pattern) if category in ['email', 'government_id', 'financial', 'phone', 'network'] %}
  {% endfor %}
  {% set any_shape = patterns | join('|') %}
  {% for name in relation.columns if modules.re.search(any_shape, name) %}
    {% do names.append(name) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# For a check. Where the baseline shows that personal data reached a pivot, a column that it lacks is no news. #}
{% macro withhold_new_pivoted_names(survey) %}
  {% for raw in dex.models_below_pivots(true) %}
    {% set identifier = survey.nodes[raw.unique_id].identifier %}
    {% set relation, before = survey.relations.get(identifier), survey.baseline.relations.get(identifier) %}
    {% if relation and before and before.columns.values() | selectattr('pii') | rejectattr('cleared') | list %}
      {% set names = [] %}
      {% for name in relation.columns if name not in before.columns and not dex.mentions(raw.raw_code, name) %}
        {% do names.append(name) %}
      {% endfor %}
      {% do dex.withhold_columns(relation, names) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# A name is no cell value if someone wrote it in `code`, or if a relation that is not `pivoted` has it too. #}
{% macro withhold_unwritten_names(relations, pivoted, code) %}
  {% set ordinary = {} %}
  {% for identifier, relation in relations.items() if identifier | lower not in pivoted %}
    {% set is_input = dex.mentions(code, relation.name) %}
    {% do ordinary.update(dict.fromkeys(relation.columns)) if is_input %}
  {% endfor %}
  {% for identifier, relation in relations.items() if identifier | lower in pivoted %}
    {% set names = [] %}
    {% for name in relation.columns if name not in ordinary and not dex.mentions(code, name) %}
      {% do names.append(name) %}
    {% endfor %}
    {% do dex.withhold_columns(relation, names) %}
  {% endfor %}
{% endmacro %}


{# A relation needs a column, so one that would have none gets a constant. #}
{% macro withhold_columns(relation, names) %}
  {% set constant = {
    'name': '(withheld)', 'type': 'integer', 'family': 'integer', 'nullable': true, 'sql': '(0 + 0)',
    'nulls': 0, 'pii': none,
  } %}
  {% set withheld = names | reject('eq', constant.name) | list %}
  {% do dex.remove_keys(relation.columns, withheld) %}
  {% do relation.update({'withheld_columns': true}) if withheld %}
  {% do relation.columns.update({constant.name: constant}) if names and not relation.columns %}
{% endmacro %}


{# dbt's records of the models that pivot on what may be personal data, and of those that read them. #}
{% macro models_below_pivots(every_pivot) %}
  {% set found, ids = [], [] %}
  {% set models = graph.nodes.values() | selectattr('resource_type', 'in', ['model', 'snapshot']) | list %}
  {% for raw in models if modules.re.search('(?i)pivot|get_column_values', raw.raw_code) %}
    {% set keys = dex.pivot_keys(raw.raw_code) %}
    {% do ids.append(raw.unique_id) if keys and (every_pivot or dex.may_be_personal(keys, dex.codes_above(raw))) %}
  {% endfor %}
  {% for position in dex.positions() %}
    {% if position == ids | length %}{% break %}{% endif %}
    {% set id = ids[position] %}
    {% do found.append(graph.nodes[id]) %}
    {% for raw in models if id in raw.depends_on.nodes and raw.unique_id not in ids %}
      {% do ids.append(raw.unique_id) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The code of a model, and of every model that it is made from. #}
{% macro codes_above(raw) %}
  {% set ids, codes = [raw.unique_id], [] %}
  {% for position in dex.positions() %}
    {% if position == ids | length %}{% break %}{% endif %}
    {% set id = ids[position] %}
    {% do codes.append(graph.nodes[id].raw_code) %}
    {% set parents = graph.nodes[id].depends_on.get('nodes', []) | select('in', graph.nodes) %}
    {% do ids.extend(parents | reject('in', ids) | list) %}
  {% endfor %}
  {{ return(codes) }}
{% endmacro %}
