{# Mutants that change a model's rows and need no parser. Each has the SQL that goes `around` any relation
   with the model's columns. #}
{% macro output_mutants(job, subject) %}
  {% set columns = subject.baseline.columns.values() | list %}
  {% set mutants = dex.row_mutants(subject, columns) %}
  {% for column in columns %}
    {% set line = dex.line_of_output(subject.source, column.name) %}
    {% set shown = '`' ~ column.name ~ '`' %}
    {% for operator, value, defect, rule, test in dex.column_defects(job, subject, column) %}
      {% set items = [] %}
      {% for other in columns %}
        {% do items.append((value ~ ' as ' if other is sameas column else '') ~ other.sql) %}
      {% endfor %}
      {% do mutants.append({
        'operator': operator,
        'scope': none,
        'column': column.name,
        'line': line,
        'before': column.sql,
        'after': value,
        'defect': shown ~ ' ' ~ defect ~ '.',
        'rule': column.name ~ '_' ~ rule,
        'suggested_test': test % shown,
        'around': ['select ' ~ items | join(', ') ~ ' from ', ' as t'],
      }) %}
    {% endfor %}
  {% endfor %}
  {{ return(mutants) }}
{% endmacro %}


{# The two mutants that lose rows and repeat them. #}
{% macro row_mutants(subject, columns) %}
  {% set names = columns | map(attribute='sql') | join(', ') %}
  {% set sortable = columns | rejectattr('family', 'in', ['json', 'nested', 'other']) | map(attribute='sql') | list %}
  {% set order = 'order by ' ~ sortable | join(', ') if sortable else '' %}
  {% set numbered = 'select t.*, row_number() over (' ~ order ~ ') as dex_row from ' %}
  {% set line = dex.line_of_output(subject.source, none) %}
  {% set shared = {'scope': none, 'column': none, 'line': line, 'before': 'every row, once'} %}
  {% set lost = {
    'operator': 'rows_lost',
    'after': 'every second row',
    'defect': 'Half of the rows are lost.',
    'rule': 'keeps_every_row',
    'suggested_test': "a test that the row count equals its parent's, or a unit test",
    'around': ['select ' ~ names ~ ' from (' ~ numbered, ' as t) as t where mod(dex_row, 2) = 0'],
  } %}
  {% set duplicated = {
    'operator': 'rows_duplicated',
    'after': 'every row, twice',
    'defect': 'Every row is there twice.',
    'rule': 'repeats_no_row',
    'suggested_test': 'a `unique` test on the grain',
    'around': ['select t.* from ', ' as t cross join (select 1 as dex_copy union all select 2) as dex_copies'],
  } %}
  {{ return([dict(shared, **lost), dict(shared, **duplicated)]) }}
{% endmacro %}


{# [operator, new value, defect, rule, test] for each defect that suits a column. All keep its type. #}
{% macro column_defects(job, subject, column) %}
  {% set value = column.sql %}
  {% set cast = dex.cast_sql(job.survey.dialect, '%s', column.type.replace('%', '%%')) %}
  {% set value_test = 'a unit test that expects a value of %s' %}
  {% set typed_null = 'case when 1 = 0 then ' ~ value ~ ' end' %}
  {% set unknown_text = "'?' || " ~ value %}
  {% set found = [['column_nulled', typed_null, 'is always null', 'is_filled', 'a `not_null` test on %s']] %}
  {% if dex.is_foreign_key(job, subject, column) %}
    {% if column.family == 'uuid' %}
      {% set orphan = dbt.hash(value) %}
    {% else %}
      {% set orphan = unknown_text if column.family == 'text' else '-1 - ' ~ value %}
    {% endif %}
    {% set test = 'a `relationships` test on %s' %}
    {% do found.append(['orphaned_key', cast % orphan, 'holds keys that match nothing', 'finds_its_parent', test]) %}
  {% elif column.family == 'boolean' %}
    {% set defect = 'is the opposite of what it should be' %}
    {% do found.append(['column_negated', 'not ' ~ value, defect, 'is_set_correctly', value_test]) %}
  {% elif column.family in ['integer', 'decimal', 'float'] and not dex.is_identifier(column) %}
    {% set negated = cast % ('0 - ' ~ value) %}
    {% set rescaled = cast % (value ~ ' / 100.0') %}
    {% set range_test = 'a test of the range of %s, or a unit test' %}
    {% do found.append(['column_negated', negated, 'has the wrong sign', 'keeps_its_sign', range_test]) %}
    {% do found.append(['column_rescaled', rescaled, 'is 100 times too small', 'keeps_its_scale', value_test]) %}
  {% elif column.family == 'text' and column.type != 'ENUM' and dex.holds_categories(job, subject, column) %}
    {% set unknown = cast % unknown_text %}
    {% set test = 'an `accepted_values` test on %s' %}
    {% do found.append(['unknown_category', unknown, 'holds unknown categories', 'keeps_its_categories', test]) %}
  {% endif %}
  {{ return(found) }}
{% endmacro %}


{# A column on either side of a declared join, or one named as another entity's key. #}
{% macro is_foreign_key(job, subject, column) %}
  {% if column.family not in ['text', 'uuid', 'integer', 'decimal'] or column.type == 'ENUM' %}
    {{ return(false) }}
  {% endif %}
  {% for join in job.survey.declared.joins %}
    {% set as_child = join.columns if join.child == subject.id else [] %}
    {% set as_parent = join.parent_columns if join.parent == subject.id else [] %}
    {% for name in as_child + as_parent if dex.find_column(subject.baseline, name) is sameas column %}
      {{ return(true) }}
    {% endfor %}
  {% endfor %}
  {% set is_named_as_key = modules.re.search('_(id|key|uuid|sk|fk)$', dex.name_words(column.name)) %}
  {{ return(is_named_as_key and not dex.names_own_rows(subject, column.name)) }}
{% endmacro %}


{# Text with a few values that repeat, or with a list of accepted ones. #}
{% macro holds_categories(job, subject, column) %}
  {% for test in subject.tests if not test.downstream %}
    {% set generic = graph.nodes[test.id].get('test_metadata') %}
    {% set lists_values = generic and generic.name == 'accepted_values' %}
    {% if lists_values and dex.find_column(subject.baseline, generic.kwargs.column_name) is sameas column %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {% set is_few = 0 < column.distinct <= job.survey.nodes[subject.id].settings.max_categories %}
  {% set repeats = column.distinct < subject.baseline.rows - column.nulls %}
  {{ return(is_few and repeats) }}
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
