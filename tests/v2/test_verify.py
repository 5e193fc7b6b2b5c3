"""dex_verify and its hook give the same on v2 as on 1.11."""

from tests.support.projects import effects, only, summary
from tests.v2.twins import codes, envelope_in

DECLARATIONS = """Orders.
    config:
      meta:
        dex:
          grain: [customer_id, status]
          population: {filters: [{column: status, excludes: [returned]}, {column: amount, includes: [6.5]}]}
    columns:
      - {name: gone}
      - {name: status, data_type: date}
      - {name: amount, config: {meta: {dex: {unit: fraction}}}}
"""
TABLE = "{{ config(materialized='table') }} "


def test_declarations_and_rows_that_do_not_hold(twin_shop):
    shop = twin_shop.project
    assert "No findings in 8 models." in twin_shop.text_on_v2("dex_verify", results=False)
    shop.edit("models/marts/_models.yml", "One row per order.", DECLARATIONS)
    shop.write("models/copy.sql", TABLE + "select id from {{ source('shop', 'visits') }}")
    twin_shop.v2("run", "--select", "copy")
    shop.sql("""
        insert into raw.customers select * from raw.customers where id = 1;
        delete from raw.products where sku = 'PL-101';
        delete from analytics.copy where id > 3000;
        delete from analytics.daily_visits;
        drop table analytics.customers;
    """)
    assert codes(twin_shop.agreed("dex_verify", results=False)) >= {
        "grain_broken",
        "column_missing",
        "column_type_mismatch",
        "join_orphans",
        "no_relation",
        "no_rows",
        "row_loss",
        "population_contradicted",
        "unit_out_of_range",
    }


def break_the_build(shop):
    shop.edit("models/marts/orders.sql", "orders.status,", "cast(orders.status as integer) as status,")
    shop.write("tests/doubtful.sql", "{{ config(severity='warn') }} select * from {{ ref('days') }} limit 2")
    shop.write("tests/wrong.sql", "select * from {{ ref('daily_visits') }} limit 3")


def test_each_dbt_reads_the_failures_of_its_own_build(twin_shop):
    break_the_build(twin_shop.project)
    twin_shop.project.dbt("build", succeeds=False)
    old = twin_shop.on_v1("dex_verify")
    twin_shop.v2("build", succeeds=False)
    new = twin_shop.on_v2("dex_verify")
    assert new.findings == old.findings
    assert codes(new) == {"node_failed", "node_skipped", "node_warned"}
    assert not any(status in repr(new) for status in ("delivered", "shipped", "returned"))


def test_the_hook_verifies_what_the_run_built(twin_shop):
    shop = twin_shop.project
    shop.edit("dbt_project.yml", "models:", "on-run-end: \"{{ dex.verify_run(results, format='json') }}\"\nmodels:")
    shop.sql("delete from raw.visits; delete from analytics.customers")
    report = envelope_in(twin_shop.v2("run", "--select", "daily_visits"))
    assert summary(report.findings) == [("no_rows", "medium", "daily_visits", None)]

    break_the_build(shop)
    report = envelope_in(twin_shop.v2("build", succeeds=False))
    failed = only([one for one in report.findings if one["code"] == "node_failed"])
    assert (failed["identifier"], effects(failed)) == ("plant_shop.analytics.orders", {("node_skipped", "customers")})
    assert "Conversion Error" in failed["detail"]
