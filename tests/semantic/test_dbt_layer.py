import json

import pytest

from dex import DexError
from dex.dbt_bridge.semantic_manifest import READS_EMBEDDED_FORM
from tests.refactor.workshop import text

FILE = "models/marts/_semantic.yml"
CASH = {"name": "cash_collected", "label": "Cash collected", "type": "simple", "type_params": {"measure": "cash"}}
PAID = "{{ Dimension('order__status') }} = 'delivered'"
SAVED = {
    "name": "weekly",
    "query_params": {"metrics": ["cash_collected"], "group_by": ["Dimension('order__category')"]},
}


def payload(*definitions):
    return {
        "definitions": [
            {"kind": kind, "op": "delete", "name": given}
            if isinstance(given, str)
            else {"kind": kind, "content": given}
            for kind, given in definitions
        ]
    }


def test_three_metrics_agree_with_sql_written_by_hand(any_shop):
    report = any_shop.dex.semantic_query(["revenue", "cash_collected", "average_order_value"], group_by=["country"])
    expected = any_shop.sql("""
        select country, sum(amount) filter (where status != 'returned'), sum(amount_paid),
            sum(amount) filter (where status != 'returned') / count(*)
        from analytics.orders left join analytics.customers using (customer_id) group by 1 order by 1
    """)
    assert len(expected) > 1
    assert report.data["cells"] == [[row[0], *(pytest.approx(float(one)) for one in row[1:])] for row in expected]


def test_a_query_takes_a_grain_a_filter_an_order_and_a_limit(shop):
    flags = ["--grain", "month", "--where", PAID, "--order-by", "-order_count", "--limit", "1", "--format", "json"]
    data = json.loads(shop.cli("explore", "semantic", "query", "order_count", *flags).stdout)["data"]
    top = """
        select date_trunc('month', ordered_at), count(*) from analytics.orders
        where status = 'delivered' group by 1 order by 2 desc
    """
    assert data["columns"] == ["metric_time__month", "order_count"]
    assert [row[1] for row in data["cells"]] == [shop.sql(top)[0][1]]


def test_metrics_are_listed_with_what_they_can_be_grouped_by(shop):
    (revenue,) = shop.dex.semantic_list(search="revenue", for_dimension=["country"]).data["metrics"]
    assert revenue["dimensions"] == [
        "customer__country",
        "metric_time",
        "order__category",
        "order__ordered_at",
        "order__status",
    ]
    statuses = [row[0] for row in shop.sql("select distinct status from analytics.orders order by 1")]
    assert shop.dex.semantic_values("order__status").data["values"] == statuses


def test_a_query_passes_the_gate_and_the_firewall(shops):
    unconfirmed = shops("postgres").cli("explore", "semantic", "query", "revenue", "--format", "json")
    assert json.loads(unconfirmed.stdout)["status"] == "needs_confirmation"
    with pytest.raises(DexError, match="reads files or settings"):
        shops("duckdb").dex.semantic_query(["revenue"], where=["current_setting('threads') > 0"])


def test_a_change_is_spliced_and_its_values_are_shown(any_shop):
    before = text(any_shop, FILE)
    report = any_shop.dex.semantic(
        "plan", definitions=payload(("metric", CASH | {"filter": PAID}), ("saved_query", SAVED))
    )
    assert [report.data[key] for key in ("defined", "updated", "removed")] == [["weekly"], ["cash_collected"], []]
    (value,) = report.data["metric_values"]
    sums = "select sum(amount_paid), sum(amount_paid) filter (where status = 'delivered') from analytics.orders"
    assert [value["before"], value["after"]] == pytest.approx([float(one) for one in any_shop.sql(sums)[0]])
    any_shop.dex.apply()
    kept = iter(text(any_shop, FILE).splitlines())
    assert all(line in kept for line in before.splitlines())
    assert any_shop.dex.semantic_query(["weekly"]).data["columns"] == ["order__category", "cash_collected"]


def test_an_update_keeps_the_comments_and_the_block_inside_a_definition(shop):
    shop.edit(FILE, "      measure: cash\n", "      measure: cash  # net\n    filter: |\n      1 = 1\n")
    before = text(shop, FILE)
    shop.dex.semantic("update", definitions=payload(("metric", CASH | {"filter": "2 = 2\n"})))
    shop.dex.apply()
    assert text(shop, FILE) == before.replace("1 = 1", "2 = 2")
    again = shop.dex.semantic("update", definitions=payload(("metric", CASH | {"filter": "2 = 2\n"})))
    assert (again.data["unchanged"], again.data["plan_id"]) == (["cash_collected"], None)


CUSTOMERS = {
    "name": "customers",
    "model": "ref('customers')",
    "entities": [{"name": "customer", "type": "primary", "expr": "customer_id"}],
}


