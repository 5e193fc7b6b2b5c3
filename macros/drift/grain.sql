{# Grain axis: a proven key with duplicates, and a declared grain that does not hold. #}
{% macro key_drift(survey) %}
  {% set found = [] %}
  {% for identifier, now in survey.relations.items() if not now.unreadable %}
    {% for grain in now.grains if grain.duplicates %}
      {% set before = survey.baseline.relations.get(identifier, {}).get('grains', []) | selectattr('columns', 'eq', grain.columns) | first %}
      {% set declared = dex.declared_grains(survey, now) | selectattr('columns', 'eq', grain.columns) | first %}
      {% set data = {
        'columns': grain.columns, 'row_count': grain.rows, 'duplicate_rows': grain.duplicates, 'null_rows': grain.null_rows,
        'duplicate_rows_before': before.duplicates if before else none,
      } %}
      {% set name = grain.columns | join(', ') %}
      {% if before and dex.is_proven(before) %}
        {% do found.append(dex.finding(
          'key_lost_uniqueness', 'high', identifier, dex.key_name(grain) ~ ' was unique, and now has ' ~ dex.duplicates_in(grain) ~ '.', data, column=name, columns=grain.columns,
        )) %}
      {% elif declared %}
        {% do found.append(dex.finding(
          'declared_grain_not_unique', 'medium' if declared.warn_only else 'high', identifier,
          dex.key_name(grain) ~ ' is declared unique by ' ~ declared.by ~ ', but has ' ~ dex.duplicates_in(grain) ~ '.', data, column=name, columns=grain.columns,
        )) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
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
      {% set severity = 'high' if rise >= settings.orphans_high else 'medium' if rise >= settings.orphans_medium else 'low' %}
      {% do found.append(dex.finding(
        'join_orphans_increased', severity, now.child,
        dex.counted(now.orphans) ~ ' of ' ~ dex.counted(now.rows, 'row') ~ ' (' ~ dex.percent(now.orphans / now.rows) ~ ') find no ' ~ parent
          ~ ' for their ' ~ column ~ ', up from ' ~ dex.counted(before.orphans) ~ '.',
        dict(sides, orphans_before=before.orphans, orphans_after=now.orphans), column=column, columns=now.columns, parent=now.parent, variant=[now.parent, severity],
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
        dict(sides, fanout_before=fanout_was | round(6), fanout_after=fanout | round(6)), column=column, columns=now.columns, parent=now.parent, variant=[now.parent, severity],
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
