{# A count of a trial's rows, and a sum of their hashes that is equal for equal rows in any order.
   For a mutant of one column, a count of the rows in which it differs. #}
{% macro rows_probe(job, subject, trial) %}
  {% set dialect = job.survey.dialect %}
  {% set fields = [[trial, 'rows', 'count', 'count(*)']] %}
  {% if trial.column %}
    {% set column = trial.columns[trial.column] %}
    {% set before = dex.comparable_value(dialect, column, column.family) %}
    {% set after = dex.comparable_value(dialect, dict(column, sql='(' ~ trial.value ~ ')'), column.family) %}
    {% set differs = dialect.differs % {'a': before, 'b': after} %}
    {% do fields.append([trial, 'changed', 'count', 'count(case when ' ~ differs ~ ' then 1 end)']) %}
    {{ return(dex.probe(job.survey, [], fields, subject.original.scratch)) }}
  {% endif %}
  {% set values = [] %}
  {% for column in trial.columns.values() %}
    {% set original = subject.baseline.columns.get(column.name) or column %}
    {% set value = dex.comparable_value(dialect, column, original.family) %}
    {% set family = 'boolean' if column.family == 'boolean' and original.family == 'boolean' else 'text' %}
    {% do values.append(dex.as_text(dialect, {'family': family, 'sql': value}) if job.scratch.hashes_text else value) %}
    {% if trial.is_baseline %}
      {% do fields.append([column, 'nulls', 'count', 'count(*) - count(' ~ column.sql ~ ')']) %}
      {% if column.family == 'text' %}
        {% do fields.append([column, 'distinct', 'count', 'count(distinct ' ~ column.sql ~ ')']) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {% if job.equivalence.enabled %}
    {% do fields.append([trial, 'hash', 'text', 'sum(' ~ job.scratch.hash % values | join(', ') ~ ')']) %}
  {% endif %}
  {{ return(dex.probe(job.survey, [], fields, trial.scratch or subject.scratch)) }}
{% endmacro %}


{# A column's value in a form that is equal for equal values, where it `was` of that family in the model.
   A float's last digits depend on the order in which rows were added up, so fewer are compared. #}
{% macro comparable_value(dialect, column, was) %}
  {% if column.family == was and was in ['text', 'boolean', 'date', 'timestamp', 'instant', 'uuid'] %}
    {{ return(column.sql) }}
  {% elif column.family not in ['integer', 'decimal', 'float'] or dex.is_identifier(column) %}
    {{ return(dex.as_text(dialect, column)) }}
  {% endif %}
  {% set number = dialect.float % column.sql %}
  {% if was != 'float' %}
    {{ return(number) }}
  {% endif %}
  {% set fits_single = 'abs(' ~ number ~ ') between 1e-30 and 1e30' %}
  {# Adding 0 turns -0.0 into 0.0. #}
  {{ return('(case when ' ~ fits_single ~ ' then ' ~ dialect.single % number ~ ' else ' ~ number ~ ' end + 0)') }}
{% endmacro %}


{# Why a survivor's rows cannot be compared with the model's; none if they can. #}
{% macro why_not_comparable(job, subject) %}
  {% set call = dex.volatile_call(subject.select) %}
  {% if not job.equivalence.enabled %}
    {{ return(job.equivalence.reason) }}
  {% elif call %}
    {{ return('The model is not deterministic: it uses `' ~ call ~ '`.') }}
  {% elif not dex.has_original_rows(subject, subject.repeat or subject.baseline) %}
    {{ return('The model is not deterministic: two builds of it gave different rows.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
