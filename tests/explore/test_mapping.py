"""Profiles, the cache, relationships, diagrams and clusters."""

import json
from pathlib import Path

import pytest

from dex import Dex, DexError

SHOP = """
create table customers as select 'c-' || md5(n::text) as id, 'Person ' || n as name from range(50) t (n);
create table stores as select n as id, 'Place ' || n as name from range(1, 4) t (n);
create table products as select 'SKU-' || n as sku, n * 1.5 as price from range(10) t (n);
create table orders as select n as id, 'c-' || md5((n % 50)::text) as customer, 1 + n % 3 as store_id,
n % 3 + 1 as quantity from range(300) t (n);
create table items as select n % 300 as order_id, n // 300 as line_no, 'SKU-' || n % 10 as sku from range(600) t (n);
create table posts as select n as id, 'c-' || md5((n % 20)::text) as author, 900 + n % 2 as store_id
from range(40) t (n);
create view stg_orders as select id as order_id, customer as customer_id from orders;
"""


def edges(report):
    def side(edge, name):
        return f"{edge[f'{name}_dataset'].rpartition('.')[2]}.{edge[f'{name}_columns'][0]}"

    return {(side(edge, "from"), side(edge, "to")): edge for edge in report.data["relationships"]}


def by_name(items, key="name"):
    return {item[key].rpartition(".")[2]: item for item in items}


def test_a_bare_file_is_explored_and_left_as_it_was(bare):
    dex = bare(SHOP)
    [database] = Path.cwd().glob("*.duckdb")
    before = database.read_bytes()
    assert dex.connect_test().data["connector"] == "duckdb"
    assert by_name(dex.inventory().data["objects"], "identifier")["items"]["row_estimate"] == 600
    objects = by_name(dex.map().data["objects"], "identifier")
    assert (objects["items"]["grain"], objects["products"]["candidate_keys"]) == (["line_no", "order_id"], [["sku"]])
    assert database.read_bytes() == before
    assert str(Path.cwd()) not in Path(".dex/cache.json").read_text()


def test_relationships_by_name_and_by_overlap(bare):
    dex = bare(SHOP)
    real = {
        ("orders.customer", "customers.id"),
        ("orders.store_id", "stores.id"),
        ("items.order_id", "orders.id"),
        ("items.sku", "products.sku"),
    }
    assert set(edges(dex.relationships())) == real | {("posts.store_id", "stores.id")}
    measured = edges(dex.relationships(verify=True))
    assert set(measured) == real | {("posts.author", "customers.id")}
    assert all(edge["verified"] for edge in measured.values())
    assert measured["orders.customer", "customers.id"]["carried_by"]["from"][0].endswith("stg_orders.customer_id")

    drawn = dex.diagram().data["mermaid"]
    assert '"stores" ||..o{ "orders" : "store_id"' in drawn
    dex.relationships()
    assert '"stores" |o..o{ "posts"' in dex.diagram().data["mermaid"]


def test_content_that_contradicts_its_type(bare):
    dex = bare("""
        create table loads as select n % 90 as id, n::text as amount, '2024-01-0' || 1 + n % 9 as day,
            '00' || n as zip5,
            case when n > 2 then 'ok' else 'N/A' end as state, 1700000000 + n as seen_at, null::int as nothing
        from range(100) t (n)
    """)
    assert dex.profile("loads").data["datasets"][0]["data_quality"] == [
        "id looks like the key, but has 10 duplicates.",
        "amount is text, but 100% of its values are numbers.",
        "day is text, but 100% of its values are dates.",
        "state has 3 values such as `N/A` or a blank, where null is meant.",
        "seen_at is an integer, but seems to hold epoch seconds.",
        "nothing is 100% null.",
    ]


def test_a_profile_is_reused_only_while_it_fits(bare):
    dex = bare(SHOP)

    def scanned(**options):
        return dex.map(**options).data["profiled_count"]

    assert [scanned(), scanned(), scanned(refresh=True)] == [7, 0, 7]
    bare("delete from posts where id = 1; alter table stores add column city text; drop table items")
    data = dex.map().data
    assert (data["profiled_count"], data["dropped_count"]) == (2, 1)
    assert "items" not in Path(".dex/cache.json").read_text()
    Path(".dex/config.yml").write_text("profile_freshness_hours: 0")
    assert scanned() == 6


def test_a_large_warehouse_gets_its_top_few_and_resumes(bare):
    tables = ";".join(f"create table t{n} as select 1 as id from range({10 ** (n % 3)})" for n in range(60))

    def interrupt(message):
        if Path(".dex/cache.json").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bare(tables, progress=interrupt).map(full=True)
    dex = bare("select 1")
    assert dex.map(full=True).data["profiled_count"] == 10
    report = dex.map(refresh=True)
    assert [report.data[f"{what}_count"] for what in ("profiled", "skipped", "carried_forward")] == [25, 35, 35]
    assert "top 25 of 60" in report.warnings[0]


