"""`dex maintain accept`: a gate can start on a project that has findings, and fails on new ones."""

import json

import pytest
import yaml

import dex.cli
from dex import Dex, DexError
from dex.base.yaml_lists import edit_list
from dex.mcp.tools import tools_of
from tests.review.test_base import commit, git
from tests.support.projects import summary

REASON = "It's \"known\": {{ 1 / 0 }} {% if %} {# x # y\n- second line, ünï \\ 'z'"
PROJECT = "name: flawed  # Keep this.\r\nprofile: flawed\r\n\r\nvars:\r\n  other: {a: 1}  # And this.\r\n\r\n# End.\r\n"
RAW = """
    create schema raw;
    create table raw.people as select range as id, 'x' as kind from range(100);
    create table raw.sales as select range as id, range % 120 as person_id from range(400);
"""
UNIQUE = {"name": "id", "data_tests": ["unique"]}
TO_PEOPLE = {"relationships": {"arguments": {"to": "source('raw', 'people')", "field": "id"}}}
PROPERTIES = {
    "sources": [{"name": "raw", "tables": [{"name": "people"}, {"name": "sales"}]}],
    "models": [
        {"name": "stg_sales", "columns": [UNIQUE, {"name": "person_id", "data_tests": [TO_PEOPLE]}]},
        {"name": "sales", "columns": [UNIQUE]},
        {"name": "later", "columns": [UNIQUE]},
    ],
}


def built_flawed(project):
    """It has lint's findings, orphans, a broken key with an effect, and drift since its baseline."""
    (project.root / "dbt_project.yml").write_bytes(PROJECT.encode())
    project.write_profile(ci={"schema": "pull_7"})
    project.sql(RAW)
    project.write("models/properties.yml", PROPERTIES)
    project.write("models/stg_sales.sql", "select id, person_id from {{ source('raw', 'sales') }}")
    project.write("models/sales.sql", "select id from {{ ref('stg_sales') }}")
    project.write("models/later.sql", "select distinct id from {{ ref('stg_sales') }}")
    project.write("models/loose.sql", "select 1 as id")
    project.install().dbt("run")
    project.dex.snapshot()
    project.sql("insert into raw.sales select * from raw.sales where id < 40; alter table raw.people drop kind")
    return project


@pytest.fixture
def flawed(restored):
    return restored("flawed", built_flawed, "duckdb")


def entries(project):
    return yaml.safe_load((project.root / "dbt_project.yml").read_bytes())["vars"]["dex"]["accepted"]


def accept_all(project, **arguments):
    plan = project.dex.accept(all=True, reason=REASON, **arguments)
    project.dex.apply(plan.data["plan_id"])
    return plan


@pytest.mark.exhaustive
def test_after_accepting_all_every_gate_passes_until_a_new_fault(flawed):
    assert any(one["effects"] for one in flawed.dex.verify().findings)
    plan = flawed.dex.accept(all=True, reason=REASON)
    assert (flawed.root / "dbt_project.yml").read_bytes() == PROJECT.encode()
    flawed.dex.apply(plan.data["plan_id"])
    before, after = PROJECT.split("\r\n\r\n# End")
    text = (flawed.root / "dbt_project.yml").read_bytes().decode()
    assert text.startswith(before) and text.endswith(f"\r\n\r\n# End{after}")
    assert {one["found_by"] for one in entries(flawed)} == {"lint", "verify", "check"}
    assert {one["about"] for one in entries(flawed)} >= {"loose", "sales", "people"}

    reports = [run(fail_on="low") for run in (flawed.dex.lint, flawed.dex.verify, flawed.dex.check)]
    reports += [flawed.operation(name, fail_on="low") for name in ("dex_verify", "dex_check")]
    for report in reports:
        assert (report.exit_code, report.findings, report.data["stale_acceptances"]) == (0, [], [])
        assert {one["reason"] for one in report.data["accepted"]} == {REASON}
    assert flawed.dex.accept(all=True, reason="Again.").data["plan_id"] is None

    # Another target builds the same faults under other names.
    flawed.dbt("run", "--target", "ci")
    elsewhere = Dex(flawed.root, target="ci")
    assert elsewhere.verify().findings == elsewhere.lint().findings == []

    # This would be an effect of the accepted broken key above it.
    flawed.sql("create or replace view analytics.later as select id from analytics.stg_sales")
    for report in (flawed.dex.verify(fail_on="low"), flawed.operation("dex_verify", False, fail_on="low")):
        assert (report.exit_code, summary(report.findings)) == (3, [("grain_broken", "high", "later", "id")])


def test_one_finding_is_accepted_and_comes_back_when_it_is_worse(flawed):
    [orphans] = [one for one in flawed.dex.verify().findings if one["code"] == "join_orphans"]
    result = flawed.cli("maintain", "accept", orphans["id"], "--reason", "Late people.", "--format", "text")
    assert "The plan accepts 1 finding" in result.stdout
    flawed.dex.apply()
    [entry] = entries(flawed)
    assert (entry["id"], entry["about"], entry["detail"]) == (orphans["id"], "stg_sales", orphans["detail"])
    assert "join_orphans" not in {one["code"] for one in flawed.dex.verify().findings}
    assert flawed.dex.accept([orphans["id"]], reason="Twice.").warnings == [f"{orphans['id']} is accepted already."]
    flawed.sql("delete from raw.people where id > 20")
    assert ("join_orphans", "high", "stg_sales", "person_id") in summary(flawed.dex.verify().findings)


