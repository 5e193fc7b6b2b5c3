"""Changes to one table each, and the findings that each must give: no more, no fewer.

Every table starts as `TABLE`, unless the case brings its own. `{t}` stands for its name.
"""

from dataclasses import dataclass


def rows(first, last, **columns):
    """Ten rows a day from 2021 on."""
    values = {
        "id": "cast(n as integer)",
        "amount": "cast(1000 + n * 37 % 900 as integer)",
        "status": "case n % 3 when 0 then 'open' when 1 then 'paid' else 'void' end",
        "note": "'note ' || lpad(cast(n as text), 6, '0')",
        "created_at": "timestamp '2021-01-01 00:01:00' + n * interval '144 minutes'",
    } | columns
    select = ", ".join(f"{value} as {name}" for name, value in values.items() if value)
    return f"select {select} from generate_series({first}, {last}) as g (n)"


def table(count=1000, **columns):
    return "create table {t} as " + rows(1, count, **columns)


def append(first, last, **columns):
    return "insert into {t} " + rows(first, last, **columns)


TABLE = table()
NO_CLOCK = table(created_at=None)
# The usual amounts rise and fall from day to day, and so are judged as a quantity that wanders.
EVEN_DAYS = table(amount="1000 + n * 389 % 900")
NEW_YEAR = "date '2021-01-01'"
YEARLY = "timestamp '2021-01-01' + n * interval '100 days'"
ONE_WEEK = "created_at >= '2021-02-01' and created_at < '2021-02-08'"


@dataclass
class Case:
    change: str
    findings: list
    start: str = TABLE
    says: str = ""


