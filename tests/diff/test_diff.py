"""`dex diff` and `dex_diff`, on the demo's project with a copy of some models in another schema."""

import json

import duckdb
import pytest
from click.testing import CliRunner

import dex.cli
from dex import Dex, DexError
from dex.commands.maintain.demo import TEMPLATE
from dex.mcp.tools import tools_of

COPIES = """
create schema prod;
create table prod.orders as select * from analytics.orders where order_id > 10;
update prod.orders set amount = amount + 1 where order_id in (20, 30, 40);
alter table prod.orders add column legacy integer;
create table prod.daily_visits as select * from analytics.daily_visits;
create table prod."Odd Names" as select id, 'y' as "A [b] <i>", id || '@example.com' as handle from raw.customers;
create table prod.renamed as select id, 'x' as "A [b] <i>", 'q' || id || '@example.com' as handle from raw.customers;
"""


@pytest.fixture(scope="module")
def copied(sandbox, warehouse):
    project = sandbox("diffed", warehouse).copy(TEMPLATE)
    project.edit("dbt_project.yml", "profile: plant_shop", "profile: diffed")
    project.install().dbt("run-operation", "load_raw_data")
    project.dbt("run")
    project.sql(COPIES)
    return project


def test_both_doors_give_the_same_difference(copied):
    data = copied.dex.diff("prod.orders", "orders").data
    assert data["summary"] == (
        "prod.orders and orders differ: 3 rows changed, 10 rows only in orders, 1 column removed."
    )
    assert (data["key"], data["rows_a"], data["rows_b"], data["same"]) == (["order_id"], 5990, 6000, False)
    [amount] = [column for column in data["columns"] if column["changed_rows"]]
    [(total,)] = copied.sql("select sum(amount) from analytics.orders")
    assert (amount["name"], amount["changed_rows"], amount["sum_b"]) == ("amount", 3, float(total))
    assert copied.operation("dex_diff", a="prod.orders", b="orders").data == data

    copied.dbt("run-operation", "dex_diff", "--args", "{a: prod.orders, b: orders, key: order_id, scan: true}")
    assert copied.printed[-1].startswith(data["summary"])
    assert "amount: 3 rows changed, sum from" in copied.printed[-1]


def test_equal_relations_pass_a_gate_and_others_fail_it(copied):
    same = copied.dex.diff("daily_visits", f"{copied.name}.prod.daily_visits", fail_on="high")
    assert (same.data["same"], sorted(same.data["key"]), same.exit_code) == (True, ["channel", "visit_date"], 0)
    close = copied.dex.diff("prod.orders", "orders", key="ORDER_ID", tolerance=0.5, fail_on="high")
    assert (close.data["changed"], close.data["only_b"], close.exit_code) == (0, 10, 3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"a": "nothing"}, "No model, source, seed or relation is named `nothing`"),
        ({"key": ["legacy"]}, "`legacy` is not a column of diffed.analytics.orders"),
        ({"key": ["status"]}, "The key (status) is not unique: diffed.prod.orders has"),
        ({"tolerance": float("nan")}, "The tolerance is a share"),
    ],
)
def test_a_bad_request_is_refused(copied, arguments, words):
    with pytest.raises(DexError) as refusal:
        copied.dex.diff(**{"a": "prod.orders", "b": "orders"} | arguments)
    assert (refusal.value.reason, words in str(refusal.value)) == ("request", True), refusal.value


def test_example_rows_leave_out_what_is_personal_by_its_shape(copied):
    flags = ["--show-rows", "--confirm", "--budget", "600", "--no-session-ceiling", "--format"]
    for format in ("text", "markdown", "html"):
        shown = copied.cli("diff", 'prod."Odd Names"', "renamed", *flags, format).stdout
        assert "example.com" not in shown
        assert "id=1: A [b] " in shown
        assert "may hold personal data: handle" in shown
        assert format != "html" or "<i>" not in shown


def test_a_scan_that_costs_waits_for_confirmation(copied):
    waiting = Dex(copied.root).diff("prod.orders", "orders")
    operation = copied.operation("dex_diff", a="prod.orders", b="orders", scan=None)
    is_free = copied.warehouse == "duckdb"
    assert {waiting.status, operation.status} == {"ok" if is_free else "needs_confirmation"}
    assert is_free or set(waiting.data["offer"]["per_table_seconds"]) == {
        "diffed.prod.orders",
        "diffed.analytics.orders",
    }


def test_a_bare_file_and_names_that_fit_two_relations(tmp_path, monkeypatch):
    with duckdb.connect(tmp_path / "bare.duckdb") as connection:
        connection.execute("""
            create schema old;
            create table old.t as select 1 as id, {'x': [1]} as nested;
            create table t as select 1 as id, {'x': [2]} as nested;
            create view v as select * from t;
            alter table t add column late integer;
        """)
    monkeypatch.chdir(tmp_path)

    def run(*names):
        return json.loads(CliRunner().invoke(dex.cli.dex, ["diff", *names, "--path", "bare.duckdb"]).stdout)

    assert run("old.t", "v")["data"]["summary"] == "old.t and v differ: 1 row changed, 1 column added."
    assert run("t", "v")["errors"] == ["`t` fits bare.main.t and bare.old.t. Give one of those in full."]


def test_another_database_and_a_model_that_is_not_built(sandbox):
    project = sandbox("attaching")
    with duckdb.connect(project.root / "other.duckdb") as connection:
        connection.execute("create table main.t as select 1 as id")
    project.sql("create table t as select 1 as id")
    project.write_profile(dev={"attach": [{"path": "other.duckdb"}]})
    project.write("models/unbuilt.sql", "select 1 as id")
    assert project.dex.diff("other.main.t", "attaching.main.t").data["same"]
    with pytest.raises(DexError, match="Run `dbt build --select unbuilt`"):
        project.dex.diff("unbuilt", "main.t")


def test_it_is_a_tool_for_agents():
    [tool] = [one for one in tools_of(dex.cli.dex) if one.name == "diff"]
    assert (tool.schema["required"], tool.schema["properties"]["tolerance"]["type"]) == (["a", "b"], "number")
