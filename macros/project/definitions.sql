{# The semantic layer in a form that belongs to no vendor, as {id: definition}. A definition has
   `kind`, `name`, `fields` (its meaning, as flat text), `reads` (ids of other definitions), the dbt
   `node` that holds it, and for those on a relation, that relation's `model` and the `columns` used. #}
{% macro read_definitions(nodes) %}
  {% set found = [] %}
  {% for node in nodes.values() if node.kind == 'semantic_model' %}
    {% do found.extend(dex.semantic_model_definitions(node, nodes)) %}
  {% endfor %}
  {% set elements = {} %}
  {% for element in found if element.element is defined %}
    {% set same_name = elements.setdefault(element.kind ~ '.' ~ element.element, []) %}
    {% do same_name.append(element.kind ~ '.' ~ element.name) %}
  {% endfor %}
  {% for node in nodes.values() if node.kind in ['metric', 'saved_query'] %}
    {% do found.append(dex.metric_definition(node, nodes, elements)) %}
  {% endfor %}

  {% set definitions = {} %}
  {% for definition in found %}
    {% do definition.update({'id': definition.kind ~ '.' ~ definition.name}) %}
    {% do definitions.update({definition.id: definition}) %}
  {% endfor %}
  {{ return(definitions) }}
{% endmacro %}


{% macro semantic_model_definitions(node, nodes) %}
  {% set raw, model = node.raw, node.parents | first or none %}
  {% set default_time = (raw.defaults or {}).get('agg_time_dimension') %}
  {% set found = [{
    'kind': 'semantic_model', 'name': raw.name, 'node': node.id, 'model': model, 'columns': [], 'reads': [],
    'fields': dex.flatten_fields({
      'model': nodes[model].name if model else none,
      'agg_time_dimension': default_time,
      'primary_entity': raw.primary_entity,
    }),
  }] %}
  {% for kind, elements in [['entity', raw.entities], ['dimension', raw.dimensions], ['measure', raw.measures]] %}
    {% for element in elements %}
      {% set expression = element.expr or element.name %}
      {% set time = (element.agg_time_dimension or default_time) if kind == 'measure' %}
      {% set meaning = {'expr': expression} %}
      {% for key in ['type', 'agg', 'agg_params', 'agg_time_dimension', 'non_additive_dimension', 'type_params'] %}
        {% do meaning.update({key: element.get(key)}) %}
      {% endfor %}
      {% do found.append({
        'kind': kind,
        'name': raw.name ~ '.' ~ element.name,
        'element': element.name,
        'node': node.id,
        'model': model,
        'column': dex.bare_column(expression),
        'columns': dex.columns_in(expression),
        'reads': ['semantic_model.' ~ raw.name] + (['dimension.' ~ raw.name ~ '.' ~ time] if time else []),
        'fields': dex.flatten_fields(meaning),
      }) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A metric or a saved query. `elements` maps `measure.revenue` to the ids of definitions so named. #}
{% macro metric_definition(node, nodes, elements) %}
  {% set raw = node.raw %}
  {# dbt derives input_measures from the other fields. #}
  {% set parameters = dict(raw.get('type_params') or raw.query_params, input_measures=none) %}
  {% set fields = dex.flatten_fields(dict(
    parameters, type=dex.metric_type(raw), filter=raw.get('filter'), time_granularity=raw.get('time_granularity'),
  )) %}
  {# In a filter, `Dimension('order__ordered_at__day')` reads `ordered_at`: entities come before it, a grain after. #}
  {% set grain = '(?:__(?:hour|day|week|month|quarter|year))?' %}
  {% set dimension_call = "dimension \\( '(?:\\w+?__)*?((?:(?!__)\\w)+)" ~ grain ~ "'" %}
  {% set reads, unresolved = [], [] %}
  {% for parent in node.parents if nodes[parent].kind == 'metric' %}
    {% do reads.append('metric.' ~ nodes[parent].name) %}
  {% endfor %}
  {% for path, value in fields.items() %}
    {% if path.endswith('measure.name') %}
      {% do reads.extend(elements.get('measure.' ~ value, [])) %}
    {% endif %}
    {% for name in modules.re.findall(dimension_call, value) if name != 'metric_time' %}
      {% if 'dimension.' ~ name in elements %}
        {% do reads.extend(elements['dimension.' ~ name]) %}
      {% else %}
        {% do unresolved.append(name) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% set definition = {
    'kind': node.kind,
    'name': raw.name,
    'node': node.id,
    'fields': fields,
    'unresolved': unresolved | unique | list,
  } %}

  {# In dbt 1.12's embedded form there are no measures, and a simple metric reads columns itself. #}
  {% set embedded = parameters.get('metric_aggregation_params') if not parameters.get('measure') %}
  {% for parent in node.parents if embedded and nodes[parent].kind == 'semantic_model' %}
    {% do reads.append('semantic_model.' ~ nodes[parent].name) %}
    {% do definition.update({
      'model': nodes[parent].parents | first or none,
      'columns': dex.columns_in(parameters.expr or raw.name),
    }) %}
  {% endfor %}
  {{ return(dict(definition, reads=reads | unique | sort)) }}
{% endmacro %}


{# Nested settings as {'a.b': text}. What is empty or off is left out: dbt adds such defaults over time. #}
{% macro flatten_fields(value) %}
  {% set flat = {} %}
  {% set queue = value.items() | list %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set path, item = queue[position] %}
    {% if item is mapping and 'where_filters' in item %}
      {% do queue.append([path, item.where_filters | map(attribute='where_sql_template') | join(' and ')]) %}
    {% elif item is mapping %}
      {% for key, inner in item.items() %}
        {% do queue.append([path ~ '.' ~ key, inner]) %}
      {% endfor %}
    {% elif item is sequence and item is not string %}
      {% for inner in item %}
        {% do queue.append([path ~ '.' ~ loop.index, inner]) %}
      {% endfor %}
    {% elif item or item is sameas 0 %}
      {% set text = item | string %}
      {% do flat.update({path: text | lower if text.isidentifier() else dex.canonical_code(text)}) %}
    {% endif %}
  {% endfor %}
  {{ return(dict(flat | dictsort)) }}
{% endmacro %}
