"""A baseline from one target, checked on another."""

import pytest

from dex import Dex, DexError
from tests.support.projects import MAY_SCAN, summary

pytestmark = pytest.mark.macros


def test_relations_are_matched_by_node_and_rows_are_not_compared(any_shop):
    shop = any_shop
    shop.write_profile(ci={"schema": "pr_1"})
    shop.sql("delete from raw.visits where id > 100; update raw.products set category = 'other'")
    shop.dbt("run", "--target", "ci", "--exclude", "days")
    branch = Dex(shop.root, target="ci", **MAY_SCAN)
    clean = branch.check()
    assert (clean.findings, clean.data["axes_run"]) == ([], ["schema", "grain", "semantic"])
    assert {name.rpartition(".")[2] for name in clean.data["suppressed"]} == {
        "volume",
        "values",
        "dimension values",
        "days",
    }
    assert "taken on the target `dev`" in clean.warnings[0]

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