def test_only_an_override_clears_a_flag(bare):
    dex = bare(
        "create table t as select 'a@example.com' as note, 5 as salary; create view v as select salary + 1 as x from t"
    )

    def flags(name):
        columns = dex.profile(name, refresh=True).data["datasets"][0]["columns"]
        return {column["name"]: (bool(column["pii"]), column["max_value"]) for column in columns}

    assert (flags("t"), flags("v")) == ({"note": (True, None), "salary": (True, None)}, {"x": (True, None)})
    bare("update t set note = 'plain'")
    Path(".dex/config.yml").write_text("pii_overrides: [{column: t.salary, reason: A pay grade.}]")
    assert (flags("t"), flags("v")) == ({"note": (True, None), "salary": (False, 5)}, {"x": (False, 6)})
    assert dex.query("select x from v").data["cells"] == [[6]]
    Path(".dex/config.yml").unlink()
    with pytest.raises(DexError, match="personal data"):
        dex.query("select x from v")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"schema_version": 5}', "exmergo-dex-core"),
        ('{"format": "dex-cache", "format_version": 2}', "newer"),
        ("{", "damaged"),
    ],
)
def test_a_foreign_cache_is_refused_and_kept(bare, text, cause):
    Path(".dex").mkdir()
    Path(".dex/cache.json").write_text(text)
    with pytest.raises(DexError, match=cause):
        bare(SHOP).map()
    assert Path(".dex/cache.json").read_text() == text


def test_clusters_are_aggregates_of_plain_numbers(bare):
    dex = bare("""
        create table t as select n as id, n * 7 as salary, n % 2 * 100 + n % 5 as spend,
            n % 2 * 10 + n % 3 / 10 as visits
        from range(200) t (n)
    """)
    data = dex.cluster("t").data
    assert (data["features"], [one["size"] for one in data["clusters"]]) == (["spend", "visits"], [100, 100])
    assert sorted(round(one["centroid"]["spend"]) for one in data["clusters"]) == [2, 102]
    with pytest.raises(DexError, match="personal data"):
        dex.cluster("t", features="salary")


def test_lineage_and_verified_joins_enter_the_baseline(any_shop):
    model = "select customer_id, left(email, 9) as tag, length(email) as size from {{ ref('stg_customers') }}"
    any_shop.write("models/marts/tags.sql", model)
    any_shop.dbt("run", "-s", "tags")
    assert edges(any_shop.dex.relationships(verify=True))["payments.order_id", "orders.id"]["verified"]
    any_shop.dex.snapshot()
    any_shop.operation("dex_snapshot", update=True)
    stored = json.loads(any_shop.baseline.read_text())
    tags = by_name(column for column in stored["columns"] if column["relation"].endswith(".tags"))
    assert (tags["tag"]["pii"]["category"], "categories" in tags["tag"], "pii" in tags["size"]) == (
        "email",
        False,
        False,
    )
    any_shop.sql("update raw.payments set order_id = -order_id where id % 4 = 0")
    assert [one["code"] for one in any_shop.dex.check(axes="grain").findings] == ["join_orphans_increased"]


@pytest.mark.exhaustive
def test_both_doors_profile_awkward_inputs_alike(awkward):
    def stable(report):
        datasets = by_name(report.data["datasets"], "identifier")
        return {name: (one["row_count"], one["grain"], one["data_quality"]) for name, one in datasets.items()}

    names = "Odd*,extremes,people,empty"
    by_operation = stable(awkward.operation("dex_profile", select=names))
    assert by_operation == stable(awkward.dex.profile(names))
    assert (by_operation["Odd Names"][:2], by_operation["empty"][2]) == ((200, ["OrderID"]), ["It is empty."])


def test_every_report_reads_as_text(shop):
    for command, words in {
        "connect test": "Connected",
        "explore inventory": "plant_shop.raw.visits",
        "explore map": "raw.orders.customer_id",
        "explore profile stg_customers": "email (email, 0.9)",
        "explore diagram": "erDiagram",
        "explore cluster raw.orders -k 2": "2 clusters",
        "explore query --sql-file -": "6000",
    }.items():
        result = shop.cli(*command.split(), "--format", "text", stdin="select count(*) from raw.orders;\r\nselect 1;")
        assert (result.exit_code, words in result.stdout) == (0, True), result.stdout
    shop.dbt("run-operation", "dex_profile", "--args", "{select: stg_customers}")
    assert "400 rows, one for each customer_id" in shop.printed[-1]
    assert "Covered 1 of 1 relation." in shop.printed[-1]


def test_coverage_leaves_out_a_relation_that_cannot_be_read(bare):
    dex = bare(SHOP + "create view broken as select name::int as n from stores;")
    assert dex.map().data["coverage"]["summary"] == "7 of 8 relations"
    assert dex.profile(["orders", "broken"]).data["coverage"]["relations"] == {"checked": 1, "total": 2}


def test_a_metered_warehouse_is_not_profiled_unasked(shops):
    dex = Dex(shops("postgres").root)
    assert dex.inventory().status == "ok"
    assert dex.map().status == dex.query("select 1").status == "needs_confirmation"
