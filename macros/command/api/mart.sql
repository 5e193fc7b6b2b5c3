{# What to measure of a raw table: each possible watermark, the `key` if one is given, and the `watermark`
   whose rows are compared between two probes. #}
{% macro open_probe(survey, relation, key, watermark) %}
  {% set key_names = [] %}
  {% for name in key %}
    {% do key_names.append(dex.probed_column(relation, name).name) %}
  {% endfor %}
  {% set given = dex.probed_column(relation, watermark) if watermark else none %}
  {% set allowed = dex.watermark_candidates(relation, ['date', 'timestamp', 'instant', 'integer']) %}
  {% if given and given not in allowed %}
    {% set rule = 'it must be a time or a whole number, and not personal data' %}
    {% do dex.refuse('request', '`' ~ watermark ~ '` cannot be a watermark: ' ~ rule ~ '.') %}
  {% endif %}
  {% set chosen = given or dex.choose_watermark(survey, relation) %}
  {% set marks, probes = [], [] %}
  {% for column in allowed if column == given or column.family != 'integer' %}
    {% set mark = {'column': column.name} %}
    {% do marks.append(mark) %}
    {% do probes.append(dex.watermark_probe(survey, relation, column, mark)) %}
  {% endfor %}
  {% do probes.append(dex.grain_probe(survey, relation, key_names)) if key_names %}
  {{ return({
    'probes': probes,
    'marks': marks,
    'key': relation.grains[-1] if key_names else none,
    'watermark': chosen.name if chosen else none,
  }) }}
{% endmacro %}


{# The rows before the watermark `upto`, which a load would not read again, grouped by their key's hash into at most
   `buckets`. For each: its rows, a digest of their keys and watermarks, and one of all their values.
   None where dex has no hash. #}
{% macro bucket_sql(survey, relation, key, watermark, upto, buckets) %}
  {% set scratch = dex.scratch_sql() %}
  {% if not scratch %}
    {{ return(none) }}
  {% endif %}
  {% set hashes = [] %}
  {% for alias, names in [['k', key], ['m', key + [watermark]], ['v', relation.columns]] %}
    {% set values = [] %}
    {% for name in names %}
      {% do values.append(dex.as_text(survey.dialect, relation.columns[name])) %}
    {% endfor %}
    {% do hashes.append(scratch.hash % values | join(', ') ~ ' as ' ~ alias) %}
  {% endfor %}
  {% set column = relation.columns[watermark] %}
  {% set bound = upto | int if column.family == 'integer' else dex.time_literal(survey.dialect, upto) %}
  {% set is_loaded = dex.watermark_sql(survey, column) ~ ' < ' ~ bound %}
  {% set rows = 'select ' ~ hashes | join(', ') ~ ' from ' ~ relation.sql ~ ' where ' ~ is_loaded %}
  {# Each hash is reduced first, so that the sums cannot overflow. #}
  {% set prime = 1000000007 %}
  {% set items = [
    'mod(abs(k), ' ~ buckets ~ ') as bucket',
    'count(*) as n',
    'sum(mod(abs(m), ' ~ prime ~ ')) as marks',
    'sum(mod(abs(v), ' ~ prime ~ ')) as contents',
  ] %}
  {{ return('select ' ~ items | join(', ') ~ ' from (' ~ rows ~ ') as t group by 1') }}
{% endmacro %}


{# Why each measured watermark would lose rows, as sentences, by its column. #}
{% macro watermark_faults(marks) %}
  {% set by_column = {} %}
  {% for mark in marks %}
    {% set constant_rows = mark.rows if mark['values'] == 1 and mark.rows > 1 else 0 %}
    {% set faults = [] %}
    {% for rows, wording in [
      [mark.nulls, ' is null in %s.'],
      [mark.future, ' is in the future in %s.'],
      [constant_rows, ' has one value in all %s.'],
      [mark.unmarked, ' did not move in at least %s that changed.'],
      [mark.late, ' was already passed by at least %s that came later.'],
    ] if rows %}
      {% do faults.append(mark.column ~ wording % dex.counted(rows, 'row')) %}
    {% endfor %}
    {% do by_column.update({mark.column: faults}) %}
  {% endfor %}
  {{ return(by_column) }}
{% endmacro %}


{# The config of an incremental model that updates rows by their `key` or, with none, replaces whole periods. #}
{% macro incremental_config(key, period, family) %}
  {{ return(dex.merge_config(key) if key else dex.replace_periods_config(period, family)) }}
{% endmacro %}


{# The probe that fills `counts` for some columns of a relation: its `rows`, their distinct values (`groups`), and the
   same two without the rows where any of the columns is null. #}
{% macro key_counts_probe(survey, relation, names, counts) %}
  {% set columns = dex.probed_columns_sql(relation, names) %}
  {% set is_keyed = 'case when ' ~ columns | join(' is null or ') ~ ' is null then 0 else 1 end' if columns else '1' %}
  {% set group_by = ' group by ' ~ columns | join(', ') if columns else '' %}
  {% set groups = '(select count(*) as n, ' ~ is_keyed ~ ' as is_keyed from ' ~ relation.sql ~ group_by ~ ') as t' %}
  {{ return(dex.probe(survey, [relation], [
    [counts, 'rows', 'count', 'sum(n)'],
    [counts, 'groups', 'count', 'count(*)'],
    [counts, 'keyed_rows', 'count', 'sum(n * is_keyed)'],
    [counts, 'keyed_groups', 'count', 'sum(is_keyed)'],
  ], groups)) }}
{% endmacro %}


{# The probe that fills `counts` with the child's rows that have a key, and those whose key the parent has. #}
{% macro match_counts_probe(survey, child, names, parent, parent_names, counts) %}
  {% set ours = dex.probed_columns_sql(child, names) %}
  {% set theirs = dex.probed_columns_sql(parent, parent_names) %}
  {% set our_items, their_items, equalities = [], [], [] %}
  {% for column in ours %}
    {% do our_items.append(column ~ ' as k' ~ loop.index) %}
    {% do their_items.append(theirs[loop.index0] ~ ' as k' ~ loop.index) %}
    {% do equalities.append('c.k' ~ loop.index ~ ' = p.k' ~ loop.index) %}
  {% endfor %}
  {% set has_key = ours | join(' is not null and ') ~ ' is not null' %}
  {% set children = '(select ' ~ our_items | join(', ') ~ ' from ' ~ child.sql ~ ' where ' ~ has_key ~ ') as c' %}
  {% set parents = '(select distinct 1 as found, ' ~ their_items | join(', ') ~ ' from ' ~ parent.sql ~ ') as p' %}
  {{ return(dex.probe(survey, [child, parent], [
    [counts, 'keyed_rows', 'count', 'count(*)'],
    [counts, 'matched_rows', 'count', 'sum(p.found)'],
  ], children ~ ' left join ' ~ parents ~ ' on ' ~ equalities | join(' and '))) }}
{% endmacro %}


{# What lies below the models that a mart plan changes. #}
{% macro mart_reach(survey, ids) %}
  {{ return(dex.reach_of_nodes(survey, ids)) }}
{% endmacro %}
