{# What each symptom can explain: {symptom: {here: on its own relation, below: on relations downstream}}.
   Among equally severe findings on one relation, a symptom listed earlier is the cause. #}
{% macro explanations() %}
  {% set spreading = dex.finding_kinds().items() | selectattr('1.spreads') | map('first') | list %}
  {% set broken = [
    'relation_unreadable', 'table_dropped', 'dangling_source', 'dangling_reference', 'node_failed', 'no_relation',
  ] %}
  {% set fewer = ['rows_fell', 'rows_dipped', 'history_lost', 'went_back', 'categories_lost'] %}
  {% set more = ['rows_spiked', 'rows_grew', 'history_gained'] %}
  {% set repeated = ['key_lost_uniqueness', 'declared_grain_not_unique', 'join_cardinality_exceeded'] %}
  {% set shifted = ['null_rate_changed', 'value_scale_changed', 'dimension_cardinality_changed'] %}
  {% set labels = ['categories_changed', 'categories_lost', 'dimension_cardinality_changed'] %}
  {% set reshaped = ['column_renamed', 'column_dropped', 'column_added'] %}
  {% set period_rows = ['period_rows_fell', 'period_rows_rose', 'period_rows_repeated'] %}
  {% set period_mix = ['segment_lost', 'segment_changed', 'distribution_shifted', 'outage'] %}
  {% set period_values = period_mix + ['null_rate_changed', 'value_scale_changed', 'value_shape_changed'] %}
  {% set in_period = period_rows + period_values %}
  {% set orphans = ['join_orphans_increased'] %}
  {% set after_loss = fewer + shifted + orphans + in_period + ['history_gained'] %}
  {% set after_edit = broken + after_loss + more + repeated + labels + reshaped + ['column_retyped'] + spreading %}
  {% set tested = ['test_failed', 'node_warned'] %}
  {% set unmatched = ['join_zero_overlap', 'row_loss', 'fully_null_column'] + tested %}
  {% set explains = {
    'table_renamed': {'here': ['dangling_source', 'table_dropped', 'table_added', 'orphan_relation'], 'below': broken},
    'dangling_source': {'here': ['table_dropped'], 'below': broken},
    'model_removed': {'here': ['table_dropped', 'orphan_relation'], 'below': []},
    'model_added': {'here': ['table_added'], 'below': []},
    'model_changed': {
      'here': after_edit + ['table_added', 'orphan_relation', 'relation_type_changed'],
      'below': after_edit,
    },
    'table_dropped': {'here': [], 'below': broken},
    'table_added': {'here': ['orphan_relation', 'relation_unreadable'], 'below': []},
    'column_renamed': {'here': ['column_dropped', 'column_added'], 'below': broken + reshaped},
    'column_dropped': {'here': [], 'below': broken + ['column_dropped']},
    'column_retyped': {'here': [], 'below': broken + ['column_retyped']},
    'column_added': {'here': [], 'below': ['column_added', 'relation_unreadable']},
    'relation_unreadable': {'here': [], 'below': ['relation_unreadable']},
    'key_lost_uniqueness': {
      'here': ['key_lost_uniqueness', 'period_rows_repeated', 'period_rows_rose'] + more,
      'below': repeated + more + in_period,
    },
    'declared_grain_not_unique': {'here': [], 'below': ['declared_grain_not_unique']},
    'rows_fell': {'here': fewer + period_rows + period_mix, 'below': after_loss},
    'went_back': {'here': fewer + period_rows + period_mix, 'below': after_loss},
    'history_lost': {'here': ['rows_dipped'], 'below': after_loss},
    'rows_dipped': {'here': ['history_lost'], 'below': ['rows_dipped'] + orphans},
    'rows_spiked': {'here': ['history_gained'] + period_rows + period_mix, 'below': more + repeated + in_period},
    'history_gained': {'here': ['rows_grew'], 'below': more},
    'rows_grew': {'here': [], 'below': ['rows_grew']},
    'stopped': {'here': ['period_rows_fell', 'outage'], 'below': ['stopped'] + in_period},
    'future_rows': {'here': ['period_rows_fell'] + period_mix + fewer, 'below': ['future_rows'] + after_loss},
    'segment_lost': {'here': period_mix + ['period_rows_fell', 'categories_changed'], 'below': after_loss + labels},
    'period_rows_repeated': {'here': period_mix + more, 'below': repeated + more + in_period},
    'period_rows_fell': {'here': period_mix, 'below': after_loss},
    'period_rows_rose': {'here': period_mix + ['rows_grew'], 'below': more + in_period},
    'null_rate_changed': {'here': ['categories_lost', 'history_lost', 'history_restated'], 'below': after_loss},
    'value_scale_changed': {
      'here': ['history_restated'],
      'below': in_period + ['dimension_cardinality_changed', 'history_restated'],
    },
    'value_shape_changed': {'here': labels, 'below': after_loss + labels},
    'segment_changed': {'here': labels + ['segment_changed'], 'below': in_period + labels},
    'distribution_shifted': {'here': ['outage'], 'below': in_period},
    'outage': {'here': [], 'below': in_period},
    'categories_changed': {'here': [], 'below': labels + fewer + in_period},
    'categories_lost': {'here': [], 'below': labels + fewer},
    'join_cardinality_exceeded': {'here': ['join_cardinality_exceeded'], 'below': repeated + more},
    'join_orphans_increased': {'here': orphans, 'below': orphans + fewer + ['null_rate_changed']},
    'definition_removed': {'here': [], 'below': ['dangling_reference']},
    'definition_added_whole': {'here': ['definition_added'], 'below': []},
    'definition_removed_whole': {'here': ['definition_removed'], 'below': []},
    'node_failed': {
      'here': ['no_relation', 'relation_unreadable'],
      'below': ['node_skipped', 'no_relation', 'relation_unreadable'],
    },
    'test_failed': {'here': ['node_skipped', 'no_relation'], 'below': ['node_skipped', 'no_relation']},
    'node_skipped': {'here': ['no_relation'], 'below': []},
    'no_relation': {'here': [], 'below': ['no_relation', 'relation_unreadable']},
    'column_missing': {'here': ['test_failed'], 'below': ['node_failed', 'relation_unreadable', 'column_missing']},
    'no_rows': {'here': [], 'below': ['no_rows', 'row_loss', 'fully_null_column']},
    'join_zero_overlap': {
      'here': unmatched + ['no_rows'],
      'below': ['join_zero_overlap', 'fully_null_column', 'no_rows', 'row_loss'],
    },
    'row_loss': {'here': ['no_rows'], 'below': ['no_rows', 'join_orphans']},
    'row_fanout': {'here': ['grain_broken'], 'below': ['grain_broken', 'row_fanout', 'aggregate_inflated']},
    'grain_broken': {'here': tested, 'below': ['grain_broken', 'row_fanout', 'aggregate_inflated']},
    'join_orphans': {'here': tested + ['join_orphans'], 'below': ['join_orphans']},
    'one_to_many': {'here': [], 'below': ['one_to_many']},
    'fully_null_column': {'here': tested + ['fully_null_column'], 'below': ['fully_null_column']},
  } %}
  {% for code in spreading %}
    {% do explains.setdefault(code, {'here': [], 'below': [code]}) %}
  {% endfor %}
  {{ return(explains) }}
{% endmacro %}


{# On one relation these come first, in this order, however mild they are: they cause, and are not caused. #}
{% macro leading_symptoms() %}
  {{ return([
    'model_changed', 'node_failed', 'column_missing', 'join_zero_overlap', 'row_loss', 'row_fanout',
    'aggregate_inflated', 'grain_broken', 'join_orphans', 'fully_null_column', 'test_failed', 'node_skipped',
  ]) }}
{% endmacro %}


{# Whether, on its own relation, a cause explains only findings about its own column. #}
{% macro needs_same_column(cause, effect) %}
  {% set narrow_causes = [
    'column_renamed', 'null_rate_changed', 'value_scale_changed', 'value_shape_changed', 'segment_changed',
    'join_cardinality_exceeded', 'join_orphans_increased', 'join_orphans',
  ] %}
  {% set narrow_effects = ['test_failed', 'node_warned', 'fully_null_column', 'join_zero_overlap', 'row_loss'] %}
  {# Columns that go together, such as a store and its region, change together. #}
  {% if cause.symptom == 'segment_changed' and effect.symptom == 'segment_changed' %}
    {{ return(false) }}
  {% endif %}
  {# `depends_on` knows better how two joins of a model are tied. #}
  {% if cause.join and effect.join %}
    {{ return(false) }}
  {% endif %}
  {{ return(cause.symptom in narrow_causes or effect.symptom in narrow_effects) }}
{% endmacro %}


{# Repeated rows move the shares of the values that there are, and make no new one. #}
{% macro is_beyond_repeats(cause, effect) %}
  {% set unseen_share = 0.001 %}
  {% set is_new_value = effect.symptom == 'segment_changed' and effect.data.expected < unseen_share %}
  {{ return(is_new_value and cause.symptom in ['period_rows_repeated', 'key_lost_uniqueness']) }}
{% endmacro %}


{# Rows that went to the future explain only a change of about as many rows. #}
{% macro is_large_enough(cause, effect) %}
  {# What a period lacks is known only as well as what it should have held. #}
  {% set margin = 2 %}
  {% if cause.symptom != 'future_rows' %}
    {{ return(true) }}
  {% endif %}
  {% set misdated = cause.data.future_rows_after - cause.data.future_rows_before %}
  {{ return(margin * misdated >= dex.rows_to_explain(effect)) }}
{% endmacro %}


{# About how many rows must have moved to give a finding; 0 where it does not tell. #}
{% macro rows_to_explain(finding) %}
  {# Fewer of a period's rows seldom move its mean. #}
  {% set share_to_move_a_mean = 0.1 %}
  {% set data = finding.data %}
  {% if finding.code == 'row_count_changed' %}
    {{ return(data.row_count_before - data.row_count_after) }}
  {% elif finding.code == 'history_changed' %}
    {{ return(data.rows_lost) }}
  {% elif not finding.span %}
    {{ return(0) }}
  {% elif finding.code == 'period_rows_unusual' %}
    {{ return((data.expected - data.observed) | abs) }}
  {% elif finding.code == 'value_scale_changed' or data.kind == 'level' %}
    {{ return(share_to_move_a_mean * data.row_count) }}
  {% endif %}
  {{ return((data.expected - data.observed) | abs * data.row_count) }}
{% endmacro %}
