"""A mutant's verdict is what `dbt build` would say of it."""

import json
import os
import signal
import subprocess
import sys

import pytest

from dex import Dex, DexError
from tests.support.projects import built_tested

EVERYTHING = {"downstream": True, "check_equivalence": True, "max_mutants": 500}


def find(report, operator, column=None, model=None):
    found = [
        one
        for one in report.data["mutants"]
        if one["operator"] == operator and column in (None, one["column"]) and model in (None, one["model"])
    ]
    assert len(found) == 1, found
    return found[0]


def contents(project):
    names = project.sql("select table_schema, table_name from information_schema.tables order by 1, 2")
    names = [f"{schema}.{name}" for schema, name in names if schema in ("raw", "analytics")]
    files = {path: path.read_bytes() for path in (project.root / "models").iterdir()}
    return files, {name: sorted(map(str, project.sql(f"select * from {name}"))) for name in names}


def test_each_kind_of_test_kills_what_it_should_and_nothing_is_touched(any_tested):
    before = contents(any_tested)
    report = any_tested.dex.mutate(["live_sales", "sales", "takings"], **EVERYTHING)
    assert contents(any_tested) == before
    assert report.data["counts"]["rejected"] == report.data["counts"]["not_run"] == 0
    assert report.data["baseline"]["excluded"] == []

    assert find(report, "rows_duplicated", model="sales")["caught_by"] == ["unique_sales_sale_id"]
    assert find(report, "column_nulled", "shop_id", "sales")["caught_by"] == ["few_sales_lack_a_shop"]
    assert find(report, "unknown_category", "status", "sales")["caught_by"] == ["early_sales_are_open"]
    assert find(report, "predicate_dropped", model="takings")["caught_by"] == ["only_paid_sales_count"]
    assert find(report, "column_nulled", "size", "takings")["caught_by"] == ["contract of takings"]
    assert find(report, "predicate_dropped", model="live_sales")["status"] == "killed"

    negated = find(report, "column_negated", "amount", "sales")
    assert (negated["status"], negated["caught_downstream_by"]) == ("caught_downstream", ["takings_are_positive"])
    orphaned = find(report, "orphaned_key", "shop_id", "sales")
    assert (orphaned["status"], orphaned["warned_by"]) == ("survived", ["shops_exist"])

    inner, edge = find(report, "join_type"), find(report, "boundary")
    assert (inner["line"], inner["equivalence"]["status"]) == (8, "distinguishable")
    assert (edge["line"], edge["equivalence"]["status"]) == (6, "equivalent")
    assert {(one["line"], one["macro"]) for one in report.data["mutants"] if one["macro"]} == {(5, "euros")}
    statuses = [one["status"] for one in report.data["mutants"]]
    assert set(statuses[: statuses.count("survived")]) == {"survived"}


@pytest.mark.parametrize(("model", "below"), [("sales", "takings"), ("takings", None)])
@pytest.mark.exhaustive
def test_a_plain_dbt_build_gives_the_same_verdicts(any_tested, model, below):
    mutants = any_tested.dex.mutate([model], show_sql=True, **EVERYTHING).data["mutants"]
    causes = {(one["status"], *one["caught_by"], *one["caught_downstream_by"]): one for one in mutants}
    assert len(causes) >= 4
    relations = {"ref('sales')": '"analytics"."sales"', "source('raw', 'shops')": '"raw"."shops"'}
    for mutant in causes.values():
        sql = mutant["sql"]
        for call, name in relations.items():
            sql = sql.replace(f'"tested".{name}', f"{{{{ {call} }}}}")
        any_tested.write(f"models/{model}.sql", sql)
        results = any_tested.dbt("build", "-s", f"{model}+", succeeds=None).result.results
        failed = [one.node for one in results if one.status in ("fail", "error")]
        downstream = [one for one in failed if below and below in f"{one.unique_id} {one.depends_on.nodes}"]
        verdict = "survived" if not failed else "caught_downstream" if downstream == failed else "killed"
        assert verdict == mutant["status"], mutant


