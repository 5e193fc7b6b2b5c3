{% macro definitions_rule() %}
  {{ return({
    'axis': 'semantic',
    'judges': ['definition_drift', 'declaration_drift'],
    'findings': {
      'definition_added': {
        'example': 'A new metric',
        'severity': 'Low',
        'advice': 'Accept it.',
      },
      'definition_removed': {
        'example': 'A dimension was deleted',
        'severity': 'Medium: queries that name it fail',
        'advice': 'Restore it, or tell its users.',
      },
      'definition_changed': {
        'example': '`revenue` changed its filter. Labels and descriptions do not count',
        'severity': 'Medium: the same name gives another number',
        'advice': 'Review the field and the metrics reached.',
      },
      'broken_relationship': {
        'example': 'No semantic model has `customer` as its key any more, or a native relationship lost a dataset '
          ~ 'or a column',
        'severity': 'High: joins on it fail',
        'advice': 'Restore what it joins on.',
      },
      'declaration_changed': {
        'example': 'A model\'s declared grain, population filter, role, unit or assumption changed',
        'severity': 'Medium: its meaning moved. Low when it only declares more',
        'advice': 'Tell its users.',
      },
    },
  }) }}
{% endmacro %}


{# Semantic axis: definitions that came, went or changed. #}
{% macro definition_drift(survey) %}
  {% set before, now = survey.baseline.definitions, survey.definitions %}
  {% do survey.suppressed.update(dex.unseen_definitions()) %}
  {% if (before or now) and dex.was_read_by_another_dbt(survey.baseline) %}
    {% do survey.suppressed.update({'semantic definitions': dex.why_another_dbt_differs()}) %}
    {{ return([]) }}
  {% endif %}

  {% set uncompared = dex.uncompared_layers(survey) %}
  {% set found = [] %}
  {% for id, old in before.items() if id not in now and old.layer not in uncompared %}
    {% set metrics = dex.metrics_reading(before, id) %}
    {% do found.append(dex.definition_finding('definition_removed', 'medium', old, 'was removed', {}, metrics)) %}
  {% endfor %}
  {% for id, new in now.items() if new.layer not in uncompared %}
    {% if id not in before %}
      {% do found.append(dex.definition_finding('definition_added', 'low', new, 'was added', {}, [])) %}
    {% elif new.fields != before[id].fields %}
      {% do found.append(dex.changed_definition(before[id], new, dex.metrics_reading(now, id))) %}
    {% endif %}
  {% endfor %}
  {{ return(found + dex.broken_relationships(survey)) }}
{% endmacro %}


{% macro changed_definition(old, new, metrics) %}
  {% set changes, words = {}, [] %}
  {% for field in dex.changed_keys(old.fields, new.fields) %}
    {% set was, is_now = old.fields.get(field), new.fields.get(field) %}
    {% do changes.update({field: {'before': was, 'after': is_now}}) %}
    {% do words.append(field ~ ' from ' ~ dex.shown_code(was) ~ ' to ' ~ dex.shown_code(is_now)) %}
  {% endfor %}
  {% set what = 'changed its ' ~ dex.listed(words) %}
  {% set data = {'fields': changes | list, 'changes': changes} %}
  {% set finding = dex.definition_finding('definition_changed', 'medium', new, what, data, metrics) %}
  {{ return(dict(finding, variant=[new.kind, new.fields])) }}
{% endmacro %}


{% macro definition_finding(code, severity, definition, what, data, metrics, column=none) %}
  {% set detail = 'The ' ~ definition.kind | replace('_', ' ') ~ ' ' ~ definition.name ~ ' ' ~ what ~ '.' %}
  {% set is_whole_model = definition.kind == 'semantic_model' and code != 'definition_changed' %}
  {{ return(dex.finding(
    code, severity, definition.name, detail, dict(data, kind=definition.kind),
    column=column, subject=definition.id, node=definition.node, variant=definition.kind, metrics=metrics,
    symptom=code ~ '_whole' if is_whole_model else code,
  )) }}
{% endmacro %}


{# The names of the metrics that a definition reaches, itself included. One whose kind is in `grouping`
   also reaches every metric of its semantic model, since any of them can be grouped by it. #}
{% macro metrics_reading(definitions, id, grouping=('entity', 'dimension')) %}
  {% set definition = definitions[id] %}
  {% set groups_its_model = definition.kind in grouping and not definition.layer %}
  {% set reached = [id] + (definition.reads[:1] if groups_its_model else []) %}
  {% for position in dex.positions() %}
    {% if position == reached | length %}{% break %}{% endif %}
    {% set read = reached[position] %}
    {% for other in definitions.values() if read in other.reads and other.id not in reached %}
      {% set reads_native_dimension = other.layer and read.startswith('dimension.') %}
      {% do reached.append(other.id) if other.kind in ['measure', 'metric'] or reads_native_dimension %}
    {% endfor %}
  {% endfor %}
  {% set names = [] %}
  {% for other in reached if other.startswith('metric.') %}
    {% do names.append(definitions[other].name) %}
  {% endfor %}
  {{ return(names | sort) }}
{% endmacro %}


{# A foreign entity that some semantic model answered at the baseline, and none does now. #}
{% macro broken_relationships(survey) %}
  {% set then, now = dex.key_entities(survey.baseline.definitions), dex.key_entities(survey.definitions) %}
  {% set entities = survey.definitions.values() | selectattr('kind', 'eq', 'entity') %}
  {% set found = [] %}
  {% for entity in entities if entity.element in then and entity.element not in now %}
    {% set what = 'no longer joins to anything: no semantic model has ' ~ entity.element ~ ' as its key' %}
    {% set metrics = dex.metrics_reading(survey.definitions, entity.id) %}
    {% do found.append(dex.definition_finding('broken_relationship', 'high', entity, what, {}, metrics)) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The names of the entities that some semantic model has as its key. #}
{% macro key_entities(definitions) %}
  {% set names = [] %}
  {% for entity in definitions.values() if entity.kind == 'entity' and entity.fields.type != 'foreign' %}
    {% do names.append(entity.name.split('.')[-1]) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# Semantic axis: models that declare another meaning. Declaring more of it is only worth knowing. #}
{% macro declaration_drift(survey) %}
  {% set found = [] %}
  {% for id, old in survey.baseline.nodes.items() if id in survey.nodes %}
    {% set node, was = survey.nodes[id], old.declaration or {} %}
    {% set now = dex.declaration_hashes(node) %}
    {% if now != was %}
      {% set fields = dex.changed_keys(was, now) %}
      {% set severity = 'medium' if fields | select('in', was) | first else 'low' %}
      {% set detail = 'The declaration of ' ~ node.name ~ ' changed in ' ~ dex.listed(fields) ~ '.' %}
      {% do found.append(dex.finding(
        'declaration_changed', severity, node.identifier or node.name, detail, {'fields': fields},
        subject=id, node=id, variant=now,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
