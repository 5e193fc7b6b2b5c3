"""What verify says of joins that are meant, of thin evidence, and of which finding causes which."""

import pytest

from tests.support.projects import effects, only
from tests.verify.model_cases import RAW, TABLES

MORE_TABLES = {
    "pairs": "select n as id, n * 5 as amount from generate_series(1, 2) as g (n)",
    "strangers": "select n + 500 as id, n as score from generate_series(1, 30) as g (n)",
    "aliens": "select n + 600 as id, n as score from generate_series(1, 30) as g (n)",
    "lost": "select n + 700 as id, n as score from generate_series(1, 30) as g (n)",
    "coupons": "select n + 800 as id, n as score from generate_series(1, 30) as g (n)",
    "kids": "select n as id, cast(null as int) as parent_id, cast(null as text) as note"
    " from generate_series(1, 9) as g (n)",
    "games": "select n as game, 'a' || n as winner, 'b' || n as loser from generate_series(1, 20) as g (n)",
    "log": "select n as game, 'a' || n as favourite from generate_series(1, 20) as g (n)",
    "tenants": "select n as id, 1 as tenant from generate_series(1, 20) as g (n)",
    "other_tenants": "select n as id, 2 as tenant from generate_series(1, 20) as g (n)",
    "versions": "select 1 + n % 20 as id, 'v' || n as address from generate_series(1, 40) as g (n)",
    "copied": "select order_id, id as line from raw.items union all select order_id, id from raw.items",
    "nothing": "select id, code from raw.customers where id < 0",
    "orgs": "select n + 1000 as id from generate_series(1, 10) as g (n)",
    "org_labels": "select n + 1100 as org, n as label from generate_series(1, 10) as g (n)",
    "members": "select n as id, n + 1200 as org from generate_series(1, 10) as g (n)",
    "zones": "select n + 1300 as id, 0 as since, 500 as till from generate_series(1, 10) as g (n)",
    "summers": "select n + 1400 as zone, n as shift from generate_series(1, 10) as g (n)",
    "late": "select id from raw.orders where id > 90",
}
IN_A_BUILD = "flags.WHICH in ('run', 'build')"
TO_ITEMS = "from {orders} o join {items} i on i.order_id = o.id"
NO_SUCH_KIND = "select order_id, count(*) as n from {items} where amount = 99 group by 1"
TO_SCHEDULE = "select r.id from {refunds} r join [[ ref('schedule') ]] s on"
DIGITS = "(select 0 as n union all select 1)"

