"""A model may name the table that it reads in a string or a hook, or have Jinja put the name together."""

import pytest

from dex import DexError


def hooked(table, column="total"):
    return f'{{{{ config(post_hook="select max({column}) from {table}") }}}} select 1 as one'


READERS = {
    "by_hook": hooked("analytics.totals"),
    "by_hook_with_jinja": hooked("{{ target.schema }}.totals"),
    "by_ref_in_hook": hooked("{{ ref('totals') }}"),
    "by_string": "select total from query_table('analytics.totals')",
    "by_query": "select * from query('select total from analytics.totals')",
    "by_loop": "{% for end in ['als'] %}select total from analytics.tot{{ end }}{% endfor %}",
    "by_concatenation": "select total from {{ target.schema ~ '.tot' ~ 'als' }}",
    "by_ref_in_string": "select total from query_table('{{ ref('totals') }}')",
}
BYSTANDERS = {
    "hook_on_other_schema": hooked("raw.totals"),
    "hook_on_other_column": hooked("{{ ref('totals') }}", "region"),
    "other_column": "select region from analytics.tot{{ 'als' }}",
    "other_table": "select 1 as total from query_table('analytics.large') -- query_table('totals')",
}


def named_in_refusal(project, *arguments):
    with pytest.raises(DexError) as refused:
        project.dex.rename(*arguments)
    return {name for name in READERS | BYSTANDERS if f"models/{name}.sql" in str(refused.value)}


def test_a_rename_names_each_reader_that_it_would_break(workshop):
    for name, sql in (READERS | BYSTANDERS).items():
        workshop.write(f"models/{name}.sql", sql)
    assert named_in_refusal(workshop, "column", "totals.total", "revenue") == set(READERS)
    without_ref = {*READERS, "other_column"} - {"by_ref_in_string", "by_ref_in_hook"}
    assert named_in_refusal(workshop, "model", "totals", "sums") == without_ref
