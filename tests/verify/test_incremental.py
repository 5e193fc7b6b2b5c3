"""Incremental models against their full refresh: built, run again over changed sources, and verified once."""

import pytest

from dex import Dex

# Ten rows a day for thirty days. The window holds the last fourteen days.
ROWS = """
    select n as id, timestamp '2024-03-01 12:00:00'
        + cast(floor((n - 1) / 10.0) as integer) * interval '1 day' as created_at,
        timestamp '2024-03-01 12:00:00' + cast(floor((n - 1) / 10.0) as integer) * interval '1 day' as updated_at,
        'secret' as status, cast(n * 0.1 as double precision) as amount
    from generate_series(1, 300) as numbers (n)
"""
NEW_ROW = "insert into {0} values (301, '2024-03-30 18:00', '2024-03-30 18:00', 'secret', 1)"
LATE_ROW = "insert into {0} values (302, '2024-03-25', '2024-03-25', 'secret', 1)"
EDIT = "update {0} set status = 'hidden', updated_at = '2024-03-30 18:00' where id in (5, 250)"
KEYED = ", unique_key='id'"


def model(config="", select="*", where="created_at > (select max(created_at) from {{ this }})", rest=""):
    head = "{{ config(materialized='incremental'" + config + ") }}"
    return head + f" select {select} from SOURCE {{% if is_incremental() %}} where {where} {{% endif %}} {rest}"


STAMPS = "*, current_timestamp as loaded_at, '{{ invocation_id }}' as run, '{{ run_started_at }}' as began"
BY_UPDATE = "updated_at > (select max(updated_at) from {{ this }})"
DAILY = {
    "select": "cast(created_at as date) as day, sum(amount) as amount",
    "config": ", unique_key='day'",
    "rest": "group by 1",
}
# name: (the model, what happens to its source after the first run)
CASES = {
    "waiting": (model(KEYED), NEW_ROW),
    "waiting_unkeyed": (model(), NEW_ROW),
    "waiting_edit": (model(KEYED, where=BY_UPDATE), EDIT),
    "waiting_day": (model(**DAILY, where="created_at >= (select max(day) from {{ this }})"), NEW_ROW),
    "stamped": (model(KEYED, STAMPS), NEW_ROW),
    "stamped_above": (model(KEYED).replace("SOURCE", "{{ ref('stamping') }}"), NEW_ROW),
    "noisy": (model(KEYED), "update {0} set amount = amount * (1 + 1e-13)"),
    "purged": (model(KEYED), "delete from {0} where id < 255"),
    "late_long_ago": (model(KEYED), LATE_ROW.replace("03-25", "03-02")),
    "late_in_short_window": (model(KEYED + ", meta={'dex': {'incremental_window_days': 2}}"), LATE_ROW),
    "late": (model(KEYED), LATE_ROW),
    "late_unkeyed": (model(), LATE_ROW),
    "late_by_id": (
        model(select="id", where="id > (select max(id) from {{ this }})"),
        LATE_ROW.replace("302", "0"),
    ),
    "stopped": (
        model(KEYED, where="1 = 0"),
        "insert into {0} select id + 300, created_at + interval '10 day', updated_at, '', 1 from {0} where id > 200",
    ),
    "repeated": (model(where="created_at >= (select max(created_at) from {{ this }})"), NEW_ROW),
    "deleted": (model(KEYED), "delete from {0} where id = 250"),
    "edited": (model(KEYED), EDIT),
    "edited_by_update": (model(KEYED, "id, updated_at", "1 = 0"), EDIT),
    "day_left_short": (model(**DAILY, where="cast(created_at as date) > (select max(day) from {{ this }})"), NEW_ROW),
    "states": (model(select="id, updated_at, status", where=BY_UPDATE), EDIT),
    "versions": (model(where=BY_UPDATE), EDIT),
    "daily_log": (model(select="*, current_date as as_of", where="1 = 1"), EDIT),
    "keyed_log": (model(", unique_key=['id', 'as_of']", "*, current_date as as_of", "1 = 1"), EDIT),
    "unbounded": (model(select="status", where="1 = 0"), NEW_ROW),
    "self_reading": (
        "{{ config(materialized='incremental') }} select * from SOURCE"
        " {% if load_relation(this) %} where id > (select max(id) from {{ this }}) {% endif %}",
        NEW_ROW,
    ),
    "batched": (
        "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='created_at',"
        " batch_size='year', begin=modules.datetime.date.today().isoformat(),"
        " unique_key='id' if target.type == 'postgres' else none) }} select * from SOURCE where 1 = 0",
        NEW_ROW,
    ),
}
DIVERGED = {
    "late": ("medium", {"missing_rows": 1}),
    "late_unkeyed": ("medium", {"missing_rows": 1}),
    "late_by_id": ("medium", {"missing_rows": 1}),
    "stopped": ("high", {"missing_rows": 100}),
    "repeated": ("medium", {"duplicated_rows": 10}),
    "deleted": ("medium", {"surplus_rows": 1}),
    "edited": ("medium", {"stale_rows": 1}),
    "edited_by_update": ("medium", {"stale_rows": 2}),
    "day_left_short": ("medium", {"stale_rows": 1}),
}
LISTED = {
    "uncompared columns of stamped": "loaded_at, run, began",
    "uncompared columns of stamped_above": "seen_at",
    "surplus rows of states": "earlier states",
    "surplus rows of versions": "earlier states",
    "rows of daily_log": "log of states",
    "rows of keyed_log": "stamps anew",
    "rows of unbounded": "no time column",
    "rows of self_reading": "outside `is_incremental()`",
    "rows of batched": "microbatch",
}


