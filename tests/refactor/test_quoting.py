"""The editor quotes a name as the model's warehouse does."""

import pytest

from dex.commands.maintain.reconcile.splices import add_item, alias_back
from dex.editing.files import File
from dex.editing.select_list import ModelSql
from dex.editing.source_map import SourceMap
from dex.editing.sql_edits import edited
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve

pytestmark = pytest.mark.parametrize(("dialect", "quote"), [("duckdb", '"'), ("bigquery", "`"), ("databricks", "`")])


def model(sql, dialect):
    tree = resolve(sql, dialect, Catalog({"t": ["id", "k"], "order": ["id", "k"]}))
    return ModelSql("m", File("m.sql", sql), tree, SourceMap(sql, sql))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select id from t", "select id, `unit price` from t"),
        ("select `a b`.id from t as `a b`", "select `a b`.id, `a b`.`unit price` from t as `a b`"),
        ("select `order`.id from `order`", "select `order`.id, `order`.`unit price` from `order`"),
    ],
)
def test_an_added_column_and_its_table(dialect, quote, before, after):
    sql = before.replace("`", quote)
    assert edited(sql, add_item(model(sql, dialect), "unit price")) == after.replace("`", quote)


def test_a_column_that_is_read_by_its_new_name(dialect, quote):
    sql = "select id, k from t"
    edits = alias_back(model(sql, dialect), ("t", "k"), "k", "group")
    assert edited(sql, edits) == f"select id, {quote}group{quote} as k from t"
