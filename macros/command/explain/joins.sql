{# The rows of a join's own side that find no match, or several. #}
{% macro join_symptom(survey, relation, lead) %}
  {% set join = dex.join_of_lead(survey, lead) %}
  {% set child, parent = survey.relations.get(join.child), survey.relations.get(join.parent) %}
  {% if not child or not parent or child.unreadable or parent.unreadable %}
    {{ return(none) }}
  {% endif %}
  {% set own, theirs = dex.columns_named(child, join.columns), dex.columns_named(parent, join.parent_columns) %}
  {% if none in own + theirs %}
    {{ return(none) }}
  {% endif %}

  {% set matches = survey.dialect.nullable % dex.matches_sql(survey, parent, theirs | map(attribute='name') | list) %}
  {% set lookup = dex.lookup_sql(survey, own, parent, theirs, 'dex_other', [matches ~ ' as dex_matches']) %}
  {% if lead.code in ['join_cardinality_exceeded', 'row_fanout', 'aggregate_inflated'] %}
    {% set test = 'dex_matches > 1' %}
  {% elif lead.code == 'row_loss' %}
    {% set test = 'dex_matches is null' %}
  {% else %}
    {% set test = 'dex_matches is null and ' ~ dex.has_key_sql(own) %}
  {% endif %}
  {{ return({
    'measure': 'test',
    'identifier': child.identifier,
    'source': child.sql ~ ' as t\n' ~ lookup,
    'test': test,
    'own': own | map(attribute='name') | list,
  }) }}
{% endmacro %}


{# The join that a finding is about: a declared one, or one in a model that matches whole stored columns. Else {}. #}
{% macro join_of_lead(survey, lead) %}
  {% if lead.data.to_dataset %}
    {{ return(dex.join_of(lead.identifier, lead.columns, lead.data.to_dataset, lead.data.to_columns)) }}
  {% endif %}
  {% for join in survey.analyses.get(lead.node, {}).get('joins', []) if join.number == lead.join %}
    {% set own = dex.stored_key(survey, join.key | map(attribute='kept') | list) %}
    {% set theirs = dex.stored_key(survey, join.key | map(attribute='other') | list) %}
    {% if own and theirs and join.other_whole and not join.by_range and not join.as_of %}
      {{ return(dex.join_of(own.identifier, own.columns, theirs.identifier, theirs.columns)) }}
    {% endif %}
  {% endfor %}
  {{ return({}) }}
{% endmacro %}


{# {identifier, columns} if each part of one side of a join's key is one stored column of the same relation. #}
{% macro stored_key(survey, parts) %}
  {% set relations, columns = [], [] %}
  {% for part in parts %}
    {{ return(none) if part.stored | length != 1 }}
    {% set relation, column = part.stored[0] %}
    {% do relations.append(relation) %}
    {% do columns.append(column) %}
  {% endfor %}
  {% set identifier = survey.spellings.get(relations[0]) if relations | unique | list | length == 1 else none %}
  {{ return({'identifier': identifier, 'columns': columns} if identifier else none) }}
{% endmacro %}


{# A left join from `t` to one row for each key of the parent, which holds `aggregates`. Every name that it adds
   starts with `dex_`, so the columns of `t` need no qualifier. #}
{% macro lookup_sql(survey, own, parent, theirs, alias, aggregates) %}
  {% set groups, keys, conditions = [], [], [] %}
  {% for left, right in zip(own, theirs) %}
    {% set cast, key = dex.key_cast(survey.dialect, left, right), alias ~ '_key' ~ loop.index %}
    {% do groups.append(cast % right.sql) %}
    {% do keys.append(cast % right.sql ~ ' as ' ~ key) %}
    {% do conditions.append(cast % ('t.' ~ left.sql) ~ ' = ' ~ key) %}
  {% endfor %}
  {{ return(
    'left join (\n  select ' ~ (keys + aggregates) | join(', ') ~ '\n  from ' ~ parent.sql
    ~ '\n  group by ' ~ groups | join(', ') ~ '\n) as ' ~ alias ~ ' on ' ~ conditions | join(' and ')
  ) }}
{% endmacro %}


{# The watched joins that lead from a relation to a parent, as {own, parent, theirs}. One that is declared on a model
   also serves the relations above and below it that hold the same column. #}
{% macro joins_to_parents(survey, relation) %}
  {% set by_root, joins = {}, {} %}
  {% for column in relation.columns.values() %}
    {% do by_root.setdefault(dex.copied_from(survey, relation.identifier, column.name), column) %}
  {% endfor %}
  {% for join in dex.watched_joins(dict(survey, suppressed={}, warnings=[])).values() %}
    {% set own, parent = [], survey.relations[join.parent] %}
    {% for name in join.columns %}
      {% do own.append(by_root.get(dex.copied_from(survey, join.child, name))) %}
    {% endfor %}
    {% set is_its_own_key = dex.copied_from(survey, join.parent, join.parent_columns[0]) in by_root %}
    {% if none not in own and not is_its_own_key and not parent.unreadable and join.parent not in survey.excluded %}
      {% set theirs = dex.columns_named(parent, join.parent_columns) %}
      {% do joins.setdefault(join.parent, {'own': own, 'parent': parent, 'theirs': theirs}) %}
    {% endif %}
  {% endfor %}
  {{ return(joins.values() | list) }}
{% endmacro %}


{# (relation, column), in lower case, of the furthest column that this one is an unchanged copy of. #}
{% macro copied_from(survey, identifier, name) %}
  {% set node = survey.owners.get(identifier) %}
  {% set copies = survey.analyses.get(node.id, {}).get('copies', {}) if node else {} %}
  {% for output, (key, column) in copies.items() if output | lower == name | lower and key != identifier | lower %}
    {{ return(dex.copied_from(survey, survey.spellings.get(key, key), column)) }}
  {% endfor %}
  {{ return((identifier | lower, name | lower)) }}
{% endmacro %}