def test_only_a_run_that_could_have_found_it_calls_an_acceptance_stale(flawed):
    accept_all(flawed, only=["verify", "lint"])
    count = len(entries(flawed))
    flawed.sql("delete from raw.sales where person_id >= 100")
    report = flawed.dex.verify()
    [stale] = report.data["stale_acceptances"]
    assert stale["id"].startswith("join_orphans-")
    assert stale["id"] in report.warnings[-1]
    blind = [flawed.dex.verify(["sales"]), flawed.dex.verify(scan=False), flawed.dex.lint(), flawed.dex.check()]
    assert [one.data["stale_acceptances"] for one in blind] == [[]] * len(blind)

    flawed.sql("alter view analytics.later rename to gone")
    incomplete = flawed.dex.accept(prune=True, only=["verify"])
    assert (incomplete.complete, incomplete.data["plan_id"]) == (False, None)
    assert "later" in incomplete.data["unfinished"][0]
    flawed.sql("alter view analytics.gone rename to later")

    flawed.dex.apply(flawed.dex.accept(prune=True, only=["verify"]).data["plan_id"])
    assert len(entries(flawed)) == count - 1
    assert stale["id"] not in {one["id"] for one in entries(flawed)}


def test_a_new_baseline_makes_accepted_drift_stale_through_both_doors(flawed):
    accept_all(flawed, only=["check"])
    [dropped] = [one["id"] for one in entries(flawed) if one["id"].startswith("column_dropped")]
    by_hand = "    accepted:\n      - {id: table_added-00000000, reason: By hand.}\n"
    flawed.edit("dbt_project.yml", "    accepted:\n", by_hand)
    flawed.dex.snapshot()
    for report in (flawed.dex.check(), flawed.operation("dex_check")):
        assert {one["id"] for one in report.data["stale_acceptances"]} >= {dropped, "table_added-00000000"}
    assert flawed.dex.check(axes=["volume"]).data["stale_acceptances"] == []


def test_a_review_calls_no_acceptance_stale(flawed):
    accept_all(flawed, only=["verify"])
    flawed.write(".gitignore", "*.duckdb\ntarget/\nlogs/\ndbt_packages/\n")
    git(flawed.root, "init", "-b", "main")
    commit(flawed.root, {})
    flawed.write("models/loose.sql", "select 2 as id")
    report = flawed.dex.review(base="main")
    assert report.data["verdict"] == "data_changes"
    assert "stale_acceptances" not in report.data
    assert not [one for one in report.warnings if "stale" in one]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Give the ids"),
        (["--all"], "--reason"),
        (["--all", "a-1", "--reason", "x"], "either"),
        (["--all", "--reason", "x", "--only", "review"], "--only takes"),
        (["untested_key-00000000", "--reason", "x"], "No finding of lint has the id untested_key-00000000."),
        (["--all", "--reason", "x", "--vars", "{dex: {store: file}}"], "--vars sets `dex`"),
    ],
)
def test_a_bad_request_is_a_clear_error(flawed, arguments, words):
    result = flawed.cli("maintain", "accept", *arguments)
    assert (result.exit_code, json.loads(result.stdout)["reason"]) == (1, "request")
    assert words in json.loads(result.stdout)["errors"][0]


def test_with_no_baseline_check_is_left_out_unless_it_is_asked_for(flawed):
    flawed.baseline.unlink()
    plan = flawed.dex.accept(all=True, reason="x")
    assert (plan.data["commands"], plan.complete) == (["lint", "verify"], True)
    assert plan.data["suppressed"]["check"] == "There is no baseline."
    with pytest.raises(DexError, match="no baseline"):
        flawed.dex.accept(all=True, reason="x", only=["check"])


def test_a_metered_warehouse_is_priced_once_for_verify_and_check(shops):
    shop = shops("postgres")
    asked = {"all": True, "reason": "x"}
    waiting = Dex(shop.root).accept(**asked)
    assert (waiting.status, waiting.diffs) == ("needs_confirmation", [])
    assert waiting.cost["estimate"] > Dex(shop.root).accept(**asked, only=["check"]).cost["estimate"] > 0
    assert shop.dex.accept(**asked).complete


def test_an_agent_accepts_only_by_id():
    [tool] = [one for one in tools_of(dex.cli.dex) if one.name == "maintain_accept"]
    assert "ids" in tool.parameters
    assert not [one for one in tool.parameters.values() if "--all" in one.opts]


@pytest.mark.parametrize(
    ("before", "dropped", "after"),
    [
        ("a:\n- 1  # one\n- 2\n# note\n- 3\nb: 0\n", [1, 2], "a:\n- 1  # one\n# note\n- 8\n- 9\nb: 0\n"),
        ("a: [1, 2]  # flow\n", [0], "a: [2, 8, 9]  # flow\n"),
        ("\ufeffa:\r\n  - 1", [], "\ufeffa:\r\n  - 1\r\n  - 8\r\n  - 9"),
        ("a:  # none\nb: 0\n", [], "a:  # none\n  - 8\n  - 9\nb: 0\n"),
    ],
)
def test_a_list_is_spliced(before, dropped, after):
    assert edit_list(before, ["a"], dropped, [8, 9]) == after
