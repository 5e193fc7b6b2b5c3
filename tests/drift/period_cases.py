"""A shop's events with a weekly rhythm, and what may happen to the days after its baseline.

`{t}` stands for a case's table, and `{day}` picks yesterday's rows. Each case lists the medium and high findings that
it must give, as (code, column): no more, no fewer.
"""

import math
import random
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

FIRST_DAY = datetime(2023, 1, 2)
BASELINE = datetime(2023, 3, 3, 7, tzinfo=UTC)
MORNING = datetime(2023, 3, 15, 7, tzinfo=UTC)
YESTERDAY = "2023-03-14"
WEEK = [1, 1, 1, 1.1, 1.2, 0.6, 0.45]
COLUMNS = "id integer, created_at timestamp, region text, amount double precision, sku text, note text"


def events():
    """About 250 rows a weekday, up to the morning of the check."""
    draw, rows = random.Random(0), []
    for number in range((MORNING.replace(tzinfo=None) - FIRST_DAY).days + 1):
        day = FIRST_DAY + timedelta(number)
        for _ in range(round(250 * WEEK[day.weekday()] * math.exp(draw.gauss(0.002 * number, 0.04)))):
            time = day + timedelta(seconds=round(3600 * draw.triangular(0, 24, 15)) % 86400)
            region = draw.choices(["north", "south", "east", "west"], [4, 3, 1.5, 1.5])[0]
            note = "gift" if draw.random() < 0.9 else ""
            rows.append((time, region, round(draw.lognormvariate(3, 0.5), 2), f"SKU-{draw.randrange(9000)}", note))
    return [(number, *row) for number, row in enumerate(sorted(rows), 1)]


@dataclass
class Case:
    """`history` is applied to all rows before the baseline's are picked, and `change` after the last load."""

    change: str
    findings: list
    says: str = ""
    history: str = "select 1"
    meta: dict = field(default_factory=dict)
    is_streamed: bool = False
    on_postgres: bool = False


