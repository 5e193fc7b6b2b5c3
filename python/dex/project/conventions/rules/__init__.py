"""The rules, in the order that a model's problems are listed."""

from dex.project.conventions.rules import (
    layer_reads_upwards,
    misplaced_model,
    missing_description,
    personal_data_exposed,
    source_outside_staging,
    staging_reads_many_sources,
    unclassified_column,
    unqualified_column,
    untested_key,
    upstream_wildcard,
)

RULES = [
    source_outside_staging.RULE,
    staging_reads_many_sources.RULE,
    layer_reads_upwards.RULE,
    misplaced_model.RULE,
    missing_description.RULE,
    untested_key.RULE,
    personal_data_exposed.RULE,
    upstream_wildcard.RULE,
    unqualified_column.RULE,
    unclassified_column.RULE,
]
