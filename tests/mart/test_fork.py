"""`dex mart fork`, and what `verify` says when a stamp no longer holds."""

import pytest

from dex import DexError
from tests.support.projects import summary

MODEL, FORK = "pack/models/gold/totals.sql", "models/forks/pack/gold/totals.sql"
ENTRY = {
    "name": "totals",
    "description": "Sums.",
    "columns": [{"name": "id", "data_tests": ["unique"]}, {"name": "amount"}],
}
FILES = {
    "pack/dbt_project.yml": {
        "name": "pack",
        "version": "1.0.0",
        "vars": {"pack": {"rate": 3, "one": 1}},
        "models": {
            "pack": {"gold": {"+materialized": "table", "+schema": "gold", "+post-hook": "select {{ twice(1) }}"}}
        },
    },
    "pack/macros/twice.sql": "{% macro twice(x) %}2 * {{ x }} * {{ var('one') }}{% endmacro %}",
    "pack/models/base.sql": "select 1 as id, 5 as amount",
    MODEL: "select id, {{ twice('amount') }} * {{ var('rate') }} as amount from {{ ref('base') }}",
    "pack/models/gold/report.sql": "select sum(amount) as amount from {{ ref('totals') }}",
    "pack/models/gold/schema.yml": {"models": [ENTRY]},
}


def built(project):
    for path, content in FILES.items():
        project.write(path, content)
    project.install({"local": "pack"})
    project.dex.mart_fork("totals", "Rates {{ differ }} here.")
    project.dex.apply()
    project.dbt("build")
    return project


@pytest.fixture
def forked(restored):
    return restored("forked", built, "duckdb")


def findings(project):
    return [(code, severity) for code, severity, *_ in summary(project.dex.verify(scan=False).findings)]


def test_a_fork_takes_the_original_s_place(forked):
    assert forked.sql("select * from analytics_gold.totals") == [(1, 30)]
    forked.edit(FORK, " as amount", " + 1 as amount")
    results = forked.dbt("build").result.results
    assert {one.node.unique_id for one in results if one.node.name == "totals"} == {"model.forked.totals"}
    assert [one.node.depends_on.nodes for one in results if one.node.name == "unique_totals_id"] == [
        ["model.forked.totals"]
    ]
    assert (forked.sql("select * from analytics_gold.report"), findings(forked)) == ([(31,)], [])
    assert "forks" in forked.operation("dex_verify").data["suppressed"]


@pytest.mark.exhaustive
def test_a_changed_original_or_identity_is_high_until_it_is_restamped(forked):
    forked.edit(MODEL, "select id", "-- A comment.\nSELECT id")
    forked.edit("pack/models/gold/schema.yml", "Sums.", "Totals.")
    forked.edit("pack/dbt_project.yml", "1.0.0", "1.1.0")
    assert findings(forked) == []
    for path, old, new, code in [
        (MODEL, "ref('base') }}", "ref('base') }} where id > 0", "fork_original_changed"),
        ("pack/macros/twice.sql", "2 *", "4 *", "fork_original_changed"),
        ("pack/models/gold/schema.yml", "unique", "not_null", "fork_original_changed"),
        (FORK, "materialized='table'", "materialized='view'", "fork_identity_changed"),
    ]:
        forked.edit(path, old, new)
        assert findings(forked) == [(code, "high")]
        forked.dex.mart_refresh_fork("totals")
        forked.dex.apply()
        assert findings(forked) == []
    (forked.root / MODEL).unlink()
    assert findings(forked) == [("fork_original_changed", "high")]


def test_only_a_package_s_model_is_forked_and_only_a_fork_restamped(forked):
    forked.write("models/own.sql", "select 1 as id")
    for call, message in [
        (lambda: forked.dex.mart_fork("totals", "Again."), "has its own totals"),
        (lambda: forked.dex.mart_fork("pack.nothing", "Why not."), "No package has"),
        (lambda: forked.dex.mart_fork("base", " "), "--reason"),
        (lambda: forked.dex.mart_refresh_fork("own"), "is not a fork"),
    ]:
        with pytest.raises(DexError, match=message):
            call()
