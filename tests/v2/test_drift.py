"""dex_snapshot and dex_check give the same on v2 as on 1.11, for the faults that tests/drift/ plants."""

from datetime import UTC, datetime, time

from tests.drift import period_cases, table_cases, test_moving_windows, test_periods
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
