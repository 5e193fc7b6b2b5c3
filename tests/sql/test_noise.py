"""Clocks, chance and ties: what differs between two runs of the same SQL."""

import duckdb
import pytest

from dex.sql.catalog import Catalog
from dex.sql.chance import has_random_rows, may_be_random, random_outputs, same_expression
from dex.sql.changes import widens_grain
from dex.sql.clocks import clock_calls, with_clocks
from dex.sql.resolve import resolve
from dex.sql.ties import with_ties_broken


def tree(sql, dialect="duckdb", columns=("k", "a", "b")):
    return resolve(sql, dialect, Catalog({"t": list(columns), "u": ["k", "token"]}))


@pytest.mark.parametrize(
    ("dialect", "sql", "calls"),
    [
        ("duckdb", "select NOW( ), current_date, today() from ?? !", {"NOW( )", "current_date", "today()"}),
        ("duckdb", "select 'now()', \"current_date\", t.current_date, now, sysdate /* now() */ -- today()", set()),
        ("duckdb", "with today (d) as (select 1 as current_date) select $$now()$$", set()),
        ("postgres", "select current_timestamp(3), pg_catalog.now()", {"current_timestamp(3)", "pg_catalog.now()"}),
        ("redshift", "select sysdate, getdate()", {"sysdate", "getdate()"}),
        ("bigquery", "select current_date('UTC'), \"now()\", 'a\\' now()'", {"current_date('UTC')"}),
        ("spark", "select unix_timestamp(), unix_timestamp('2020')", {"unix_timestamp()"}),
    ],
)
def test_clock_calls(dialect, sql, calls):
    assert clock_calls(sql, dialect) == calls


def test_only_the_calls_are_replaced():
    sql = "select 'é now()',\r\n  now()::date , today() -- now()"
    assert with_clocks(sql, "duckdb", {"now()": "X"}) == "select 'é now()',\r\n  X::date , today() -- now()"


def test_random_outputs():
    sql = """
        with c as (select k, random() as r, gen_random_uuid() as id, now() as moment from t)
        select c.k, r + 1 as R2, id, moment, md5(token) as hashed, uuidv7() as v, 'random()' as word
        from c join u on u.k = c.k
    """
    assert may_be_random(sql)
    assert not may_be_random("select operand(x), random_id, now() from samples")
    assert random_outputs(tree(sql), {("u", "token")}) == ["r2", "id", "hashed", "v"]
    assert not has_random_rows(tree(sql), {("u", "token")})


@pytest.mark.parametrize(
    ("sql", "is_random"),
    [
        ("select k from t where random() < 0.5", True),
        ("select k from (select k, random() as r from t) where r < 0.5", True),
        ("select k from t order by random() limit 1", True),
        ("select t.k from t join u on a = token", True),
        ("select count(*) from u group by token", True),
        ("select distinct k, uuid() from t", True),
        ("select k from t qualify row_number() over (order by random()) = 1", True),
        ("select k from t using sample 10%", True),
        ("select k, token from u union all select k, token from u order by token limit 1", True),
        ("select k from t using sample 10% (bernoulli, 7)", False),
        ("select k, random() as r from t order by r", False),
        ("select t.k, r from t join (select k, random() as r from t) as s on s.k = t.k", False),
    ],
)
def test_random_rows(sql, is_random):
    assert has_random_rows(tree(sql), {("u", "token")}) == is_random


@pytest.mark.parametrize(
    ("sql", "is_same"),
    [
        ("with c as (select a as z from t as x where k > 1) select z * random() as r, 1 as more from c", True),
        ("select b * random() as r from t", False),
        ("select a + random() as r from t", False),
        ("select a * random() as other from t", False),
    ],
)
def test_same_expression(sql, is_same):
    assert same_expression(tree("select a * random() as r from t"), tree(sql), "r") == is_same


@pytest.mark.parametrize(
    ("before", "after", "widens"),
    [
        ("select distinct k from t", "select distinct k, a from t", True),
        ("select k, sum(b) from t group by all", "select k, a, sum(b) from t group by all", True),
        ("select k from t union select k from t", "select k, a from t union select k, b from t", True),
        ("select distinct * from (select k from t)", "select distinct * from (select k, a from t)", True),
        ("with c as (select distinct k from t) from c", "with d as (select distinct k, a from t) from d", True),
        ("select k from t group by all", "select k, sum(b) from t group by all", False),
        ("select distinct k from t", "select distinct k as renamed from t", False),
        ("select k from t union all select k from t", "select k, a from t union all select k, b from t", False),
        ("select k from t", "select k, token from t join (select distinct * from u) as d using (k)", False),
    ],
)
def test_widens_grain(before, after, widens):
    assert widens_grain(tree(before), tree(after)) == widens


TIED = [
    "select k, string_agg(a, ',') from t group by k",
    "select k, string_agg(distinct a, ',') from t group by k",
    "select k, string_agg(a, ',' order by k) from t group by k",
    "select k, array_agg(b) filter (where b > 0) from t group by k",
    "select a from (select a, row_number() over (order by k) as n from t) as s where n = 1",
    "select a from t order by k limit 1",
]
TIED_IN_DUCKDB = [
    "select list(a), any_value(a), first(a), last(b), arbitrary(b) from t",
    "select first(a order by k) from t",
    "select distinct string_agg(a) over (partition by k) from t",
]


@pytest.mark.parametrize(
    ("warehouse", "sql"), [*(("postgres", one) for one in TIED), *(("duckdb", one) for one in TIED + TIED_IN_DUCKDB)]
)
def test_a_settled_query_ignores_the_order_of_rows_and_columns(run, warehouse, sql):
    def result(descending, rows, columns):
        run(f"drop table if exists t; create table t as select * from (values {rows}) as v (k, a, b)")
        return run(with_ties_broken(tree(sql, warehouse, columns), descending))[1]

    rows, turned = "(1, 'x', 3), (1, 'y', 1), (1, 'z', 2)", "(1, 'y', 1), (1, 'z', 2), (1, 'x', 3)"
    assert result(False, rows, "kab") == result(False, turned, "bka") != result(True, rows, "kab")


def test_a_tie_between_a_value_and_a_null_is_broken_both_ways():
    table = "create table t as from (values (1, 5, 0), (1, null, 0)) as given (k, a, b)"
    picked = [with_ties_broken(tree("select a from t order by k limit 1"), down) for down in (False, True)]
    with duckdb.connect() as connection:
        connection.execute(table)
        assert [connection.execute(sql).fetchone() for sql in picked] == [(5,), (None,)]


def test_a_sum_breaks_ties_last_and_as_a_number():
    sql = "select k from (select k, sum(b) as a from t group by k) as s limit 1"
    assert with_ties_broken(tree(sql, "postgres"), False).endswith('CAST(s."k" AS TEXT) ASC, s."a" ASC LIMIT 1')
    assert with_ties_broken(tree("select k, sum(b) from t group by k"), False) is None
