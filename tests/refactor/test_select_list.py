"""The editor's rules, on SQL alone. What it allows is run on DuckDB."""

import duckdb
import pytest

from dex.editing.files import File
from dex.editing.select_list import ModelSql, SelectList, WouldChangeRows
from dex.editing.source_map import SourceMap
from dex.editing.sql_edits import edited
from dex.sql.catalog import Catalog
from dex.sql.implicit_reads import row_uses
from dex.sql.parsing import one_expression
from dex.sql.resolve import resolve

TABLE = "with t (id, k, q) as (values (1, 'a', 5), (2, 'a', 3), (3, 'b', 4)) "


def select_list(sql):
    tree = resolve(sql, "duckdb", Catalog({"t": ["id", "k", "q"]}))
    return SelectList(ModelSql("m", File("m.sql", sql), tree, SourceMap(sql, sql)), tree.root)


def rows(sql, without=None):
    result = duckdb.sql(TABLE + sql)
    kept = [number for number, name in enumerate(result.columns) if name != without]
    return sorted(tuple(row[number] for number in kept) for row in result.fetchall())


@pytest.mark.parametrize(
    ("sql", "gone"),
    [
        ("select distinct on (k) id, k, q from t order by k, q", "id, "),
        ("select DISTINCT ON(upper(k), (k)) /* , */ q + 1 as id, k from t order by k, q", "q + 1 as id, "),
        ("select k, sum(q) as s, min(id) as id from t group by 1 order by 2", ", min(id) as id"),
        ("select k, min(id) as id from t group by all", ", min(id) as id"),
        ("select 1 as a, 2 as id order by 1", ", 2 as id"),
    ],
)
def test_a_removal_takes_the_item_alone(sql, gone):
    items = select_list(sql)
    shorter = edited(sql, [items.remove(items.query.guess("id")[0])])
    assert shorter == sql.replace(gone, "")
    assert rows(shorter) == rows(sql, without="id")


@pytest.mark.parametrize(
    "sql",
    [
        "select distinct on (2) id, k, q from t",
        "select distinct on (id) k as id, q from t",
        "select distinct on (k) id, k, q from t order by all",
        "select id, k, sum(q) from t group by rollup (1, 2)",
        "select id, sum(q) from t group by all",
        "select 1 as one, count(*) as id from t",
        "select k, unnest([1, 2]) as id from t",
        "select k, -q as id from t order by id limit 1",
        "select k, row_number() over (order by q) as id from t qualify id = 1",
    ],
)
def test_a_removal_that_would_change_the_rows_is_refused(sql):
    items = select_list(sql)
    with pytest.raises(WouldChangeRows):
        items.remove(items.query.guess("id")[0])


@pytest.mark.parametrize(
    ("sql", "name", "text"),
    [
        ("select k from t", "n", "unnest([k, k])"),
        ("select distinct k from t", "n", "random()"),
        ("select k from t order by q limit 1", "q", "upper(k)"),
    ],
)
def test_an_addition_that_would_change_the_rows_is_refused(sql, name, text):
    with pytest.raises(WouldChangeRows):
        select_list(sql).add_over_outputs(name, text, one_expression(text, "duckdb"))


def test_an_addition_spells_out_the_first_item_after_distinct_on():
    sql = "select distinct on (k) q + 1 as r, k from t order by k, q"
    addition = select_list(sql).add_over_outputs("n", "r * 2", one_expression("r * 2", "duckdb"))
    assert rows(edited(sql, [addition])) == [(4, "a", 8), (5, "b", 10)]


def test_a_rename_follows_lateral_aliases_and_sort_keys():
    sql = "select q + 1 as r, r * 2 as s from t order by r limit 1"
    items = select_list(sql)
    assert edited(sql, items.rename(items.query.fields[0], "n")) == (
        "select q + 1 as n, n * 2 as s from t order by n limit 1"
    )
    with pytest.raises(WouldChangeRows):
        items.rename(items.query.fields[0], "id")


@pytest.mark.parametrize(
    ("sql", "is_read"),
    [
        ("select to_json(t) from t", True),
        ("select hash(*columns(*)) from t", True),
        ("select #2 from t", True),
        ("select b from t as x (a, b)", True),
        ("select x.k from t x natural join t y", True),
        ("select count(*) from t", False),
        ("select * from t", False),
    ],
)
def test_a_whole_row_reads_each_column(sql, is_read):
    assert any(row_uses(select_list(sql).model.tree, lambda one: one.name == "id")) == is_read
