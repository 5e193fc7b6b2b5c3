"""Each finding's code in plain words."""

from dex.envelope import Finding

TITLES = {
    # Schema
    "table_added": "A new table",
    "table_dropped": "A table is gone",
    "possible_rename": "Something seems to be renamed",
    "dangling_source": "A source has no table",
    "orphan_relation": "A table was left behind",
    "relation_unreadable": "A table cannot be read",
    "relation_type_changed": "A table is stored in another way",
    "column_added": "A new column",
    "column_dropped": "A column is gone",
    "column_retyped": "A column has another type",
    "nullability_changed": "A column's rule on nulls changed",
    "model_added": "A new model",
    "model_removed": "A model was removed",
    "model_changed": "A model's code changed",
    "test_removed": "A test was removed",
    # Volume
    "row_count_changed": "The number of rows changed",
    "stale_data": "Rows stopped arriving",
    "future_rows": "Rows are dated in the future",
    "history_changed": "Past periods have other rows",
    "period_rows_unusual": "An unusual load",
    "segment_changed": "A segment's share changed",
    # Values
    "history_restated": "Past values changed",
    "null_rate_changed": "The share of missing values changed",
    "value_scale_changed": "Values changed in size or sign",
    "distribution_shifted": "Values shifted",
    "value_shape_changed": "Values have another format",
    "category_set_changed": "A column's categories changed",
    # Grain
    "key_lost_uniqueness": "A key is no longer unique",
    "declared_grain_not_unique": "A declared key is not unique",
    "join_cardinality_exceeded": "A join now multiplies rows",
    "join_orphans_increased": "More rows find no match in a join",
    # Semantic
    "definition_added": "A new definition",
    "definition_removed": "A definition was removed",
    "definition_changed": "A definition changed",
    "broken_relationship": "A relationship is broken",
    "declaration_changed": "A model's declared meaning changed",
    "dangling_reference": "A definition reads something that is missing",
    "dimension_cardinality_changed": "A dimension's values changed",
    # Verify
    "project_does_not_compile": "The project does not compile",
    "node_failed": "A model or a test failed",
    "node_skipped": "A model or a test was skipped",
    "node_warned": "A test warned",
    "no_relation": "A model was never built",
    "column_missing": "A documented column is missing",
    "column_type_mismatch": "A column lacks its declared type",
    "grain_broken": "A key has duplicates",
    "join_zero_overlap": "A join matches nothing",
    "join_orphans": "Rows find no match in a join",
    "no_rows": "A table is empty",
    "incremental_diverged": "An incremental model is out of step",
    "row_loss": "A join drops rows",
    "row_fanout": "A join multiplies rows",
    "aggregate_inflated": "A total counts rows more than once",
    "fully_null_column": "A column is always null",
    "population_contradicted": "Rows that the model says it excludes",
    "unit_out_of_range": "Values do not fit their unit",
    "fork_original_changed": "A forked model's original changed",
    "fork_identity_changed": "A fork no longer fits its package",
    "needs_full_refresh": "A model needs a full refresh",
    "relation_moved": "A table moves",
}


def title_of(finding: Finding) -> str:
    """The codes of lint's rules read as words already."""
    return TITLES.get(finding["code"]) or finding["code"].replace("_", " ").capitalize()
