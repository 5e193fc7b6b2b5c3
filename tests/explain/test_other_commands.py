"""Explanations of the findings of verify and review, of those with no rows, and their price."""

import pytest

from dex import Dex
from tests.review.branches import git
from tests.support.projects import only

pytestmark = pytest.mark.exhaustive


def test_a_clean_project_has_nothing_to_explain(shop):
    result = shop.cli("maintain", "explain", "--format", "text")
    assert result.exit_code == 0
    assert result.stdout.startswith("There is nothing to explain: no finding came from check or verify.")


def test_a_joins_fanout_is_placed_with_no_baseline(shop):
    shop.baseline.unlink()
    shop.sql("insert into raw.products select * from raw.products where sku = 'PL-101'")
    shop.dbt("run")
    every = [one for top in shop.dex.verify().findings for one in [top, *top["effects"]]]
    fanout = only([one for one in every if one["code"] == "row_fanout"])
    (shop.root / ".dex/local/last-verify.json").unlink()
    data = shop.dex.explain(fanout["id"]).data
    assert (data["found_by"], data["began"], data["complete"]) == ("verify", None, True)
    assert len(shop.sql(data["sql"])) == len(shop.sql("from raw.orders where sku = 'PL-101'"))
    assert data["origin"]["identifier"].endswith(("raw.products", "analytics.orders"))


def test_a_join_on_two_columns_has_a_query_for_its_rows(shop):
    shop.sql("insert into raw.products select * from raw.products where sku = 'PL-101'")
    shop.write("models/sold.sql", "select id, sku as b_sku, length(sku) as a_size from {{ source('shop', 'orders') }}")
    shop.write(
        "models/listed.sql",
        "select sku as a_sku, length(sku) as b_size, category from {{ source('shop', 'products') }}",
    )
    shop.write(
        "models/matched.sql",
        "select s.id, l.category from {{ ref('sold') }} as s"
        " left join {{ ref('listed') }} as l on s.b_sku = l.a_sku and l.b_size = s.a_size",
    )
    shop.dbt("run", "--select", "+matched")
    every = [one for top in shop.dex.verify(["matched"]).findings for one in [top, *top["effects"]]]
    data = shop.dex.explain(only([one for one in every if one["code"] == "row_fanout"])["id"]).data
    assert len(shop.sql(data["sql"])) == len(shop.sql("from raw.orders where sku = 'PL-101'")) > 0


def test_an_edit_further_up_is_not_blamed_for_a_finding_of_verify(shop):
    shop.sql("insert into raw.products select * from raw.products where sku = 'PL-101'")
    path = "models/staging/stg_orders.sql"
    shop.write(path, (shop.root / path).read_text() + "where id > 1\n")
    shop.dbt("run")
    every = [one for top in shop.dex.verify().findings for one in [top, *top["effects"]]]
    data = shop.dex.explain(only([one for one in every if one["code"] == "row_fanout"])["id"]).data
    assert data["origin"]["changed"] == "unknown"
    assert "the code of stg_orders changed since the baseline, but the fault may be older" in data["origin"]["words"]
    assert "dbt build --select stg_orders+" in data["next"]


def test_a_finding_with_no_rows_has_an_origin_and_next_steps(shop):
    shop.dbt("run-operation", "plant_renamed_column")
    data = shop.dex.explain().data
    assert (data["finding"]["code"], data["began"], data["segments"], data["sql"]) == (
        "possible_rename",
        None,
        [],
        None,
    )
    assert data["segments_note"].startswith("Time and segments do not apply")
    assert (data["origin"]["identifier"], data["origin"]["changed"]) == ("plant_shop.raw.customers", "data")
    assert data["next"][0] == "dex maintain reconcile"


def test_a_project_that_does_not_parse_is_explained(shop):
    shop.write("models/broken.sql", "select {{ ref('nowhere') }}")
    data = shop.dex.explain("project_does_not_compile").data
    assert "nowhere" in data["summary"]


def test_a_reviews_finding_is_found_again_and_traced_to_the_branch(shop):
    git(shop, "init", "-q", "-b", "main")
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "Base")
    git(shop, "checkout", "-qb", "change")
    shop.edit("models/marts/orders.sql", "products.product_id = orders.product_id", "products.category = 'fern'")
    git(shop, "commit", "-qm", "Join every fern", "models")
    finding = shop.dex.review().findings[0]
    from_memory = shop.dex.explain(finding["id"]).data
    (shop.root / ".dex/local/last-review.json").unlink()
    for data in (from_memory, shop.dex.explain(finding["id"], base="main").data):
        assert (data["found_by"], data["origin"]["changed"]) == ("review", "code")
        assert [one["subject"] for one in data["commits"]] == ["Join every fern"]


def test_scans_wait_for_confirmation_on_a_server(shops):
    shop = shops("postgres")
    shop.sql("update raw.orders set quantity = null where id > 5000 and status = 'returned'")
    finding = next(one for one in shop.dex.check().findings if one["column"] == "quantity")
    for waiting in (Dex(shop.root).explain(finding["id"]), Dex(shop.root).explain()):
        assert (waiting.status, waiting.complete) == ("needs_confirmation", False)
        assert waiting.cost["estimate"] > 0
