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
  {% set bound = upto | int if column.family == 'integer' else survey.dialect.timestamp % dex.text_literal(upto) %}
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


{# What lies below the models that a mart plan changes. #}
{% macro mart_reach(survey, ids) %}
  {{ return(dex.reach_of_nodes(survey, ids)) }}
{% endmacro %}
