{# A symptom says how a finding shows in rows. Its `measure` is one of:

   test    some rows are bad, and `test` is true of them
   amount  the number `amount` moved
   count   rows are missing (`direction` -1), extra (1), or in another segment (0)

   It also has the relation's `identifier`; `source`, a from clause that calls that relation `t`; and `own`, the columns
   that show the fault and so cannot be its segment. A finding with nothing to measure has only `why_not`. #}
{% macro symptom_of(survey, lead) %}
  {% set makers = {
    'null_rate_changed': 'value_symptom',
    'value_scale_changed': 'value_symptom',
    'value_shape_changed': 'value_symptom',
    'distribution_shifted': 'value_symptom',
    'history_restated': 'value_symptom',
    'category_set_changed': 'category_symptom',
    'segment_changed': 'moved_segment_symptom',
    'future_rows': 'future_symptom',
    'period_rows_unusual': 'volume_symptom',
    'row_count_changed': 'volume_symptom',
    'history_changed': 'volume_symptom',
    'key_lost_uniqueness': 'key_symptom',
    'declared_grain_not_unique': 'key_symptom',
    'grain_broken': 'key_symptom',
    'population_contradicted': 'claim_symptom',
    'unit_out_of_range': 'claim_symptom',
    'join_orphans_increased': 'join_symptom',
    'join_cardinality_exceeded': 'join_symptom',
    'join_orphans': 'join_symptom',
    'join_zero_overlap': 'join_symptom',
    'row_loss': 'join_symptom',
    'row_fanout': 'join_symptom',
    'aggregate_inflated': 'join_symptom',
  } %}
  {% if lead.unbuilt %}
    {{ return({'why_not': 'Time and segments were not measured: the rows were in the review\'s scratch tables.'}) }}
  {% elif lead.code == 'stale_data' %}
    {{ return({'why_not': 'Segments do not apply: the rows of every segment are missing.'}) }}
  {% elif lead.code not in makers %}
    {{ return({'why_not': 'Time and segments do not apply: this finding is not about particular rows.'}) }}
  {% endif %}

  {% set relation = survey.relations.get(lead.identifier) %}
  {% set is_about_a_join = lead.join is not none %}
  {% set names = [] if is_about_a_join else lead.columns %}
  {% set is_gone = not relation or relation.unreadable or names | reject('in', relation.columns) | list %}
  {% if is_gone and not is_about_a_join %}
    {{ return({'why_not': 'Time and segments were not measured: the table or its column cannot be read now.'}) }}
  {% elif dex.quotes_flagged_values(survey, lead) %}
    {{ return({'why_not': 'Time and segments were not measured: the column is flagged as personal data.'}) }}
  {% endif %}

  {% set symptom = dex[makers[lead.code]](survey, relation, lead) %}
  {% if not symptom %}
    {{ return({'why_not': 'Segments were not measured: dex has no test that tells these rows from the rest.'}) }}
  {% endif %}
  {% set identifier = symptom.identifier or lead.identifier %}
  {% set defaults = {'identifier': identifier, 'source': survey.relations[identifier].sql ~ ' as t', 'own': names} %}
  {{ return(dict(defaults, **symptom)) }}
{% endmacro %}


{# A column may have been flagged since the run that made the finding. #}
{% macro quotes_flagged_values(survey, lead) %}
  {% set column = survey.relations.get(lead.identifier, {}).get('columns', {}).get(lead.column) %}
  {% set facet = lead.incident.kind if lead.incident else none %}
  {% set quotes_values = dex.kind_of(survey, lead).shows_values or facet in ['value', 'prefix'] %}
  {{ return(true if column and quotes_values and dex.is_flagged(column) else false) }}
{% endmacro %}


{% macro value_symptom(survey, relation, lead) %}
  {% set column, incident = relation.columns[lead.column], lead.incident or {} %}
  {% set kind = lead.data.kind or ('null' if lead.code == 'null_rate_changed' else none) %}
  {% set tests = {
    'null': column.sql ~ ' is null',
    'blank': 'trim(' ~ dex.as_text(survey.dialect, column) ~ ") = ''",
    'zero': column.sql ~ ' = 0',
    'zero or not a number': column.sql ~ ' = 0',
    'negative': column.sql ~ ' < 0',
  } %}
  {% if kind in tests %}
    {% set nulls_fell = lead.data.get('null_fraction_after', 1) < lead.data.get('null_fraction_before', 0) %}
    {% set rose = incident.rose if incident else not nulls_fell %}
    {{ return({'measure': 'test', 'test': tests[kind] if rose else dex.failing_sql(tests[kind])}) }}
  {% elif incident.kind in ['case', 'length', 'prefix', 'hour', 'value'] %}
    {{ return(dex.label_symptom(survey, column, incident)) }}
  {% elif column.family not in ['integer', 'decimal', 'float'] %}
    {{ return(none) }}
  {% endif %}

  {# NaN sorts above every number, so the upper bound leaves it out. #}
  {% set size, number = dex.size_sql(survey.dialect, column), survey.dialect.float % column.sql %}
  {% if incident.kind == 'level' %}
    {% set amount = dex.signed_logarithm_sql(number, lead.data.expected or lead.data.observed or 1) %}
    {{ return({'measure': 'amount', 'amount': 'case when ' ~ size ~ ' < 1e100 then ' ~ amount ~ ' end'}) }}
  {% endif %}
  {% set has_logarithm = size ~ ' > 1e-300 and ' ~ size ~ ' < 1e300' %}
  {{ return({'measure': 'amount', 'amount': 'case when ' ~ has_logarithm ~ ' then ln(abs(' ~ number ~ ')) end'}) }}
{% endmacro %}


{# Keeps the order and the sign of numbers near `typical`, and stops the few largest from choosing the segment. #}
{% macro signed_logarithm_sql(number, typical) %}
  {% set unit = dex.float_literal(typical | abs / 10, 7) %}
  {{ return('sign(' ~ number ~ ') * ln(1 + abs(' ~ number ~ ') / ' ~ unit ~ ')') }}
{% endmacro %}


{# True where `test` is false or null. #}
{% macro failing_sql(test) %}
  {{ return('case when ' ~ test ~ ' then 0 else 1 end = 1') }}
{% endmacro %}


{# The rows that have the label of an incident's series or, if that label fell, those that lack it. #}
{% macro label_symptom(survey, column, incident) %}
  {% if not incident.label %}
    {{ return(none) }}
  {% endif %}
  {% set dialect = survey.dialect %}
  {% if incident.kind == 'hour' %}
    {% set label = dex.part_of_day(survey, column) %}
  {% elif incident.kind == 'value' and incident.is_measure %}
    {% set label = dialect.text % (dialect.float % column.sql) %}
  {% elif incident.kind == 'value' %}
    {% set label = dex.as_text(dialect, column) %}
  {% else %}
    {% set label = dex.shape_label_sql(dialect, incident.kind, dex.as_text(dialect, column)) %}
  {% endif %}
  {% set label = dex.label_hash(survey, label) if incident.kind in ['value', 'prefix'] else label %}
  {% set comparison = ' = ' if incident.rose else ' <> ' %}
  {{ return({'measure': 'test', 'test': label ~ comparison ~ dex.text_literal(incident.label)}) }}
{% endmacro %}


{# The rows with a label that the baseline lacks. Labels that were only lost are missing rows. #}
{% macro category_symptom(survey, relation, lead) %}
  {% set known = dex.baseline_categories(survey, relation.identifier, lead.column) %}
  {% if not lead.data.added or not known %}
    {{ return({'measure': 'count', 'direction': -1, 'own': [], 'only': lead.column} if known else none) }}
  {% endif %}
  {% set column, hashes = relation.columns[lead.column], [] %}
  {% for hash in known %}
    {% do hashes.append(dex.text_literal(hash)) %}
  {% endfor %}
  {% set label = dex.label_hash(survey, dex.as_text(survey.dialect, column)) %}
  {% set is_new = column.sql ~ ' is not null and ' ~ label ~ ' not in (' ~ hashes | join(', ') ~ ')' %}
  {{ return({'measure': 'test', 'test': is_new}) }}
{% endmacro %}


{# {hash: rows} of a column at the baseline, or none. #}
{% macro baseline_categories(survey, identifier, name) %}
  {% set before = survey.baseline.get('relations', {}).get(identifier) %}
  {{ return(before.columns.get(name, {}).get('categories') if before else none) }}
{% endmacro %}


{# A value that was rare marks the rows that took it. Otherwise the column's own segments gained or lost. #}
{% macro moved_segment_symptom(survey, relation, lead) %}
  {% set rare_share = 0.02 %}
  {% if lead.incident.rose and lead.incident.label and lead.data.expected < rare_share %}
    {{ return(dex.label_symptom(survey, relation.columns[lead.column], lead.incident)) }}
  {% endif %}
  {{ return({'measure': 'count', 'direction': 0, 'own': [], 'only': lead.column}) }}
{% endmacro %}


{% macro future_symptom(survey, relation, lead) %}
  {% set column = relation.columns[lead.column] %}
  {% if column.family not in ['date', 'timestamp', 'instant'] %}
    {{ return(none) }}
  {% endif %}
  {{ return({'measure': 'test', 'test': dex.is_future_sql(survey, column)}) }}
{% endmacro %}


{% macro volume_symptom(survey, relation, lead) %}
  {% set data = lead.data %}
  {% if lead.incident and lead.incident.kind == 'repeats' %}
    {% set keys = dex.proven_keys(survey.baseline.relations[relation.identifier]) %}
    {% set compared = relation.columns.values() | rejectattr('family', 'in', ['json', 'nested', 'other']) %}
    {{ return(dict(dex.repeats_symptom(relation, compared | rejectattr('name', 'in', keys) | list), own=[])) }}
  {% elif lead.incident %}
    {% set rose = lead.incident.rose %}
  {% elif lead.code == 'history_changed' %}
    {% set rose = data.rows_gained > data.rows_lost %}
  {% else %}
    {% set rose = data.row_count_after > data.row_count_before %}
  {% endif %}
  {{ return({'measure': 'count', 'direction': 1 if rose else -1, 'own': []}) }}
{% endmacro %}


{# A snapshot repeats its key by nature. #}
{% macro key_symptom(survey, relation, lead) %}
  {% if dex.repeats_in_versions(dex.validity_of(survey, relation), lead.columns) %}
    {{ return(none) }}
  {% endif %}
  {% set columns = dex.columns_named(relation, lead.columns) %}
  {% set symptom = dex.repeats_symptom(relation, columns) %}
  {{ return(dict(symptom, test=symptom.test ~ ' and ' ~ dex.has_key_sql(columns))) }}
{% endmacro %}


{% macro has_key_sql(columns) %}
  {{ return(columns | map(attribute='sql') | join(' is not null and ') ~ ' is not null') }}
{% endmacro %}


{% macro repeats_symptom(relation, columns) %}
  {% set copies = 'count(*) over (partition by ' ~ columns | map(attribute='sql') | join(', ') ~ ')' %}
  {% set source = '(\n  select t.*, ' ~ copies ~ ' as dex_copies\n  from ' ~ relation.sql ~ ' as t\n) as t' %}
  {{ return({'measure': 'test', 'source': source, 'test': 'dex_copies > 1'}) }}
{% endmacro %}


{# The columns of these names, with none for one that is not there. #}
{% macro columns_named(relation, names) %}
  {% set columns = [] %}
  {% for name in names %}
    {% do columns.append(dex.find_column(relation, name)) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{% macro claim_symptom(survey, relation, lead) %}
  {% set node = survey.owners[relation.identifier] %}
  {% for claim in dex.population_claims(survey, relation, node) + dex.unit_claims(relation, node) %}
    {% if claim.column == lead.column and claim.rule == lead.data.rule %}
      {% set has_values = lead.code == 'population_contradicted' %}
      {{ return({'measure': 'test', 'test': '(' ~ claim.test ~ ')', 'has_values': has_values}) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