def test_the_operation_agrees_with_the_command_on_output_mutants(any_tested):
    alone = any_tested.operation("dex_mutate", model="sales", max_mutants=500)
    driven = any_tested.dex.mutate(["sales"], downstream=False, max_mutants=500)
    verdicts = {one["id"]: (one["status"], one["caught_by"]) for one in alone.data["mutants"]}
    assert len(verdicts) > 10
    assert verdicts.items() < {one["id"]: (one["status"], one["caught_by"]) for one in driven.data["mutants"]}.items()
    assert {"SQL mutants", "unit tests"} <= set(alone.data["suppressed"])


def test_a_failing_test_is_left_out_and_ids_outlive_an_edit(tested):
    before = {one["id"] for one in tested.dex.mutate(["sales"]).data["mutants"]}
    tested.write("tests/always_fails.sql", "select * from {{ ref('sales') }}")
    tested.edit("models/sales.sql", "select\n", "\n-- Sales that stand.\nselect\n")
    report = tested.dex.mutate(["sales"])
    assert [(one["name"], one["status"]) for one in report.data["baseline"]["excluded"]] == [("always_fails", "fail")]
    assert {one["id"] for one in report.data["mutants"]} == before
    assert (find(report, "join_type")["status"], find(report, "join_type")["line"]) == ("survived", 10)


RUNAWAY = """
    with recursive steps (n) as (select 1 union all select n + 1 from steps where n < 5)
    select max(n) as top from steps
"""


def test_a_runaway_mutant_is_rejected_and_stops_nothing_else(any_tested):
    any_tested.write("models/steps.sql", RUNAWAY)
    any_tested.write(".dex/config.yml", {"mutation": {"timeout_seconds": 0.5}})
    report = any_tested.dex.mutate(["steps"], **EVERYTHING)
    runaway = find(report, "predicate_dropped")
    assert (runaway["status"], runaway["reason"]) == ("rejected", "It ran past the time limit of 0.5 s.")
    assert find(report, "column_nulled")["status"] == "survived"


@pytest.mark.exhaustive
def test_ctrl_c_stops_a_mutant_and_leaves_everything_as_it_was(any_tested):
    tested = any_tested
    tested.write("models/steps.sql", RUNAWAY)
    tested.write(".dex/config.yml", {"mutation": {"timeout_seconds": 600}})
    before = contents(tested)
    # A shell starts a background job with Ctrl-C ignored, and its children inherit that.
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from dex import Dex; allowed = dict(confirm=True, budget=600, no_session_ceiling=True)\n"
        "Dex(**allowed, progress=lambda text: print(text, flush=True)).mutate(['steps'])"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=tested.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            assert any("mutant 1 of" in line for line in run.stdout), run.stderr.read()
            with pytest.raises(subprocess.TimeoutExpired):
                run.wait(2)
            os.kill(run.pid, signal.SIGINT)
            assert run.communicate(timeout=60)[1].splitlines()[-1] == "KeyboardInterrupt"
        finally:
            run.kill()
    assert contents(tested) == before


def test_survivors_of_a_model_that_is_not_deterministic_are_not_compared(tested):
    tested.write("models/lucky.sql", "select sale_id, random() as luck from {{ ref('sales') }}")
    checks = [one["equivalence"] for one in tested.dex.mutate(["lucky"]).data["mutants"]]
    assert {(one["status"], one["reason"]) for one in checks} == {
        ("not_checked", "The model is not deterministic: it uses `random`.")
    }


