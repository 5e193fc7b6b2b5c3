{% macro grain_rule() %}
  {{ return({
    'axis': 'grain',
    'judges': ['key_drift', 'version_drift', 'join_drift'],
    'stages': ['list_version_checks'],
    'findings': {
      'key_lost_uniqueness': {
        'example': '`sku` was unique, and has 3 duplicates. In a snapshot\'s history, only current rows count',
        'severity': 'High at any size: every join to it multiplies rows',
        'advice': 'Remove the duplicates at their source.',
      },
      'declared_grain_not_unique': {
        'example': 'A `unique` test or a primary entity that did not hold at the baseline either; or a snapshot '
          ~ 'with two current rows, or overlapping versions, for its `unique_key`',
        'severity': 'High, or medium if the test only warns',
        'advice': 'Mend the data or the declaration.',
      },
      'join_cardinality_exceeded': {
        'example': 'A join turns 6,000 rows into 6,750',
        'severity': 'Sums are inflated. High from `fanout_high`',
        'advice': 'Make the parent\'s key unique.',
      },
      'join_orphans_increased': {
        'example': '10% of orders find no customer',
        'severity': 'An inner join drops them. High from `orphans_high`',
        'advice': 'Load the missing parents.',
      },
    },
  }) }}
{% endmacro %}


{# Grain axis: a proven key with duplicates, and a declared grain that does not hold. #}
{% macro key_drift(survey) %}
  {% set found = [] %}
  {% for relation in survey.relations.values() if not relation.unreadable %}
    {% for grain in relation.grains if grain.duplicates and not dex.is_judged_by_version(survey, relation, grain) %}
      {% set declared = dex.declaration_of(survey, relation, grain) %}
      {% if dex.was_proven(survey, relation, grain.columns) %}
        {% set detail = dex.key_name(grain) ~ ' was unique, and now has ' ~ dex.duplicates_in(grain) ~ '.' %}
        {% do found.append(dex.grain_finding('key_lost_uniqueness', 'high', relation, grain, detail)) %}
      {% elif declared %}
        {% do found.append(dex.broken_declaration('declared_grain_not_unique', relation, grain, declared)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Whether these columns were a key at the baseline. #}
{% macro was_proven(survey, relation, names) %}
  {% set grains = survey.baseline.relations.get(relation.identifier, {}).get('grains', []) %}
  {% set before = grains | selectattr('columns', 'eq', names) | first %}
  {{ return(dex.is_proven(before) if before else false) }}
{% endmacro %}


{% macro declaration_of(survey, relation, grain) %}
  {{ return(dex.declared_grains(survey, relation) | selectattr('columns', 'eq', grain.columns) | first or none) }}
{% endmacro %}


{% macro broken_declaration(code, relation, grain, declared) %}
  {% set severity = 'medium' if declared.warn_only else 'high' %}
  {% set detail = dex.key_name(grain) ~ ' is declared unique by ' ~ declared.by
    ~ ', but has ' ~ dex.duplicates_in(grain) ~ '.' %}
  {{ return(dex.grain_finding(code, severity, relation, grain, detail)) }}
{% endmacro %}


{% macro grain_finding(code, severity, relation, grain, detail) %}
  {% set data = {
    'columns': grain.columns,
    'row_count': grain.rows,
    'duplicate_rows': grain.duplicates,
    'null_rows': grain.null_rows,
  } %}
  {{ return(dex.finding(
    code, severity, relation.identifier, detail, data,
    column=grain.columns | join(', '), columns=grain.columns, variant=dex.digits_in(grain.duplicates),
  )) }}
{% endmacro %}


{# As a finding's variant, this brings accepted duplicates back when their count gains a digit. #}
{% macro digits_in(count) %}
  {{ return(count | string | length) }}
{% endmacro %}


{% macro key_name(grain) %}
  {{ return(grain.columns[0] if grain.columns | length == 1 else '(' ~ grain.columns | join(', ') ~ ')') }}
{% endmacro %}


{% macro duplicates_in(grain) %}
  {% set nulls = ' (' ~ dex.counted(grain.null_rows) ~ ' with a null)' if grain.null_rows else '' %}
  {{ return(dex.counted(grain.duplicates, 'duplicate') ~ ' in ' ~ dex.counted(grain.rows, 'row') ~ nulls) }}
{% endmacro %}
