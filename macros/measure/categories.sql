{# Whether a measured column holds a short list of repeated labels. Periods and loads gain labels by nature. #}
{% macro is_category(relation, column, settings, is_dimension) %}
  {# The number of values is an estimate, and may be a third too high. #}
  {% set most_values = settings.max_categories * 1.5 %}
  {% if dex.is_flagged(column) or not column.distinct or column.distinct > most_values %}
    {{ return(false) }}
  {% endif %}
  {% set words = dex.name_words(column.name) %}
  {% set identifiers = 'id|key|uuid|guid|sku' %}
  {% set periods = 'date|month|week|quarter|year|period|at|on' %}
  {% set loads = 'batch|run|invocation|load|version|file|filename' %}
  {% set ever_new = '(^|_)(' ~ [identifiers, periods, loads] | join('|') ~ ')$|(^|_)(dbt|etl)_' %}
  {% set has_labels = column.family in ['text', 'boolean'] and not modules.re.search(ever_new, words) %}
  {% set has_codes = column.family == 'integer' and dex.names_a_code(column.name) %}
  {% set values_repeat = relation.rows - column.nulls >= 2 * column.distinct %}
  {{ return((has_labels or has_codes) and (is_dimension or values_repeat)) }}
{% endmacro %}


{% macro names_a_code(name) %}
  {% set coded = '(^|_)(status|state|type|kind|category|tier|code)$' %}
  {{ return(modules.re.search(coded, dex.name_words(name)) is not none) }}
{% endmacro %}


{# The probe for {salted hash: rows} of a column's values, commonest first, at most `limit` of them. #}
{% macro category_probe(survey, relation, column, limit, into=none) %}
  {% set grouped = '(select ' ~ dex.as_text(survey.dialect, column) ~ ' as v, count(*) as n from ' ~ relation.sql
    ~ ' where ' ~ column.sql ~ ' is not null group by 1 order by 2 desc, 1 limit ' ~ limit | int ~ ') as g' %}
  {{ return(dex.probe(
    survey, [relation], [dex.counts_field(survey, column if into is none else into, 'categories')],
    '(select ' ~ dex.label_hash(survey, 'v') ~ ' as label, n from ' ~ grouped ~ ') as t',
  )) }}
{% endmacro %}


{# The SQL for a text's salted hash, which stands for it outside the warehouse. #}
{% macro label_hash(survey, name) %}
  {% set known = survey.dialect.setdefault('label_hashes', {}) %}
  {% if name not in known %}
    {% set salted = dbt.concat([dex.text_literal(survey.salt), name]) %}
    {% set hash = survey.dialect.hash % salted if survey.dialect.hash else dbt.hash(salted) | trim %}
    {% do known.update({name: 'substring(' ~ hash ~ ', 1, 10)'}) %}
  {% endif %}
  {{ return(known[name]) }}
{% endmacro %}


{# The probe for a column's exact number of values. #}
{% macro cardinality_probe(survey, relation, column) %}
  {% set count = 'count(distinct ' ~ dex.as_text(survey.dialect, column) ~ ')' %}
  {{ return(dex.probe(survey, [relation], [[column, 'cardinality', 'count', count]], relation.sql)) }}
{% endmacro %}


{# {identifier: {column name: its categorical dimensions}}. #}
{% macro dimension_columns(survey) %}
  {% set found = {} %}
  {% set dimensions = survey.definitions.values() | selectattr('kind', 'eq', 'dimension') %}
  {% for dimension in dimensions if dimension.fields.type == 'categorical' and dimension.model %}
    {% set relation = survey.relations.get(survey.nodes[dimension.model].identifier) %}
    {% set column = relation and dimension.column and dex.find_column(relation, dimension.column) %}
    {% if column %}
      {% do found.setdefault(relation.identifier, {}).setdefault(column.name, []).append(dimension) %}
    {% elif not dimension.column and dex.in_scope(survey, dimension.id) %}
      {% set why = 'The dimension is an expression; the columns that it reads are watched instead.' %}
      {% do survey.suppressed.update({'values of ' ~ dimension.name: why}) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