def test_rows_that_differ_only_by_ties_are_the_same(any_tested):
    # Turning the inner order round changes only which of the tied rows comes first.
    model = """
        with turned as (select *, row_number() over (order by sale_id) as unused from {{ ref('sales') }})
        select sale_id, row_number() over (order by sale_id * 0) as place from turned where unused > 0
    """
    any_tested.write("models/tied.sql", model)
    mutants = any_tested.dex.mutate(["tied"], **EVERYTHING).data["mutants"]
    statuses = {(one["operator"], one["line"]): one["equivalence"]["status"] for one in mutants}
    assert statuses["window_order", 2] == "equivalent"
    assert statuses["predicate_dropped", 3] == "equivalent"
    assert statuses["window_function", 3] == "distinguishable"


def verdicts_of(report, model):
    own = [one for one in report.data["mutants"] if one["model"] == model]
    return {one["id"]: (one["status"], one["equivalence"]) for one in own}


def test_no_mutant_hides_a_real_table_from_a_view(tested):
    """In a stored view, DuckDB looks for `main.x` among the temporary relations first."""
    in_main = "{{ config(schema='main', materialized='table') }}"
    files = {
        "macros/schemas.sql": "{% macro generate_schema_name(name, node) %}{{ name or target.schema }}{% endmacro %}",
        "models/early.sql": in_main + "select n as amount from range(9) as t (n) where n > 0",
        "models/middle.sql": "{{ config(materialized='view') }} select * from {{ ref('early') }}",
        "models/late.sql": "select amount from {{ ref('middle') }} where amount > 4",
        "models/namesake.sql": "{{ config(alias='early') }} select amount from {{ ref('middle') }} where amount > 4",
    }
    for path, text in files.items():
        tested.write(path, text)
    tested.dbt("run", "-s", "early+")

    alone = verdicts_of(tested.dex.mutate(["late"]), "late")
    assert verdicts_of(tested.dex.mutate(["early", "late"], downstream=False), "late") == alone
    namesake = verdicts_of(tested.dex.mutate(["namesake"]), "namesake")
    assert list(namesake.values()) == list(alone.values())


def test_a_metered_warehouse_asks_first_and_caps_across_operators(restored):
    project = restored("tested", built_tested, "postgres")
    assert Dex(project.root).mutate(["sales"]).status == "needs_confirmation"
    data = project.dex.mutate(["sales", "takings"]).data
    assert (data["cap"]["limit"], len(data["mutants"]), data["downstream"]["enabled"]) == (20, 20, False)
    assert sum(data["cap"]["elided"].values()) == data["cap"]["considered"] - 20 > 0
    assert len({(one["model"], one["operator"]) for one in data["mutants"]}) == 20
    assert {one["equivalence"]["status"] for one in data["mutants"] if one["equivalence"]} == {"not_checked"}


def test_production_and_empty_selections_are_refused(tested):
    tested.write_profile(prod={})
    with pytest.raises(DexError, match="prod"):
        Dex(tested.root, target="prod").mutate(["sales"])
    with pytest.raises(DexError, match="nothing"):
        tested.dex.mutate(["nothing"])


def test_the_text_and_the_elements_report(tested):
    result = tested.cli("transform", "test", "--mutate", "sales", "--report", "mutants.json", "--format", "text")
    assert "mutants survived" in result.stdout.splitlines()[0]
    assert "\nSURVIVED  models/sales.sql:" in result.stdout
    [(path, file)] = json.loads((tested.root / "mutants.json").read_text())["files"].items()
    assert file["source"] == (tested.root / path).read_text()
    [join] = [one for one in file["mutants"] if one["mutatorName"] == "join_type"]
    assert (join["status"], join["location"]["start"]["line"]) == ("Survived", 8)


@pytest.mark.exhaustive
def test_awkward_nodes_are_mutated(awkward):
    report = awkward.dex.mutate(["passing_through", "aliased", "versioned", "appended"], **EVERYTHING)
    assert len(report.data["models"]) == 5
    assert report.data["counts"]["rejected"] == report.data["counts"]["not_run"] == 0
    assert report.data["baseline"]["excluded"] == []
    assert "incremental runs of appended" in report.data["suppressed"]
