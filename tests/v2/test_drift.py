"""dex_snapshot and dex_check give the same on v2 as on 1.11, for the faults that tests/drift/ plants."""

from datetime import UTC, datetime, time

from tests.drift import period_cases, table_cases, test_moving_windows, test_periods
from tests.drift.test_ordinary_life import CLOCKS, SNAPSHOTS
from tests.support.projects import REPOSITORY, summary
from tests.v2.twins import codes


def found_in(report, name):
    return [one for one in report.findings if one["identifier"] == f"lab.raw.{name}"]


def test_every_change_to_one_table(sandbox, twins_of):
    lab, cases = sandbox("lab").install(), table_cases.CASES
    twins = twins_of(lab)
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": name} for name in cases]}]})
    lab.sql("create schema raw;" + ";".join(case.start.format(t=f"raw.{name}") for name, case in cases.items()))
    twins.snapshot()
    lab.sql(";".join(case.change.format(t=f"raw.{name}") for name, case in cases.items()))
    report = twins.agreed("dex_check")
    for name, case in cases.items():
        found = [(one["code"], one["severity"], one["column"]) for one in found_in(report, name)]
        assert sorted(found) == sorted(case.findings), name


def test_numbers_that_no_float_holds(sandbox, twins_of):
    """v2 crashes when it compares such an integer with a float."""
    lab = sandbox("lab").install()
    twins = twins_of(lab)
    large = {"id": "1234567890123456789 + n", "amount": "7000000000000244651 + n * 37 % 900", "tiny": "n / 7e12"}
    large |= {"user_id": "17000000000000244651::ubigint + n % 50", "exact": "123456789012345678.91 + n"}
    starts = {"timed": large, "counted": large | {"created_at": None}}
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": name} for name in starts]}]})
    lab.sql("create schema raw")
    for name, columns in starts.items():
        lab.sql(table_cases.table(**columns).format(t=f"raw.{name}"))
    twins.snapshot()
    for name, columns in starts.items():
        lab.sql(table_cases.append(1001, 1050, **columns | {"amount": "7"}).format(t=f"raw.{name}"))
    lab.sql("update raw.timed set amount = amount // 2, tiny = tiny * 2 where " + table_cases.ONE_WEEK)
    assert codes(twins.agreed("dex_check")) >= {"value_scale_changed", "history_restated"}
    assert len(twins.agreed("dex_profile", select="timed,counted").data["datasets"]) == len(starts)
    assert twins.agreed("dex_diff", a="raw.timed", b="raw.counted").data["changed"] == 70
    assert "sum from" in twins.text_on_v2("dex_diff", a="raw.timed", b="raw.counted")


def test_a_recent_check(sandbox, twins_of):
    lab = sandbox("lab").install()
    twins = twins_of(lab)
    twins.settings = {"recent_min_rows": 1000}
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": "events"}]}]})
    lab.sql("create schema raw;" + table_cases.table(4000).format(t="raw.events"))
    twins.snapshot()
    lab.sql(table_cases.append(4001, 4030, note="null", status="'held'").format(t="raw.events"))
    report = twins.agreed("dex_check", recent=True)
    assert list(report.data["recent"]["since"]) == ["lab.raw.events"]
    assert "null_rate_changed" in codes(report)


def test_a_check_with_no_scans(twin_shop):
    assert twin_shop.agreed("dex_check", scan=False).data["axes_run"] == ["schema", "semantic"]
    assert "Scans were turned off" in twin_shop.text_on_v2("dex_check", scan=False)


def test_a_baseline_from_another_target(twin_shop):
    shop = twin_shop.project
    shop.write_profile(ci={"schema": "pr_1"})
    shop.edit("profiles.yml", "target: dev", "target: ci")
    twin_shop.v2("run")
    shop.sql("create schema pr_1_dex; create table pr_1_dex.baseline as select * from analytics_dex.baseline")
    shop.sql("delete from raw.visits")
    assert summary(twin_shop.agreed("dex_check").findings) == [("row_count_changed", "high", "visits", None)]


