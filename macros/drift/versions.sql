{# Relations that hold a snapshot's history. Their findings are declared with the other keys', in grain.sql and
   declared_keys.sql. This rule only keeps dbt's bookkeeping out of the values axis. #}
{% macro versions_rule() %}
  {{ return({'axis': 'values', 'judges': [], 'stages': ['forget_version_statistics'], 'findings': {}}) }}
{% endmacro %}


{# Versions end and keys are deleted by nature, so the columns that record it have no usual values. #}
{% macro forget_version_statistics(survey) %}
  {% for relation in dex.readable_relations(survey) %}
    {% set validity = dex.validity_of(survey, relation) %}
    {% for column in ([validity.valid_to, validity.is_deleted] if validity else []) if column %}
      {% do column.pop('nulls', none) %}
      {% do column.pop('categories', none) %}
    {% endfor %}
  {% endfor %}
  {{ return([]) }}
{% endmacro %}


{# Grain axis: a key with two current rows, or with versions that overlap. #}
{% macro version_drift(survey) %}
  {% set found = [] %}
  {% for relation, key in dex.broken_versioned_keys(survey) %}
    {% if dex.was_proven(survey, relation, key.columns) %}
      {% do found.append(dex.version_finding('key_lost_uniqueness', relation, key)) %}
    {% elif key.is_unique_key %}
      {% do found.append(dex.version_finding('declared_grain_not_unique', relation, key)) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro broken_snapshots(survey) %}
  {% set found = [] %}
  {% for relation, key in dex.broken_versioned_keys(survey) %}
    {% do found.append(dex.version_finding('grain_broken', relation, key)) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# [relation, key] for each. A key that is also declared unique over all rows has that finding already. #}
{% macro broken_versioned_keys(survey) %}
  {% set broken = [] %}
  {% for relation in survey.relations.values() if relation.versioned_keys and not relation.unreadable %}
    {% for key in relation.versioned_keys if key.duplicates or key.overlaps %}
      {% do broken.append([relation, key]) if not dex.declaration_of(survey, relation, key) %}
    {% endfor %}
  {% endfor %}
  {{ return(broken) }}
{% endmacro %}


{% macro version_finding(code, relation, key) %}
  {% if key.duplicates %}
    {% set fault = dex.counted(key.duplicates, 'duplicate') ~ ' in ' ~ dex.counted(key.rows, 'current row') %}
  {% else %}
    {% set fault = dex.counted(key.overlaps, 'version') ~ ' whose validity overlaps the next' %}
  {% endif %}
  {% set detail = dex.key_name(key) ~ ' should have one row at a time, but has ' ~ fault ~ '.' %}
  {% set data = {
    'columns': key.columns,
    'row_count': key.rows,
    'duplicate_rows': key.duplicates,
    'null_rows': key.get('null_rows'),
    'overlapping_versions': key.get('overlaps'),
    'versioned': true,
  } %}
  {{ return(dex.finding(
    code, 'high', relation.identifier, detail, data,
    column=key.columns | join(', '), columns=key.columns,
    variant=dex.digits_in(key.duplicates) if key.duplicates else 'overlap',
  )) }}
{% endmacro %}
