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
        ("note", "amount", "has a column `note` already"),
    ],
)
def test_a_column_that_would_break_something_is_refused(workshop, column, expr, message):
    with pytest.raises(DexError, match=message):
        workshop.dex.place(column, ["stg_sales"], expr)
