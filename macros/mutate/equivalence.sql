{# A count of a trial's rows, and a sum of their hashes that is equal for equal rows in any order.
   For a mutant of one column, a count of the rows in which it differs. #}
{% macro rows_probe(job, subject, trial) %}
  {% set fields, values, dialect = [[trial, 'rows', 'count', 'count(*)']], [], job.survey.dialect %}
  {% if trial.column %}
    {% set column = trial.columns[trial.column] %}
    {% set differs = dialect.differs % {
      'a': dex.comparable_value(dialect, column, column.family), 'b': dex.comparable_value(dialect, dict(column, sql='(' ~ trial.value ~ ')'), column.family),
    } %}
    {{ return(dex.probe(job.survey, [], fields + [[trial, 'changed', 'count', 'count(case when ' ~ differs ~ ' then 1 end)']], subject.original.scratch)) }}
  {% endif %}
  {% for column in trial.columns.values() %}
    {% set value = dex.comparable_value(dialect, column, (subject.baseline.columns.get(column.name) or column).family) %}
    {% do values.append(dialect.text % value if job.scratch.hashes_text else value) %}
    {% if trial.is_baseline %}
      {% do fields.append([column, 'nulls', 'count', 'count(*) - count(' ~ column.sql ~ ')']) %}
      {% do fields.append([column, 'distinct', 'count', 'count(distinct ' ~ column.sql ~ ')']) if column.family == 'text' %}
    {% endif %}
  {% endfor %}
  {% do fields.append([trial, 'hash', 'text', 'sum(' ~ job.scratch.hash % values | join(', ') ~ ')']) if job.equivalence.enabled %}
  {{ return(dex.probe(job.survey, [], fields, trial.scratch or subject.scratch)) }}
{% endmacro %}


{# A column's value in a form that is equal for equal values, where it `was` of that family in the model.
   A float's last digits depend on the order in which rows were added up, so fewer are compared. #}
{% macro comparable_value(dialect, column, was) %}
  {% set number = dialect.float % column.sql %}
  {{ return(
    column.sql if column.family == was and was in ['text', 'boolean', 'date', 'timestamp', 'instant', 'uuid']
    else dex.as_text(dialect, column) if column.family not in ['integer', 'decimal', 'float'] or dex.is_identifier(column)
    else '(case when abs(' ~ number ~ ') between 1e-30 and 1e30 then ' ~ dialect.single % number ~ ' else ' ~ number ~ ' end + 0)' if was == 'float'
    else number
  ) }}
{% endmacro %}


{% macro has_same_rows(subject, trial) %}
  {% set original = subject.original %}
  {{ return(trial.changed == 0 or ('hash' in trial and [trial.rows, trial.hash] == [original.rows, original.hash])) }}
{% endmacro %}


{# Why a survivor's rows cannot be compared with the model's; none if they can. #}
{% macro why_not_comparable(job, subject) %}
  {% set call = dex.volatile_call(subject.select) %}
  {{ return(
    job.equivalence.reason if not job.equivalence.enabled
    else 'The model is not deterministic: it uses `' ~ call ~ '`.' if call
    else 'The model is not deterministic: two builds of it gave different rows.' if not dex.has_same_rows(subject, subject.baseline)
    else none
  ) }}
{% endmacro %}
