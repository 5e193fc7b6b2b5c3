{% macro semantic_data_rule() %}
  {{ return({
    'axis': 'semantic',
    'judges': ['reference_drift', 'dimension_drift'],
    'findings': {
      'dangling_reference': {
        'example': 'A measure reads a column that does not exist',
        'severity': 'High: its metrics fail, though `dbt build` passes',
        'advice': 'Correct the expression.',
      },
      'dimension_cardinality_changed': {
        'example': '`country` gained a value',
        'severity': 'Medium: breakdowns and filters shift',
        'advice': 'Check the filters that name its values.',
      },
    },
  }) }}
{% endmacro %}


{# Semantic axis: definitions that name a relation, a column or a dimension that does not exist. #}
{% macro reference_drift(survey) %}
  {% set found = [] %}
  {% for id, definition in survey.definitions.items() %}
    {% for missing in dex.missing_references(survey, definition) %}
      {% set code = 'broken_relationship' if definition.kind == 'relationship' else 'dangling_reference' %}
      {% set what = 'reads ' ~ missing.what ~ ', which does not exist' %}
      {% set metrics = dex.metrics_reading(survey.definitions, id) %}
      {% do found.append(dex.definition_finding(
        code, 'high', definition, what, {'relation': missing.relation}, metrics, column=missing.column,
      )) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# [{what, relation, column}] for each thing that a definition names and that is not there. #}
{% macro missing_references(survey, definition) %}
  {% set found = [] %}
  {% set places = [definition] + definition.get('elsewhere', []) %}
  {% for place in places if place.model and survey.nodes[place.model].identifier %}
    {% set identifier = survey.nodes[place.model].identifier %}
    {% set relation = survey.relations.get(identifier) %}
    {% if not relation and definition.kind in ['semantic_model', 'relationship'] %}
      {% do found.append({'what': 'the relation ' ~ identifier, 'relation': identifier, 'column': none}) %}
    {% endif %}
    {% for column in place.columns if relation and not dex.find_column(relation, column) %}
      {% set what = 'the column ' ~ relation.name ~ '.' ~ column %}
      {% do found.append({'what': what, 'relation': identifier, 'column': column}) %}
    {% endfor %}
  {% endfor %}
  {% for dimension in definition.unresolved %}
    {% do found.append({'what': 'the dimension ' ~ dimension, 'relation': none, 'column': dimension}) %}
  {% endfor %}
  {% for what in definition.missing %}
    {% do found.append({'what': what, 'relation': none, 'column': none}) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Semantic axis: categorical dimensions whose values changed. #}
{% macro dimension_drift(survey) %}
  {% set dimensions = dex.dimension_columns(survey) if survey.scans else {} %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.rows %}
    {% set settings = dex.settings_of(survey, now.identifier) %}
    {% for name, readers in dimensions.get(now.identifier, {}).items() if name in before.columns %}
      {% set change = dex.dimension_change(before, before.columns[name], now.columns[name], settings) %}
      {% for dimension in readers if change %}
        {% set severity = 'low' if change.mild else 'medium' %}
        {% set data = dict(change.data, relation=now.identifier) %}
        {% set metrics = dex.metrics_reading(survey.definitions, dimension.id) %}
        {% set finding = dex.definition_finding(
          'dimension_cardinality_changed', severity, dimension, change.words, data, metrics, column=name,
        ) %}
        {% do found.append(dict(finding, subject=now.identifier, variant=change.get('labels', change.mild))) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# {words, data, mild} for a column whose values changed; else none. Where the baseline holds only how many there
   were, more of them is ordinary growth unless the list was short or has doubled. #}
{% macro dimension_change(before, old, new, settings) %}
  {% if new.cardinality is not number or new.cardinality == old.cardinality %}
    {{ return(dex.category_change(before, old, new) if new.categories is mapping else none) }}
  {% endif %}
  {% set fell = new.cardinality <= old.cardinality * (1 - settings.rows_fall_medium) %}
  {% set was_short = old.cardinality <= settings.max_categories %}
  {% set spiked = new.cardinality >= old.cardinality * settings.rows_spike %}
  {% if not (fell or was_short or spiked) %}
    {{ return(none) }}
  {% endif %}
  {{ return({
    'words': 'went from ' ~ dex.counted(old.cardinality, 'value') ~ ' to ' ~ dex.counted(new.cardinality),
    'data': {'distinct_before': old.cardinality, 'distinct_after': new.cardinality},
    'mild': not fell,
  }) }}
{% endmacro %}
