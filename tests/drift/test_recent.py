"""A recent check reads the newest weeks of a large table, and names what a full check names in them."""

import itertools
import json
import time
from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.projects import only

BASELINE, MORNING = datetime(2024, 3, 1, 7, tzinfo=UTC), datetime(2024, 3, 8, 7, tzinfo=UTC)
YESTERDAY = "placed_at >= '2024-03-07'"
OLD_WEEK = ("2023-05-01", "2023-05-08")
TENFOLD = "update {t} set amount = amount * 10 where placed_at >= '%s' and placed_at < '%s'"
# A hundred orders a day. One is pending, with no delivery, for its first two days.
ORDERS = """
    select n as id, placed_at, 1 + n % 20 as store_id, 10 + (n * 7919) % 90 as amount,
        case n % 5 when 0 then 'north' when 1 then 'south' else 'west' end as region,
        case when is_young then 'pending' else 'sent' end as status,
        case when not is_young then placed_at + interval '1 day' end as delivered_at
    from (
        select n, placed_at, placed_at >= timestamp '{end}' - interval '2 days' as is_young
        from (
            select n, timestamp '{start}' + n * interval '864 seconds' as placed_at
            from generate_series(cast(0 as bigint), 400000) as numbers (n)
        ) as timed
        where placed_at < timestamp '{end}'
    ) as aged
"""
# Each change, and the code of the finding that it must give.
SEEN_IN_THE_WINDOW = {
    "ordinary": ("select 1", None),
    "half_missing": (f"delete from {{t}} where {YESTERDAY} and id % 2 = 0", "period_rows_unusual"),
    "stopped": ("delete from {t} where placed_at >= '2024-03-03'", "stale_data"),
    "unit": (f"update {{t}} set amount = amount * 100 where {YESTERDAY}", "value_scale_changed"),
    "nulls": (f"update {{t}} set region = null where {YESTERDAY}", "null_rate_changed"),
    "label": (f"update {{t}} set region = 'east' where {YESTERDAY} and id % 50 = 0", "category_set_changed"),
    "repeated": ("insert into {t} select * from {t} where id = 42700", "key_lost_uniqueness"),
    "future": (f"update {{t}} set placed_at = '2201-01-01' where {YESTERDAY} and id % 20 = 0", "future_rows"),
    "lost_days": ("delete from {t} where placed_at between '2024-02-05' and '2024-02-07'", "history_changed"),
    "restated": (
        "update {t} set amount = amount * 2 where placed_at >= '2024-02-05' and placed_at < '2024-02-12'",
        "history_restated",
    ),
}
SEEN_BY_READING_ALL = {
    "emptied": ("delete from {t}", "row_count_changed"),
    "rebuilt_in_cents": ("update {t} set amount = amount * 100", "value_scale_changed"),
    "renamed": ("alter table {t} rename region to area", "possible_rename"),
}
CASES = SEEN_IN_THE_WINDOW | SEEN_BY_READING_ALL | {"old_week": (TENFOLD % OLD_WEEK, None)}
TO_STORES = {"relationships": {"arguments": {"to": "source('raw', 'stores')", "field": "id"}}}
TO_ORDERS = {"relationships": {"arguments": {"to": "source('raw', 'ordinary')", "field": "id"}}}


def load(lab, morning):
    orders = ORDERS.format(start="2023-01-01", end=morning.date())
    lab.sql(";".join(f"create or replace table raw.{name} as {orders}" for name in [*CASES, "orphans"]))


@pytest.fixture(scope="module")
def lab(sandbox):
    lab = sandbox("lab").install()
    lab.write("dbt_project.yml", {"name": "lab", "profile": "lab", "vars": {"dex": {"recent_min_rows": 10000}}})
    tables = [
        *({"name": name} for name in [*CASES, "stores"]),
        {"name": "orphans", "columns": [{"name": "store_id", "data_tests": [TO_STORES]}]},
        {"name": "returns", "columns": [{"name": "order_id", "data_tests": [TO_ORDERS]}]},
    ]
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": tables}]})
    lab.sql("""
        create schema raw;
        create table raw.stores as select range as id from range(1, 21);
        create table raw.returns as select range as order_id from range(1, 21)
    """)
    load(lab, BASELINE)
    with time_machine.travel(BASELINE):
        lab.dex.snapshot()
    load(lab, MORNING)
    lab.sql(";".join(change.format(t=f"raw.{name}") for name, (change, _) in CASES.items()))
    lab.sql(f"update raw.orphans set store_id = 99 where {YESTERDAY} and id % 2 = 0")
    return lab


@pytest.fixture(scope="module")
def reports(lab):
    with time_machine.travel(MORNING):
        return lab.dex.check(), lab.dex.check(recent=True)


