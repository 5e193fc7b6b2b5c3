{# Flags by declaration and by name every column that has no flag yet. What the dex command added to the last
   baseline, from lineage and from `pii_overrides`, holds for an operation too. The command sets `cleared` on
   every column, and works inherited flags out again. #}
{% macro flag_by_name(survey, relations) %}
  {% do dex.flag_declared(survey, relations) %}
  {% set last_baseline = survey.baseline or survey.replaced_baseline %}
  {% for relation in relations %}
    {% set known = last_baseline.get('relations', {}).get(relation.identifier, {}).get('columns', {}) %}
    {% for name, column in relation.columns.items() if 'pii' not in column %}
      {% set before = known.get(name, {}) %}
      {% set is_worked_out_again = 'cleared' in column and 'from' in (before.get('pii') or {}) %}
      {% set earlier = none if is_worked_out_again else before.get('pii') %}
      {% do column.update({'pii': dex.personal_by_name(relation, column) or earlier}) %}
    {% endfor %}
    {% for name, column in relation.columns.items() %}
      {% do column.setdefault('cleared', known.get(name, {}).get('cleared')) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# Flags by shape, for the dex command, which then follows the flags through lineage. #}
{% macro flag_measured(survey) %}
  {% for relation in dex.readable_relations(survey) %}
    {% for column in relation.columns.values() if column.shapes or column.min is integer %}
      {% do dex.flag_by_shape(relation, column) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# Drops all that would tell a flagged column's values, from a survey and from the baseline that it is held against.
   A column may have been flagged since that baseline was taken. #}
{% macro withhold_flagged(survey) %}
  {% set earlier = survey.baseline.get('relations', {}) %}
  {% do dex.flag_declared(survey, survey.relations.values() | list) if earlier %}
  {% do dex.withhold_new_pivoted_names(survey) if earlier and survey.axes is defined %}
  {% for identifier, relation in survey.relations.items() %}
    {% set before = earlier.get(identifier) %}
    {% for column in relation.columns.values() | selectattr('pii') | rejectattr('cleared') %}
      {% set old = before.columns.get(column.name) if before else none %}
      {# An operation learns of an override only from the baseline. #}
      {% if 'cleared' in column or not (old and old.cleared) %}
        {% do dex.forget_column_values(relation, column) %}
        {% do old.update({'pii': column.pii, 'cleared': none}) if old %}
        {% do dex.forget_column_values(before, old) if old %}
      {% endif %}
    {% endfor %}
    {% if relation.withheld_columns %}
      {% set why = 'Their names are cell values, as after a pivot.' %}
      {% do survey.suppressed.update({'some columns of ' ~ identifier: why}) %}
      {% do dex.keep_columns(before, relation.columns) if before %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# A pivot turns cell values into column names. Where those may be personal, this takes the columns out of
   `relations`, so that no command can store or print them. With `every_pivot`, it does so whatever the values. #}
{% macro withhold_value_names(relations, every_pivot=false) %}
  {% set models = dex.models_below_pivots(every_pivot) %}
  {% if models %}
    {% set pivoted, codes = {}, [] %}
    {% for raw in models %}
      {% do pivoted.update({dex.identifier_of(raw.database, raw.schema, raw.alias) | lower: true}) %}
      {% do codes.extend(dex.codes_above(raw) + raw.columns | list) %}
    {% endfor %}
    {% do dex.withhold_unwritten_names(relations, pivoted, codes | unique | join(' ')) %}
  {% endif %}
  {% for relation in relations.values() if modules.re.search('@|[0-9]{3}', relation.columns | join(' ')) %}
    {% do dex.withhold_columns(relation, dex.names_of_personal_shape(relation)) %}
  {% endfor %}
{% endmacro %}


{# The same for one relation, from the SQL that made it and the names of its `inputs`' `flagged` columns. #}
{% macro withhold_traced_pivot(relation, inputs, code, flagged) %}
  {% set keys = dex.pivot_keys(code) %}
  {% set is_below = inputs.values() | selectattr('withheld_columns') | list %}
  {% if is_below or (keys and dex.may_be_personal(keys, [code], flagged)) %}
    {% set key = relation.identifier | lower %}
    {% do dex.withhold_unwritten_names(dict(inputs, **{key: relation}), [key], code) %}
  {% endif %}
{% endmacro %}


{# A query's column names, with those that its `code` does not spell out masked. #}
{% macro mask_pivoted_names(names, code) %}
  {% set masked = [] %}
  {% for name in names %}
    {% do masked.append(name if dex.mentions(code, name) else '(withheld)') %}
  {% endfor %}
  {{ return(masked) }}
{% endmacro %}


{# [identifier, SQL] for each statement that would count the personal shapes in a survey's relations. #}
{% macro screening_statements(survey) %}
  {% set statements = [] %}
  {% for probe in dex.list_shape_screens(survey) %}
    {% do statements.append([probe.reads[0], dex.batch_sql([probe])]) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}
