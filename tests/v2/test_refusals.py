"""What cannot work on v2 says so in one sentence, and other refusals are those of 1.11."""

import json
import os
import time

import pytest

from tests.support.postgres import free_port
from tests.support.projects import only
from tests.v2.twins import envelope_in

NO_FILES = "Macros cannot write files on dbt v2, so set `vars: {dex: {store: table}}`."
# 1.11's Jinja has no such filter.
ONLY_FOR_V2 = "select {{ [1, 2] | reverse | first | bool }} as truth"


@pytest.mark.parametrize(
    ("operation", "sentence"),
    [
        ("dex_snapshot", NO_FILES),
        ("dex_check", NO_FILES),
        ("dex_mutate", "dex_mutate needs dbt 1.x: on v2 it cannot point a test at a mutant."),
    ],
)
def test_an_operation_that_cannot_work(twin_shop, operation, sentence):
    assert sentence in twin_shop.text_on_v2(operation, store="file", succeeds=False)
    assert twin_shop.on_v2(operation, store="file", succeeds=False).errors == [sentence]


@pytest.mark.parametrize(
    ("operation", "arguments", "words"),
    [
        ("dex_check", {"select": "nothing"}, "matches `nothing`"),
        ("dex_check", {"fail_on": "grave"}, "`fail_on` must be one of"),
        ("dex_diff", {"a": "orders", "b": "orders", "key": ["status", "category"]}, "is not unique"),
    ],
)
def test_a_bad_request(twin_shop, operation, arguments, words):
    assert words in twin_shop.agreed(operation, succeeds=False, **arguments).errors[0]


def test_a_gate_fails_the_operation(twin_shop):
    twin_shop.project.sql("delete from raw.visits")
    printed = twin_shop.text_on_v2("dex_check", select="visits", fail_on="high", format="json", succeeds=False)
    assert envelope_in(printed).data["fail_on"]["met"]


def test_a_missing_or_damaged_baseline(twin_shop):
    twin_shop.project.sql("update analytics_dex.baseline set content = content[:99] where piece = 1")
    assert "cut short" in twin_shop.on_v2("dex_check", succeeds=False).errors[0]
    twin_shop.project.sql("drop schema analytics_dex cascade")
    assert "no readable baseline" in twin_shop.on_v2("dex_check", succeeds=False).errors[0]


def test_run_results_on_another_warehouse(sandbox, twins_of, monkeypatch):
    """The refusal comes before any connection, so no server is needed."""
    project = sandbox("elsewhere").install()
    target = {"type": "postgres", "host": "127.0.0.1", "port": free_port(), "user": "dex", "password": ""}
    project.write_profile(dev=target | {"dbname": "elsewhere"})
    project.edit("profiles.yml", "      path: elsewhere.duckdb\n", "")
    monkeypatch.setenv("DBT_ALLOW_EXPERIMENTAL_ADAPTERS", "true")
    printed = twins_of(project).text_on_v2("dex_verify", results=True, succeeds=False)
    assert "Macros cannot read run_results.json on dbt v2, so call `dex.verify_run(results)` in on-run-end." in printed


def test_the_command_in_a_project_that_only_v2_parses(twin_shop):
    shop = twin_shop.project
    shop.write("models/new_style.sql", ONLY_FOR_V2)
    twin_shop.v2("run", "--select", "new_style")
    for command in ("check", "verify"):
        [sentence] = json.loads(shop.cli("maintain", command).stdout)["errors"]
        assert sentence.endswith(
            "which cannot parse this dbt v2 project, so use dex's operations here, as in `dbt run-operation dex_check`."
        )

    os.utime(shop.root / "models/new_style.sql", (time.time() + 5,) * 2)
    assert only(shop.dex.verify().findings)["code"] == "project_does_not_compile"


def test_the_command_works_after_a_build_by_v2(twin_shop):
    twin_shop.v2("build")
    report = twin_shop.project.dex.verify()
    assert (report.findings, report.data["suppressed"]) == ([], {})