CASES = {
    # Schema
    "untouched": Case("select 1", []),
    "column_added": Case("alter table {t} add column extra integer", [("column_added", "low", "extra")]),
    "column_dropped": Case("alter table {t} drop column note", [("column_dropped", "low", "note")]),
    "column_renamed": Case(
        "alter table {t} rename column amount to total", [("possible_rename", "low", "amount")], says="total"
    ),
    "renamed_while_growing": Case(
        append(1001, 1050) + "; alter table {t} rename column amount to total", [("possible_rename", "low", "amount")]
    ),
    "equal_type_is_no_rename": Case(
        "alter table {t} rename column amount to weight; update {t} set weight = id % 7",
        [("column_dropped", "low", "amount"), ("column_added", "low", "weight")],
    ),
    "widened": Case("alter table {t} alter amount type bigint", [("column_retyped", "low", "amount")]),
    "retyped": Case("alter table {t} alter amount type text", [("column_retyped", "medium", "amount")]),
    "varchar_to_text": Case("alter table {t} alter note type text", [], table(note="cast('note ' || n as varchar)")),
    "nulls_allowed": Case(
        "alter table {t} alter amount drop not null",
        [("nullability_changed", "medium", "amount")],
        TABLE + "; alter table {t} alter amount set not null",
    ),
    "view_to_table": Case(
        "drop view {t}; " + TABLE, [("relation_type_changed", "low", None)], "create view {t} as " + rows(1, 1000)
    ),
    "gone": Case("drop table {t}", [("dangling_source", "high", None)], table(17)),
    "table_renamed": Case(
        "alter table {t} rename to moved", [("possible_rename", "high", None)], table(300), says="raw.moved"
    ),
    # Volume
    "emptied": Case("delete from {t}", [("row_count_changed", "high", None)], says="empty"),
    "halved": Case("delete from {t} where id % 2 = 0", [("row_count_changed", "high", None)], says="1,000 to 500"),
    "fell_a_tenth": Case("delete from {t} where id % 8 = 1", [("row_count_changed", "medium", None)]),
    "five_rows_fewer": Case("delete from {t} where id % 20000 = 7", [], table(100_000, note=None)),
    "ordinary_growth": Case(append(1001, 1050), []),
    "steady_doubling": Case(append(1001, 2100), []),
    "growth_with_no_clock": Case(append(1001, 1200, created_at=None), [("row_count_changed", "low", None)], NO_CLOCK),
    "growth_past_what_is_judged": Case(append(1001, 2400), [("row_count_changed", "low", None)]),
    "spike": Case(append(1001, 4000, created_at="timestamp '2021-04-12'"), [("row_count_changed", "medium", None)]),
    "late_rows": Case(append(1001, 1015, created_at="timestamp '2021-04-10 08:00:00'"), []),
    "settled_day_lost": Case(
        "delete from {t} where id between 500 and 519; " + append(1001, 1020),
        [("history_changed", "medium", "created_at")],
        says="2021-02-20",
    ),
    "went_backwards": Case("delete from {t} where id > 970", [("stale_data", "medium", "created_at")]),
    "filled_from_empty": Case(append(1, 100), [("row_count_changed", "low", None)], table(0)),
    "filled_with_null_keys": Case(
        append(1, 100, id="null"), [("row_count_changed", "low", None), ("null_rate_changed", "high", "id")], table(0)
    ),
    "still_empty": Case("select 1", [], table(0)),
    "one_row": Case("select 1", [], table(1)),
    "week_skipped": Case(append(1071, 1090), [("stale_data", "medium", "created_at")], says="6 days"),
    "mistyped_future": Case(append(1001, 1050), [], TABLE + "; update {t} set created_at = '2135-01-01' where id = 9"),
    "mistyped_future_keeps_its_clock": Case(
        "delete from {t} where id > 970",
        [("stale_data", "medium", "created_at")],
        TABLE + "; update {t} set created_at = '2135-01-01' where id = 9",
    ),
    "milliseconds_as_seconds": Case(
        append(1001, 1010, created_at="timestamp '53000-01-01' + n * interval '1 day'"),
        [("future_rows", "medium", "created_at")],
        says="10 of 1,010 rows. Some are past the year 9999",
    ),
    "stray_future_row": Case(
        append(1001, 1001, created_at="timestamp '2201-04-11'"), [("future_rows", "low", "created_at")]
    ),
    "future_hides_no_loss": Case(
        "update {t} set created_at = '2201-04-11' where id > 970", [("future_rows", "medium", "created_at")]
    ),
    "future_in_another_column": Case(
        "update {t} set paid_on = '2201-01-01', due_on = '2201-01-01', opens_on = '2202-01-01' where id < 9",
        [("future_rows", "medium", "paid_on")],
        table(paid_on="date '2021-01-01' + cast(n as integer)", due_on=NEW_YEAR, opens_on="date '2201-01-01'"),
    ),
    "placeholders": Case(
        "update {t} set paid_on = '9999-12-31' where id < 9; update {t} set paid_on = 'infinity' where id = 9; "
        + append(1001, 1003, created_at="timestamp '9999-12-31 23:59:59'", paid_on=NEW_YEAR),
        [],
        table(paid_on=NEW_YEAR),
    ),
    "calendar_extended": Case(append(1001, 1050, created_at=YEARLY), [], table(created_at=YEARLY)),
    "upsert_restamps": Case(
        "update {t} set loaded_at = timestamp '2021-04-12' + id % 23 * interval '1 hour' where id % 20 = 1",
        [("history_changed", "low", "loaded_at"), ("period_rows_unusual", "low", "loaded_at")],
        table(created_at=None, loaded_at="timestamp '2021-01-01 00:01:00' + n * interval '144 minutes'"),
    ),
    # Grain
    "unique_by_chance": Case("update {t} set customer_id = 1 where id = 2", [], table(30, customer_id="n")),
    "one_duplicate": Case(
        "insert into {t} select * from {t} where id = 100000",
        [("key_lost_uniqueness", "high", "id")],
        table(100_000, note=None),
        says="1 duplicate in 100,001 rows",
    ),
    "unique_measure_is_no_key": Case("update {t} set amount = 5 where id < 9", [], table(amount="n")),
    "unique_time_is_no_key": Case("update {t} set created_at = timestamp '2021-01-01 02:25:00' where id = 2", []),
    "null_in_key": Case("update {t} set id = null where id in (5, 6)", [("null_rate_changed", "medium", "id")]),
    "pair_duplicated": Case(
        "update {t} set line_no = 1 where order_id = 7",
        [("key_lost_uniqueness", "high", "line_no, order_id")],
        table(id=None, order_id="cast(floor(n / 4.0) as integer)", line_no="n % 4"),
    ),
    "pair_is_not_concatenated": Case(
        "insert into {t} values ('a', 'bc'), ('ab', 'c')",
        [],
        "create table {t} as select 'l' || n % 10 as left_id, 'r' || n % 11 as right_id"
        " from generate_series(1, 110) as g (n)",
    ),
    # Values
    "nulls_rose": Case("update {t} set note = null where id % 4 = 0", [("null_rate_changed", "medium", "note")]),
    "half_a_percent_null": Case("update {t} set note = null where id % 200 = 1", []),
    "all_null": Case("update {t} set note = null", [("null_rate_changed", "high", "note")]),
    "newest_null": Case(append(1001, 1020, note="null"), [("null_rate_changed", "medium", "note")], says="null"),
    "newest_rewritten_null": Case(
        "update {t} set note = null where id > 980", [("null_rate_changed", "medium", "note")]
    ),
    "filled_in_later": Case(
        "update {t} set note = 'note ' || lpad(cast(id as text), 6, '0'); " + append(1001, 1020, note="null"),
        [],
        table(note="case when n <= 980 then 'note ' || lpad(cast(n as text), 6, '0') end"),
    ),
    "cents_to_euros": Case(
        "update {t} set amount = amount / 100", [("value_scale_changed", "medium", "amount")], says="times smaller"
    ),
    "newest_in_euros": Case(
        append(1001, 1020, amount="10 + n % 9"), [("value_scale_changed", "medium", "amount")], EVEN_DAYS
    ),
    "newest_by_key": Case(
        append(1001, 1020, amount="140000", created_at=None), [("value_scale_changed", "medium", "amount")], NO_CLOCK
    ),
    "newest_with_no_order": Case(
        append(1001, 1020, amount="14", created_at=None, id="'k' || n"),
        [("value_scale_changed", "medium", "amount")],
        table(created_at=None, id="'k' || n"),
    ),
    "week_restated": Case(
        "update {t} set amount = amount * 1.3 where " + ONE_WEEK + "; " + append(1001, 1010),
        [("history_restated", "medium", "amount")],
        says="1 settled week of created_at (2021-02-01 to 2021-02-07)",
    ),
    "week_restated_in_a_long_past": Case(
        "update {t} set amount = amount * 1.3 where " + ONE_WEEK,
        [("history_restated", "medium", "amount")],
        table(15_000, created_at="timestamp '2019-01-01' + n * interval '144 minutes'"),
    ),
    "stretch_restated_from_midweek": Case(
        "update {t} set amount = amount * 2 where created_at >= '2021-01-14' and created_at < '2021-02-09'",
        [("history_restated", "medium", "amount")],
        table(4000),
    ),
    "all_restated": Case("update {t} set amount = amount * 1.3", [("history_restated", "medium", "amount")]),
    "week_nulled": Case(
        "update {t} set amount = null where " + ONE_WEEK,
        [("history_restated", "medium", "amount")],
        table(4000),
        says="70 values became null",
    ),
    "one_correction": Case("update {t} set amount = amount + 50 where id = 500", []),
    "grows_by_nature": Case(
        "update {t} set amount = amount + id * id / 50 where id % 50 = 0", [("history_restated", "low", "amount")]
    ),
    "flagged_has_no_totals": Case("update {t} set salary = salary * 2 where " + ONE_WEEK, [], table(salary="n % 90")),
    "zeroed": Case("update {t} set amount = 0", [("value_scale_changed", "high", "amount")], says="zero"),
    "newest_zero": Case(append(1001, 1020, amount="0"), [("value_scale_changed", "medium", "amount")], EVEN_DAYS),
    "negated": Case("update {t} set amount = -amount", [("value_scale_changed", "high", "amount")], says="negative"),
    "blanked": Case("update {t} set note = ''", [("null_rate_changed", "high", "note")], says="blank"),
    "next_month": Case(append(1001, 1020, month="'2021-02'"), [], table(month="'2021-01'")),
    "one_label_arrives": Case(append(1001, 1090, status="'open'"), [("segment_changed", "medium", "status")]),
    "one_outlier": Case(append(1001, 1020, amount="case n when 1010 then 9000000 else 1400 end"), []),
    "category_added": Case(append(1001, 1003, status="'held'"), [("category_set_changed", "medium", "status")]),
    "category_relabelled": Case(
        "update {t} set status = 'PAID' where status = 'paid'",
        [("category_set_changed", "medium", "status")],
        says="relabelling",
    ),
    "category_nearly_lost": Case(
        "update {t} set status = 'open' where status = 'paid' and id % 50 > 0",
        [("category_set_changed", "medium", "status")],
        says="nearly lost 1 value, which went from 334 rows to 7",
    ),
    "passing_state_is_empty": Case(
        "update {t} set status = 'paid' where status = 'pending'; " + append(1001, 1010),
        [("category_set_changed", "low", "status")],
        TABLE + "; update {t} set status = 'pending' where id > 988",
        says="passing state",
    ),
    "small_segment_is_no_state": Case(
        "update {t} set region = 'north' where region = 'east'",
        [("category_set_changed", "medium", "region")],
        table(region="case when n % 80 = 0 then 'east' when n % 2 = 0 then 'north' else 'south' end"),
    ),
    "category_lost": Case(
        "update {t} set status = 'open' where status = 'void'", [("category_set_changed", "medium", "status")]
    ),
}
