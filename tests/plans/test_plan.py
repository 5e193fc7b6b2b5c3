"""What a plan refuses, warns of and measures."""

import pytest

from dex import Dex, DexError

ORDERS, STAGED = "models/marts/orders.sql", "models/staging/stg_orders.sql"


def changed(shop, path, *pairs):
    text = (shop.root / path).read_text()
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return {"path": path, "content": text}


def plan(shop, *edits, **more):
    return shop.dex.plan("A change", {"edits": list(edits), **more})


def files(shop):
    tracked = [path for path in shop.root.glob("[!.]*/**/*") if path.is_file() and "dbt_packages" not in path.parts]
    return {path: path.read_bytes() for path in tracked}


REFUSALS = {
    "models/new.sql:2: .*nope": lambda shop: [
        {"path": "models/new.sql", "content": "select 1\nfrom {{ ref('nope') }}"}
    ],
    "orders.sql:10: the model orders reads `state`": lambda shop: [
        changed(shop, ORDERS, ("orders.status", "orders.state"))
    ],
    "orders.sql:13: the model orders reads `quantity`": lambda shop: [changed(shop, STAGED, ("    quantity,\n", ""))],
    r"_models.yml:\d+: the test unique_customers": lambda shop: [
        changed(shop, "models/marts/customers.sql", ("    customers.customer_id,\n", ""))
    ],
    "_semantic.yml:15: the measure orders.cash": lambda shop: [
        changed(shop, ORDERS, ("0) as amount_paid", "0) as paid"))
    ],
    r"_models.yml:\d+: .*weekly_trading_report": lambda shop: [
        {"path": "models/marts/daily_visits.sql", "op": "delete"}
    ],
    "orders would not build": lambda shop: [
        changed(shop, STAGED, ("quantity,", "cast(quantity as text) as quantity,"))
    ],
    "`tabel` is not a materialization": lambda shop: [
        {"path": "models/x.sql", "content": "{{ config(materialized='tabel') }} select 1 as a"}
    ],
    "tests/x.sql:1: the test x reads `nope`": lambda shop: [
        {"path": "tests/x.sql", "content": "select nope from {{ ref('days') }}"}
    ],
    "disabled": lambda shop: [
        changed(shop, "models/staging/stg_payments.sql", ("select", "{{ config(enabled=false) }} select"))
    ],
    "read each other": lambda shop: [changed(shop, STAGED, ("source('shop', 'orders')", "ref('orders')"))],
    "outside the project": lambda shop: [{"path": "models/../../x.sql", "content": ""}],
    "wrong for `seed_csv`": lambda shop: [{"path": "models/x.csv", "kind": "seed_csv", "content": ""}],
    "not a file that dbt reads": lambda shop: [{"path": "profiles.yml", "content": ""}],
    "seeds/x.csv:1: `Email` looks like personal": lambda shop: [
        {"path": "seeds/x.csv", "content": "\ufeffid,Email\r\n"}
    ],
    "x.yml is not valid YAML": lambda shop: [{"path": "models/x.yml", "content": "a: ["}],
    "needs `content`": lambda shop: [{"path": "models/x.sql"}],
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_its_place(shop, message):
    with pytest.raises(DexError, match=message):
        plan(shop, *REFUSALS[message](shop))
    assert not (shop.root / ".dex/plans").exists()


def test_a_delete_may_not_orphan_a_test(shop):
    shop.write("models/spare.sql", "select 1 as id")
    shop.write("tests/spare_is_small.sql", "\nselect * from {{ ref('spare') }} where id > 1")
    delete = {"path": "models/spare.sql", "op": "delete"}
    with pytest.raises(DexError, match=r"spare_is_small\.sql:2"):
        plan(shop, delete)
    assert len(plan(shop, delete, {"path": "tests/spare_is_small.sql", "op": "delete"}).diffs) == 2


def test_each_change_is_measured_alone(any_shop):
    before = files(any_shop)
    edit = changed(
        any_shop,
        ORDERS,
        ("left join paid", "inner join paid"),
        ("paid.order_id = orders.order_id\n", "paid.order_id = orders.order_id\nwhere orders.order_id > 1000\n"),
        ("products.price as", "products.price * 2 as"),
    )
    [model] = any_shop.dex.plan("Three", {"edits": [edit]}, attribute_rows=True).data["row_attribution"]
    assert (model["baseline_rows"], model["authored_rows"], model["net_delta"]) == (6000, 4880, -1120)
    assert [(one["kind"], one["delta"]) for one in model["changes"]] == [("predicate", -1000), ("join", -120)]
    moved = {one["name"]: one for one in model["columns"]["changes"] if one["changed_rows"]}
    assert (model["columns"]["grain"], model["columns"]["rows_removed"], list(moved)) == (
        ["order_id"],
        1120,
        ["amount"],
    )
    [(total,)] = any_shop.sql("select sum(amount) * 2 from analytics.orders where order_id between 1001 and 5880")
    assert moved["amount"]["total_after"] == pytest.approx(float(total))
    assert {one["impact"] for one in model["downstream"]} == {"breaking"}
    assert files(any_shop) == before


def test_a_macro_edit_reaches_only_what_reads_its_columns(shop):
    models = plan(shop, changed(shop, "macros/euros.sql", ("0.01", "0.1"))).data["row_attribution"]
    [payments] = [model for model in models if model["model"] == "stg_payments"]
    assert (payments["net_delta"], payments["changes"]) == (0, [])
    impact = {one["name"]: one["impact"] for one in payments["downstream"]}
    assert [impact[name] for name in ("orders", "cash_collected", "customers", "revenue")] == ["breaking"] * 2 + [
        "additive"
    ] * 2


def test_a_new_join_and_a_new_grain(shop):
    join = "left join items on items.order_id = orders.order_id % 10\nleft join paid"
    fanned = changed(
        shop,
        ORDERS,
        ("left join paid", join),
        (
            "with paid",
            "with items as (select id % 10 as order_id from {{ source('shop', 'customers') }} where id <= 20),\npaid",
        ),
    )
    regrouped = changed(shop, "models/marts/daily_visits.sql", ("    channel,\n", ""), ("1, 2", "1"))
    report = plan(shop, fanned, regrouped)
    assert report.warnings[0].startswith("orders fans out: the join to `items`")
    found = {model["model"]: model for model in report.data["row_attribution"]}
    assert [(one["detail"], one["delta"]) for one in found["orders"]["changes"]] == [
        ("join to `items` added in the final select", 6000)
    ]
    [grain] = found["daily_visits"]["changes"]
    assert (grain["kind"], grain["delta"]) == ("grain", found["daily_visits"]["net_delta"])


def test_rows_are_matched_where_a_part_of_the_key_is_null(any_shop):
    path = "models/marts/daily_visits.sql"
    any_shop.edit(path, "    channel,\n", "    nullif(channel, 'search') as channel,\n")
    payload = {"edits": [changed(any_shop, path, ("count(*)", "count(*) + 1"))]}
    [model] = any_shop.dex.plan("One more", payload, attribute_rows=True).data["row_attribution"]
    columns, rows = model["columns"], model["baseline_rows"]
    assert any_shop.sql("select count(*) > 0 from analytics.daily_visits where channel = 'search'") == [(True,)]
    assert sorted(columns["grain"]) == ["channel", "visit_date"]
    assert (columns["matched_rows"], columns["rows_added"], columns["rows_removed"]) == (rows, 0, 0)
    assert {one["name"]: one["changed_rows"] for one in columns["changes"] if one["changed_rows"]} == {"visits": rows}


def test_unmeasured_is_never_zero(shops):
    shop = shops("postgres")
    payload = {"edits": [changed(shop, STAGED, ("'orders') }}", "'orders') }} where id > 1"))]}
    [model] = Dex(shop.root).plan("Filter", payload).data["row_attribution"]
    assert [(one["delta"], one["attributed"]) for one in model["changes"]] == [(None, False)]
    assert {one["impact"] for one in model["downstream"]} == {"unknown"}
    assert Dex(shop.root).plan("Filter", payload, attribute_rows=True).data["offer"]["estimate"] > 0
    assert shop.dex.plan("Filter", payload, attribute_rows=True).data["row_attribution"][0]["net_delta"] == -1


def test_warnings(shop):
    shop.write("models/marts/named.sql", "select 1 as id, 2 as store_id, 'x' as store_name")
    shop.dbt("run", "-s", "named")
    warnings = plan(
        shop,
        {"path": "models/marts/sales.sql", "content": "select 1 as id, 2 as store_id"},
        {"path": "models/marts/sales.yml", "content": "models: [{name: sales, columns: [{name: id}, {name: gone}]}]"},
        {"path": "models/money.sql", "content": "select {{ cents_to_dollars('1') }} as amount"},
    ).warnings
    for words in (
        "lists gone",
        "does not list store_id",
        "raw foreign key store_id",
        "dex transform macro cents_to_dollars",
    ):
        assert any(words in warning for warning in warnings), words


def test_a_plan_can_mend_a_project_that_does_not_parse(shop):
    shop.write("models/bad.sql", "select * from {{ ref('nope') }}")
    text = "edits:\r\n  - path: models\\bad.sql\r\n    content: select 1 as id\r\n"
    result = shop.cli(
        "transform", "plan", "Mend", "--edits-file", "-", "--format", "text", stdin=text.encode("utf-8-sig")
    )
    assert (result.exit_code, "+select 1 as id" in result.stdout) == (0, True)


DECLARATION = {
    "model": "daily_visits",
    "description": "Visits: {{ per day }} {% and %} channel.",
    "grain": ["visit_date", "channel"],
    "population": {"rule": "No {{ ads }}.", "filters": [{"column": "channel", "excludes": ["ads", "it's"]}]},
    "columns": {"visits": {"role": "measure", "unit": "percent", "null_rule": "never"}},
    "assumptions": [{"decision": "time zone", "chosen": "UTC", "evidence": "default"}],
}


def test_a_declaration_is_drafted_written_verified_and_watched(any_shop):
    shop = any_shop
    data = shop.dex.plan("Declare", {"declarations": [DECLARATION]}, attribute_rows=True).data
    meaning = data["declarations"]["daily_visits"]
    assert (meaning["drafted"]["grain"]["columns"], meaning["drafted"]["columns"]["visits"]["role"]) == (
        DECLARATION["grain"],
        "measure",
    )
    assert meaning["missing"] == ["columns.visit_date.role", "columns.channel.role"]
    assert (meaning["declared"]["description"], meaning["declared"]["population"]) == (
        DECLARATION["description"],
        DECLARATION["population"],
    )
    assert shop.dex.apply().data["decisions"] == data["decisions"] != []
    assert plan(shop, declarations=[DECLARATION]).data["plan_id"] is None

    built = shop.dex.build("daily_visits", verify=True)
    assert (built.data["counts"], built.findings, built.data["decisions"]) == (
        {"success": 1, "pass": 2},
        [],
        data["decisions"],
    )
    assert [one["code"] for one in shop.dex.check().findings] == ["declaration_changed"]
    shop.sql("update analytics.daily_visits set channel = 'ads', visits = 101 where channel <> 'search'")
    found = {one["code"] for one in shop.operation("dex_verify", select="daily_visits").findings}
    assert found == {"grain_broken", "population_contradicted", "unit_out_of_range"}


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ({"model": "orders", "grain": ["nope"]}, "does not select"),
        ({"model": "orders", "columns": {"customer_id": {"references": "customers.nope"}}}, "customers.nope"),
        (
            {"model": "stg_customers", "population": {"filters": [{"column": "email", "excludes": ["a"]}]}},
            "pii_overrides",
        ),
    ],
)
def test_a_declaration_that_may_not_stand(shop, declaration, message):
    with pytest.raises(DexError, match=message):
        plan(shop, declarations=[declaration])


