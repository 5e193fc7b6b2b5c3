{# The columns that may hold a case's segment, its relation's first and then its parents'. Each is {name, column, sql},
   where `sql` gives its text. One of a parent also has its `join`. #}
{% macro segment_candidates(survey, relation, case) %}
  {% set most_candidates = 60 %}
  {% set symptom, candidates = case.symptom, [] %}
  {% for column in relation.columns.values() if column.name not in symptom.own %}
    {% if symptom.only == column.name or (not symptom.only and dex.may_be_segment(survey, relation, column, symptom)) %}
      {% set candidate = {'name': column.name, 'column': column, 'sql': dex.as_text(survey.dialect, column)} %}
      {% do candidates.append(candidate) if not dex.is_flagged(column) %}
    {% endif %}
  {% endfor %}
  {% if dex.compares_with_baseline(case) %}
    {% set counted = [] %}
    {% for candidate in candidates if dex.baseline_categories(survey, relation.identifier, candidate.name) %}
      {% do counted.append(candidate) %}
    {% endfor %}
    {{ return(counted) }}
  {% endif %}

  {% for join in dex.joins_to_parents(survey, relation) if not symptom.only %}
    {% set alias = 'dex_parent' ~ loop.index %}
    {% set is_the_fault = join.own | selectattr('name', 'in', symptom.own) | list %}
    {% for column in join.parent.columns.values() if column not in join.theirs and not is_the_fault %}
      {% if not dex.is_flagged(column) and dex.may_be_segment(survey, join.parent, column, symptom) %}
        {% do candidates.append({
          'name': join.parent.name ~ '.' ~ column.name,
          'column': column,
          'sql': alias ~ '_' ~ loop.index,
          'join': dict(join, alias=alias),
        }) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% if candidates | length > most_candidates %}
    {% set why = 'Only the first ' ~ most_candidates ~ ' of ' ~ candidates | length ~ ' columns were tried.' %}
    {% do survey.suppressed.update({'some segments of ' ~ relation.identifier: why}) %}
  {% endif %}
  {{ return(candidates[:most_candidates]) }}
{% endmacro %}


{# A key has no segments. A period or a load has no history, which only a test of each row can do without. #}
{% macro may_be_segment(survey, relation, column, symptom) %}
  {% set before = survey.baseline.get('relations', {}).get(relation.identifier) %}
  {% set is_key = before and column.name in dex.proven_keys(before) %}
  {% set lacks_history = symptom.measure != 'test' and dex.names_a_period_or_load(column.name) %}
  {% set has_codes = dex.is_identifier(column) or (column.family == 'integer' and dex.names_a_code(column.name)) %}
  {% set has_labels = has_codes or column.family in ['text', 'boolean'] %}
  {{ return(has_labels and not is_key and not lacks_history) }}
{% endmacro %}


{# Rows that are missing from no known period can be compared only with the baseline's counts of each label. #}
{% macro compares_with_baseline(case) %}
  {{ return(case.symptom.measure == 'count' and not (case.window and case.clock)) }}
{% endmacro %}


{# The joins that bring in the candidates of parents. A key with rows that disagree has no value. #}
{% macro parent_joins_sql(survey, candidates) %}
  {% set joins = [] %}
  {% for alias, group in candidates | selectattr('join') | groupby('join.alias') %}
    {% set join, values = group[0].join, [] %}
    {% for candidate in group %}
      {% set text = dex.as_text(survey.dialect, candidate.column) %}
      {% set agreed = 'case when min(' ~ text ~ ') = max(' ~ text ~ ') then min(' ~ text ~ ') end' %}
      {% do values.append(agreed ~ ' as ' ~ candidate.sql) %}
    {% endfor %}
    {% do joins.append(dex.lookup_sql(survey, join.own, join.parent, join.theirs, alias, values)) %}
  {% endfor %}
  {{ return(joins | join('\n')) }}
{% endmacro %}
