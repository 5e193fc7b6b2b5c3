{# Adds an Ossie or SLayer layer, as the dex command read it, to the survey's nodes, definitions and declarations.
   Its ids carry the vendor, so that they never meet dbt's. #}
{% macro add_native_layer(survey, layer) %}
  {% set datasets = {} %}
  {% for dataset in layer.datasets %}
    {% set parents = dex.native_relation(survey, layer, dataset) %}
    {% set node = dex.native_node(survey, layer, 'semantic_model', dataset, parents) %}
    {% do datasets.update({dataset.name | lower: dict(dataset, node=node.id, model=node.parents | first or none)}) %}
  {% endfor %}

  {% set found = [] %}
  {% for dataset in datasets.values() %}
    {% do found.extend(dex.native_dataset_definitions(layer, datasets, dataset)) %}
    {% for key in dataset['keys'] if dataset.model %}
      {% set grain = {'node': dataset.model, 'columns': key, 'by': 'the dataset ' ~ dataset.name} %}
      {% do survey.declared.grains.append(grain) %}
    {% endfor %}
  {% endfor %}
  {% for metric in layer.metrics %}
    {% do found.append(dex.native_metric(survey, layer, datasets, metric)) %}
  {% endfor %}
  {% for relationship in layer.relationships %}
    {% do found.append(dex.native_relationship(survey, layer, datasets, relationship)) %}
  {% endfor %}

  {% for definition in found %}
    {% set id = definition.id or dex.native_id(layer, definition.kind, definition.name) %}
    {% set reads = definition.reads | unique | list %}
    {% do survey.definitions.update({id: dict(definition, id=id, layer=layer.vendor, reads=reads)}) %}
  {% endfor %}
{% endmacro %}


{# The definitions of a dataset and of its fields. #}
{% macro native_dataset_definitions(layer, datasets, dataset) %}
  {% set home = {'node': dataset.node, 'model': dataset.model} %}
  {% set keys = dataset['keys'] | map('join', ', ') | sort %}
  {% set found = [dict(
    home,
    kind='semantic_model',
    name=dataset.name,
    reads=[],
    columns=dataset['keys'] | sum(start=[]) | unique | list,
    fields=dex.flatten_fields({'source': dataset.source, 'keys': keys, 'agg_time_dimension': dataset.time}),
  )] %}
  {% for field in dataset.fields %}
    {% set uses = dex.native_uses(layer, datasets, field.uses) %}
    {% do found.append(dict(
      uses,
      kind='dimension',
      name=dataset.name ~ '.' ~ field.name,
      element=field.name,
      columns=field.columns,
      reads=[dataset.node] + uses.reads,
      fields=dex.flatten_fields({'expr': field.expr, 'type': 'time' if field.is_time else none}),
      **home
    )) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro native_metric(survey, layer, datasets, metric) %}
  {% set uses = dex.native_uses(layer, datasets, metric.uses) %}
  {% for name in metric.metrics %}
    {% do uses.reads.append(dex.native_id(layer, 'metric', name)) %}
  {% endfor %}
  {% set node = dex.native_node(survey, layer, 'metric', metric, uses.reads | select('in', survey.nodes) | list) %}
  {{ return(dict(
    uses,
    id=node.id,
    node=node.id,
    kind='measure' if 'metrics' in layer.unavailable else 'metric',
    name=metric.name,
    fields=dex.flatten_fields({'expr': metric.expr}),
  )) }}
{% endmacro %}


{% macro native_id(layer, kind, name) %}
  {{ return(kind ~ '.' ~ layer.vendor ~ ':' ~ name) }}
{% endmacro %}


{% macro native_node(survey, layer, kind, element, parents, place={}) %}
  {% set id = dex.native_id(layer, kind, element.name) %}
  {% set raw = dict(
    place, name=element.name, package_name=layer.vendor, original_file_path=element.path, fqn=[], config={}, columns={},
  ) %}
  {% do survey.nodes.update({id: {
    'id': id,
    'kind': kind,
    'name': element.name,
    'external': false,
    'meta': {},
    'settings': survey.settings,
    'parents': parents,
    'children': [],
    'raw': raw,
    'identifier': dex.identifier_of(place.database, place.schema, place.identifier) if place else none,
  }}) %}
  {% for parent in parents %}
    {% do survey.nodes[parent].children.append(id) %}
  {% endfor %}
  {{ return(survey.nodes[id]) }}
{% endmacro %}


{# [the id of the node that has a dataset's relation]: the project's own if it has one. Empty for a query. #}
{% macro native_relation(survey, layer, dataset) %}
  {% if not dataset.relation %}
    {{ return([]) }}
  {% endif %}
  {% set parts = [target.get('database'), target.schema][:3 - dataset.relation | length] + dataset.relation %}
  {% set identifier = dex.identifier_of(*parts[-3:]) | lower %}
  {% for node in survey.nodes.values() if node.identifier and node.identifier | lower == identifier %}
    {{ return([node.id]) }}
  {% endfor %}
  {% set place = dict(zip(['database', 'schema', 'identifier'], parts[-3:])) %}
  {{ return([dex.native_node(survey, layer, 'relation', dataset, [], place).id]) }}
{% endmacro %}


{# What names in datasets come to: {reads: ids of definitions, elsewhere: [{model, columns}], missing: words}. #}
{% macro native_uses(layer, datasets, uses) %}
  {% set found = {'reads': [], 'elsewhere': [], 'missing': []} %}
  {% for use in uses %}
    {% set dataset = datasets.get(use.dataset | lower) %}
    {% set spellings = [use.name, use.name | lower, use.name | upper] %}
    {% set field = dataset.fields | selectattr('name', 'in', spellings) | first if dataset else none %}
    {% do found.reads.append(dataset.node) if dataset else found.missing.append('the dataset ' ~ use.dataset) %}
    {% if field %}
      {% do found.reads.append(dex.native_id(layer, 'dimension', dataset.name ~ '.' ~ field.name)) %}
    {% elif dataset and use.name != '*' and layer.vendor == 'slayer' %}
      {% do found.missing.append('the declared column ' ~ dataset.name ~ '.' ~ use.name) %}
    {% elif dataset and use.name != '*' %}
      {% do found.elsewhere.append({'model': dataset.model, 'columns': [use.name]}) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro native_relationship(survey, layer, datasets, given) %}
  {% set child, parent = datasets.get(given.child | lower, {}), datasets.get(given.parent | lower, {}) %}
  {% set ends = [
    {'model': child.get('model'), 'columns': given.columns},
    {'model': parent.get('model'), 'columns': given.parent_columns},
  ] %}
  {% set missing = [] %}
  {% for name in [given.child, given.parent] if name | lower not in datasets %}
    {% do missing.append('the dataset ' ~ name) %}
  {% endfor %}

  {% set is_joinable = ends[0].model and ends[1].model and given.columns | length == given.parent_columns | length %}
  {% if is_joinable and given.cardinality not in ['many_to_many', 'unknown'] %}
    {% set many, one = ends | reverse | list if given.cardinality == 'one_to_many' else ends %}
    {% do survey.declared.joins.append({
      'child': many.model,
      'columns': many.columns,
      'parent': one.model,
      'parent_columns': one.columns,
      'by': 'the relationship ' ~ given.name,
    }) %}
  {% endif %}

  {{ return({
    'kind': 'relationship',
    'name': given.name,
    'node': child.get('node') or dex.native_node(survey, layer, 'relationship', given, []).id,
    'reads': [],
    'elsewhere': ends,
    'missing': missing,
    'fields': dex.flatten_fields({
      'from': given.child,
      'from_columns': given.columns | join(', '),
      'to': given.parent,
      'to_columns': given.parent_columns | join(', '),
      'cardinality': given.cardinality,
    }),
  }) }}
{% endmacro %}


{# The vendors of the layers that only one of the baseline and the survey has read, and that cannot be compared. #}
{% macro uncompared_layers(survey) %}
  {% set definitions = survey.baseline.get('definitions', {}).values() %}
  {% set then = definitions | selectattr('layer') | map(attribute='layer') | unique | list %}
  {% set now = survey.layers | list %}
  {{ return(now | reject('in', then) | list + ([] if survey.reads_layers else then)) }}
{% endmacro %}


{# The layer that `semantic.vendor` names, in numbers. `unavailable` are the kinds that its format lacks. #}
{% macro semantic_summary(survey, definitions, options) %}
  {% set vendor, kinds = options.vendor or 'dbt', [] %}
  {% for definition in definitions.values() if (definition.layer or 'dbt') == vendor %}
    {% do kinds.append(definition.kind) %}
  {% endfor %}
  {{ return({
    'vendor': vendor, 'semantic_model_count': kinds.count('semantic_model'), 'metric_count': kinds.count('metric'),
    'measure_count': kinds.count('measure'), 'unavailable': survey.layers.get(vendor, {}).get('unavailable', []),
  } if kinds else none) }}
{% endmacro %}