# name: (SQL, {(code, severity) of each finding that is no effect})
CASES = {
    "mostly_unmatched": (
        "select o.customer_id, sum(coalesce(p.amount, 0)) as a, avg(coalesce(p.amount, 1)) as b"
        " from {orders} o left join {pairs} p on p.id = o.id group by 1",
        set(),
    ),
    "spine_of_a_build": (
        "select o.id from {orders} o"
        f" join generate_series(1, [[ 100 if {IN_A_BUILD} else 2 ]]) as spine (n) on spine.n = o.id",
        set(),
    ),
    "plain": ("select id, total from {orders}", set()),
    "ref_of_a_build": (
        f"select o.id from {{orders}} o [% if {IN_A_BUILD} %]"
        " join [[ ref('plain') ]] p on p.id = o.id + 20 [% endif %]",
        {("row_loss", "medium")},
    ),
    "null_key": (
        "select k.id, c.code, c.active from {kids} k left join {customers} c on c.id = k.parent_id",
        {("fully_null_column", "low")},
    ),
    "null_in_parent": (
        "select c.id, k.note from {customers} c left join {kids} k on k.id = c.id",
        {("fully_null_column", "low")},
    ),
    "average_of_a_constant": (
        "select o.id, avg(o.total) - avg(i.amount) as gap"
        " from {items} i left join {orders} o on o.id = i.order_id group by 1",
        set(),
    ),
    "average_evenly_repeated": (f"select avg(o.total) as a {TO_ITEMS}", {("aggregate_inflated", "low")}),
    "average_skewed": (
        f"select avg(o.total) as a {TO_ITEMS} and (i.is_first or i.order_id > 50)",
        {("aggregate_inflated", "high")},
    ),
    "count_of_matches": (
        "select count(c.id) as n from {orders} o left join {customers} c on c.id = o.customer_id where o.id <= 80",
        {("aggregate_inflated", "low")},
    ),
    "range_in_on": (
        "select i.id from {items} i join (select id, 100 as last_id from {orders}) l"
        " on l.id = i.order_id and i.id <= l.last_id",
        set(),
    ),
    "range_in_on_and_a_loss": (
        "select i.id from {items} i join (select id, 100 as last_id from {refunds}) l"
        " on l.id = i.order_id and i.id <= l.last_id",
        {("row_loss", "high")},
    ),
    "outside_every_period": (
        "select i.id from {items} i join {orders} o on o.id = i.order_id and i.id between o.id and o.total",
        {("row_loss", "low")},
    ),
    "equality_in_on": (
        "select count(*) as n from {games} g join {log} l on l.game = g.game and l.favourite = g.loser",
        set(),
    ),
    "half_a_key_is_wrong": (
        "select count(*) as n from {tenants} a join {other_tenants} b on b.id = a.id and b.tenant = a.tenant",
        {("join_zero_overlap", "high")},
    ),
    "unrelated_loss": (
        "select o.id, s.score from {orders} o left join {strangers} s on s.id = o.id join {pairs} p on p.id = o.id",
        {("join_zero_overlap", "high"), ("row_loss", "high")},
    ),
    "two_misses": (
        "select c.id, a.score, b.score as other from {customers} c"
        " left join {aliens} a on a.id = c.id left join {games} g on g.game = c.id"
        " left join {coupons} b on b.id = g.game + 1",
        {("join_zero_overlap", "high"), ("join_zero_overlap", "medium")},
    ),
    "empty_by_the_miss": ("select id from [[ ref('two_misses') ]] where score > 0", set()),
    "empty_by_itself": ("select id from [[ ref('two_misses') ]] where id < 0", {("no_rows", "medium")}),
    "one_to_many": (f"select o.id, i.id as item_id, i.amount {TO_ITEMS}", {("row_fanout", "low")}),
    "one_to_many_against_its_grain": (
        f"[[ config(meta=dict(dex=dict(grain='id'))) ]] select o.id, i.id as item_id {TO_ITEMS}",
        {("row_fanout", "high")},
    ),
    "one_to_many_with_copies": (
        "select o.id, c.line from {orders} o join {copied} c on c.order_id = o.id",
        {("row_fanout", "high")},
    ),
    "childless_parents": (
        "select o.id, count(*) as n from {orders} o join {orders} child on child.customer_id = o.id group by 1",
        {("row_loss", "low")},
    ),
    "lookup_of_two_versions": (
        "select o.id, v.address from {orders} o join {versions} v on v.id = o.customer_id where o.id <= 80",
        {("row_fanout", "high")},
    ),
    "counted_over_two_versions": (
        "select count(*) as n from {orders} o join {versions} v on v.id = o.customer_id where o.id <= 80",
        {("aggregate_inflated", "medium")},
    ),
    "over_a_spine": (
        "select r.id, d.n from {refunds} r join generate_series(1, 20) as d (n) on d.n >= r.id",
        {("row_fanout", "low")},
    ),
    "digits": (f"select a.n + 2 * b.n + 4 * c.n as n from {DIGITS} a cross join {DIGITS} b, {DIGITS} c", set()),
    "filtered_by_a_join": (
        "select o.id from {orders} o join (select * from {customers} where active) c on c.id = o.customer_id",
        {("row_loss", "medium")},
    ),
    "thin_miss": (
        "select p.id, l.id as late_id from {pairs} p left join {late} l on l.id = p.id",
        {("join_zero_overlap", "low")},
    ),
    "thin_fanout": (
        "select p.id from {pairs} p join {items} i on i.order_id = p.id",
        {("row_fanout", "medium")},
    ),
    "lost_in_orders": (
        "select o.id, l.score from {orders} o left join {lost} l on l.id = o.customer_id",
        {("join_zero_overlap", "high")},
    ),
    "lost_in_pairs": ("select p.id, l.score from {pairs} p left join {lost} l on l.id = p.amount", set()),
    "labelled_orgs": (
        "with a as (select o.id, max(l.label) as label from {orgs} o left join {org_labels} l on l.org = o.id"
        " group by 1) select o.id, a.label from {orgs} o left join a on a.id = o.id",
        {("join_zero_overlap", "high")},
    ),
    "members_of_no_org": (
        "select m.id, o.label from {members} m left join [[ ref('labelled_orgs') ]] o on o.id = m.org",
        {("join_zero_overlap", "high")},
    ),
    "optional_kind": (NO_SUCH_KIND, {("no_rows", "low")}),
    "needed_kind": (NO_SUCH_KIND, {("no_rows", "medium")}),
    "with_kinds": (
        "select o.id, a.n, b.n as m from {orders} o left join [[ ref('optional_kind') ]] a on a.order_id = o.id"
        " left join [[ ref('needed_kind') ]] b on b.order_id = o.id",
        set(),
    ),
    "of_a_kind": ("select order_id from [[ ref('needed_kind') ]]", set()),
    "zone_periods": (
        "[[ config(materialized='ephemeral') ]] select z.id, z.since + coalesce(s.shift, 0) as since, z.till"
        " from {zones} z left join {summers} s on s.zone = z.id",
        {("join_zero_overlap", "high")},
    ),
    "zoned": (
        "[[ config(materialized='ephemeral') ]] select r.id, z.since, z.till"
        " from {refunds} r left join [[ ref('zone_periods') ]] z on z.id = r.id",
        {("join_zero_overlap", "high")},
    ),
    "schedule": (
        "select id, case when id > 0 then since end as since, till from [[ ref('zoned') ]]",
        set(),
    ),
    "in_null_period": (f"{TO_SCHEDULE} s.id = r.id and r.amount > cast(s.since as int) and r.amount < s.till", set()),
    "in_null_range": (f"{TO_SCHEDULE} r.amount between s.since and s.till", set()),
    "from_null_period": (
        "select s.id from [[ ref('schedule') ]] s join {refunds} r"
        " on r.id = s.id and r.amount between s.since and s.till",
        set(),
    ),
    "outside_a_filled_period": (
        f"{TO_SCHEDULE} s.id = r.id and r.id between coalesce(s.since, 6) and coalesce(s.till, 20)",
        {("row_loss", "low")},
    ),
    "nothing_copied": ("select * from {nothing}", set()),
    "nothing_below": ("select id from [[ ref('nothing_copied') ]]", set()),
    "nothing_joined": ("select o.id from {orders} o join {nothing} n on n.id = o.customer_id", set()),
    "nothing_looked_up": ("select o.id, n.code from {orders} o left join {nothing} n on n.id = o.customer_id", set()),
    "empty_beside_nothing": (
        "select o.id from {orders} o left join [[ ref('nothing_copied') ]] n on n.id = o.id where o.id < 0",
        {("no_rows", "medium")},
    ),
    "stale": ("select id from {customers}", {("column_missing", "low")}),
    "beside_stale": (
        "with x as (select * from [[ ref('stale') ]]) select r.amount from {refunds} r left join x on x.id = r.id",
        set(),
    ),
    "numbered_tags": (
        "select sum(b.total) as t, max(u.n) as n from {baskets} b, unnest(b.tags) with ordinality as u (tag, n)",
        {("aggregate_inflated", "high")},
    ),
    "made_by_hand": ("[[ config(materialized='nothing_at_all') ]] select 1 as id", set()),
}
JOINED = f"(select o.customer_id, o.id % 2 as side, o.total, i.amount {TO_ITEMS})"
DUCKDB_CASES = {
    "pivoted": (
        f"with j as {JOINED} pivot j on side in (0, 1) using sum(total) group by customer_id",
        {("aggregate_inflated", "high")},
    ),
    "pivoted_by_clause": (
        f"select * from (select side, total from {JOINED}) pivot (sum(total) for side in (0, 1))",
        {("aggregate_inflated", "high")},
    ),
    "pivoted_twin": (f"with j as {JOINED} pivot j on side in (0, 1) using sum(amount) group by customer_id", set()),
    "a_function": ("[[ config(materialized='table_function') ]] select * from {orders}", set()),
    "below_a_function": ("select id from [[ ref('a_function') ]]() where id < 0", {("no_rows", "medium")}),
}
NOTHING_AT_ALL = """
{% materialization nothing_at_all, default %}
  {% call statement('main') %} select 1 {% endcall %}
  {{ return({'relations': []}) }}
{% endmaterialization %}
"""


