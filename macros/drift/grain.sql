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
  {{ return(dex.counted(grain.duplicates, 'duplicate') ~ ' in ' ~ dex.counted(grain.rows, 'row')
    ~ (' (' ~ dex.counted(grain.null_rows) ~ ' with a null)' if grain.null_rows else '')) }}
{% endmacro %}


{# Grain axis: joins that multiply rows more than they did, or leave more of them without a parent. #}
{% macro join_drift(survey) %}
  {% set found = [] %}
  {% for id, now in survey.joins.items() if now.rows %}
    {% set before, settings = survey.baseline.joins[id], dex.settings_of(survey, now.child) %}
    {% set column, parent = now.columns | join(', '), survey.relations[now.parent].name ~ '.' ~ now.parent_columns | join(', ') %}
    {% set sides = {'to_dataset': now.parent, 'to_columns': now.parent_columns, 'row_count': now.rows} %}

    {% set was = before.orphans / before.rows if before.rows else 0 %}
    {% set rise = now.orphans / now.rows - was %}
    {% if now.orphans > before.orphans and (rise >= settings.orphans_medium or not was) %}
      {% set severity = dex.orphan_severity(survey, now.child, rise) %}
      {% do found.append(dex.finding(
        'join_orphans_increased', severity, now.child,
        dex.orphans_in(survey, now) ~ ', up from ' ~ dex.counted(before.orphans) ~ '.',
        dict(sides, orphans_before=before.orphans, orphans_after=now.orphans), column=column, columns=now.columns, parent=now.parent, variant=now.parent,
      )) %}
    {% endif %}

    {% set fanout_was = before.joined / (before.rows - before.orphans) if before.joined else 1 %}
    {% set fanout = now.joined / (now.rows - now.orphans) if now.joined else 1 %}
    {% if fanout > fanout_was * (1 if fanout_was == 1 else 1.1) %}
      {% set severity = 'high' if fanout >= fanout_was * settings.fanout_high else 'medium' %}
      {% do found.append(dex.finding(
        'join_cardinality_exceeded', severity, now.child,
        'Joining ' ~ column ~ ' to ' ~ parent ~ ' turns ' ~ dex.counted(now.rows - now.orphans, 'row') ~ ' into ' ~ dex.counted(now.joined)
          ~ ' (' ~ dex.times(fanout) ~ ', up from ' ~ dex.times(fanout_was) ~ ').',
        dict(sides, fanout_before=fanout_was | round(6), fanout_after=fanout | round(6)), column=column, columns=now.columns, parent=now.parent, variant=now.parent,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro orphan_severity(survey, identifier, share) %}
  {% set settings = dex.settings_of(survey, identifier) %}
  {{ return('high' if share >= settings.orphans_high else 'medium' if share >= settings.orphans_medium else 'low') }}
{% endmacro %}


{% macro orphans_in(survey, join) %}
  {{ return(dex.counted(join.orphans) ~ ' of ' ~ dex.counted(join.rows, 'row') ~ ' (' ~ dex.percent(join.orphans / join.rows) ~ ') find no '
    ~ survey.relations[join.parent].name ~ '.' ~ join.parent_columns | join(', ') ~ ' for their ' ~ join.columns | join(', ')) }}
{% endmacro %}