def test_snapshots_and_configs_that_read_the_clock(sandbox, twins_of):
    life = sandbox("life").install()
    twins = twins_of(life)
    life.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": "people"}]}]})
    for name, config in SNAPSHOTS.items():
        opening = f"{{% snapshot {name} %}} {{{{ config(strategy='check', check_cols='all', {config}) }}}}"
        life.write(f"snapshots/{name}.sql", opening + " select * from {{ source('raw', 'people') }} {% endsnapshot %}")
    # DuckDB 1.5.1 gives wrong aggregates for two views of the same SQL in one statement.
    for number, (name, config) in enumerate(CLOCKS.items(), 1):
        life.write(f"models/{name}.sql", f"{{{{ config({config}) }}}} select {number} as number")
    life.sql(
        "create schema raw; create table raw.people as select n as id, 'r' || n % 3 as region from range(300) t(n)"
    )
    life.dbt("build")
    twins.snapshot()
    life.sql("insert into analytics.plain select * from analytics.plain limit 1")
    life.edit("models/predicate.sql", "days=3", "days=7")
    assert "grain_broken" in codes(twins.agreed("dex_verify", results=False))
    found = {(code, name) for code, _, name, _ in summary(twins.on_v2("dex_check").findings)}
    assert found == {("key_lost_uniqueness", "plain"), ("model_changed", "predicate")}


def test_every_fault_in_a_period(sandbox, twins_of):
    lab = sandbox("lab").install()
    twins = twins_of(lab)
    test_periods.build_until_baseline(lab)
    twins.moment = period_cases.BASELINE
    twins.snapshot()
    test_periods.load_with_faults(lab)
    twins.moment = period_cases.MORNING
    report = twins.agreed("dex_check")
    for name, case in period_cases.CASES.items():
        assert [(one["code"], one["column"]) for one in test_periods.alarms(report, name)] == case.findings, name


def test_models_that_move_with_time(sandbox, twins_of):
    lab = sandbox("lab").install()
    twins = twins_of(lab)
    test_moving_windows.build_until_baseline(lab)
    twins.moment = datetime.combine(test_moving_windows.BASELINE, time(6), UTC)
    twins.snapshot()
    test_moving_windows.build_with_faults(lab)
    twins.moment = datetime.combine(test_moving_windows.TUESDAY, time(6), UTC)
    alarmed = {name for name, _, _ in test_moving_windows.alarms(twins.agreed("dex_check"))}
    assert alarmed == {"emptied", "week_emptied", "halved", "doubled_key", "retained", "purged", "restamped"}


def test_keys_joins_and_categories_with_their_effects(twin_shop):
    assert twin_shop.agreed("dex_check").findings == []
    twin_shop.v2("run-operation", "plant_bad_loads")
    twin_shop.project.sql("""
        update raw.orders set customer_id = customer_id + 1000 where id % 10 = 0;
        update raw.customers set country = 'Germany' where country = 'DE';
    """)
    twin_shop.v2("run")
    assert codes(twin_shop.agreed("dex_check")) >= {
        "key_lost_uniqueness",
        "join_cardinality_exceeded",
        "join_orphans_increased",
        "category_set_changed",
        "value_scale_changed",
        "history_changed",
    }
    assert twin_shop.text_on_v1("dex_check").split("\nCovered")[0] in twin_shop.text_on_v2("dex_check")
    twin_shop.snapshot(select="shop.products+,shop.vis*")
    assert "key_lost_uniqueness" not in codes(twin_shop.agreed("dex_check"))


def test_a_view_below_a_renamed_column_is_not_read(twin_shop):
    twin_shop.v2("run-operation", "plant_renamed_column")
    report = twin_shop.agreed("dex_check")
    assert summary(report.findings) == [("possible_rename", "high", "customers", "country")]
    assert "plant_shop.analytics.stg_customers" in report.data["suppressed"]


def test_awkward_names_and_values(sandbox, twins_of):
    awkward = sandbox("awkward").copy(REPOSITORY / "integration_tests/awkward").install({"local": "vendored"})
    twins = twins_of(awkward)
    # v2 refuses these two deprecated spellings.
    sources = "dbt models/staging/sources.yaml"
    awkward.edit(sources, "    meta:\n      external", "      meta:\n        external")
    arguments = """{to: "source('raw', 'empty')", field: id}"""
    awkward.edit(sources, arguments, f"{{arguments: {arguments}}}")
    awkward.dbt("run-operation", "load_raw_data")
    # Its 1,600 columns would take a quarter of these tests' time.
    awkward.sql('create or replace table "Raw Data".wide as select c1, c1599 from "Raw Data".wide')
    awkward.dbt("build")
    twins.snapshot()
    awkward.sql("""
        update "Raw Data"."Odd Names" set "{{ 1 / 0 }}" = null, "100% [b]a|b" = "100% [b]a|b" * 100,
            "say ""hi"" it's" = null, "Größe" = 'y' where "OrderID" > 100
    """)
    columns = {one["column"] for one in twins.agreed("dex_check").findings}
    assert columns == {"{{ 1 / 0 }}", 'say "hi" it\'s', "100% [b]a|b", "Größe"}
    assert twins.agreed("dex_verify", results=False).findings == []
    assert twins.agreed("dex_profile", full=True).data["datasets"]
