"""Build status and declarations, through both doors and the hook."""

import json
import os
import time

import pytest

from tests.support.projects import effects, only, summary

doors = pytest.mark.parametrize("door", ["command", "operation"])


def verify(project, door, **arguments):
    return project.dex.verify() if door == "command" else project.operation("dex_verify", **arguments)


@doors
def test_a_sound_project_has_no_findings(any_shop, door):
    report = verify(any_shop, door, results=True)
    assert report.findings == []
    assert ("inflated aggregates" in report.data["suppressed"]) == (door == "operation")
    assert "failed and skipped nodes" not in report.data["suppressed"]


@pytest.mark.exhaustive
def test_awkward_inputs_verify_clean(awkward):
    report = awkward.dex.verify()
    assert report.findings == []
    assert [what for what in report.data["suppressed"] if what.startswith("joins of")] == (
        ["joins of in_python"] if awkward.warehouse == "duckdb" else []
    )


@doors
def test_a_failure_suppresses_only_what_depends_on_it(shop, door):
    shop.edit("models/marts/orders.sql", "orders.status,", "cast(orders.status as integer) as status,")
    shop.dbt("build", succeeds=False)
    shop.sql("delete from analytics.daily_visits")
    report = verify(shop, door)
    assert summary(report.findings) == [
        ("node_failed", "high", "orders", None),
        ("no_rows", "medium", "daily_visits", None),
    ]
    assert only(report.findings[0]["effects"])["detail"] == "customers was skipped because orders failed."
    assert {what for what in report.data["suppressed"] if what.startswith("rows of")} == {
        "rows of orders",
        "rows of customers",
    }
    assert "Conversion Error" in report.findings[0]["detail"]
    assert not any(status in repr(report) for status in ("delivered", "shipped", "returned"))


@doors
def test_declarations_that_do_not_hold(any_shop, door):
    any_shop.sql(
        "insert into raw.customers select * from raw.customers where id = 1;"
        "delete from raw.products where sku = 'PL-101'"
    )
    any_shop.edit(
        "models/staging/_models.yml", "field: product_id", "field: product_id\n              config: {severity: warn}"
    )
    any_shop.edit(
        "models/marts/_models.yml",
        "One row per order.",
        "Orders.\n    columns: [{name: gone}, {name: status, data_type: date}, {name: amount, data_type: numeric}]",
    )
    any_shop.dbt("test", succeeds=False)
    found = verify(any_shop, door, results=True).findings
    assert set(summary(found)) == {
        ("grain_broken", "high", "stg_customers", "customer_id"),
        ("column_type_mismatch", "medium", "orders", "status"),
        ("join_orphans", "medium" if door == "command" else "low", "stg_orders", "product_id"),
        ("column_missing", "low", "orders", "gone"),
    }
    assert ("node_failed", "stg_customers") in effects(found[0])


@doors
def test_a_missing_relation_and_a_stale_copy(shop, door):
    shop.write("models/copy.sql", "{{ config(materialized='table') }} select id from {{ source('shop', 'visits') }}")
    shop.dbt("run", "-s", "copy")
    shop.sql("delete from analytics.copy where id > 3000; drop table analytics.customers")
    report = verify(shop, door)
    assert set(summary(report.findings)) == {
        ("no_relation", "high", "customers", None),
        ("row_loss", "high", "copy", None),
    }
    assert report.data["suppressed"]["build of orders"] == "It was not in the last run."


@pytest.mark.parametrize("sql", ["select * from {{ ref('nope') }}", "{% if execute %}{{ no_such_macro() }}{% endif %}"])
def test_a_project_that_does_not_compile_is_the_only_finding(shop, sql):
    shop.write("models/bad.sql", sql)
    report = shop.dex.verify(fail_on="high")
    assert (only(report.findings)["code"], report.status, report.exit_code) == ("project_does_not_compile", "ok", 3)
    assert "bad.sql" in report.findings[0]["detail"]


def failing_results(shop, **changes):
    path = shop.root / "target/run_results.json"
    run = json.loads(path.read_text())
    next(one for one in run["results"] if one["unique_id"].endswith(".days"))["status"] = "error"
    for section, values in changes.items():
        run[section] |= values
    path.write_text(json.dumps(run))


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"args": {"which": "run-operation"}}, "builds nothing"),
        ({"args": {"target": "prod"}}, "another target"),
        ({"metadata": {"generated_at": "2020-01-01T00:00:00Z"}}, "old"),
    ],
)
def test_results_that_are_not_this_builds_evidence(shop, changes, why):
    failing_results(shop, **changes)
    report = shop.dex.verify()
    assert (report.findings, why in report.data["suppressed"]["failed and skipped nodes"]) == ([], True)


def test_a_failure_in_a_file_since_edited_is_not_evidence(shop):
    failing_results(shop)
    assert only(shop.dex.verify().findings)["code"] == "node_failed"
    os.utime(shop.root / "models/marts/days.sql", (time.time() + 5,) * 2)
    assert shop.dex.verify().findings == []


def test_an_operation_with_no_results_does_not_abort(any_shop):
    (any_shop.root / "target/run_results.json").unlink()
    assert "failed and skipped nodes" in any_shop.operation("dex_verify").data["suppressed"]


def test_the_hook_verifies_what_the_run_built(any_shop):
    hook = "on-run-end: \"{{ dex.verify_run(results, scan=true, format='json') }}\"\nmodels:"
    any_shop.edit("dbt_project.yml", "models:", hook)
    any_shop.sql("delete from raw.visits; delete from analytics.customers")
    any_shop.dbt("run", "-s", "daily_visits")
    assert summary(json.loads(any_shop.printed[-1])["data"]["findings"]) == [
        ("no_rows", "medium", "daily_visits", None)
    ]
