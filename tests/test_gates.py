"""A gate never passes on work that did not run, through either door."""

import json
import re
import shlex

import pytest
import yaml

from dex import Dex
from tests.support.projects import MAY_SCAN, REPOSITORY

DUPLICATE = "insert into raw.visits select * from raw.visits where id = 1"


@pytest.fixture
def metered(shops):
    shop = shops("postgres")
    shop.sql(DUPLICATE)
    return shop


def test_a_check_with_no_budget_fails_its_gate_and_says_so_first(metered):
    arguments = ["maintain", "check", "--confirm", "--fail-on", "high"]
    text = metered.cli(*arguments, "--format", "text")
    assert text.exit_code == 4
    assert text.stdout.startswith("Incomplete: dex did not check volume, grain, values")
    assert "Covered 0 of 8 models" in text.stdout
    assert metered.cli(*arguments, "--format", "markdown").stdout.startswith("### Incomplete")
    assert "<h1>Incomplete" in metered.cli(*arguments, "--format", "html").stdout

    allowed = metered.cli(*arguments, "--allow-incomplete")
    assert (allowed.exit_code, json.loads(allowed.stdout)["data"]["complete"]) == (0, False)


def test_what_the_user_left_out_is_no_reason_to_fail(metered):
    for report in (Dex(metered.root).check(scan=False, fail_on="high"), metered.dex.check(exclude="visits")):
        assert (report.exit_code, report.data["complete"]) == (0, True)
        assert report.data["suppressed"]
    assert report.data["coverage"]["sources"] == {"checked": 4, "total": 5}


def test_a_budget_that_runs_out_fails_the_gate(metered):
    metered.sql(
        "alter table raw.visits rename to stored_visits;"
        " create view raw.visits as select v.* from raw.stored_visits as v, pg_sleep(60)"
    )
    report = Dex(metered.root, **MAY_SCAN | {"budget": 3}).check("visits", axes="grain", fail_on="high")
    assert (report.exit_code, report.data["unfinished"]) == (4, ["plant_shop.raw.visits"])


def test_any_command_that_waits_for_confirmation_fails_its_gate(metered):
    assert metered.cli("maintain", "snapshot", "--fail-on", "high").exit_code == 4
    assert metered.cli("maintain", "verify", "--fail-on", "high").exit_code == 4
    assert Dex(metered.root).build(fail_on="high").exit_code == 4


@pytest.mark.parametrize("operation", ["dex_check", "dex_verify"])
def test_an_operation_prints_an_incomplete_report_and_then_fails(metered, operation):
    metered.dbt("run-operation", operation, "--args", "{fail_on: high}", succeeds=False)
    assert metered.printed[-1].startswith("Incomplete: dex did not check ")
    allowed = metered.operation(operation, scan=None, fail_on="high", allow_incomplete=True)
    assert allowed.data["complete"] is False


def test_a_relation_that_the_baseline_did_not_measure_fails_the_gate(shop):
    shop.dex.snapshot("visits", scan=False)
    shop.sql("delete from raw.visits")
    report = shop.dex.check(fail_on="high")
    assert (report.exit_code, report.data["unfinished"]) == (4, ["plant_shop.raw.visits"])


def test_coverage_names_no_kind_that_was_not_selected(shop):
    assert shop.dex.check(["raw.visits"], scan=False).data["coverage"]["summary"] == "0 of 1 source"


def test_a_clean_run_states_its_coverage(shop):
    check, verify = shop.dex.check(fail_on="low"), shop.dex.verify(fail_on="low")
    assert (check.exit_code, verify.exit_code) == (0, 0)
    assert re.fullmatch(r"8 of 8 models, 5 of 5 sources, (\d) of \1 joins", check.data["coverage"]["summary"])
    assert re.fullmatch(r"8 of 8 models, (\d) of \1 joins", verify.data["coverage"]["summary"])


def documented_files():
    """The files that docs/reports.md tells users to commit, by the path in each one's first line."""
    blocks = re.findall(r"(?s)```yaml\n# (\S+)\n(.*?)```", (REPOSITORY / "docs/reports.md").read_text(encoding="utf-8"))
    return dict(blocks)


def run_workflow(project, workflow):
    steps = [step.get("run", "") for step in yaml.safe_load(workflow)["jobs"]["dex"]["steps"]]
    commands = [shlex.split(step.partition(" > ")[0])[1:] for step in steps if step.startswith("dex ")]
    return [project.cli(*command) for command in commands]


@pytest.mark.exhaustive
def test_the_documented_workflow_passes_a_good_branch_and_fails_a_broken_one(shops, monkeypatch):
    shop, files = shops("postgres"), documented_files()
    for path, content in files.items():
        shop.write(path, content.replace("my_project", shop.name))
    server = {"PGHOST": "127.0.0.1", "PGPORT": shop.port, "PGUSER": "dex", "PGPASSWORD": "", "PGDATABASE": shop.name}
    for name, value in (server | {"DBT_CI_SCHEMA": "pr_7"}).items():
        monkeypatch.setenv(name, str(value))
    workflow = files[".github/workflows/dex.yml"]

    assert [one.exit_code for one in run_workflow(shop, workflow)] == [0, 0]

    shop.write("models/marts/broken.sql", "select * from raw.no_such_table")
    build, _ = run_workflow(shop, workflow)
    assert (build.exit_code, "no_such_table" in build.stdout) == (1, True)

    shop.write(".dex/config.yml", {"budget": {"ceiling": 600}})
    build, check = run_workflow(shop, workflow)
    assert (build.exit_code, check.exit_code) == (4, 4)
    assert "no-session-ceiling" in build.stdout


def test_a_model_whose_compile_time_read_fails_does_not_pass(sandbox):
    project = sandbox("failed_read")
    project.sql("create schema analytics; create table analytics.pairs as select 1 as id")
    project.write("models/pairs.sql", "{% do run_query('select id from gone') %} select 1 as id")
    project.install()

    verified = project.cli("maintain", "verify", "--fail-on", "high", "--format", "text")
    assert verified.exit_code == 4
    assert verified.stdout.startswith("Incomplete: dex did not check joins of pairs")

    built = project.cli("transform", "build", "--fail-on", "high", "--format", "markdown")
    assert built.stdout.startswith("### The build failed: 1 finding (1 high)")