def said_of(report, name):
    every = [one for top in report.findings for one in [top, *top["effects"]]]
    return {(one["code"], one["id"], one["detail"]) for one in every if one["identifier"] == f"lab.raw.{name}"}


@pytest.mark.parametrize("name", SEEN_IN_THE_WINDOW | SEEN_BY_READING_ALL)
def test_it_says_what_a_full_check_says(reports, name):
    full, recent = reports
    assert said_of(recent, name) == said_of(full, name)
    expected = CASES[name][1]
    assert expected in {code for code, _, _ in said_of(recent, name)} if expected else not said_of(recent, name)
    assert (f"lab.raw.{name}" in recent.data["recent"]["since"]) == (name in SEEN_IN_THE_WINDOW)
    assert (f"lab.raw.{name}" in recent.data["recent"]["read_whole"]) == (name in SEEN_BY_READING_ALL)


def test_what_it_cannot_see_is_listed_and_is_not_called_resolved(lab, reports):
    full, recent = reports
    assert [code for code, *_ in said_of(full, "old_week")] == ["history_restated"]
    assert said_of(recent, "old_week") == set()
    assert "restated" in recent.data["suppressed"]["older rows of lab.raw.old_week"]
    assert recent.complete

    with time_machine.travel(MORNING):
        compared = lab.dex.check(["raw.old_week"], recent=True, since=full).data
    assert compared["resolved"] == []
    assert "lab.raw.old_week" in {one["identifier"] for one in compared["not_rechecked"]}


def test_a_join_is_judged_on_the_window_unless_it_needs_older_parents(reports):
    full, recent = reports
    assert "join_orphans_increased" in [code for code, *_ in said_of(recent, "orphans")]
    assert said_of(recent, "orphans") == said_of(full, "orphans")
    assert "lab.raw.returns(order_id) -> lab.raw.ordinary(id)" in recent.data["suppressed"]
    assert recent.data["coverage"]["joins"] == {"checked": 1, "total": 2}


def test_the_operation_and_the_flag_do_the_same(lab, reports):
    with time_machine.travel(MORNING):
        operation = lab.operation("dex_check", recent=True, select="raw.unit")
        text = lab.cli("maintain", "check", "raw.ordinary", "--recent", "--format", "text").stdout
    assert said_of(operation, "unit") == said_of(reports[1], "unit")
    assert list(operation.data["recent"]["since"]) == ["lab.raw.unit"]
    assert "No drift in recent rows since the baseline" in text


def test_a_baseline_without_windows_is_read_whole_and_says_so(lab):
    stored = lab.baseline.read_text()
    older = json.loads(stored)
    for record in older["relations"] + older["columns"]:
        record.pop("recent", None)
    lab.baseline.write_text(json.dumps(older))
    try:
        with time_machine.travel(MORNING):
            report = lab.dex.check(["raw.old_week"], recent=True)
    finally:
        lab.baseline.write_text(stored)
    assert only(report.findings)["code"] == "history_restated"
    assert report.warnings == [
        "lab.raw.old_week was read whole. The baseline has no window for it. A new snapshot would."
    ]


def test_on_ten_years_of_partitions_it_reads_a_twentieth_at_most(sandbox):
    decade = sandbox("decade", "postgres")
    decade.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": "orders"}]}]})
    months = [f"{year}-{month:02}-01" for year in range(2014, 2025) for month in range(1, 13)]
    partitions = [
        f"create table parts.p{n} partition of raw.orders for values from ('{start}') to ('{end}')"
        for n, (start, end) in enumerate(itertools.pairwise(months))
    ]
    decade.sql(f"""
        create schema raw; create schema parts;
        create table raw.kept as {ORDERS.format(start="2014-03-01", end=MORNING.date())} limit 0;
        create table raw.orders (like raw.kept) partition by range (placed_at);
        drop table raw.kept;
        {";".join(partitions)};
        insert into raw.orders {ORDERS.format(start="2014-03-01", end=BASELINE.date())}
    """)
    with time_machine.travel(BASELINE):
        decade.dex.snapshot()
    decade.sql(
        f"delete from raw.orders; insert into raw.orders {ORDERS.format(start='2014-03-01', end=MORNING.date())}"
    )
    decade.sql(f"update raw.orders set amount = amount * 100 where {YESTERDAY}")

    def rows_read_by(**options):
        before = rows_read(decade)
        with time_machine.travel(MORNING):
            assert only(decade.dex.check(**options).findings)["code"] == "value_scale_changed"
        return rows_read(decade) - before

    assert 0 < rows_read_by(recent=True) <= 0.05 * rows_read_by()


def rows_read(project):
    """By the server's own count, which a connection adds to as it ends."""
    others = "select count(*) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
    while project.sql(f"{others} and backend_type = 'client backend'") != [(0,)]:
        time.sleep(0.05)
    return float(project.sql("select sum(seq_tup_read) from pg_stat_user_tables")[0][0])
