{# Mutants that change a model's rows and need no parser. Each has the SQL that goes `around` any relation
   with the model's columns. #}
{% macro output_mutants(job, subject) %}
  {% set columns = subject.baseline.columns.values() | list %}
  {% set names = columns | map(attribute='sql') | join(', ') %}
  {% set order = columns | rejectattr('family', 'in', ['json', 'nested', 'other']) | map(attribute='sql') | join(', ') %}
  {% set whole = {'scope': none, 'column': none, 'line': dex.line_of_output(subject.source, none), 'before': 'every row, once'} %}
  {% set mutants = [
    dict(
      whole, operator='rows_lost', after='every second row', defect='Half of the rows are lost.', rule='keeps_every_row',
      suggested_test='a test that the row count equals its parent\'s, or a unit test',
      around=['select ' ~ names ~ ' from (select t.*, row_number() over (' ~ ('order by ' ~ order if order) ~ ') as dex_row from ', ' as t) as t where mod(dex_row, 2) = 0'],
    ),
    dict(
      whole, operator='rows_duplicated', after='every row, twice', defect='Every row is there twice.', rule='repeats_no_row',
      suggested_test='a `unique` test on the grain',
      around=['select t.* from ', ' as t cross join (select 1 as dex_copy union all select 2) as dex_copies'],
    ),
  ] %}
  {% for column in columns %}
    {% set line = dex.line_of_output(subject.source, column.name) %}
    {% for operator, value, defect, rule, test in dex.column_defects(job, subject, column) %}
      {% set items = [] %}
      {% for other in columns %}
        {% do items.append((value ~ ' as ' if other is sameas column else '') ~ other.sql) %}
      {% endfor %}
      {% do mutants.append({
        'operator': operator, 'scope': none, 'column': column.name, 'line': line, 'before': column.sql, 'after': value,
        'defect': '`' ~ column.name ~ '` ' ~ defect ~ '.', 'rule': column.name ~ '_' ~ rule, 'suggested_test': test % ('`' ~ column.name ~ '`'),
        'around': ['select ' ~ items | join(', ') ~ ' from ', ' as t'],
      }) %}
    {% endfor %}
  {% endfor %}
  {{ return(mutants) }}
{% endmacro %}


{# [operator, new value, defect, rule, test] for each defect that suits a column. All keep its type. #}
{% macro column_defects(job, subject, column) %}
  {% set value, cast = column.sql, job.survey.dialect.cast % ('%s', column.type.replace('%', '%%')) %}
  {% set pins = 'a unit test that expects a value of %s' %}
  {% set found = [['column_nulled', 'case when 1 = 0 then ' ~ value ~ ' end', 'is always null', 'is_filled', 'a `not_null` test on %s']] %}
  {% if dex.is_foreign_key(job, subject, column) %}
    {% set orphan = "'?' || " ~ value if column.family == 'text' else dbt.hash(value) if column.family == 'uuid' else '-1 - ' ~ value %}
    {% do found.append(['orphaned_key', cast % orphan, 'holds keys that match nothing', 'finds_its_parent', 'a `relationships` test on %s']) %}
  {% elif column.family == 'boolean' %}
    {% do found.append(['column_negated', 'not ' ~ value, 'is the opposite of what it should be', 'is_set_correctly', pins]) %}
  {% elif column.family in ['integer', 'decimal', 'float'] and not dex.is_identifier(column) %}
    {% do found.append(['column_negated', cast % ('0 - ' ~ value), 'has the wrong sign', 'keeps_its_sign', 'a test of the range of %s, or a unit test']) %}
    {% do found.append(['column_rescaled', cast % (value ~ ' / 100.0'), 'is 100 times too small', 'keeps_its_scale', pins]) %}
  {% elif column.family == 'text' and column.type != 'ENUM' and dex.holds_categories(job, subject, column) %}
    {% do found.append(['unknown_category', cast % ("'?' || " ~ value), 'holds unknown categories', 'keeps_its_categories', 'an `accepted_values` test on %s']) %}
  {% endif %}
  {{ return(found) }}
{% endmacro %}


{# A column on either side of a declared join, or one named as another entity's key. #}
{% macro is_foreign_key(job, subject, column) %}
  {% if column.family not in ['text', 'uuid', 'integer', 'decimal'] or column.type == 'ENUM' %}
    {{ return(false) }}
  {% endif %}
  {% for join in job.survey.declared.joins %}
    {% for name in (join.columns if join.child == subject.id else []) + (join.parent_columns if join.parent == subject.id else []) %}
      {% if dex.find_column(subject.baseline, name) is sameas column %}
        {{ return(true) }}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(modules.re.search('_(id|key|uuid|sk|fk)$', dex.name_words(column.name)) and not dex.names_own_rows(subject, column.name)) }}
{% endmacro %}


{# Text with a few values that repeat, or with a list of accepted ones. #}
{% macro holds_categories(job, subject, column) %}
  {% for test in subject.tests if not test.downstream %}
    {% set generic = graph.nodes[test.id].get('test_metadata') %}
    {% if generic and generic.name == 'accepted_values' and dex.find_column(subject.baseline, generic.kwargs.column_name) is sameas column %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {% set most = [job.survey.nodes[subject.id].settings.max_categories, subject.baseline.rows - column.nulls - 1] | min %}
  {{ return(0 < column.distinct <= most) }}
{% endmacro %}


{# The last line that gives a column its name, or else mentions it, or else starts a SELECT. #}
{% macro line_of_output(source, name) %}
  {% set lines, word = source.split('\n'), '(?<!\\w)"?' ~ modules.re.escape(name or '') ~ '(?!\\w)' %}
  {% for pattern in (['\\bas\\s+' ~ word, word] if name else []) + ['\\bselect\\b', ''] %}
    {% set search = modules.re.compile('(?i)' ~ pattern).search %}
    {% for line in lines | reverse %}
      {% if search(line.partition('--')[0]) %}
        {{ return(lines | length - loop.index0) }}
      {% endif %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
