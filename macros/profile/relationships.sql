{# Relationships among profiled `datasets`: those declared, then those inferred. `copies` holds the
   [identifier, column] pairs that lineage shows to be copies of another column; only originals are matched. #}
{% macro find_relationships(survey, datasets, copies, by_overlap) %}
  {% set edges, parents, by_name = {}, [], {} %}
  {% for id, join in dex.declared_joins(survey).items() %}
    {% do edges.update({id: dict(join, kind='declared', confidence=1.0)}) %}
  {% endfor %}
  {% for dataset in datasets %}
    {% for column in dataset.columns if [column.name] in dataset.candidate_keys and (column.is_identifier or dataset.grain == [column.name])
      and column.family != 'date' and (dataset.identifier, column.name) not in copies %}
      {% set parent = {'relation': survey.relations[dataset.identifier], 'column': column} %}
      {% do parents.append(parent) %}
      {% for name, confidence in dex.names_for_key(parent.relation, column, dataset.grain == [column.name]) %}
        {% do by_name.setdefault(name, []).append([confidence, parent]) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}

  {% for dataset in datasets %}
    {% set relation = survey.relations[dataset.identifier] %}
    {% for column in dataset.columns if column.family in ['integer', 'decimal', 'text', 'uuid'] and (dataset.identifier, column.name) not in copies
      and not (column.is_unique and dex.names_own_rows(relation, column.name)) %}
      {% set named = dex.parent_by_name(relation, column, by_name) %}
      {% for confidence, parent in ([named] if named else []) %}
        {% do dex.add_edge(edges, relation, column, parent, confidence) %}
      {% else %}
        {% for parent in (dex.parents_by_shape(relation, column, parents) if by_overlap else []) %}
          {% do dex.add_edge(edges, relation, column, parent, 0) %}
        {% endfor %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(edges.values() | list) }}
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
  {% do names.append([key, 0.85 if dex.names_own_rows(relation, column.name) else 0.75]) if not generic and is_grain %}
  {% do names.extend([[entity ~ '_id', 0.7], [entity, 0.7]]) if is_grain %}
  {{ return(names) }}
{% endmacro %}


{# [confidence, parent], or none. A name may start with a role, as in `billing_customer_id`. Of equal
   parents the nearest wins: in the same schema, then with the same prefix. #}
{% macro parent_by_name(relation, column, by_name) %}
  {% set words, scored = dex.name_words(column.name).split('_'), [] %}
  {% if words | join('_') in ['parent_id', 'manager_id'] %}
    {% set words = [dex.entity_of(relation.name), 'id'] %}
  {% endif %}
  {% for start in range(words | length if column.is_identifier else 1) %}
    {% for confidence, parent in by_name.get(words[start:] | join('_'), []) if parent.column is not sameas column %}
      {% set alike = (parent.column.family in ['text', 'uuid']) == (column.family in ['text', 'uuid']) %}
      {% set twins = column.is_unique and parent.column.name == column.name and not dex.names_own_rows(parent.relation, column.name) %}
      {% do scored.append([
        (confidence - (0.15 if start else 0) - (0 if alike else 0.25)) | round(2),
        parent.relation.schema == relation.schema, parent.relation.name[:3] == relation.name[:3], -(scored | length), parent,
      ]) if (alike or column.is_identifier) and not twins %}
    {% endfor %}
  {% endfor %}
  {{ return([(scored | max)[0], (scored | max)[-1]] if scored else none) }}
{% endmacro %}


{# Keys that a column's values could be among. Small integers overlap by accident, so they prove nothing. #}
{% macro parents_by_shape(relation, column, parents) %}
  {% set found = [] %}
  {% for parent in parents if (column.distinct_count or 0) > 1 and not column.is_unique and parent.column.family == column.family %}
    {% set key = parent.column %}
    {% if column.distinct_count <= key.distinct_count * 1.3 and (
      (column.is_identifier and column.min_value is number and key.min_value is number and 1000 < key.min_value <= column.min_value and column.max_value <= key.max_value)
      or column.family == 'uuid'
      or (column.mean_length and key.mean_length >= 5 and (column.mean_length / key.mean_length - 1) | abs <= 0.1)
    ) %}
      {% do found.append([parent.relation.schema != relation.schema, key.distinct_count, loop.index, parent]) %}
    {% endif %}
  {% endfor %}
  {{ return((found | sort | map('last') | list)[:8]) }}
{% endmacro %}


{% macro list_overlaps(survey) %}
  {% set probes = [] %}
  {% for edge in survey.edges if dex.can_join(survey, edge) %}
    {% do probes.append(dex.join_probe(survey, edge)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# The edges as published. Measuring verifies an edge, or drops an inferred one that mostly misses. #}
{% macro publish_relationships(survey) %}
  {% set published, explained = [], {} %}
  {% for edge in survey.edges %}
    {% set measured = survey.joins.get(edge.id, {}) %}
    {% set orphans = measured.orphans / measured.rows if measured.rows else none %}
    {% set verified = orphans is number and orphans <= (0.1 if edge.confidence else 0.02) %}
    {% if edge.kind == 'declared' or (edge.confidence and (orphans or 0) <= 0.5) or (verified and (edge.child, edge.columns[0]) not in explained) %}
      {% do explained.setdefault((edge.child, edge.columns[0])) %}
      {% do published.append({
        'from_dataset': edge.child, 'from_columns': edge.columns, 'to_dataset': edge.parent, 'to_columns': edge.parent_columns, 'kind': edge.kind,
        'confidence': edge.confidence if orphans is none or edge.kind == 'declared'
          else (((0.99 if edge.confidence else 0.9) if verified else edge.confidence) * (1 - orphans)) | round(2),
        'verified': verified, 'orphan_fraction': orphans | round(9) if orphans is number else none,
      }) %}
    {% endif %}
  {% endfor %}
  {{ return(published) }}
{% endmacro %}
