"""From drift to a plan that builds."""

import pytest

from dex.commands.maintain.reconcile.splices import add_item, alias_back, remove_items
from dex.editing.files import File
from dex.editing.select_list import ModelSql
from dex.editing.source_map import SourceMap
from dex.editing.sql_edits import edited
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve

SOURCE = "{{ source('s', 't') }}"


def kinds(report):
    return {(one["finding_code"], one["column"]): one["kind"] for one in report.data["proposals"]}


def test_mechanical_drift_ends_green(any_shop):
    shop = any_shop
    shop.write("tests/paid.sql", "select * from {{ source('shop', 'payments') }} where amount_cents < 0")
    shop.sql("""
        alter table raw.payments rename amount_cents to cents; alter table raw.payments drop column method cascade;
        alter table raw.orders rename ordered_at to placed_at; alter table raw.visits rename to hits;
        alter table raw.customers add column "Tier" integer
    """)
    report = shop.dex.reconcile()
    assert kinds(report) == dict.fromkeys(
        [("possible_rename", name) for name in ("amount_cents", "ordered_at", None)]
        + [("column_dropped", "method"), ("column_added", "Tier")],
        "mechanical",
    ), report.warnings
    shop.dex.apply(report.data["plan_id"])
    assert "{{ euros('cents') }} as amount" in (shop.root / "models/staging/stg_payments.sql").read_text()
    assert "loaded_at_field: placed_at" in (shop.root / "models/staging/_sources.yml").read_text()
    assert shop.dex.build().data["outcome"] == "validated"
    assert shop.sql(
        'select count(ordered_at), count("Tier") from analytics.orders join analytics.stg_customers using (customer_id)'
    ) == [(6000, 0)]


def test_the_rest_is_advisory(shop):
    shop.edit("models/staging/_sources.yml", "name: products", "name: products\n        config: {meta: {dex: {}}}")
    shop.write(
        "models/marts/lines.sql",
        "{{ config(meta={'dex': {'grain': ['id', 'channel']}}) }} select * from {{ source('shop', 'visits') }}",
    )
    shop.dbt("run", "-s", "lines")
    shop.dex.snapshot()
    shop.sql("""
        alter table raw.orders alter quantity type bigint; alter table raw.customers drop column country;
        insert into raw.products select * from raw.products limit 1;
        insert into raw.visits select id, 'other', visited_at from raw.visits where id = 1
    """)
    report = shop.dex.reconcile()
    assert set(kinds(report).values()) == {"advisory"}
    assert {("column_retyped", "quantity"), ("column_dropped", "country"), ("key_lost_uniqueness", "id")} <= set(
        kinds(report)
    )
    assert [(one["column"], one["paths"]) for one in report.data["proposals"] if one["paths"]] == [
        ("sku", ["models/staging/_sources.yml"])
    ]


def model(raw):
    compiled = raw.replace(SOURCE, '"d"."s"."t"')
    tree = resolve(compiled, "duckdb", Catalog({"d.s.t": ["id", "t", "more"]}))
    return ModelSql("m", File("m.sql", raw), tree, SourceMap(raw, compiled))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select id, x.t -- the t\nfrom @ x where t > 0", "select id, x.u as t -- the t\nfrom @ x where u > 0"),
        (
            "with a as (select * from @), b as (select t, t + 1 as v from a) select t from b",
            "with a as (select * from @), b as (select u as t, u + 1 as v from a) select t from b",
        ),
        ("with a as (select * from @) select * from a", "with a as (select *, u as t from @) select * from a"),
    ],
)
def test_a_rename_is_aliased_back_once(before, after):
    text = before.replace("@", SOURCE)
    assert edited(text, alias_back(model(text), ("d.s.t", "t"), "t", "u")) == after.replace("@", SOURCE)


def test_items_come_and_go_in_the_models_own_layout():
    text = f"select\r\n  id,\r\n  t as u -- last\r\n\r\nfrom {SOURCE}"
    longer = edited(text, add_item(model(text), "more"))
    assert longer == f"select\r\n  id,\r\n  t as u, -- last\r\n  more\r\n\r\nfrom {SOURCE}"
    assert edited(text, [remove_items(model(text), ("d.s.t", "id"))["id"]]) == text.replace("  id,\r\n", "")
    leading = f"select\n  id\n  , t\nfrom {SOURCE}"
    assert edited(leading, remove_items(model(leading), ("d.s.t", "id")).values()) == f"select\n  t\nfrom {SOURCE}"
