{# A SELECT of made-up rows. `columns` is {name: type family}, and each value is given as text, or as none. #}
{% macro made_up_rows_sql(survey, columns, rows) %}
  {% set selects = [] %}
  {% for row in rows %}
    {% set items = [] %}
    {% for (name, family), text in zip(columns.items(), row) %}
      {% set value = dex.typed_literal(survey.dialect, family, text) %}
      {% do items.append(value ~ ' as ' ~ dex.quote_name(survey.dialect, name)) %}
    {% endfor %}
    {% do selects.append('select ' ~ items | join(', ')) %}
  {% endfor %}
  {{ return(selects | join('\nunion all\n')) }}
{% endmacro %}


{# Makes the table `name` from a SELECT, stored as a user's would be. A review's own may be kept in memory, where
   it has neither a plan nor a marker. #}
{% macro create_ordinary_table(survey, name, sql) %}
  {% if survey.dialect.table_options %}
    {% do dex.execute_and_commit(survey, 'create table ' ~ name ~ survey.dialect.table_options ~ ' as\n' ~ sql) %}
  {% else %}
    {% do dex.create_review_table(survey, name, sql, []) %}
  {% endif %}
{% endmacro %}


{# Sends a statement that changes a scratch relation for good. #}
{% macro change_scratch(survey, sql) %}
  {% do dex.execute_and_commit(survey, sql) %}
{% endmacro %}


{# Where test mutation keeps its relations: 'temporary', 'schema', or none where dex knows no safe place. #}
{% macro scratch_kind() %}
  {% set scratch = dex.scratch_sql() %}
  {% if not scratch %}
    {{ return(none) }}
  {% endif %}
  {{ return('schema' if scratch.teardown else 'temporary') }}
{% endmacro %}


{# Builds each of `selects` as test mutation builds a model, and returns its {columns, rows, hash}. Relations that
   are not temporary go in `schema`, given as SQL, so that a mutation that is running keeps its own. #}
{% macro build_trials(survey, schema, selects) %}
  {% set scratch = dex.scratch_sql() %}
  {% if scratch.teardown %}
    {% do scratch.update({'schema': schema, 'setup': []}) %}
  {% endif %}
  {% set job = {'survey': survey, 'scratch': scratch, 'equivalence': {'enabled': true}} %}
  {% set view = scratch.schema ~ '.' ~ dex.quote_name(survey.dialect, 'dex_trial_view') %}
  {% set table = scratch.schema ~ '.' ~ dex.quote_name(survey.dialect, 'dex_trial_table') %}
  {% do dex.open_scratch(job) %}

  {% set trials = [] %}
  {% for sql in selects %}
    {% do dex.build_scratch(job, view, 'view', sql) %}
    {% do dex.build_scratch(job, table, 'table', 'select * from ' ~ view) %}
    {% set trial = {'scratch': table, 'columns': dex.scratch_columns(job, view)} %}
    {% do dex.run_batch([dex.rows_probe(job, {'baseline': trial}, trial)]) %}
    {% do trials.append({'columns': trial.columns, 'rows': trial.rows, 'hash': trial.hash}) %}
  {% endfor %}
  {{ return(trials) }}
{% endmacro %}


{# A survey whose relations have their row estimates and definitions too. #}
{% macro open_survey_with_metadata(options) %}
  {% set survey = dex.open_survey(options, {}) %}
  {% do dex.read_metadata(survey) %}
  {{ return(survey) }}
{% endmacro %}