def jinja(sql, sources):
    return sql.format(**sources).replace("[[", "{{").replace("]]", "}}").replace("[%", "{%").replace("%]", "%}")


def cases_on(warehouse):
    return CASES | DUCKDB_CASES if warehouse == "duckdb" else CASES


@pytest.fixture(scope="module")
def lab(sandbox, warehouse):
    lab = sandbox("earned", warehouse)
    lab.sql(RAW + "".join(f"create table raw.{name} as {sql};" for name, sql in MORE_TABLES.items()))
    tables = [*TABLES, *MORE_TABLES]
    stale = {"name": "stale", "columns": [{"name": name} for name in ("id", "amount", "gone")]}
    sources = [{"name": "raw", "tables": [{"name": name} for name in tables]}]
    lab.write("models/schema.yml", {"sources": sources, "models": [stale]})
    lab.write("macros/nothing_at_all.sql", NOTHING_AT_ALL)
    for name, (sql, _) in cases_on(warehouse).items():
        lab.write(f"models/{name}.sql", jinja(sql, {name: f"{{{{ source('raw', '{name}') }}}}" for name in tables}))
    lab.dbt("build")
    return lab


@pytest.fixture(scope="module")
def report(lab):
    report = lab.dex.verify()
    assert report.status == "ok", report.errors
    return report


