{# Readies the warehouse for a review's scratch relations. Returns the database that will hold their schemas. #}
{% macro open_review_scratch() %}
  {% set scratch = dex.scratch_sql() %}
  {% if not scratch %}
    {% do dex.refuse('prerequisite', 'dex cannot make a review\'s scratch tables on ' ~ adapter.type() ~ '.') %}
  {% endif %}
  {% do dex.require_dev_target() if not scratch.review_database %}
  {% for sql in scratch.get('review_setup', []) %}
    {% do dex.execute_sql(sql) %}
  {% endfor %}
  {{ return(scratch.review_database or target.get('database') or none) }}
{% endmacro %}


{# Returns the schema as SQL. #}
{% macro create_review_schema(survey, database, schema) %}
  {% set word = dex.scratch_sql().get('schema_word', 'schema') %}
  {% set name = dex.schema_sql(database, schema) %}
  {% do dex.execute_and_commit(survey, 'create ' ~ word ~ ' ' ~ name) %}
  {{ return(name) }}
{% endmacro %}


{% macro drop_review_schema(survey, database, schema) %}
  {% set scratch = dex.scratch_sql() %}
  {% set drop = 'drop ' ~ scratch.get('schema_word', 'schema') ~ ' if exists ' %}
  {% set name = dex.schema_sql(database, schema) %}
  {% do dex.execute_and_commit(survey, drop ~ name ~ scratch.get('cascade', ' cascade')) %}
{% endmacro %}


{# Makes the table `name` from a SELECT. `header` has the statements that must go before it. #}
{% macro create_review_table(survey, name, sql, header) %}
  {% set create = dex.scratch_sql().get('create_table', 'create table %(name)s as (\n%(sql)s\n)') %}
  {% do dex.execute_and_commit(survey, (header + [create % {'name': name, 'sql': sql}]) | join(';\n')) %}
{% endmacro %}


{# {name: column} of the scratch table `name`, which is in the schema `schema`. Both are given as SQL. #}
{% macro review_table_columns(survey, schema, name) %}
  {{ return(dex.columns_in_scratch(survey.dialect, dex.scratch_sql(), schema, name)) }}
{% endmacro %}


{# For each column of a table with one row, its value as a literal of its own type. #}
{% macro literals_of_row(survey, name, columns) %}
  {% set texts, literals = [], [] %}
  {% for column in columns.values() %}
    {% do texts.append(survey.dialect.text % column.sql) %}
  {% endfor %}
  {% set row = dex.fetch_rows('select ' ~ dex.packed_sql(survey.dialect, texts) ~ ' from ' ~ name)[0][0] %}
  {% for column, text in zip(columns.values(), row.split('|')) %}
    {% do literals.append(dex.cast_sql(survey.dialect, dex.text_literal(text), column.type)) %}
  {% endfor %}
  {{ return(literals) }}
{% endmacro %}


{# {condition, since} that keeps a source's newest `days`; none if a window does not apply to it. #}
{% macro window_of_source(survey, relation, days) %}
  {% set column = dex.window_column(survey, relation) %}
  {{ return(dex.newest_days(survey, relation, column, days) if column else none) }}
{% endmacro %}


{# {status, failures} of a data test. #}
{% macro run_data_test(survey, sql, config) %}
  {% set test, result = dex.test_sql(sql, config), {} %}
  {% set fields = [[result, 'failures', 'count', test.failures], [result, 'status', 'text', test.outcome]] %}
  {% do dex.run_batch([dex.probe(survey, [], fields, test.rows)]) %}
  {{ return(result) }}
{% endmacro %}


{# The same for a unit test, whose `sql` gives the model's `columns`. #}
{% macro run_unit_test(survey, unit, columns) %}
  {{ return(dex.run_data_test(survey, dex.unit_test_sql({'survey': survey}, unit, unit.sql, columns), {})) }}
{% endmacro %}


{# Whether the table `name` keeps the enforced contract of the model `id`. A foreign key is left to the tests. #}
{% macro keeps_contract(survey, id, name) %}
  {% set enforces = dex.scratch_sql().enforces | reject('eq', 'foreign_key') | list %}
  {% set contract = dex.read_contract({'scratch': {'enforces': enforces}}, survey.nodes[id].raw) %}
  {% if not contract %}
    {{ return(true) }}
  {% endif %}
  {% set violations = dex.contract_sql({'contract': contract, 'scratch': name}) %}
  {{ return(dex.run_data_test(survey, violations, {}).status == 'pass') }}
{% endmacro %}


{# Readies one side's survey to verify the nodes `ids`. `results` are by the id of a node or a test. #}
{% macro open_side_verification(survey, ids, results) %}
  {% do survey.update({
    'selected': dex.with_relations(survey, dict.fromkeys(ids)),
    'rules': 'side_findings',
    'results': {},
    'unbuilt': {},
    'model_joins': [],
    'scans': true,
    'stages': ['list_row_checks', 'list_model_joins'] + dex.rule_stages(['verify']),
  }) %}
  {% do survey.declared.update({'joins': survey.declared.joins | selectattr('child', 'in', ids) | list}) %}
  {% for id, result in results.items() %}
    {% set subject = dex.subject_of_result(survey, id) %}
    {% do survey.results.update({id: dict(result, subject=subject)}) if subject %}
  {% endfor %}
{% endmacro %}


{# The findings of a side before the branch that `after` would judge too. Its verification has run. #}
{% macro findings_before(survey, after) %}
  {{ return(dex.still_declared(dex.side_findings(survey), after)) }}
{% endmacro %}


{# A review's envelope, with the findings that the branch brings and those that it fixes. #}
{% macro judge_review(survey, before, found_before, edits, covered, fail_on) %}
  {% set found = dex.side_findings(survey) if survey.rules else [] %}
  {# A review leaves no log of dbt's to read. #}
  {% do dex.kind_of(survey, {'code': 'node_failed'}).update({'advice': 'Mend it, or the edit above it.'}) %}
  {% set brought = dex.brought_findings(found_before, found) + dex.branch_findings(before, survey, edits) %}
  {% set data = dex.findings_data(dex.report_findings(survey, brought), fail_on) %}
  {% set fixed = dex.fixed_findings(found_before, found, survey) %}
  {% do data.update({
    'fixed': dex.report_findings(before, fixed).findings if fixed else [],
    'axes_run': ['verify'],
    'suppressed': survey.suppressed,
    'coverage': dex.coverage([['affected model', covered]]),
  }) %}
  {{ return(dex.envelope(survey, data)) }}
{% endmacro %}
