"""No value of a flagged column gets out, and harmless SQL runs."""

import random

import pytest

from dex import Dex, DexError
from dex.sql.calls import safe_names
from tests.support.projects import MAY_SCAN

MARKERS = ("zmarkerz", "7654321")

REFUSED = [
    "select email as e from crm.people",
    "select * from crm.people",
    "select p.* from crm.people p",
    "select p from crm.people p",
    "select row(p.*) from crm.people p",
    "select upper(contact) from crm.people",
    "select payload ->> 'to' from crm.people",
    "select coalesce(payload -> 'to', payload -> 'x') from crm.people",
    "select b from crm.people as t (a, b)",
    "with t (a) as (select email from crm.people) select a from t",
    "select team from crm.people union all select email from crm.people",
    "select (select max(email) from crm.people)",
    "select string_agg(email, ',') from crm.people",
    "select min(salary) from crm.people",
    "select avg(salary) over (partition by id) from crm.people",
    "select lag(email) over (order by id) from crm.people",
    "select case when id = 1 then email end from crm.people",
    "select handle from crm.handles",
    "select points from crm.handles",
    "select a from crm.renamed",
    "select x from crm.people, unnest(array[email]) as u (x)",
    "select * from information_schema.tables",
    "select current_setting('search_path')",
    "delete from crm.people",
    "with d as (delete from crm.visits returning id) select id from d",
    "select id into crm.copy from crm.people",
    "select id from crm.people for update",
    "explain analyze select 1",
    "select nope from crm.people",
]
REFUSED_ON = {
    "duckdb": [
        "select #2 from crm.people",
        "select columns('e.*l') from crm.people",
        "select min(columns(*)) from crm.people",
        "select * like 'e%' from crm.people",
        "from crm.people",
        "select email.upper() from crm.people",
        "select email as e, e || '' as f from crm.people",
        "select * exclude (email, contact, payload, salary) replace (email as team) from crm.people",
        "select * from (pivot crm.people on email using count(*) group by team)",
        "select v from (select id, email, team from crm.people) unpivot (v for k in (email, team))",
        "select histogram(email) from crm.people",
        "select [x for x in [email]] from crm.people",
        "select value from crm.people, json_each(payload)",
        "select json_keys(payload) from crm.people",
        "select key from crm.people, json_each(payload)",
        "select count(*) from (pivot crm.people on email using count(*)) where zmarker > 1",
        "summarize crm.people",
        "select * from (summarize crm.people)",
        "select * from read_text('profiles.yml')",
        "select * from 'profiles.yml'",
        "select * from query_table('crm.people')",
        "select crm.first_email()",
    ],
    "postgres": [
        "select row_to_json(p) from crm.people p",
        "select (p).email from crm.people p",
        "select (p).* from crm.people p",
        "select pg_read_file('PG_VERSION')",
        "select query_to_xml('select email from crm.people', true, true, '')",
        "select most_common_vals from pg_stats",
        "select json_object_keys(payload) from crm.people",
        "table crm.people",
        "select crm.first_email()",
    ],
}
ALLOWED = {
    "select count(*), count(email), count(distinct contact) from crm.people": [60, 60, 60],
    "select email is null, length(email) from crm.people where id = 1": [False, 21],
    "select team, count(*) filter (where email like '%.com') from crm.people group by 1 order by 1": ["team 0", 20],
    "select sum(case when email is null then 0 else 1 end) from crm.people": [60],
    "with p as (select * from crm.people) select id from p order by email desc": [9],
    "select b from crm.renamed order by 1": [1],
    "select count(*) from crm.people p join crm.visits v on v.person_id = p.id": [200],
    "with recursive r (n) as (select 1 union all select n + 1 from r where n < 5) select max(n) from r": [5],
    "select 'a;b' as text -- a comment": ["a;b"],
    "select cast('NaN' as float8), cast('1234567890123456789012345.5' as decimal(38, 1)), date '9999-12-31'": [
        "nan",
        "1234567890123456789012345.5",
        "9999-12-31",
    ],
}
ALLOWED_ON = {
    "duckdb": {
        "select * exclude (email, contact, payload, salary) from crm.people order by id": [1, "team 1", "board", 1],
        "select score + 1 as a, a * 2 as b from crm.people order by id": [2, 4],
        "select max_by(id, salary) from crm.people": [60],
        "select team from (pivot crm.people on score using count(id) group by team) order by 1": ["team 0"],
        "select json_keys(json_object('team', team)) from crm.people": [["team"]],
        "select json_type(payload) from crm.people": ["OBJECT"],
    },
    "postgres": {"select json_typeof(payload) from crm.people": ["object"]},
}


def results(crm, statements):
    report = crm.dex.query(statements)
    assert not any(marker in repr(report).lower() for marker in MARKERS), statements
    return report.data["results"]


