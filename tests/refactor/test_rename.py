import pytest

from dex import DexError
from tests.refactor.workshop import text
from tests.support.projects import built_awkward


def own_warnings(report):
    """Without those on conventions."""
    return [one for one in report.warnings if not one.endswith((")", "lists."))]


def renamed(project, *arguments):
    report = project.dex.rename(*arguments)
    project.dex.apply()
    project.dbt("build", "--full-refresh")
    return report


def test_a_column_is_renamed_through_stars_macros_tests_and_fixtures(any_workshop):
    project = any_workshop
    before = {
        path: text(project, path) for path in ("models/stg_sales.sql", "models/stg_sales.yml", "models/unrelated.sql")
    }
    report = renamed(project, "column", "stg_sales.amount", "net")
    assert text(project, "models/stg_sales.sql") == before["models/stg_sales.sql"].replace("as amount", "as net")
    assert "net is not null and code != 'amount'" in text(project, "models/stg_sales.yml")
    assert text(project, "models/unrelated.sql") == before["models/unrelated.sql"]
    assert project.sql("select net from analytics.sales order by 1") == [(2,), (9,)]
    assert project.sql("select * from analytics.starred order by 1")[0] == (1, "n", "a", 1)
    assert own_warnings(report) == ["log is incremental, so it needs `dbt build --full-refresh -s log+`."]


def test_a_column_with_no_alias_gets_one_and_configs_follow(workshop):
    renamed(workshop, "column", "log.sale_id", "id")
    assert text(workshop, "models/log.sql").splitlines() == [
        "select sale_id as id, amount from {{ ref('stg_sales') }}",
        "{% if is_incremental() %} where sale_id > (select max(id) from {{ this }}) {% endif %}",
    ]
    assert "+unique_key: id" in text(workshop, "dbt_project.yml")
    workshop.dbt("run", "-s", "log")


def test_a_model_moves_with_its_yaml_and_its_qualifiers_follow(any_workshop):
    report = renamed(any_workshop, "model", "stg_sales", "stg_deals")
    assert sorted(path.name for path in any_workshop.root.glob("models/stg_*")) == ["stg_deals.sql", "stg_deals.yml"]
    assert "regions.code = stg_deals.code" in text(any_workshop, "models/sales.sql")
    assert "stg_deals+" in text(any_workshop, "selectors.yml")
    assert "'stg_sales' as label" in text(any_workshop, "models/unrelated.sql")
    assert own_warnings(report) == [
        "The relation analytics.stg_sales will be left behind. Drop it once nothing reads it."
    ]


@pytest.mark.parametrize(
    ("kind", "old", "new", "path", "written"),
    [
        ("var", "floor", "least", "models/marts.yml", "{vars: {least: 1}}"),
        ("seed", "regions", "areas", "dbt_project.yml", "    areas:\n      +column_types"),
        ("column", "regions.region", "area", "seeds/regions.csv", "code,area\n"),
        ("snapshot", "history", "past", "snapshots/past.sql", "{% snapshot past %}\n{{ config(alias='history') }}"),
        ("macro", "euros", "whole", "macros/money.sql", "{% macro default__whole(cents) %}"),
        ("macro", "above", "over", "models/stg_sales.yml", "- over:"),
        ("source", "raw", "landed", "models/sources.yml", "schema: raw"),
        ("source", "raw.sales", "raw.deals", "models/sources.yml", "identifier: sales"),
        ("model", "log", "journal", "dbt_project.yml", "    journal:\n      +materialized"),
    ],
)
@pytest.mark.exhaustive
def test_each_kind_is_renamed(workshop, kind, old, new, path, written):
    renamed(workshop, kind, old, new)
    assert written in text(workshop, path)


def test_files_keep_their_line_ends_and_marks(workshop):
    for path in ("models/totals.sql", "models/stg_sales.sql", "models/marts.yml", "tests/fixtures/some_sales.csv"):
        saved = text(workshop, path).replace("\n", "\r\n").replace("-- amount", "-- café ☕ amount")
        (workshop.root / path).write_bytes(("\ufeff" * path.endswith("yml") + saved).encode())
    before = text(workshop, "models/marts.yml")
    renamed(workshop, "column", "stg_sales.amount", "net")
    assert text(workshop, "models/marts.yml") == before.replace("region,amount", "region,net")
    assert "}} as net,\r\n" in text(workshop, "models/stg_sales.sql")


