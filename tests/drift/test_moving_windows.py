"""Models that move with time, rebuilt by dbt over several mornings, and then broken."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
import time_machine

BASELINE = date(2024, 3, 8)  # A Friday.
MONDAY, TUESDAY = date(2024, 3, 11), date(2024, 3, 12)
TODAY = "cast('{{ var(\"today\") }}' as date)"
ORDERS = "{{ source('raw', 'orders') }}"
LAST_WEEK = f"select * from {ORDERS} where created_at >= {TODAY} - 7"
MODELS = {
    "last_7_days": LAST_WEEK,
    "since_newest": f"select * from {ORDERS}"
    f" where created_at > (select max(created_at) from {ORDERS}) - interval 30 day",
    "yesterday": f"select * from {ORDERS} where cast(created_at as date) = {TODAY} - 1",
    "this_week": f"select * from {ORDERS} where created_at >= date_trunc('week', {TODAY})",
    "this_month": f"select * from {ORDERS} where created_at >= date_trunc('month', {TODAY})",
    # The test cannot move the engine's clock, so it takes the distance to it away again.
    "this_week_by_clock": f"select * from {ORDERS} where created_at >="
    " date_trunc('week', current_date + to_days((select day from raw.morning) - current_date))",
    "week_by_store": "select store, sum(amount) as revenue from {{ ref('this_week') }} group by 1",
    "restamped": f"select id, store, amount, {TODAY} + interval 5 hour as loaded_at from {ORDERS}",
    "daily": "select cast(created_at as date) as day, store, sum(amount) as revenue, count(*) as orders"
    " from {{ source('raw', 'stream') }} group by 1, 2",
    "customers": f"select customer_id, min(created_at) as created_at, sum(amount) as spent from {ORDERS} group by 1",
    **dict.fromkeys(["emptied", "halved", "doubled_key"], LAST_WEEK),
    "week_emptied": f"select * from {ORDERS} where created_at >= date_trunc('week', {TODAY})",
}
# About 60 orders a weekday and 20 at the weekend. One store and the coupons are seen only on some days.
EVENTS = """
create table kept as
select
  n as id,
  timestamp '2023-12-01 00:07:00' + n * interval 24 minute as created_at,
  cast(hash(n, 1) % 9000 as integer) as customer_id,
  case when isodow(created_at) = 4 and n % 9 = 0 then 'market' else 'shop ' || hash(n, 2) % 3 end as store,
  20 + hash(n, 3) % 8000 / 100 as amount,
  case when isodow(created_at) in (2, 3) then 5 + hash(n, 4) % 500 / 100 end as coupon
from range(8000) as numbers (n)
where isodow(created_at) < 6 or n % 3 = 0
"""


def morning(day):
    return time_machine.travel(datetime.combine(day, time(6), UTC))


def build(lab, day):
    lab.sql(f"""
        create or replace table raw.morning as select date '{day}' as day;
        create or replace table raw.orders as select * from kept where created_at < '{day}';
        create or replace table raw.purged as select * from raw.orders;
        create or replace table raw.retained as select * from raw.orders where created_at >= date '{day}' - 14;
        create or replace table raw.stream as select * from kept where created_at < '{day} 02:00:00';
    """)
    lab.dbt("run", "--vars", f"{{today: '{day}'}}")


def alarms(report):
    found = [one for group in report.findings for one in [group, *group["effects"]] if one["severity"] != "low"]
    return [(one["identifier"].rpartition(".")[2], one["code"], one["detail"]) for one in found]


def build_until_baseline(lab):
    settings = {"vars": {"today": str(BASELINE)}, "models": {"+materialized": "table"}}
    lab.write("dbt_project.yml", {"name": "lab", "profile": "lab"} | settings)
    tables = [{"name": name} for name in ("orders", "purged", "retained", "stream")]
    keyed = {"name": "doubled_key", "columns": [{"name": "id", "data_tests": ["unique"]}]}
    lab.write("models/schema.yml", {"sources": [{"name": "raw", "tables": tables}], "models": [keyed]})
    for name, sql in MODELS.items():
        lab.write(f"models/{name}.sql", sql)
    lab.sql("create schema raw;" + EVENTS)
    build(lab, BASELINE)


@pytest.fixture(scope="module")
def lab(sandbox):
    lab = sandbox("lab")
    build_until_baseline(lab)
    with morning(BASELINE):
        lab.dex.snapshot()
    return lab


@pytest.mark.parametrize(
    "day",
    [MONDAY]
    + [pytest.param(BASELINE + timedelta(days), marks=pytest.mark.exhaustive) for days in (1, 2, 4, 6, 10, 24, 25)],
    ids=str,
)
@pytest.mark.exhaustive
def test_an_ordinary_morning_is_quiet(lab, day):
    build(lab, day)
    with morning(day):
        report = lab.dex.check()
    assert not alarms(report), "\n".join(map(str, alarms(report)))
    assert report.data["complete"]


def build_with_faults(lab):
    build(lab, TUESDAY)
    lab.sql("""
        delete from analytics.emptied;
        delete from analytics.week_emptied;
        delete from analytics.halved where id % 2 = 0;
        insert into analytics.doubled_key select * from analytics.doubled_key limit 1;
        delete from raw.retained where cast(created_at as date) = '2024-02-29';
        delete from raw.purged where created_at < '2024-01-01';
        delete from analytics.restamped where id % 3 = 0;
    """)


def test_real_faults_in_moving_tables_are_found(lab):
    build_with_faults(lab)
    with morning(TUESDAY):
        found = {(name, code) for name, code, _ in alarms(lab.dex.check())}
    expected = {
        ("emptied", "row_count_changed"),
        ("week_emptied", "row_count_changed"),
        ("halved", "row_count_changed"),
        ("doubled_key", "key_lost_uniqueness"),
        ("retained", "history_changed"),
        ("purged", "history_changed"),
        ("restamped", "row_count_changed"),
    }
    assert expected <= found
    assert {name for name, _ in found} == {name for name, _ in expected}
