{# What to measure of a raw table: each possible watermark, the `key` if one is given, and the `watermark`
   whose rows are compared between two probes. #}
{% macro open_probe(survey, relation, key, watermark) %}
  {% set asked = {} %}
  {% for name in key + ([watermark] if watermark else []) %}
    {% do asked.update({name: dex.find_column(relation, name) or dex.refuse('request', relation.name ~ ' has no column `' ~ name ~ '`.')}) %}
  {% endfor %}
  {% set given, times = asked.get(watermark), ['date', 'timestamp', 'instant'] %}
  {% if given and (given.family not in times + ['integer'] or (given.pii and not given.cleared)) %}
    {% do dex.refuse('request', '`' ~ watermark ~ '` cannot be a watermark: it must be a time or a whole number, and not personal data.') %}
  {% endif %}
  {% set marks, probes, chosen = [], [], given or relation.columns.get((dex.choose_watermark(survey, relation) or {}).get('name')) %}
  {% for column in relation.columns.values() if column == given or (column.family in times and (column.cleared or not column.pii)) %}
    {% set value, mark = dex.watermark_sql(survey, column), {'column': column.name} %}
    {# A day's grace, since a timestamp with no zone may be in any. #}
    {% set tomorrow = survey.dialect.timestamp % dex.text_literal((dex.utc_now() + modules.datetime.timedelta(days=1)).isoformat(' ')) %}
    {% set is_future = value ~ ' > ' ~ tomorrow if column.family in times else '1 = 0' %}
    {% do marks.append(mark) %}
    {% do probes.append(dex.probe(survey, [relation], [
      [mark, 'rows', 'count', 'count(*)'],
      [mark, 'nulls', 'count', 'count(*) - count(' ~ value ~ ')'],
      [mark, 'future', 'count', 'count(case when ' ~ is_future ~ ' then 1 end)'],
      [mark, 'values', 'count', 'case when min(' ~ value ~ ') = max(' ~ value ~ ') then 1 else 2 end'],
      [mark, 'newest', 'text', 'max(case when not (' ~ is_future ~ ') then ' ~ value ~ ' end)'],
    ], relation.sql)) %}
  {% endfor %}
  {% set names = [] %}
  {% for name in key %}
    {% do names.append(asked[name].name) %}
  {% endfor %}
  {% do probes.append(dex.grain_probe(survey, relation, names)) if names %}
  {{ return({'probes': probes, 'marks': marks, 'key': relation.grains[-1] if names else none, 'watermark': chosen.name if chosen else none}) }}
{% endmacro %}


{# The time column that is likeliest to move when a row changes; none if there is none. #}
{% macro choose_watermark(survey, relation) %}
  {% set ranked, declared = [], dex.declared_clock(survey, relation) %}
  {% for column in relation.columns.values() if column.family in ['date', 'timestamp', 'instant'] and (column.cleared or not column.pii) %}
    {% do ranked.append([not dex.is_moving_time(column.name), column != declared, loop.index, column]) %}
  {% endfor %}
  {{ return((ranked | min)[-1] if ranked else none) }}
{% endmacro %}


{% macro watermark_sql(survey, column) %}
  {{ return(column.sql if column.family == 'integer' else dex.clock_sql(survey, column).time) }}
{% endmacro %}


{# The rows before the watermark `upto`, which a load would not read again, dealt by their key
   into at most 65,536 buckets. For each: its rows, a digest
   of their keys and watermarks, and one of all their values. None where dex has no hash. #}
{% macro bucket_sql(survey, relation, key, watermark, upto) %}
  {% set scratch, hashes, mark = dex.scratch_sql(), [], relation.columns[watermark] %}
  {% for names in [key, key + [watermark], relation.columns] if scratch %}
    {% set values = [] %}
    {% for name in names %}
      {% do values.append(dex.as_text(survey.dialect, relation.columns[name])) %}
    {% endfor %}
    {% do hashes.append(scratch.hash % values | join(', ')) %}
  {% endfor %}
  {{ return(
    'select mod(abs(k), 65536) as bucket, count(*) as n, sum(mod(abs(m), 1000000007)) as marks, sum(mod(abs(v), 1000000007)) as contents'
    ~ ' from (select ' ~ hashes[0] ~ ' as k, ' ~ hashes[1] ~ ' as m, ' ~ hashes[2] ~ ' as v from ' ~ relation.sql
    ~ ' where ' ~ dex.watermark_sql(survey, mark) ~ ' < ' ~ (upto | int if mark.family == 'integer' else survey.dialect.timestamp % dex.text_literal(upto))
    ~ ') as t group by 1' if scratch else none
  ) }}
{% endmacro %}


{# Why a measured watermark would lose rows, as sentences. #}
{% macro watermark_faults(mark) %}
  {% set name, faults = mark.column, [] %}
  {% do faults.append(name ~ ' is null in ' ~ dex.counted(mark.nulls, 'row') ~ '.') if mark.nulls %}
  {% do faults.append(name ~ ' is in the future in ' ~ dex.counted(mark.future, 'row') ~ '.') if mark.future %}
  {% do faults.append(name ~ ' has one value in all ' ~ dex.counted(mark.rows, 'row') ~ '.') if mark['values'] == 1 and mark.rows > 1 %}
  {% do faults.append(name ~ ' did not move in at least ' ~ dex.counted(mark.unmarked, 'row') ~ ' that changed.') if mark.unmarked %}
  {% do faults.append(name ~ ' was already passed by at least ' ~ dex.counted(mark.late, 'row') ~ ' that came later.') if mark.late %}
  {{ return(faults) }}
{% endmacro %}
