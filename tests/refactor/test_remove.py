import pytest

from dex import DexError
from dex.sql.select_lists import with_item, without_item
from tests.refactor.workshop import text


def removed(project, *arguments):
    report = project.dex.remove(*arguments)
    project.dex.apply()
    project.dbt("build", "--full-refresh")
    return report


def test_a_model_goes_with_its_own_tests_and_docs(workshop):
    report = removed(workshop, "model", "totals")
    assert report.data["paths"] == [
        "models/docs.md",
        "models/marts.yml",
        "models/totals.sql",
        "tests/totals_are_positive.sql",
    ]
    assert "totals" not in text(workshop, "models/marts.yml") + text(workshop, "models/docs.md")
    assert "keeps_large" in text(workshop, "models/marts.yml")
    assert "analytics.totals will be left behind" in report.warnings[0]


def test_each_read_is_listed_and_none_is_rewritten(workshop):
    with pytest.raises(DexError) as refused:
        workshop.dex.remove("model", "sales")
    places = [line.split(": ")[0].strip() for line in str(refused.value).splitlines()[1:-1]]
    assert places == ["models/large.sql:1", *(f"models/marts.yml:{n}" for n in (20, 31, 36)), "models/totals.sql:1"]


def test_edits_in_the_same_call_can_take_the_reads_out(workshop):
    workshop.write("models/notes.sql", "select sale_id,\nnote from {{ ref('sales') }}")
    with pytest.raises(DexError, match=r"models/notes\.sql:2"):
        workshop.dex.remove("column", "stg_sales.note")
    edits = {"edits": [{"path": "models/notes.sql", "content": "select sale_id from {{ ref('sales') }}"}]}
    removed(workshop, "column", "stg_sales.note", edits)
    assert "as amount\n    from" in text(workshop, "models/stg_sales.sql")
    assert "note" not in text(workshop, "models/stg_sales.yml")


@pytest.mark.parametrize(
    ("kind", "name", "path"),
    [
        ("var", "unused", "dbt_project.yml"),
        ("macro", "spare", "macros/money.sql"),
        ("source", "raw.visits", "models/sources.yml"),
    ],
)
def test_only_the_definition_goes(workshop, kind, name, path):
    kept = [line for line in text(workshop, path).splitlines() if line and name.rpartition(".")[2] not in line]
    removed(workshop, kind, name)
    assert [line for line in text(workshop, path).splitlines() if line] == kept


def test_a_snapshot_and_then_a_seeds_column_go(workshop):
    workshop.write("seeds/regions.csv", 'code,spare,region\nn,1,"North, far"\n')
    removed(workshop, "snapshot", "history")
    removed(workshop, "column", "regions.spare")
    assert not (workshop.root / "snapshots/history.sql").exists()
    assert text(workshop, "seeds/regions.csv") == 'code,region\nn,"North, far"\n'


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select distinct a, b from (select 1 as a, 2 as b)", "DISTINCT"),
        ("select 1 as a, 2 as b order by 2", "counts columns by position"),
    ],
)
def test_a_column_that_shapes_the_rows_stays(workshop, sql, message):
    workshop.write("models/shaped.sql", sql)
    with pytest.raises(DexError, match=message):
        workshop.dex.remove("column", "shaped.a")


@pytest.mark.parametrize(
    ("shorter", "longer"),
    [
        ("select a from t", "select a, f(x, ',') as b from t"),
        ("select\n  a  -- one, two\nfrom t", "select\n  a,  -- one, two\n  f(x, ',') as b\nfrom t"),
        ("select\r\n  a\r\n  , c\r\nfrom t", "select\r\n  a\r\n  , c\r\n  , f(x, ',') as b\r\nfrom t"),
        ("select\n  {{ m(1, 2) }} as a\n\nfrom t", "select\n  {{ m(1, 2) }} as a,\n  f(x, ',') as b\n\nfrom t"),
    ],
)
def test_an_item_is_added_and_taken_out_in_the_lists_own_layout(shorter, longer):
    assert with_item(shorter, shorter.index("from"), "f(x, ',') as b") == longer
    assert without_item(longer, longer.index("as b") + 3) == shorter


def test_a_macro_that_works_on_every_column_is_a_read(workshop):
    every = "adapter.get_columns_in_relation(ref('stg_sales')) | map(attribute='name') | join(', ')"
    workshop.write("models/hashed.sql", "select\nhash({{ " + every + " }}) as key from {{ ref('stg_sales') }}")
    with pytest.raises(DexError, match=r"models/hashed\.sql:2"):
        workshop.dex.remove("column", "stg_sales.note")


@pytest.mark.parametrize(("kind", "name"), [("model", "unrelated"), ("column", "unrelated.label")])
def test_a_model_that_reads_the_table_by_its_bare_name_is_a_read(workshop, kind, name):
    workshop.write("models/bare.sql", "select label\nfrom unrelated")
    with pytest.raises(DexError, match=r"models/bare\.sql:2"):
        workshop.dex.remove(kind, name)


def test_a_model_whose_columns_follow_the_warehouse_is_listed_as_unchecked(workshop):
    report = removed(workshop, "column", "stg_sales.note")
    assert list(report.data["same_rows"]["unchecked"]) == ["starred"]
    assert "lists the columns" in report.data["suppressed"]["the rows of starred"]
