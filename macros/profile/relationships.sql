{# Adds to `edges` those that names suggest and, with `by_overlap`, those that only values could show. #}
{% macro infer_relationships(edges, survey, datasets, copies, by_overlap) %}
  {% set parents, by_name = [], {} %}
  {% for dataset in datasets %}
    {% for column in dataset.columns if [column.name] in dataset.candidate_keys and column.family != 'date' %}
      {% set is_grain = dataset.grain == [column.name] %}
      {% if (column.is_identifier or is_grain) and (dataset.identifier, column.name) not in copies %}
        {% set parent = {'relation': survey.relations[dataset.identifier], 'column': column} %}
        {% do parents.append(parent) %}
        {% for name, confidence in dex.names_for_key(parent.relation, column, is_grain) %}
          {% do by_name.setdefault(name, []).append([confidence, parent]) %}
        {% endfor %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% for dataset in datasets %}
    {% set relation = survey.relations[dataset.identifier] %}
    {% for column in dataset.columns if column.family in ['integer', 'decimal', 'text', 'uuid'] %}
      {% set is_own_key = column.is_unique and dex.names_own_rows(relation, column.name) %}
      {% if not is_own_key and (dataset.identifier, column.name) not in copies %}
        {% set named = dex.parent_by_name(relation, column, by_name) %}
        {% if named %}
          {% do dex.add_edge(edges, relation, column, named.parent, named.confidence) %}
        {% elif by_overlap %}
          {% for parent in dex.parents_by_shape(relation, column, parents) %}
            {% do dex.add_edge(edges, relation, column, parent, 0) %}
          {% endfor %}
        {% endif %}
      {% endif %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{% macro add_edge(edges, relation, column, parent, confidence) %}
  {% set join = dex.join_of(relation.identifier, [column.name], parent.relation.identifier, [parent.column.name]) %}
  {% do edges.setdefault(join.id, dict(join, kind='inferred', confidence=confidence)) %}
{% endmacro %}


{# [name, confidence] for what a column that refers to this key would be called. #}
{% macro names_for_key(relation, column, is_grain) %}
  {% set entity, key = dex.entity_of(relation.name), dex.name_words(column.name) %}
  {% set generic = key in ['id', 'key', 'code', 'uuid', 'number', 'no', 'name', 'ref', 'pk'] %}
  {% set names = [[entity ~ '_' ~ key, 0.85], [entity ~ key, 0.8]] if generic or key == 'sku' else [] %}
  {% if is_grain and not generic %}
    {% do names.append([key, 0.85 if dex.names_own_rows(relation, column.name) else 0.75]) %}
  {% endif %}
  {% do names.extend([[entity ~ '_id', 0.7], [entity, 0.7]]) if is_grain %}
  {{ return(names) }}
{% endmacro %}


{# {confidence, parent}, or none. A name may start with a role, as in `billing_customer_id`. Of equal
   parents the nearest wins: in the same schema, then with the same prefix. #}
{% macro parent_by_name(relation, column, by_name) %}
  {% set role_penalty, type_penalty = 0.15, 0.25 %}
  {% set words, scored = dex.name_words(column.name).split('_'), [] %}
  {% if words | join('_') in ['parent_id', 'manager_id'] %}
    {% set words = [dex.entity_of(relation.name), 'id'] %}
  {% endif %}
  {% for start in range(words | length if column.is_identifier else 1) %}
    {% for confidence, parent in by_name.get(words[start:] | join('_'), []) if parent.column is not sameas column %}
      {% set alike = (parent.column.family in ['text', 'uuid']) == (column.family in ['text', 'uuid']) %}
      {% set shares_its_key = column.is_unique and parent.column.name == column.name %}
      {% set twins = shares_its_key and not dex.names_own_rows(parent.relation, column.name) %}
      {% if (alike or column.is_identifier) and not twins %}
        {% set score = dex.to_places(confidence - (role_penalty if start else 0) - (0 if alike else type_penalty), 2) %}
        {% set same_schema = parent.relation.schema == relation.schema %}
        {% set same_prefix = parent.relation.name[:3] == relation.name[:3] %}
        {% do scored.append([score, same_schema, same_prefix, -(scored | length), parent]) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return({'confidence': (scored | max)[0], 'parent': (scored | max)[-1]} if scored else none) }}
{% endmacro %}


{# Keys that a column's values could be among. Small integers and short texts overlap by accident. #}
{% macro parents_by_shape(relation, column, parents) %}
  {% if (column.distinct_count or 0) <= 1 or column.is_unique %}
    {{ return([]) }}
  {% endif %}
  {% set small_integer, short_text, most_tried = 1000, 5, 8 %}
  {# Distinct counts may be estimates, and mean lengths are of different rows. #}
  {% set count_slack, length_slack = 1.3, 0.1 %}
  {% set found = [] %}
  {% for parent in parents if parent.column.family == column.family %}
    {% set key = parent.column %}
    {% set has_ranges = column.is_identifier and column.min_value is number and key.min_value is number %}
    {% set starts_within = has_ranges and key.min_value > small_integer and key.min_value <= column.min_value %}
    {% set is_within = starts_within and column.max_value <= key.max_value %}
    {% set has_lengths = column.mean_length and (key.mean_length or 0) >= short_text %}
    {% set is_as_long = has_lengths and (column.mean_length / key.mean_length - 1) | abs <= length_slack %}
    {% set is_few_enough = column.distinct_count <= key.distinct_count * count_slack %}
    {% if is_few_enough and (is_within or is_as_long or column.family == 'uuid') %}
      {% do found.append([parent.relation.schema != relation.schema, key.distinct_count, loop.index, parent]) %}
    {% endif %}
  {% endfor %}
  {{ return((found | sort | map('last') | list)[:most_tried]) }}
{% endmacro %}


{% macro list_overlaps(survey) %}
  {% set probes = [] %}
  {% for edge in survey.edges if dex.can_join(survey, edge) %}
    {% do probes.append(dex.join_probe(survey, edge)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# `orphans` is the share of rows with no parent; none if unmeasured. With no name to go on, fewer are allowed. #}
{% macro publish_edge(edge, orphans) %}
  {% set most_orphans, verified_confidence = (0.1, 0.99) if edge.confidence else (0.02, 0.9) %}
  {% set verified = orphans is number and orphans <= most_orphans %}
  {% set confidence = edge.confidence %}
  {% if orphans is not none and edge.kind != 'declared' %}
    {% set confidence = dex.to_places((verified_confidence if verified else confidence) * (1 - orphans), 2) %}
  {% endif %}
  {{ return({
    'from_dataset': edge.child, 'from_columns': edge.columns,
    'to_dataset': edge.parent, 'to_columns': edge.parent_columns,
    'kind': edge.kind, 'confidence': confidence, 'verified': verified,
    'orphan_fraction': dex.to_places(orphans, 9) if orphans is number else none,
  }) }}
{% endmacro %}
