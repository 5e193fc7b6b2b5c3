{# Measures keys in relations that hold a snapshot's history. Each goes into the relation's `versioned_keys`, with
   its `columns`, its current `rows`, the `duplicates` among them and, for a snapshot's own key, `overlaps`. #}

{% macro list_version_checks(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) %}
    {% set validity = dex.validity_of(survey, relation) %}
    {% set key = dex.snapshot_key(survey, relation, validity) %}
    {% do relation.update({'versioned_keys': []}) if validity %}
    {% do probes.append(dex.snapshot_key_probe(survey, relation, validity, key)) if key %}
    {% for grain in relation.grains if validity and grain.duplicates != 0 %}
      {% set is_own_key = key and key.columns == grain.columns %}
      {% if not is_own_key and dex.is_judged_by_version(survey, relation, grain) %}
        {% do probes.append(dex.current_rows_probe(survey, relation, validity, grain.columns)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# A key that dex found by itself need hold only among current rows. One that is declared speaks of every row. #}
{% macro is_judged_by_version(survey, relation, grain) %}
  {% set may_repeat = dex.repeats_in_versions(dex.validity_of(survey, relation), grain.columns) %}
  {{ return(may_repeat and not dex.declaration_of(survey, relation, grain)) }}
{% endmacro %}


{# A snapshot's `unique_key` as {columns, expressions}. None for any other relation, or with a note if it cannot
   be measured. #}
{% macro snapshot_key(survey, relation, validity) %}
  {% set owner = survey.owners.get(relation.identifier, {}) %}
  {% if owner.kind != 'snapshot' %}
    {{ return(none) }}
  {% elif not validity %}
    {% do survey.suppressed.update({'versions of ' ~ relation.identifier: 'Its validity columns were not found.'}) %}
    {{ return(none) }}
  {% endif %}

  {% set unique_key = owner.raw.config.unique_key %}
  {% set expressions, names = [], [] %}
  {% for part in ([unique_key] if unique_key is string else unique_key) %}
    {% set column = dex.find_column(relation, part) %}
    {% do expressions.append(column.sql if column else '(' ~ part ~ '\n)') %}
    {% do names.extend([column.name] if column else dex.columns_in(part)) %}
  {% endfor %}
  {% set columns = dex.resolve_columns(survey, relation, names | unique | list, 'its unique_key') %}
  {{ return(none if columns is none else {'columns': columns, 'expressions': expressions}) }}
{% endmacro %}


{# Counts a key's surplus current rows, and its versions that are still valid when the next one begins. #}
{% macro snapshot_key_probe(survey, relation, validity, key) %}
  {% set measured = {'columns': key.columns, 'is_unique_key': true} %}
  {% do relation.versioned_keys.append(measured) %}
  {% set is_current = dex.is_current_sql(survey, validity) %}
  {% set valid_from, valid_to = validity.valid_from.sql, validity.valid_to.sql %}
  {% set by_key = 'partition by ' ~ key.expressions | join(', ') %}
  {% set versions %}
    (select
      case when {{ is_current }} then 1 else 0 end as dex_current,
      row_number() over (
        {{ by_key }} order by case when {{ is_current }} then 0 else 1 end
      ) as dex_place,
      {{ valid_to }} as dex_end,
      min({{ survey.dialect.nullable % valid_from }}) over (
        {{ by_key }} order by {{ valid_from }} rows between 1 following and 1 following
      ) as dex_next_start
    from {{ relation.sql }}
    where {{ is_current }} or {{ valid_to }} > {{ valid_from }}) as t
  {% endset %}
  {% set overlaps = 'dex_next_start is not null and (dex_current = 1 or dex_end > dex_next_start)' %}
  {{ return(dex.probe(survey, [relation], [
    [measured, 'rows', 'count', 'sum(dex_current)'],
    [measured, 'duplicates', 'count', 'sum(case when dex_place > 1 then dex_current else 0 end)'],
    [measured, 'overlaps', 'count', 'sum(case when ' ~ overlaps ~ ' then 1 else 0 end)'],
  ], versions | trim)) }}
{% endmacro %}


{# Counts the duplicates of these columns among the rows that are current, and record no deletion. #}
{% macro current_rows_probe(survey, relation, validity, names) %}
  {% set conditions = [dex.is_current_sql(survey, validity)] %}
  {% if validity.is_deleted %}
    {% set flag = survey.dialect.text % validity.is_deleted.sql %}
    {% do conditions.append("lower(coalesce(" ~ flag ~ ", '')) <> 'true'") %}
  {% endif %}
  {% set current_rows = relation.sql ~ ' where ' ~ conditions | join(' and ') %}
  {% set measured = {'columns': names} %}
  {% do relation.versioned_keys.append(measured) %}
  {{ return(dex.duplicates_probe(survey, relation, measured, current_rows)) }}
{% endmacro %}
