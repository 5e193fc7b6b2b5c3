"""A baseline from one target, checked on another."""

import pytest

from dex import Dex, DexError
from tests.support.projects import MAY_SCAN, summary


def test_relations_are_matched_by_node_and_only_shared_rows_are_compared(any_shop):
    shop = any_shop
    shop.write_profile(ci={"schema": "pr_1"})
    shop.dbt("run", "--target", "ci", "--exclude", "days")
    branch = Dex(shop.root, target="ci", **MAY_SCAN)
    shop.sql("delete from pr_1.daily_visits")
    partial = branch.check()
    assert partial.findings == []
    assert [name.rpartition(".")[2] for name in partial.data["unfinished"]] == ["days"]
    assert "different rows" in partial.data["suppressed"]["rows of plant_shop.pr_1.daily_visits"]
    assert "taken on the target `dev`" in partial.warnings[0]

    shop.edit("models/marts/customers.sql", "spend.customer_id = customers.customer_id", "spend.order_count > 20")
    shop.edit("models/marts/daily_visits.sql", "count(*) as visits", "count(*) > 0 as visits")
    shop.dbt("run", "--target", "ci", "--select", "customers", "daily_visits")
    report = branch.check()
    every = [one for cause in report.findings for one in [cause, *cause["effects"]]]
    assert {(code, name) for code, _, name, _ in summary(every)} >= {
        ("key_lost_uniqueness", "customers"),
        ("column_retyped", "daily_visits"),
    }
    assert all(".pr_1." in one["identifier"] for one in report.findings)
    with pytest.raises(DexError, match="was taken on the target `dev`"):
        branch.snapshot()


@pytest.mark.parametrize("door", ["command", "operation"])
def test_a_source_that_two_targets_share_is_the_same_table(shop, door):
    shop.write_profile(ci={"schema": "pr_1"})
    shop.edit("profiles.yml", "target: dev", "target: ci")
    shop.dbt("run")
    shop.sql("delete from raw.visits")
    assert summary(shop.check(door).findings) == [("row_count_changed", "high", "visits", None)]


def test_another_role_on_the_same_schema_reads_the_same_relations(shops):
    shop = shops("postgres")
    shop.sql(
        "drop role if exists reader; create role reader login in role pg_read_all_data;"
        " delete from analytics.daily_visits; create table raw.extra (id integer)"
    )
    shop.write_profile(reader={"user": "reader"})
    report = Dex(shop.root, target="reader", **MAY_SCAN).check(fail_on="low")
    assert summary(report.findings) == [
        ("row_count_changed", "high", "daily_visits", None),
        ("table_added", "low", "extra", None),
    ]
    assert (report.exit_code, report.data["complete"]) == (3, True)