def test_dimensions_and_measures_keep_their_names(shop):
    shop.dex.rename("column", "stg_orders.status", "state")
    shop.dex.apply()
    assert "{name: status, type: categorical, expr: state}" in text(shop, "models/marts/_semantic.yml")
    assert "Dimension('order__status')" in text(shop, "models/marts/_semantic.yml")


CONTRACT = """
    models:
      - name: open
        access: public
        config: {contract: {enforced: true}}
        columns: [{name: note, data_type: text}]
"""
SALES = "from {{ ref('stg_sales') }}"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ("column", "stg_sales.note", "code"), "stg_sales has a column `code`"),
        ({}, ("model", "totals", "regions"), "seeds/regions.csv:1: the seed `regions` exists"),
        ({}, ("var", "floor", "unused"), "dbt_project.yml:5: the var `unused` is in use"),
        ({}, ("macro", "spare", "run_query"), "the macro `run_query` exists"),
        ({}, ("column", "history.label", "title"), "the snapshot history stores it"),
        ({}, ("column", "stg_sales.note", "x'; drop"), "would need quoting"),
        ({}, ("model", "total", "sums"), "Did you mean `totals`"),
        (
            {"models/open.sql": f"select note {SALES}", "models/open.yml": CONTRACT},
            ("column", "open.note", "remark"),
            "models/open.yml:5: open is public",
        ),
        (
            {
                "models/deduplicated.sql": "select 1 as one\n{{ 'from ' ~ ref('stg_sales') ~ ' t' }}"
                " where to_json(t) is not null"
            },
            ("column", "stg_sales.note", "remark"),
            "models/deduplicated.sql:2: a whole row .*; Jinja writes the read of stg_sales here",
        ),
        (
            {"models/named.sql": "{% set one = 'totals' %}select '{{ one }}' as kind from {{ ref(one) }}"},
            ("model", "totals", "sums"),
            "models/named.sql:1: named would compile to other SQL",
        ),
        ({"models/direct.sql": "select *\nfrom analytics.totals"}, ("model", "totals", "sums"), "models/direct.sql:2"),
    ],
)
def test_a_rename_that_cannot_be_right_is_refused_at_its_site(workshop, files, arguments, message):
    for path, content in files.items():
        workshop.write(path, content)
    with pytest.raises(DexError, match=message):
        workshop.dex.rename(*arguments)
    assert workshop.dex.plans().data["plans"] == []


def test_a_snapshot_and_a_public_contract_keep_the_old_name(workshop):
    workshop.write("models/open.sql", "select code as note, code from {{ ref('regions') }}")
    workshop.write("models/open.yml", CONTRACT.replace("text}]", "text}, {name: code, data_type: text}]"))
    renamed(workshop, "column", "regions.code", "place")
    assert workshop.sql("select code from analytics.open order by 1") == [("n",), ("s",)]
    assert workshop.sql("select code from analytics.history order by 1") == [("n",), ("s",)]


def test_a_file_that_dex_cannot_rewrite_can_be_given(workshop):
    workshop.write("models/computed.sql", "select * from {{ ref('tot' ~ 'als') }}")
    edits = {"edits": [{"path": "models/computed.sql", "content": "select * from {{ ref('sums') }}"}]}
    assert "models/computed.sql" in renamed(workshop, "model", "totals", "sums", edits).data["paths"]


@pytest.mark.exhaustive
def test_a_packages_node_is_refused(restored):
    with pytest.raises(DexError, match="belongs to the package vendored"):
        restored("awkward", built_awkward, "duckdb").dex.rename("model", "vendored.shared_name", "other")


@pytest.mark.parametrize("arguments", [("column", "stg_sales.note", "remark"), ("model", "stg_sales", "stg_deals")])
def test_a_model_whose_jinja_queries_the_renamed_thing_follows(workshop, arguments):
    workshop.write(
        "models/pivoted.sql",
        """
        {% set sales = ref('stg_sales') %}
        {% set rows = run_query('select distinct note from ' ~ sales ~ ' order by 1') if load_relation(sales) else [] %}
        select {% for row in rows or [] %}count(note = '{{ row[0] }}') as {{ row[0] }}, {% endfor %} 1 as one
        from {{ sales }}
        """,
    )
    renamed(workshop, *arguments)
    assert workshop.sql("select a, b from analytics.pivoted") == [(2, 2)]
