{# What each symptom can explain: {symptom: [on its own relation, on relations downstream]}.
   Among equally severe findings on one relation, a symptom listed earlier is the cause. #}
{% macro explanations() %}
  {% set broken = ['relation_unreadable', 'table_dropped', 'dangling_source', 'dangling_reference', 'dangling_reference_whole', 'node_failed', 'no_relation'] %}
  {% set fewer = ['rows_fell', 'rows_dipped', 'history_lost', 'went_back', 'categories_lost'] %}
  {% set more = ['rows_spiked', 'rows_grew', 'history_gained'] %}
  {% set repeated = ['key_lost_uniqueness', 'declared_grain_not_unique', 'join_cardinality_exceeded'] %}
  {% set shifted = ['null_rate_changed', 'value_scale_changed', 'dimension_cardinality_changed'] %}
  {% set labels = ['categories_changed', 'categories_lost', 'dimension_cardinality_changed'] %}
  {% set reshaped = ['column_renamed', 'column_dropped', 'column_added'] %}
  {% set orphans = ['join_orphans_increased'] %}
  {% set after_loss = fewer + shifted + orphans + ['history_gained'] %}
  {% set after_edit = broken + after_loss + more + repeated + labels + reshaped + ['column_retyped'] %}
  {% set tested = ['test_failed', 'node_warned'] %}
  {% set unmatched = ['join_zero_overlap', 'row_loss', 'fully_null_column'] + tested %}
  {{ return({
    'table_renamed': [['dangling_source', 'table_dropped', 'table_added', 'orphan_relation'], broken],
    'dangling_source': [['table_dropped'], broken],
    'model_removed': [['table_dropped', 'orphan_relation'], []],
    'model_added': [['table_added'], []],
    'model_changed': [after_edit + ['table_added', 'orphan_relation', 'relation_type_changed'], after_edit],
    'table_dropped': [[], broken],
    'table_added': [['orphan_relation', 'relation_unreadable'], []],
    'column_renamed': [['column_dropped', 'column_added'], broken + reshaped],
    'column_dropped': [[], broken + ['column_dropped']],
    'column_retyped': [[], broken + ['column_retyped']],
    'column_added': [[], ['column_added', 'relation_unreadable']],
    'relation_unreadable': [[], ['relation_unreadable']],
    'key_lost_uniqueness': [['key_lost_uniqueness'] + more, repeated + more + ['value_scale_changed']],
    'declared_grain_not_unique': [[], ['declared_grain_not_unique']],
    'rows_fell': [fewer, after_loss],
    'went_back': [fewer, after_loss],
    'history_lost': [['rows_dipped'], after_loss],
    'rows_dipped': [['history_lost'], ['rows_dipped'] + orphans],
    'rows_spiked': [['history_gained'], more + repeated + shifted],
    'history_gained': [['rows_grew'], more],
    'rows_grew': [[], ['rows_grew']],
    'stopped': [[], ['stopped']],
    'null_rate_changed': [['categories_lost', 'history_lost'], after_loss],
    'value_scale_changed': [[], ['value_scale_changed', 'dimension_cardinality_changed']],
    'categories_changed': [[], labels + fewer + ['null_rate_changed']],
    'categories_lost': [[], labels + fewer],
    'join_cardinality_exceeded': [['join_cardinality_exceeded'], repeated + more],
    'join_orphans_increased': [orphans, orphans + fewer + ['null_rate_changed']],
    'definition_removed': [[], ['dangling_reference']],
    'definition_added_whole': [['definition_added'], []],
    'definition_removed_whole': [['definition_removed'], []],
    'node_failed': [['no_relation', 'relation_unreadable'], ['node_skipped', 'no_relation', 'relation_unreadable']],
    'test_failed': [['node_skipped', 'no_relation'], ['node_skipped', 'no_relation']],
    'node_skipped': [['no_relation'], []],
    'no_relation': [[], ['no_relation', 'relation_unreadable']],
    'column_missing': [['test_failed'], ['node_failed', 'relation_unreadable', 'column_missing']],
    'no_rows': [[], ['no_rows', 'row_loss', 'fully_null_column']],
    'join_zero_overlap': [unmatched + ['no_rows'], ['join_zero_overlap', 'fully_null_column', 'no_rows']],
    'row_loss': [['no_rows'], ['no_rows', 'join_orphans']],
    'row_fanout': [['grain_broken'], ['grain_broken', 'row_fanout', 'aggregate_inflated']],
    'grain_broken': [tested, ['grain_broken', 'row_fanout', 'aggregate_inflated']],
    'join_orphans': [tested + ['join_orphans'], ['join_orphans']],
    'fully_null_column': [tested, ['fully_null_column']],
  }) }}
{% endmacro %}


{# On one relation these come first, in this order, however mild they are: they cause, and are not caused. #}
{% macro leading_symptoms() %}
  {{ return([
    'model_changed', 'node_failed', 'column_missing', 'join_zero_overlap', 'row_loss', 'row_fanout', 'aggregate_inflated',
    'grain_broken', 'join_orphans', 'fully_null_column', 'test_failed', 'node_skipped',
  ]) }}
{% endmacro %}


{# Whether, on its own relation, a cause explains only findings about its own column. #}
{% macro needs_same_column(cause, effect) %}
  {{ return(
    cause.symptom in ['column_renamed', 'null_rate_changed', 'join_cardinality_exceeded', 'join_orphans_increased', 'join_orphans']
    or effect.symptom in ['test_failed', 'node_warned', 'fully_null_column', 'join_zero_overlap', 'row_loss']
  ) }}
{% endmacro %}
