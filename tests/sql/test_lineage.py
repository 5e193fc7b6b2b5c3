"""Column lineage, grain and driving parents. DuckDB says which names and columns each query has."""

import duckdb
import pytest

from dex.sql.analysis import analyse
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from dex.sql.rewrite import reading_instead
from dex.sql.tree import Unknown

TABLES = {"o": "id int, k int, total int, s struct(x int)", "c": 'k int, name text, "Order Date" date, l int[]'}


@pytest.fixture(scope="module")
def database():
    connection = duckdb.connect()
    for name, columns in TABLES.items():
        connection.execute(f"create table {name} ({columns})")
    return connection


def analysed(database, sql):
    catalog = Catalog({name: database.table(name).columns for name in TABLES})
    return analyse(resolve(sql, "duckdb", catalog), None)


def short(origins):
    return " ".join(f"{table}.{column}" for table, column in origins)


@pytest.mark.parametrize(
    ("sql", "columns", "controls"),
    [
        ("with a as (select * from o), final as (select id as n from a) select * from final", ["o.id"], ""),
        ("select * exclude (s, id) replace (total + id as total) from o", ["o.k", "o.id o.total"], ""),
        (
            "select * exclude (s, l, total) from o join c using (k)",
            ["o.id", "o.k", "c.name", "c.order date"],
            "c.k o.k",
        ),
        ("select k from o full join c using (k)", ["c.k o.k"], "c.k o.k"),
        ("select total * 2 as a, a + id as b from o where a > 1", ["o.total", "o.id o.total"], "o.total"),
        ("select k, sum(total) as t from o group by all", ["o.k", "o.total"], "o.k"),
        ("select id from o qualify row_number() over (partition by k) = 1", ["o.id"], "o.k"),
        ("select id as a from o union all select k from c", ["c.k o.id"], ""),
        ("select id, k from o union all by name select k from c", ["o.id", "c.k o.k"], ""),
        ("select s.x, o.s.x as y from o", ["o.s", "o.s"], ""),
        ("select (select max(name) from c where c.k = o.k) as n from o", ["c.k c.name o.k"], "c.k o.k"),
        ("select id from o where exists (select * from c where c.k = o.id)", ["o.id"], "c.k o.id"),
        ("select v from c, unnest(l) as u (v)", ["c.l"], "c.l"),
        ("select list_transform(l, lambda x: x + k) as m, name.upper() as u from c", ["c.k c.l", "c.name"], ""),
        ("select a from o as t (a)", ["o.id"], ""),
        ("select columns('^(id|k)$') from o", ["o.id", "o.k"], ""),
        ("select t from (select id, k from o) t", ["o.id o.k"], ""),
        ("select id from o order by total limit 3", ["o.id"], "o.total"),
        ("select o.id from o anti join c on c.k = o.k", ["o.id"], "c.k o.k"),
        (
            "with recursive r (n) as (select id from o union all select n + k from r, c) select n from r",
            ["c.k o.id"],
            "",
        ),
    ],
)
def test_lineage(database, sql, columns, controls):
    analysis = analysed(database, sql)
    assert list(analysis["columns"]) == database.sql(sql).columns
    assert [short(origins) for origins in analysis["columns"].values()] == columns
    assert short(analysis["controls"]) == controls


@pytest.mark.parametrize(
    ("sql", "grain", "parent"),
    [
        ("select * from o left join c using (k)", None, "o"),
        ("select id from o right join c using (k)", None, "c"),
        ("with g as (select k, count(*) n from o group by 1) select k as key, n from g", ["key"], "o"),
        ("select k + 1 as j, id, max(total) m from o group by k + 1, id", ["j", "id"], "o"),
        ("select distinct k, id from o", ["k", "id"], "o"),
        ("select * from (select *, row_number() over (partition by k) n from c) where n = 1", ["k"], "c"),
        ("select count(*) n from o", [], "o"),
        ("select k from o union all select k from c", None, None),
    ],
)
def test_grain_and_driving_parent(database, sql, grain, parent):
    analysis = analysed(database, sql)
    assert (analysis["grain"], analysis["driving_parent"]) == (grain, parent)


@pytest.mark.parametrize(
    ("sql", "because"),
    [
        ("select nope from o", "nope, which is not a column"),
        ("select * from elsewhere", "columns are not known"),
        ("select from from (", "cannot parse"),
        ("select 1; select 2", "single statement"),
        ("select " + "(" * 2000 + "1" + ")" * 2000, "100 deep"),
    ],
)
def test_unknown_says_why(database, sql, because):
    with pytest.raises(Unknown, match=because):
        analysed(database, sql)


@pytest.mark.exhaustive
def test_the_cache_follows_macros_vars_and_columns(shop):
    shop.write("macros/keep.sql", "{% macro keep() %}left{% endmacro %}")
    join = "{{ keep() }} join {{ source('shop', 'payments') }} p on p.order_id = o.id {{ var('more', '') }}"
    shop.write("models/paid.sql", "select o.id from {{ source('shop', 'orders') }} o " + join)
    shop.dbt("run", "-s", "paid")
    assert shop.dex.verify("paid").findings == []
    shop.edit("macros/keep.sql", "left", "inner")
    assert [one["code"] for one in shop.dex.verify("paid").findings] == ["row_loss"]
    shop.edit("dbt_project.yml", "models:", "vars: {more: where o.id < 9}\nmodels:")
    assert shop.dex.verify("paid").findings == []
    shop.sql("alter table raw.payments rename order_id to ordr")
    assert "order_id" in shop.dex.verify("paid").data["suppressed"]["joins of paid"]


@pytest.mark.parametrize("dialect", ["duckdb", "postgres", "bigquery", "snowflake", "trino", "spark"])
def test_a_table_gives_way_to_a_select_in_every_dialect(dialect):
    sql = reading_instead(
        "select o.id from d.s.orders as o join d.s.kept on 1 = 1", dialect, {"d.s.orders": "select 1"}
    )
    assert sql.startswith("SELECT o.id FROM (\nselect 1\n) AS o JOIN d.s.kept")
