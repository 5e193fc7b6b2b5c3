"""A header's functions, inlined, give what the engine gives with the header."""

import pytest

from dex.sql.headers import WithHeader, apply_header
from dex.sql.tree import Unknown

ROWS = """
    create schema lib;
    create table t as select * from (values (1, 7, 'ab'), (2, null, 'cde'), (3, 2, null)) as v (id, x, s);
    create table rates as select * from (values (1, 10), (2, 20), (2, 20), (7, 70)) as v (id, rate)
"""
CASES = {
    "duckdb": [
        ("create macro f(a, b) as a * b", "select f(x + 1, id - 2) + 1 as v, 'f(1)' as f from t -- f(2"),
        ("create or replace temp macro f(a, b := 2) as a - b;", "select f(x) as v, f(f(x), b := id) as w from t"),
        (
            "create function lib.f(x) as x || ';'; create macro g(x) as lib.f(x)",
            'select G(s) as v, "lib".f(s) w from t',
        ),
        ("create macro f(a) as a, (a, b) as a + b", "select f(x), f(x, id) from t"),
        ("create macro f(a double) as a / 2", "select f(x) as v from t"),
        ("create macro f(day) as {day: day, d: extract(day from date '2020-01-05')}", "select f(x) as v from t"),
        ("create macro f(k) as (select max(rate) from rates where id = k)", "select f(id) as v from t"),
        ("create macro f(n) as table select id, x from t where id > n", "select h.id, g.x from f(1) as h, f(2) g"),
        ("create macro f(a) as sum(a) + 1", "select f(x) as v from t"),
    ],
    "postgres": [
        (
            "create or replace function lib.f(a numeric, b integer default 3) returns numeric(5, 1)"
            " language sql immutable as $$ select a / b; -- a third\n $$;",
            "select lib.f(x), lib.f(x, b => id) as w from t",
        ),
        (
            "create function pg_temp.f(double precision, int) returns int as 'select $1 / $2' language sql",
            "select pg_temp.f(x, 3) as v, count(*) from t group by pg_temp.f(x, 3)",
        ),
        ("create function f(a int) returns int language sql strict return coalesce(a, 0)", "select f(x) as v from t"),
        ("create function f(a char(1)) returns text as $b$ select f.a || '!' $b$ language sql", "select f(s) from t"),
        (
            "create function f(k int) returns int language sql as $$ select rate from rates where id = k $$",
            "select f(id) as v from t",
        ),
        (
            "create function f(id int) returns bigint language sql as $$ select sum(id) + $1 from rates $$",
            "select f(id) as v from t",
        ),
    ],
}


@pytest.mark.parametrize(
    ("warehouse", "header", "sql"), [(name, *case) for name, cases in CASES.items() for case in cases]
)
def test_inlined_functions_give_what_the_engine_gives(run, warehouse, header, sql):
    run(ROWS)
    applied = apply_header(header, sql, warehouse)
    names, rows = run(applied.sql)
    run(header)
    true_names, true_rows = run(sql)
    assert (names, sorted(map(repr, rows)), applied.statements) == (true_names, sorted(map(repr, true_rows)), [])


def test_bigquery_keeps_a_script_function_and_inlines_the_rest():
    script = 'create temp function js(x string) returns string language js as """return x;"""'
    header = f"create temp function half(x any type, n int64) returns float64 as (x / n); {script};"
    assert apply_header(header, "select half(a, 2) as v, js(b)", "bigquery") == WithHeader(
        "select cast(((a) / cast(2 as int64)) as float64) as v, js(b)", [script]
    )


def test_settings_and_temporary_functions_come_back():
    function = "create function pg_temp.f() returns int language plpgsql as $$ begin return 1; end $$"
    applied = apply_header(f"set timezone = 'UTC'; -- why\n{function}", "select pg_temp.f()", "postgres")
    assert applied == WithHeader("select pg_temp.f()", ["set timezone = 'UTC'", function])
    assert not applied.stands_alone
    assert apply_header("set work_mem = '1GB';", "select 1", "postgres").stands_alone


@pytest.mark.parametrize(
    "header",
    [
        "delete from t",
        "create table u as select 1",
        "create function",
        "create function f(",
        "set x = 'open",
        "create function f(a int) returns int language plpgsql as $$ begin return 1; end $$",
        "create function f(a int) returns int language sql as $$ delete from t; select 1 $$",
        "create function f(a int) returns setof int language sql as $$ select 1 $$",
        "create function f(a int) returns int language sql set timezone = 'UTC' as $$ select 1 $$",
        "create function f(a int) returns int language sql as $$ select f(a) $$",
        "create function f(a int) returns int return 1; create function f(a text) returns int return 2",
    ],
)
def test_a_header_that_would_have_to_write_is_unknown(header):
    with pytest.raises(Unknown):
        apply_header(header, "select f(1)", "postgres")