@pytest.fixture(scope="module")
def lab(sandbox, warehouse):
    lab = sandbox("increments", warehouse).install()
    lab.sql("create schema raw;" + ";".join(f"create table raw.{name} as {ROWS}" for name in CASES))
    lab.write("models/stamping.sql", "select *, now() as seen_at from raw.stamped_above")
    for name, (sql, _) in CASES.items():
        lab.write(f"models/{name}.sql", sql.replace("SOURCE", f"raw.{name}"))
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": name} for name in CASES]}]})
    lab.dbt("run")
    lab.sql(";".join(change.format(f"raw.{name}") for name, (_, change) in CASES.items()))
    lab.dbt("run", "--select", "versions", "states", "repeated", "daily_log", "stamped")
    return lab


@pytest.fixture(scope="module")
def report(lab):
    return lab.dex.verify()


def diverged(report):
    found = [one for one in report.findings if one["code"] == "incremental_diverged"]
    return {one["identifier"].rpartition(".")[2]: one for one in found}


def test_only_what_the_next_run_would_not_mend_is_found(report):
    kinds = ("missing_rows", "surplus_rows", "duplicated_rows", "stale_rows")
    found = {
        name: (one["severity"], {kind: one["data"][kind] for kind in kinds if one["data"][kind]})
        for name, one in diverged(report).items()
    }
    assert found == DIVERGED, report.data["suppressed"]
    assert report.data["complete"]


def test_a_finding_names_columns_and_no_value(report):
    assert diverged(report)["edited"]["detail"] == (
        "edited has 1 stale row (in updated_at and status) that its next run would not mend,"
        " against the 140 rows that a full refresh gives for the last 14 days of created_at."
    )
    assert not any(value in str(report.findings) for value in ("secret", "hidden", "2024-"))


def test_what_is_not_compared_is_listed(report):
    listed = {what: why for what, why in report.data["suppressed"].items() if "rows of" in what or "columns of" in what}
    assert set(listed) == set(LISTED), listed
    for what, words in LISTED.items():
        assert words in listed[what]


def test_an_operation_says_that_it_needs_the_command(lab):
    assert "dex maintain verify" in lab.operation("dex_verify", select="late").data["suppressed"]["rows of late"]


def test_the_comparison_is_priced_before_it_runs(lab):
    if lab.warehouse == "duckdb":
        pytest.skip("DuckDB is not metered")
    report = Dex(lab.root).verify("late")
    assert not diverged(report)
    assert "rows of late" in str(report.data["offer"])