def found_in(report, name):
    return [one for one in report.findings if one["identifier"].rpartition(".")[2] == name]


def test_each_case_has_the_findings_that_it_earns(report, warehouse):
    cases = cases_on(warehouse)
    found = {name: sorted((one["code"], one["severity"]) for one in found_in(report, name)) for name in cases}
    wrong = {name: found[name] for name, (_, expected) in cases.items() if found[name] != sorted(expected)}
    assert not wrong, repr(wrong)


def test_only_what_has_no_relation_is_listed(report, warehouse):
    expected = {"rows of made_by_hand"} | ({"rows of a_function"} if warehouse == "duckdb" else set())
    assert (set(report.data["suppressed"]), report.data["complete"]) == (expected, True)


def test_a_null_key_is_named(report):
    finding = only(found_in(report, "null_key"))
    assert (finding["column"], finding["data"]["null_columns"]) == ("parent_id", ["code", "active"])
    assert "k.parent_id is always null" in finding["detail"]


def test_a_loss_counts_only_the_rows_whose_key_is_missing(report):
    assert only(found_in(report, "range_in_on_and_a_loss"))["data"]["rows_after"] == 20


def test_an_effect_depends_on_its_cause(report):
    [aliens] = [one for one in found_in(report, "two_misses") if "aliens" in one["detail"]]
    assert effects(aliens) == {("fully_null_column", "two_misses"), ("no_rows", "empty_by_the_miss")}


def test_an_unmatched_source_is_one_finding(report):
    assert ("join_zero_overlap", "lost_in_pairs") in effects(only(found_in(report, "lost_in_orders")))


def test_a_null_bound_is_an_effect_of_the_last_join_that_feeds_it(report):
    losses = {name for code, name in effects(only(found_in(report, "zoned"))) if code == "row_loss"}
    assert losses == {"in_null_period", "in_null_range", "from_null_period"}


def test_a_null_column_is_reported_once(report):
    assert [one["column"] for one in only(found_in(report, "labelled_orgs"))["effects"]] == ["label"]


def test_an_empty_source_is_one_finding(report):
    finding = only(found_in(report, "nothing"))
    readers = {"nothing_copied", "nothing_below", "nothing_joined", "nothing_looked_up"}
    assert (finding["code"], {name for _, name in effects(finding)}) == ("no_rows", readers)


def test_stale_columns_are_one_finding_through_either_door(lab, report):
    by_operation = lab.install().operation("dex_verify", select="stale", results=True)
    for finding in (only(found_in(report, "stale")), only(by_operation.findings)):
        assert (finding["severity"], finding["data"]["columns"]) == ("low", ["amount", "gone"])


def test_a_stale_column_that_is_read_is_high_and_an_accepted_one_stays_accepted(sandbox):
    lab = sandbox("stale")
    lab.write("models/parent.sql", "select 1 as id, 2 as day")
    lab.write("models/child.sql", "{{ config(materialized='table') }} select day from {{ ref('parent') }}")
    lab.write("models/schema.yml", {"models": [{"name": "parent", "columns": [{"name": "old"}]}]})
    lab.dbt("run")
    accepted = [{"id": only(lab.dex.verify().findings)["id"], "reason": "Known."}]
    lab.write("dbt_project.yml", {"name": "stale", "profile": "stale", "vars": {"dex": {"accepted": accepted}}})
    columns = [{"name": name} for name in ("old", "older", "day")]
    lab.write("models/schema.yml", {"models": [{"name": "parent", "columns": columns}]})
    lab.write("models/parent.sql", "select 1 as id")
    lab.dbt("run", "-s", "parent")
    report = lab.dex.verify()
    assert [(one["column"], one["severity"]) for one in report.findings] == [("day", "high"), ("older", "low")]
    assert only(report.data["accepted"])["column"] == "old"
