"""`dex mart probe`, and how a new source is refreshed."""

import pytest

from dex import DexError
from tests.mart.conftest import assert_same_rows, delivered, request

FEED = {"class": "change_feed", "watermark": "updated_at", "confirmed": True}
STAGED = "select ticket_id, topic from analytics.stg_tickets"


def topics(**feed):
    return request("topics", ["topic"], tickets="count(ticket_id)") | {"sources": {"raw.tickets": feed}}


def test_a_change_feed_needs_a_proven_key_and_a_confirmed_watermark(any_trader):
    trader = any_trader
    with pytest.raises(DexError, match="Run `dex mart probe tickets`"):
        trader.dex.mart_plan(topics(**FEED))
    found = trader.dex.mart_probe("raw.tickets").data
    assert (found["key"]["columns"], found["watermark"], found["supports_incremental"]) == (["id"], "updated_at", True)
    with pytest.raises(DexError, match="a person has yet to say"):
        trader.dex.mart_plan(topics(**FEED | {"confirmed": False}))
    assert delivered(trader, topics(**FEED))["sources"][0]["refresh"] == "incremental"

    trader.sql("""
        update raw.tickets set topic = 'moved', updated_at = timestamp '2024-06-01' where id <= 5;
        update raw.tickets set topic = 'unseen' where id in (10, 11);
        insert into raw.tickets values (61, 1, 'new', date '2024-06-01', timestamp '2024-06-01'),
            (62, 1, 'late', date '2024-01-01', timestamp '2024-01-01')
    """)
    trader.dbt("run", "--select", "stg_tickets")
    missed = f"select id from (select id, topic from raw.tickets except {STAGED}) as t order by 1"
    assert trader.sql(missed) == [(10,), (11,), (62,)]
    changes = trader.dex.mart_probe("raw.tickets").data["changes"]
    assert (changes["changed_without_watermark"], changes["arrived_late"], changes["rows_compared"]) == (2, 1, 54)
    assert not trader.dex.mart_probe("raw.tickets").data["supports_incremental"]


def test_a_probe_names_each_fault_and_the_plan_heeds_it(trader):
    trader.sql("""
        update raw.tickets
        set updated_at = case id when 1 then null when 2 then timestamp '2999-01-01' else updated_at end;
        update raw.tickets set opened_on = date '2024-01-01'
    """)
    found = trader.dex.mart_probe("raw.tickets", key=["store_id"]).data
    assert (found["key"]["duplicates"], found["supports_incremental"]) == (57, False)
    assert {one["column"]: one["faults"] for one in found["watermarks"]} == {
        "opened_on": ["opened_on has one value in all 60 rows."],
        "updated_at": ["updated_at is null in 1 row.", "updated_at is in the future in 1 row."],
    }
    assert "is null in 1 row" in trader.cli("mart", "probe", "tickets", "--format", "text").stdout
    with pytest.raises(DexError, match="the last probe found that updated_at is null in 1 row"):
        trader.dex.mart_plan(topics(**FEED))
    with pytest.raises(DexError, match="cannot be a watermark"):
        trader.dex.mart_probe("raw.tickets", watermark="topic")


def test_a_large_table_needs_a_window_or_approval(trader):
    trader.write(".dex/config.yml", {"mart": {"large_rows": 50}})
    with pytest.raises(DexError, match="has about 60 rows"):
        trader.dex.mart_plan(topics(**{"class": "snapshot"}))
    assert trader.dex.mart_plan(topics(confirmed=True)).data["sources"][0]["refresh"] == "full"
    delivered(trader, topics(**{"class": "period window", "watermark": "opened_on", "window": "3 days"}))
    trader.sql("update raw.tickets set topic = 'restated'; delete from raw.tickets where id = 58")
    trader.dbt("run", "--select", "stg_tickets")
    assert_same_rows(
        trader,
        f"{STAGED} where topic = 'restated'",
        "select id, topic from raw.tickets where opened_on >= date '2024-01-13'",
    )
    assert trader.sql("select count(*) from analytics.stg_tickets") == [(59,)]
