import pytest

from dex import DexError
from tests.refactor.workshop import text


def test_a_column_is_defined_once_in_the_lowest_ancestor_and_passed_down(any_workshop):
    project = any_workshop
    report = project.dex.place("double", ["large", "log"], "amount * 2")
    assert (report.data["strategy"], report.data["ancestor"]) == ("common_ancestor", "stg_sales")
    assert report.data["chain"] == {"large": ["stg_sales", "sales", "large"], "log": ["stg_sales", "log"]}
    assert report.data["paths"] == ["models/large.sql", "models/log.sql", "models/stg_sales.sql"]
    project.dex.apply()
    project.dbt("build", "--full-refresh")
    assert project.sql('select "double" from analytics.large') == [(18,)]


def test_an_aggregation_on_the_way_gives_each_target_its_own(workshop):
    report = workshop.dex.place("label", ["sales", "totals"], "upper(region) || '{{ x }}'")
    assert (report.data["strategy"], report.data["ancestor"]) == ("per_target", None)
    assert any("totals aggregates" in line for line in report.data["reasoning"])
    workshop.dex.apply()
    workshop.dbt("build")
    assert workshop.sql("select min(label) from analytics.totals") == [("NORTH{{ x }}",)]


def test_an_input_that_the_same_list_computes_is_spelt_out(workshop):
    workshop.dex.place("half", ["totals"], "total / 2")
    workshop.dex.apply()
    assert "sum(amount) / 2 as half from" in text(workshop, "models/totals.sql")


def test_explain_stores_no_plan(workshop):
    printed = workshop.cli(
        "transform",
        "place",
        "twice",
        "--targets",
        "log,unrelated",
        "--expr",
        "amount * 2",
        "--explain",
        "--format",
        "text",
    ).stdout
    assert "no model above them in common" in printed
    assert workshop.dex.plans().data["plans"] == []


@pytest.mark.parametrize(
    ("column", "expr", "message"),
    [
        ("x", "sum(amount)", "must work on one row"),
        ("x", "amount; drop table t", "one SQL expression"),
        ("x", "amount + code", "would not build"),
        ("region", "amount", "two columns named `region`"),
        ("x", "statuz(amount)", "expression would not run"),
        ("x", "{{ euros('amount') }}", "one SQL expression"),
        ("x", "nope > 1", "has a column `nope`"),
        ("note", "amount", "has a column `note` already"),
    ],
)
def test_a_column_that_would_break_something_is_refused(workshop, column, expr, message):
    with pytest.raises(DexError, match=message):
        workshop.dex.place(column, ["stg_sales"], expr)


SALES = "from {{ ref('stg_sales') }}"
EVERY_COLUMN = "{% for one in adapter.get_columns_in_relation(ref('stg_sales')) %}{{ one.name }}, {% endfor %}"
UNIT_TEST = """
    unit_tests:
      - name: spelt_out
        model: sales
        given:
          - {input: ref('stg_sales'), format: sql, rows: "select 1 as sale_id, 'n' as code, 1 as amount, '' as note"}
          - {input: ref('regions'), rows: []}
        expect: {rows: [{sale_id: 1}]}
"""


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("models/below.sql", f"select code, row_number() over () as rn {SALES} qualify rn = 1", "means its own `rn`"),
        ("models/below.sql", f"select distinct * exclude (sale_id) {SALES}", "DISTINCT compares it"),
        ("models/below.sql", f"select hash({EVERY_COLUMN} 1) as key {SALES}", "works on every column"),
        ("models/below.yml", UNIT_TEST, "SQL fixtures of spelt_out"),
        (
            "snapshots/kept.yml",
            "snapshots: [{name: kept, relation: ref('stg_sales'),"
            " config: {unique_key: sale_id, strategy: check, check_cols: all}}]",
            "would store every row again",
        ),
    ],
)
def test_a_column_that_would_change_what_is_below_is_refused(workshop, path, content, message):
    workshop.write(path, content)
    with pytest.raises(DexError, match=message):
        workshop.dex.place("rn", ["stg_sales"], "sale_id + 100")