ROWS = [("period_rows_unusual", "created_at")]
HALF = "delete from {t} where {day} and id % 2 = 0"
TENFOLD = "update {t} set amount = amount * 10 where created_at >= '%s' and created_at < '%s'"
NULLS = "update {t} set sku = null where id %% 100 = 0 or (cast(created_at as date) = '%s' and id %% %d = 0)"
PURGE = "delete from {t} where id % 150 = 0 and created_at < '2023-03-01'"
TO_THE_FUTURE = "update {t} set created_at = '2201-01-01' where "
CASES = {
    "ordinary": Case("select 1", [], on_postgres=True),
    "half_missing": Case(HALF, ROWS, says=f"on Tuesday {YESTERDAY}, where about", on_postgres=True),
    "none_loaded": Case("delete from {t} where {day}", ROWS, says="No rows came"),
    "loaded_twice": Case(
        "insert into {t} select id + 100000, created_at, region, amount, sku, note from {t} where {day}",
        ROWS,
        says="repeat another",
        on_postgres=True,
    ),
    "earlier_day_missing": Case("delete from {t} where cast(created_at as date) = '2023-03-06'", ROWS, says="03-06"),
    "segment_missing": Case(
        "delete from {t} where {day} and region = 'south'", [("segment_changed", "region")], says="lacks one value"
    ),
    "segment_named": Case(
        "update {t} set region = 'north' where {day} and region = 'west'",
        [("segment_changed", "region")],
        says="`west`",
        meta={"show_labels": True},
        on_postgres=True,
    ),
    "segment_in_another_case": Case(
        "update {t} set region = 'north' where {day} and region = 'WEST'",
        [("segment_changed", "region")],
        history="update {t} set region = 'WEST' where region in ('west', 'east')",
    ),
    "unit": Case("update {t} set amount = amount * 1.5 where {day}", [("value_scale_changed", "amount")], "larger"),
    "unit_beside_a_purge": Case(
        f"{PURGE}; {TENFOLD % (YESTERDAY, '2024-01-01')}",
        [("value_scale_changed", "amount")],
    ),
    "new_value_beside_repeats": Case(
        "update {t} set region = 'abroad' where {day} and id % 5 = 0;"
        " insert into {t} select * from {t} where {day} and id % 10 = 1",
        [("key_lost_uniqueness", "id"), ("segment_changed", "region")],
    ),
    "lasting_unit": Case(TENFOLD % ("2023-03-05", "2024-01-01"), [("value_scale_changed", "amount")], "for 10 days"),
    "default": Case("update {t} set amount = 20 where {day} and id % 4 = 0", [("distribution_shifted", "amount")]),
    "sign": Case("update {t} set amount = -amount where {day}", [("value_scale_changed", "amount")], "negative"),
    "time_zone": Case(
        "update {t} set created_at = created_at - interval '3 hours' - (interval '1 hour') * 3 where {day}"
        " and extract(hour from created_at) >= 6",
        [("distribution_shifted", "created_at")],
    ),
    "nulls": Case("update {t} set sku = null where {day} and id % 10 = 0", [("null_rate_changed", "sku")]),
    "passed_nulls": Case(
        NULLS % ("2023-03-09", 4), [("null_rate_changed", "sku")], history=NULLS % ("2023-02-21", 100)
    ),
    "nulls_come_in_bursts": Case(NULLS % ("2023-03-09", 4), [], history=NULLS % ("2023-02-21", 16), on_postgres=True),
    "quiet_day": Case(
        "delete from {t} where cast(created_at as date) = '2023-03-10' and id % 7 < 2",
        [],
        meta={"sensitivity": "high"},
        on_postgres=True,
    ),
    "usual_blanks": Case("update {t} set note = '' where {day} and id % 30 = 0", []),
    "lower_case": Case("update {t} set sku = lower(sku) where {day}", [("value_shape_changed", "sku")], "lower case"),
    "prefix_lost": Case("update {t} set sku = substr(sku, 4) where {day}", [("value_shape_changed", "sku")]),
    "after_an_incident": Case("select 1", [], history=TENFOLD % ("2023-02-28", "2023-03-03")),
    "as_before": Case(
        "update {t} set amount = amount * 1.5 where {day}",
        [("value_scale_changed", "amount")],
        history=TENFOLD % ("2023-02-07", "2023-02-10"),
    ),
    "after_a_long_incident": Case(
        "update {t} set amount = amount * 100 where {day}",
        [("value_scale_changed", "amount")],
        history="update {t} set amount = amount * 2 where created_at >= '2023-02-06' and created_at < '2023-02-13'",
    ),
    "holiday": Case(HALF, [], meta={"holidays": ["03-14"]}),
    "insensitive": Case("delete from {t} where {day} and id % 4 = 0", [], meta={"sensitivity": "low"}),
    "today_is_unfinished": Case("select 1", [], is_streamed=True),
    "short_before_an_unfinished_day": Case(HALF, ROWS, says=YESTERDAY, is_streamed=True),
    # From 14 degrees down through zero, with each day's own weather.
    "temperature": Case(
        "select 1",
        [],
        history="update {t} set amount = 14 - id / 1000.0 + 2 * sin(7 * extract(doy from created_at)) + id % 3",
    ),
    "young_rows_are_open": Case(
        "update {t} set region = 'open', note = null where {day}",
        [],
        history="update {t} set region = 'open', note = null where cast(created_at as date) = '2023-03-02'",
    ),
    "fewer_were_open_at_the_baseline": Case(
        "update {t} set region = 'north' where region = 'open'; update {t} set region = 'open' where {day}",
        [],
        history="update {t} set region = 'open' where cast(created_at as date) = '2023-03-02' and id % 6 = 0",
    ),
    "empty_day_was_accepted": Case(
        "select 1", [], history="delete from {t} where cast(created_at as date) = '2023-03-02'"
    ),
    "first_new_day_missing": Case("delete from {t} where cast(created_at as date) = '2023-03-03'", ROWS, says="03-03"),
    # A fifth of a day's rows were still to come at the baseline, and some of yesterday's are now.
    "rows_straggle": Case(
        "insert into {t} select * from kept.events where id not in (select id from {t}) and created_at < '2023-03-14';"
        " delete from {t} where {day} and id % 5 < 2",
        [],
        history="delete from {t} where cast(created_at as date) = '2023-03-02' and id % 4 = 0",
        is_streamed=True,
    ),
    # Its newest row is from Sunday, and Wednesday's have yet to come.
    "closed_two_days_a_week": Case(
        "select 1", [], history="delete from {t} where extract(dow from created_at) in (1, 2)"
    ),
    # Nothing is loaded on Wednesday, so Tuesday's rows come on Thursday.
    "loader_rests_when_closed": Case(
        "delete from {t} where {day}",
        [],
        history="delete from {t} where extract(dow from created_at) = 3",
        on_postgres=True,
    ),
    "backfilled": Case(
        "insert into {t} select id + 100000, null, region, amount, sku, note from {t} where id <= 2000",
        [("null_rate_changed", "created_at")],
    ),
    "few_future_rows_and_a_segment": Case(
        "update {t} set region = 'north' where {day} and region = 'west';"
        + TO_THE_FUTURE
        + "id in (select id from {t} order by id desc limit 5)",
        [("future_rows", "created_at"), ("segment_changed", "region")],
    ),
    "segment_went_to_the_future": Case(
        TO_THE_FUTURE + "{day} and region = 'north'", [("future_rows", "created_at")], on_postgres=True
    ),
    "busy_hours_lost": Case(
        "delete from {t} where {day} and extract(hour from created_at) = 15",
        ROWS,
        says=f"No rows came in the hour from {YESTERDAY} 15:00",
        history="delete from {t} where created_at < '2023-02-06';"
        " insert into {t} select id + 100000 * n, created_at + n * interval '1 minute', region, amount + n, sku, note"
        " from {t}, range(1, 14) as r (n); "
        "create or replace table {t} as select * replace (row_number() over (order by created_at) as id) from {t}",
    ),
    "counter_gains_a_digit": Case("select 1", [], history="update {t} set sku = (id + 85000) || '-A'"),
    "daily_batch_label": Case("select 1", [], history="update {t} set note = 'wave ' || cast(created_at as date)"),
}
CASES["young_rows_are_open"].change = (
    "update {t} set region = e.region, note = e.note from kept.events as e where e.id = {t}.id;"
    + CASES["young_rows_are_open"].change
)
CASES["young_rows_are_open_beside_a_purge"] = replace(
    CASES["young_rows_are_open"], change=f"{CASES['young_rows_are_open'].change}; {PURGE}"
)
