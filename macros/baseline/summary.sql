{# The baseline for a person, whose diff shows what a new snapshot accepts. Its figures are so round that an ordinary
   day moves few of them. dex never reads it. #}
{% macro summary_lines(baseline, accepted) %}
  {% set records = dex.baseline_records(baseline) %}
  {% set lines_under = {} %}
  {% for column in records.columns %}
    {% set rows = baseline.relations[column.relation].rows %}
    {% do lines_under.setdefault(column.relation, []).append(dex.column_summary(column, rows)) %}
  {% endfor %}
  {% for join in records.joins %}
    {% do lines_under.setdefault(join.child, []).append(dex.join_summary(join)) %}
  {% endfor %}

  {% set lines = [
    '# Written by dex from snapshot.json, for review. Figures are rounded.',
    'The baseline of ' ~ baseline.project ~ ' on ' ~ baseline.target.name ~ ', taken at ' ~ baseline.created_at,
  ] %}
  {% for finding in accepted if finding.severity != 'low' %}
    {% do lines.append(dex.accepted_summary(finding)) %}
  {% endfor %}
  {% for relation in records.relations %}
    {% do lines.append(dex.relation_summary(relation)) %}
    {% for line in dex.key_summaries(relation) + lines_under.get(relation.identifier, []) %}
      {% do lines.append('  ' ~ line) %}
    {% endfor %}
  {% endfor %}
  {% for node in records.nodes %}
    {% do lines.append(dex.node_summary(node)) %}
  {% endfor %}
  {% for definition in records.definitions %}
    {% do lines.append(definition.id ~ ': ' ~ dex.short_mark(definition.fields)) %}
  {% endfor %}
  {{ return(dex.plain_lines(lines)) }}
{% endmacro %}


{# One bad day hardly moves the figures of a whole table, so what a snapshot accepted is named too. #}
{% macro accepted_summary(finding) %}
  {% set place = finding.identifier ~ (' (' ~ finding.column ~ ')' if finding.column else '') %}
  {{ return('It accepted a ' ~ finding.severity ~ ' finding: ' ~ finding.code ~ ' in ' ~ place) }}
{% endmacro %}


{% macro relation_summary(relation) %}
  {% set facts = [relation.type] %}
  {% if relation.unreadable %}
    {% do facts.append('unreadable') %}
  {% elif relation.rows is number %}
    {% do facts.append(dex.counted(dex.roughly(relation.rows, 2), 'row')) %}
  {% else %}
    {% do facts.append('not measured') %}
  {% endif %}
  {% do facts.append('dated by ' ~ relation.clock.column) if relation.clock %}
  {{ return(relation.identifier ~ ': ' ~ facts | join(', ')) }}
{% endmacro %}


{% macro key_summaries(relation) %}
  {% set lines = [] %}
  {% for grain in relation.grains if grain.duplicates is number %}
    {% set state = dex.rough_share(grain.duplicates, grain.rows) ~ ' duplicates' if grain.duplicates else 'unique' %}
    {% do lines.append('key (' ~ grain.columns | join(', ') ~ '): ' ~ state) %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{% macro column_summary(column, rows) %}
  {# What is typical of fewer values would tell one of them. #}
  {% set least_values = 10 %}
  {% set facts = [column.type] %}
  {% do facts.append('not null') if not column.nullable %}
  {% do facts.append('personal data') if dex.is_flagged(column) %}
  {% do facts.append(dex.rough_share(column.nulls, rows) ~ ' null') if column.nulls %}
  {% do facts.append(dex.rough_share(column.blanks, rows) ~ ' blank') if column.blanks %}
  {% do facts.append(dex.rough_share(column.negatives, rows) ~ ' negative') if column.negatives %}
  {% if column.log_mean is number and column.nonzero >= least_values %}
    {% do facts.append('typically ' ~ dex.rounded(dex.roughly(dex.exponential(column.log_mean), 1))) %}
  {% endif %}
  {% if column.categories %}
    {% set labels = column.categories | sort %}
    {% do facts.append(dex.counted(labels | length, 'value') ~ ' ' ~ dex.short_mark(labels)) %}
  {% endif %}
  {{ return(column.name ~ ': ' ~ facts | join(', ')) }}
{% endmacro %}


{% macro join_summary(join) %}
  {% set facts = [dex.rough_share(join.orphans, join.rows) ~ ' orphans' if join.orphans else 'no orphans'] %}
  {% do facts.append('repeats rows') if join.joined > join.rows %}
  {{ return('join (' ~ join.columns | join(', ') ~ ') to ' ~ join.parent ~ ': ' ~ facts | join(', ')) }}
{% endmacro %}


{% macro node_summary(node) %}
  {% set facts = [] %}
  {% for part in ['code', 'macros', 'vars', 'declaration'] if node[part] %}
    {% do facts.append(part ~ ' ' ~ dex.short_mark(node[part])) %}
  {% endfor %}
  {# A config that reads the clock has a new value on each day, so how it is written stands for it. #}
  {% do facts.append('config ' ~ dex.short_mark(dict(node.config, **(node.clock_config or {})))) if node.config %}
  {% do facts.append(dex.counted(node.tests | length, 'test') ~ ' ' ~ dex.short_mark(node.tests)) if node.tests %}
  {{ return(node.id ~ (': ' ~ facts | join(', ') if facts else '')) }}
{% endmacro %}


{# A few characters that change when the value does. #}
{% macro short_mark(value) %}
  {{ return('#' ~ dex.digest(tojson(value, sort_keys=true))[:6]) }}
{% endmacro %}


{% macro roughly(number, digits) %}
  {% set rounded = dex.significant_text(number, digits) | float %}
  {{ return(rounded | int if number is integer else rounded) }}
{% endmacro %}


{% macro rough_share(part, whole) %}
  {% set share = part / [whole, part] | max %}
  {% if share == 1 %}
    {{ return('all') }}
  {% elif share > 0.9 %}
    {{ return('over 90%') }}
  {% endif %}
  {{ return('under 1%' if share < 0.01 else dex.percent(dex.roughly(share, 1))) }}
{% endmacro %}


{# A line with more than printable ASCII is escaped as in JSON. An operation cannot choose a file's encoding. #}
{% macro plain_lines(lines) %}
  {% set plain = [] %}
  {% for line in lines %}
    {% do plain.append(tojson(line)[1:-1] if modules.re.search('[^ -~]', line) else line) %}
  {% endfor %}
  {{ return(plain) }}
{% endmacro %}
