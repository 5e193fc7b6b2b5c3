"""What a review says of a whole branch, and how it meets the gate, git and a project that does not parse."""

import pytest

from dex import Dex, DexError
from dex.commands.maintain.demo import TEMPLATE
from tests.review.branches import ORDERS, by_name, committed, counts, git, write_all
from tests.support.projects import summary

SMALL = {
    "stg_orders": f"select * from {ORDERS}",
    "revenue": "select status, sum(amount) as revenue from {{ ref('stg_orders') }} group by 1",
}
FILTER = {"stg_orders": SMALL["stg_orders"] + " where order_id <= 90"}
SCRATCH = "select schema_name from information_schema.schemata where schema_name like 'dex_review%'"


@pytest.fixture
def smalls(restored):
    return lambda warehouse: restored("small_branch", lambda project: committed(project, SMALL), warehouse)


@pytest.fixture
def small(smalls):
    return smalls("duckdb")


def test_the_summary_names_the_metric_and_the_clause(sandbox):
    project = sandbox("plant_shop").copy(TEMPLATE)
    project.dbt("run-operation", "load_raw_data")
    git(project, "init", "-q", "-b", "main")
    git(project, "add", "models", "macros", "dbt_project.yml")
    git(project, "commit", "-qm", "Base")
    model = (project.root / "models/staging/stg_orders.sql").read_text()
    project.write("models/staging/stg_orders.sql", f"{model} where status <> 'shipped'")
    review = project.dex.review()

    [[shipped]] = project.sql("select count(*) from raw.orders where status = 'shipped'")
    revenue = next(one for one in review.data["metrics"] if one["name"] == "revenue")
    project.dbt("run", "--select", "+orders")
    [[built]] = project.sql("select sum(amount) from analytics.orders where status <> 'returned'")
    assert revenue["before"] > revenue["after"] == pytest.approx(float(built))
    assert review.data["summary"].startswith(review.data["metrics"][0]["label"] + " falls ")
    assert f": the new filter in stg_orders drops {shipped:,} rows." in review.data["summary"]

    git(project, "checkout", "models")
    project.edit("models/marts/_semantic.yml", "agg: sum", "agg: max")
    review = project.dex.review()
    assert (review.data["verdict"], review.data["models"]) == ("data_changes", [])
    assert review.data["summary"].endswith(": its definition changed.")


def test_a_branch_with_no_edit_is_unchanged(small):
    review = small.dex.review(fail_on="low")
    assert (review.data["verdict"], review.data["models"], review.exit_code) == ("unchanged", [], 0)


def test_a_window_bounds_the_rows_and_is_reported(small):
    write_all(small, FILTER)
    review = small.dex.review(days=30)
    assert counts(by_name(review)["stg_orders"]) == (30, 20, 0, 10, 0)
    assert review.data["window"] == {"days": 30, "since": "2024-03-12", "sources": ["raw.orders"]}


def test_a_stale_table_is_read_only_when_asked_for(small):
    small.dbt("run", "--select", "stg_orders", "--vars", "{}")
    small.sql("drop view analytics.stg_orders; create table analytics.stg_orders as from raw.orders where order_id = 1")
    write_all(small, {"revenue": SMALL["revenue"].replace("sum(amount)", "sum(amount) * 2")})
    assert by_name(small.dex.review())["revenue"]["rows_after"] == 2
    assert by_name(small.dex.review(use_built=True))["revenue"]["rows_after"] == 1


def test_a_new_test_that_fails_is_a_finding_though_no_row_changes(small):
    tests = {"models": [{"name": "stg_orders", "columns": [{"name": "status", "data_tests": ["unique", "not_null"]}]}]}
    write_all(small, {"models/_tests.yml": tests})
    review = small.dex.review(fail_on="high")
    assert (review.data["verdict"], review.exit_code) == ("unchanged", 3)
    assert [(severity, name) for _, severity, name, _ in summary(review.findings)] == [("high", "stg_orders")]


def test_a_branch_that_does_not_parse_breaks_and_such_a_base_is_an_error(small):
    write_all(small, {"stg_orders": None})
    review = small.dex.review(fail_on="high")
    assert (review.status, review.data["verdict"], review.exit_code) == ("ok", "breaks", 3)
    git(small, "commit", "-qam", "Break it")
    write_all(small, SMALL)
    with pytest.raises(DexError, match=r"The base \(HEAD, \w+\) does not parse"):
        small.dex.review("HEAD")


def test_a_missing_source_leaves_the_review_incomplete(small):
    write_all(small, FILTER)
    small.sql("drop table raw.orders")
    review = small.dex.review(fail_on="high")
    assert (review.data["verdict"], review.complete, review.exit_code) == ("unknown", False, 4)


def test_a_project_of_seeds_needs_no_database_and_gets_none(small):
    write_all(small, {"seeds/prices.csv": "id,price\n1,5\n2,7\n", "priced": "select * from {{ ref('prices') }}"})
    git(small, "add", "-A")
    git(small, "commit", "-qm", "Seed")
    small.database.unlink()
    write_all(small, {"seeds/prices.csv": "id,price\n1,5\n2,8\n3,9\n"})
    assert counts(by_name(small.dex.review("HEAD"))["priced"]) == (2, 3, 1, 0, 1)
    assert not small.database.exists()


def test_a_review_waits_at_the_gate_only_if_it_must_read_rows(smalls):
    project = smalls("postgres")
    write_all(project, {"stg_orders": "-- Every order.\n" + SMALL["stg_orders"]})
    assert Dex(project.root).review().data["verdict"] == "unchanged"

    write_all(project, FILTER)
    result = project.cli("review", "--fail-on", "high")
    assert (result.exit_code, '"needs_confirmation"' in result.stdout) == (4, True)
    with pytest.raises(DexError, match="is over --budget"):
        Dex(project.root, confirm=True, budget=0.0001, no_session_ceiling=True).review()
    assert project.sql(SCRATCH) == []


def test_sql_that_writes_is_not_run(smalls):
    project = smalls("postgres")
    write_all(project, {"stg_orders": f"with gone as (delete from {ORDERS} returning *) select * from gone"})
    assert project.dex.review().data["verdict"] == "unknown"
    assert project.sql("select count(*) from raw.orders") == [(100,)]


def test_the_summary_blames_only_an_edit_above_the_number_that_moves(small):
    write_all(small, {"apart": "select 1 as id, 1 as visits"})
    git(small, "add", "-A")
    git(small, "commit", "-qm", "Another model")
    write_all(small, FILTER | {"apart": "select 1 as id, 9 as visits"})
    assert small.dex.review("HEAD").data["summary"] == (
        "The total of revenue.revenue falls 18.9%: the new filter in stg_orders drops 10 rows,"
        " and 1 other edited model changes too."
    )