def test_a_grain_that_is_not_proven_is_withheld(shop):
    data = plan(shop, {"path": "models/statuses.sql", "content": "select status from {{ ref('orders') }}"}).data
    drafted = data["declarations"]["statuses"]["drafted"]
    assert (drafted["grain"], list(drafted["withheld"])) == (None, ["grain"])


@pytest.mark.exhaustive
def test_seeds_increments_and_versions(awkward):
    reader = {"path": "dbt models/labels.sql", "content": "select label from {{ ref('codes') }}"}
    with pytest.raises(DexError, match="labels reads `label`"):
        plan(awkward, reader, {"path": "seeds/codes.csv", "content": "code\n1\n"})
    with pytest.raises(DexError, match="incremental run of appended reads `nope`"):
        plan(awkward, changed(awkward, "dbt models/marts/appended.sql", ("where order_id", "where nope")))

    declared = {"model": "versioned", "grain": "order_id", "columns": {"from": {"null_rule": "never"}}}
    plan(awkward, declarations=[declared])
    awkward.dex.apply()
    assert awkward.dex.build("versioned").data["counts"] == {"success": 2, "pass": 6}


def test_a_new_branch_is_a_change_and_a_false_grain_a_warning(shop):
    days = changed(shop, "models/marts/days.sql", ("as t (n)", "as t (n) union all select date '2020-01-01'"))
    report = plan(shop, days, declarations=[{"model": "days", "grain": "date_day"}])
    assert [(one["kind"], one["delta"]) for one in report.data["row_attribution"][0]["changes"]] == [("source", 1)]
    assert "The declared grain of days has 1 duplicate" in report.warnings[0]
