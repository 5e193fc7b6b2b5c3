"""A flag stays with a relation until an override clears it, and ordinary columns stay readable."""

import json
import os
import shutil
import time

import pytest

from dex import Dex, DexError
from tests.privacy.conftest import DECLARED, HARMLESS, MODELS, RAW, declare_later, leaks, stored_leaks, write_sources


def statuses(project, places):
    """{`table.column`: what the firewall does with it}."""
    statements = ["select {1} from {0}".format(*place.rsplit(".", 1)) for place in places]
    report = project.dex.query(statements)
    assert not leaks(repr(report))
    outcomes = [one["error"] if one["status"] == "failed" else one["status"] for one in report.data["results"]]
    return dict(zip(places, outcomes, strict=True))


def expect(project, refused, allowed):
    expected = dict.fromkeys(refused, "refused") | dict.fromkeys(allowed, "ok")
    assert statuses(project, list(expected)) == expected


def personal(*models):
    return [f"analytics.{model}.{column}" for model in models for column in ("label", "points")]


def change_files(project):
    (project.root / "models/deleted.sql").unlink()
    project.write("models/edited.sql", HARMLESS)
    soon = time.time() + 5
    os.utime(project.root / "models/edited.sql", (soon, soon))


@pytest.mark.parametrize("witness", ["dbt's last run", "an earlier command", "a baseline", "nothing"])
@pytest.mark.exhaustive
def test_a_flag_outlives_the_file(marked, witness):
    if witness == "an earlier command":
        marked.dex.map()
        (marked.root / ".dex/cache.json").unlink()
    if witness == "a baseline":
        marked.dex.snapshot()
        (marked.root / ".dex/local/flags.json").unlink()
    if witness != "dbt's last run":
        shutil.rmtree(marked.root / "target")
    change_files(marked)

    allowed = ["raw.shops.title", "raw.people.team", "analytics.shops.label", "analytics.deleted.id"]
    is_traced = witness in ("dbt's last run", "an earlier command")
    traced = ["analytics.deleted.team", "analytics.edited.team"] if is_traced else []
    expect(marked, personal("deleted", "edited", "below"), allowed + traced)
    marked.dex.snapshot()
    assert stored_leaks(marked) == {}

    if is_traced:
        marked.write(".dex/config.yml", {"pii_overrides": [{"column": "people.salary", "reason": "A grade."}]})
        assert marked.dex.query("select min(points) from analytics.deleted").data["cells"] == [[76543212]]
        expect(marked, ["analytics.deleted.label"], ["analytics.below.team"])
    if witness == "nothing":
        with pytest.raises(DexError, match=r"No model builds marked\.analytics\.deleted"):
            marked.dex.query("select team from analytics.deleted")


@pytest.mark.exhaustive
def test_a_flag_outlives_the_file_on_postgres(sandbox):
    project = sandbox("outlived", "postgres")
    project.sql(RAW)
    write_sources(project, DECLARED)
    for name in ("deleted", "edited", "bare"):
        project.write(f"models/{name}.sql", "{{ config(materialized='table') }}\n" + MODELS[name])
    project.dbt("run")
    change_files(project)
    expect(project, personal("deleted", "edited", "bare"), ["analytics.deleted.team", "analytics.edited.team"])


def test_bare_names_declarations_and_an_excluded_source(marked):
    marked.edit("dbt_project.yml", "profile:", "vars: {dex: {exclude: ['source:raw.people']}}\nprofile:")
    marked.dex.snapshot()
    columns = json.loads(marked.baseline.read_text())["columns"]
    flagged = {f"{one['relation']}.{one['name']}".removeprefix("marked.") for one in columns if one.get("pii")}
    refused = [
        *personal("bare", "handles", "noted"),
        "analytics.noted.seen_on",
        *(f"raw.notes.{one}" for one in "abcd"),
    ]
    allowed = [
        "analytics.agreed.team",
        "analytics.bare.team",
        "analytics.handles.team",
        "analytics.noted.team",
        "raw.notes.team",
    ]
    assert flagged >= set(refused)
    assert not flagged & set(allowed)
    assert stored_leaks(marked) == {}

    shutil.rmtree(marked.root / ".dex")
    expect(marked, [*refused, "analytics.by_name.*", "analytics.all_names.*"], [*allowed, 'analytics.by_team."team 1"'])


def test_a_later_declaration_takes_back_what_was_stored(marked):
    write_sources(marked, DECLARED)
    marked.dex.snapshot()
    marked.dex.map()
    assert stored_leaks(marked).keys() == {"snapshot.json", "cache.json"}

    declare_later(marked)
    marked.sql("update raw.notes set later = -later")
    reports = [marked.dex.check(), marked.dex.snapshot(["shops"]), marked.dex.profile("notes")]
    assert not leaks(repr(reports))
    assert stored_leaks(marked) == {}


def test_an_operation_respects_declarations_and_pivots(marked):
    datasets = marked.operation("dex_profile", select="notes by_name all_names by_team").data["datasets"]
    assert not leaks(repr(datasets))
    flags = {one["identifier"]: {c["name"]: bool(c["pii"]) for c in one["columns"]} for one in datasets}
    assert [name for name, flag in flags["marked.raw.notes"].items() if flag] == ["a", "b", "c", "d", "later"]
    assert list(flags["marked.analytics.by_name"]) == ["team"]
    assert "team 1" in flags["marked.analytics.by_team"]


@pytest.mark.parametrize("values_free", [False, True])
def test_a_plan_lists_no_pivoted_name(marked, values_free):
    edits = [
        {"path": "models/wide.sql", "content": "pivot raw.people on first_name using count(id) group by team"},
        {"path": "models/teams.sql", "content": MODELS["by_team"]},
        {"path": "models/sizes.sql", "content": "select id, area from raw.shops"},
    ]
    declarations = [{"model": "sizes", "columns": {"area": {"pii": "name"}}}]
    payload = json.dumps({"edits": edits, "declarations": declarations})
    flags = ["--values-free"] * values_free
    output = marked.cli("transform", "plan", "Add", "--edits-file", "-", *flags, stdin=payload).stdout
    report = json.loads(output)
    assert not leaks(output)
    assert list(report["data"]["declarations"]["wide"]["drafted"]["columns"]) == ["team"]
    assert ("team 1" in output) != values_free
    assert "contains_pii: true" in output
    assert stored_leaks(marked) == {}
    if values_free:
        columns = Dex(marked.root, values_free=True).query("pivot raw.people on team using count(id) group by score")
        assert columns.data["columns"] == ["score", *["(withheld)"] * 3]
