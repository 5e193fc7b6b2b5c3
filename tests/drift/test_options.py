"""Selectors, settings, accepted findings, `fail_on`, and the scan gate."""

import pytest

from dex import Dex, DexError
from tests.support.projects import summary

EMPTIED = ("row_count_changed", "high", "visits", None)
ADDED = ("column_added", "low", "payments", "fee")


@pytest.fixture
def drifted(shop):
    shop.sql("delete from raw.visits; alter table raw.payments add column fee integer")
    return shop


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"objects": "visits"}, [EMPTIED]),
        ({"objects": "+daily_visits"}, [EMPTIED]),
        ({"objects": "raw.pay*,stg_orders"}, [ADDED]),
        ({"exclude": "source:shop.visits"}, [ADDED]),
        ({"axes": "schema"}, [ADDED]),
        ({"axes": ["volume", "grain"]}, [EMPTIED]),
    ],
)
def test_narrowing_a_check(drifted, arguments, expected):
    assert summary(drifted.dex.check(**arguments).findings) == expected


@pytest.mark.parametrize("arguments", [{"objects": "{{ nothing }}"}, {"axes": "colour"}, {"fail_on": "always"}])
def test_a_request_that_means_nothing_is_an_error(shop, arguments):
    with pytest.raises(DexError) as raised:
        shop.dex.check(**arguments)
    assert raised.value.reason == "request"


def test_a_finding_is_accepted_by_its_id(drifted):
    worst = drifted.dex.check().findings[0]
    report = Dex(drifted.root, vars={"dex": {"accepted": [{"id": worst["id"], "reason": "Retired."}]}}).check()
    assert summary(report.findings) == [ADDED]
    assert [(one["id"], one["reason"]) for one in report.data["accepted"]] == [(worst["id"], "Retired.")]


def test_thresholds_come_from_vars_and_from_a_node(shop):
    shop.sql("delete from raw.customers where id = 400; delete from raw.visits where id % 2000 = 1")
    strict = Dex(shop.root, vars={"dex": {"rows_fall_high": 0.0001, "rows_fal": 1}})
    shop.edit(
        "models/staging/_sources.yml",
        "name: visits",
        "name: visits\n        config: {meta: {dex: {rows_fall_high: 0.5}}}",
    )
    report = strict.check(axes="volume")
    assert summary(report.findings) == [("row_count_changed", "high", "customers", None)]
    assert "rows_fal" in report.warnings[0]


@pytest.mark.parametrize("settings", [{"rows_spike": "many"}, {"accepted": [{"id": "x"}]}, "strict"])
def test_a_bad_setting_is_named(shop, settings):
    with pytest.raises(DexError, match=r"vars[.:] ?dex") as raised:
        Dex(shop.root, vars={"dex": settings}).check()
    assert raised.value.reason == "configuration"


def test_an_operation_prints_its_report_and_then_fails(drifted):
    drifted.dbt("run-operation", "dex_check", "--args", "{fail_on: high}", succeeds=False)
    report = "\n".join(drifted.printed)
    assert report.index("HIGH") < report.index("It is empty; it held 12,000 rows.") < report.index("LOW")
    assert drifted.operation("dex_check", fail_on="medium", axes="schema").data["fail_on"]["met"] is False


def test_a_metered_warehouse_is_not_scanned_unasked(shops):
    shop = shops("postgres")
    shop.sql("delete from raw.visits; alter table raw.payments add column fee integer")
    old = shop.baseline.read_text()
    for report in (Dex(shop.root).check(), shop.operation("dex_check", scan=None)):
        assert (report.status, summary(report.findings)) == ("ok", [ADDED])
        assert "volume" in report.data["offer"]["axes"]
        assert "volume" in report.data["suppressed"]
    assert Dex(shop.root).check(axes="volume").status == "needs_confirmation"
    assert Dex(shop.root).snapshot().status == "needs_confirmation"
    assert shop.baseline.read_text() == old


def test_an_unpriced_scan_is_refused_under_a_cap(shops, monkeypatch):
    monkeypatch.setenv("DEX_SESSION_CEILING_CAP", "1")
    assert shops("postgres").operation("dex_check", succeeds=False).reason == "guard"


def test_an_accepted_finding_returns_when_it_grows(shop):
    shop.sql("insert into raw.visits select * from raw.visits where id = 12000")
    accepted = {"dex": {"accepted": [{"id": shop.dex.check().findings[0]["id"], "reason": "One retry."}]}}
    shop.sql("insert into raw.visits select * from raw.visits where id > 11900")
    assert summary(Dex(shop.root, vars=accepted).check().findings) == [("key_lost_uniqueness", "high", "visits", "id")]