@pytest.mark.parametrize(
    ("verb", "definition", "message"),
    [
        ("define", ("metric", CASH), "The metric cash_collected exists"),
        ("update", ("metric", CASH | {"name": "other"}), "The metric other does not exist"),
        ("update", ("metric", "order_count"), "order_count"),
        (
            "update",
            ("metric", CASH | {"filter": "{{ Dimension('order__colour') }} = 1"}),
            "cash_collected would not render",
        ),
        ("update", ("semantic_model", CUSTOMERS), "customer__country"),
        (
            "update",
            (
                "semantic_model",
                CUSTOMERS | {"dimensions": [{"name": "country", "type": "categorical", "expr": "land"}]},
            ),
            "`land`, which is not a column of customers",
        ),
    ],
)
def test_a_change_that_would_not_work_is_refused(shop, verb, definition, message):
    grouping = {"metrics": ["revenue"], "group_by": ["Dimension('customer__country')"]}
    shop.write("models/saved.yml", {"saved_queries": [{"name": "by_country", "query_params": grouping}]})
    with pytest.raises(DexError, match=message):
        shop.dex.semantic(verb, definitions=payload(definition))
    assert shop.dex.plans().data["plans"] == []


def sold(sandbox):
    project = sandbox("sold")
    project.write("models/sales.sql", "select 1 as id, date '2024-01-05' as day, 7 as amount")
    return project


def test_a_first_semantic_model_comes_with_a_time_spine(sandbox):
    project = sold(sandbox)
    model = {
        "name": "sales",
        "model": "ref('sales')",
        "defaults": {"agg_time_dimension": "sold_on"},
        "entities": [{"name": "sale", "type": "primary", "expr": "id"}],
        "dimensions": [{"name": "sold_on", "expr": "day", "type": "time", "type_params": {"time_granularity": "day"}}],
        "measures": [{"name": "amount", "agg": "sum"}],
    }
    metric = {"name": "takings", "label": "Takings", "type": "simple", "type_params": {"measure": "amount"}}
    report = project.dex.semantic("define", definitions=payload(("semantic_model", model), ("metric", metric)))
    assert report.data["paths"] == ["models/sales.yml", "models/time_spine_daily.sql", "models/time_spine_daily.yml"]
    project.dex.apply()
    project.dbt("build")
    assert project.dex.semantic_query(["takings"]).data["cells"] == [[7]]


def test_the_embedded_form_works_where_dbt_reads_it_and_is_refused_elsewhere(sandbox):
    project = sold(sandbox)
    columns = [
        {"name": "id", "entity": {"name": "sale", "type": "primary"}},
        {"name": "day", "granularity": "day", "dimension": {"name": "sold_on", "type": "time"}},
    ]
    model = {"name": "sales", "semantic_model": {"enabled": True}, "agg_time_dimension": "sold_on", "columns": columns}
    metric = {"name": "takings", "label": "Takings", "type": "simple", "agg": "sum", "expr": "amount"}
    definitions = payload(("semantic_model", model), ("metric", metric))
    if not READS_EMBEDDED_FORM:
        with pytest.raises(DexError, match="would ignore these"):
            project.dex.semantic("define", definitions=definitions)
        return
    project.dex.semantic("define", definitions=definitions)
    project.dex.apply()
    project.dbt("build")
    doubled = project.dex.semantic("update", definitions=payload(("metric", metric | {"expr": "amount * 2"})))
    assert [(one["before"], one["after"]) for one in doubled.data["metric_values"]] == [(7, 14)]
    with pytest.raises(DexError, match="`cost`, which is not a column of sales"):
        project.dex.semantic("update", definitions=payload(("metric", metric | {"expr": "cost"})))


def test_a_dropped_column_a_changed_formula_and_a_broken_key_are_found(shop):
    shop.edit(FILE, "expr: amount}", "expr: amount * 2}")
    shop.sql(
        "alter table analytics.orders drop column amount_paid;"
        " insert into analytics.customers from analytics.customers limit 1"
    )
    found = {
        (one["code"], one["identifier"].rpartition(".")[2])
        for top in shop.dex.check().findings
        for one in [top, *top["effects"]]
    }
    assert found >= {
        ("dangling_reference", "cash"),
        ("definition_changed", "order_amount"),
        ("key_lost_uniqueness", "customers"),
    }


def test_a_missing_extra_gives_the_install_command(shop, monkeypatch):
    monkeypatch.setattr("dex.base.extras.find_spec", lambda name: None)
    with pytest.raises(DexError, match=r"pip install 'dex-dbt\[semantic\]'") as refused:
        shop.dex.semantic_query(["revenue"])
    assert refused.value.reason == "prerequisite"