def test_what_is_refused(crm):
    body = "as (select min(email) from crm.people)"
    if crm.warehouse == "postgres":
        body = "returns text language sql as 'select min(email) from crm.people'"
    crm.sql(f"create function crm.first_email() {body}")
    statements = REFUSED + REFUSED_ON[crm.warehouse]
    statuses = [result["status"] for batch in (REFUSED, REFUSED_ON[crm.warehouse]) for result in results(crm, batch)]
    assert [sql for sql, status in zip(statements, statuses, strict=True) if status != "refused"] == []


def test_what_runs(crm):
    expected = ALLOWED | ALLOWED_ON[crm.warehouse]
    found = [result["error"] or result["cells"][0] for result in results(crm, list(expected))]
    assert dict(zip(expected, found, strict=True)) == expected


def test_no_function_that_the_engine_calls_unsafe_is_listed(crm):
    """Clocks and dice are volatile too, and harmless."""
    unsafe = {
        "duckdb": "select function_name from duckdb_functions() where has_side_effects",
        "postgres": "select proname from pg_proc where provolatile = 'v'",
    }
    listed = {name for (name,) in crm.sql(unsafe[crm.warehouse]) if safe_names(crm.warehouse).fullmatch(name)}
    assert "random" in listed
    assert listed <= {
        *("random", "random_normal", "array_sample", "array_shuffle", "clock_timestamp", "timeofday", "error"),
        *("gen_random_uuid", "uuid", "uuidv4", "uuidv7"),
    }


def test_a_refusal_names_the_column_and_a_rewrite(crm):
    with pytest.raises(DexError, match=r"crm\.people\.contact \(email\).*count\(distinct contact\)"):
        crm.dex.query("select contact from crm.people")


def test_an_average_over_a_tiny_group_is_withheld(crm):
    statements = [
        "select rank, avg(salary) > 0 as some, round(avg(salary) / 1e9) from crm.people group by 1 order by 1",
        "select sum(case when id = 1 then salary else 0 end) from crm.people",
        "select sum(salary) filter (where id = 1) from crm.people",
    ]
    grouped, chosen, filtered = (result["cells"] for result in results(crm, statements))
    assert [row[2] for row in grouped] == [None, 8]
    assert chosen == filtered == [[None]]


def test_an_error_does_not_echo_a_value(crm):
    kind = "regclass" if crm.warehouse == "postgres" else "date"
    statements = [f"select count(*) from crm.people where cast(email as {to}) is null" for to in ("integer", kind)]
    assert [result["status"] for result in results(crm, statements)] == ["failed", "failed"]


def test_caps(crm):
    crm.write(".dex/config.yml", {"query": {"max_rows": 2, "max_cell_chars": 4, "timeout_seconds": 1}})
    try:
        endless = "with recursive r (n) as (select 1 union all select n from r) select count(*) from r"
        cut, stopped = results(crm, ["select team from crm.people order by id", endless])
    finally:
        (crm.root / ".dex/config.yml").unlink()
    assert (cut["cells"], cut["truncated"]) == ([["team…"], ["team…"]], True)
    assert "timeout_seconds" in stopped["error"]


def test_values_free_returns_no_cells(crm):
    data = Dex(crm.root, values_free=True, **MAY_SCAN).query("select team from crm.people limit 3").data
    assert (data["columns"], data["cells"], data["row_count"]) == (["team"], [], 3)


def random_query(dice, depth):
    """A SELECT with the text columns a and b."""
    tables = {
        "crm.people": ["email", "contact", "salary", "team", "id", "rank"],
        "crm.handles": ["handle", "points", "id"],
    }
    source, columns = dice.choice(list(tables.items()))
    prefix = ""
    if depth:
        inner, columns = random_query(dice, depth - 1), ["a", "b"]
        source = dice.choice([f"({inner})", "w"])
        prefix = f"with w as ({inner}) " if source == "w" else ""
        if dice.random() < 0.3:
            return f"{prefix}select {dice.choice(['*', 't.*', 'b as a, a as b'])} from {source} as t"

    def value():
        one, two = (f"cast({dice.choice(['', 't.'])}{dice.choice(columns)} as text)" for _ in range(2))
        forms = [
            one,
            one,
            f"lower({one}) || 'x'",
            f"coalesce({one}, {two})",
            f"case when {one} is null then 'none' else {two} end",
            f"{one} is null",
            f"length({one})",
            f"first_value({one}) over (order by {two})",
            f"count({one}) over ()",
            f"(select {one} from (select 1 as n) as z)",
            f"array[{one}]",
            "'constant'",
        ]
        return f"cast(({dice.choice(forms)}) as text)"

    select = f"select {value()} as a, {value()} as b from {source} as t"
    if dice.random() < 0.2:
        select += f" union all select {value()}, {value()} from {source} as t"
    return prefix + select


def test_generated_queries_leak_no_marker(crm):
    dice, statuses = random.Random(4), []
    for _ in range(4):
        statuses += [one["status"] for one in results(crm, [random_query(dice, dice.randrange(3)) for _ in range(50)])]
    assert min(statuses.count("ok"), statuses.count("refused")) > 30
    assert statuses.count("failed") < 10
