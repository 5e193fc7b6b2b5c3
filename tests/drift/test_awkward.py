"""The projects under integration_tests/."""

import json
import os

import pytest

from tests.support.projects import REPOSITORY, summary

pytestmark = pytest.mark.exhaustive


def stored_columns(project, relation):
    document = json.loads(project.baseline.read_text(), parse_constant=pytest.fail)
    return {column["name"]: column for column in document["columns"] if column["relation"].endswith(relation)}


def test_it_checks_clean_and_says_what_it_left_out(awkward):
    report = awkward.dex.check()
    assert report.findings == []
    assert list(report.data["suppressed"]) == (["files.rates"] if awkward.warehouse == "duckdb" else [])


def test_extreme_values_are_exact(awkward):
    columns = stored_columns(awkward, ".extremes")
    assert columns["huge"]["max"] == 10**38 - 2
    assert (columns["odd"]["min"], columns["odd"]["max"]) == (1.5, 1.5)
    assert columns["valid_to"]["max"] == "9999-12-31"
    assert columns["zoned_at"]["max"] == "2021-01-01 08:00:00"
    assert len(columns["word"]["categories"]) == 2
    assert {name: column["nulls"] for name, column in columns.items() if column["nulls"]} == {"nothing": 50}
    assert stored_columns(awkward, ".wide")["c1599"]["max"] == 1602


def test_personal_data_has_no_ranges_or_categories(awkward):
    columns = stored_columns(awkward, ".people")
    flagged = {name for name, column in columns.items() if "pii" in column}
    assert flagged == {"contact", "payload", "birth_date", "phone"}
    assert not any({"min", "max", "log_mean", "categories"} & set(columns[name]) for name in flagged)
    assert len(columns["region_name"]["categories"]) == 5
    for value in ("marker", "1971-", "49151123", "Region 1", "hidden member"):
        assert value not in awkward.baseline.read_text()


@pytest.mark.parametrize("door", ["command", "operation"])
def test_names_stay_text(awkward, door):
    awkward.sql("""
        update "Raw Data"."Odd Names" set "{{ 1 / 0 }}" = null, "100% [b]a|b" = "100% [b]a|b" * 100,
            "say ""hi"" it's" = null, "Größe" = 'y' where "OrderID" > 100
    """)
    assert {(code, column) for code, _, _, column in summary(awkward.check(door).findings)} == {
        ("null_rate_changed", "{{ 1 / 0 }}"),
        ("null_rate_changed", 'say "hi" it\'s'),
        ("value_scale_changed", "100% [b]a|b"),
        ("category_set_changed", "Größe"),
    }


def test_dbt_utils_declares_a_composite_grain(sandbox):
    project = sandbox("with_dbt_utils").copy(REPOSITORY / "integration_tests/with_dbt_utils")
    if checkout := os.environ.get("DBT_UTILS_PATH"):
        project.install({"local": checkout})
    else:
        project.edit("packages.yml", "../..", str(REPOSITORY))
        if not os.environ.get("DEX_USE_DBT_HUB"):
            pytest.skip("set DBT_UTILS_PATH to a checkout of dbt-utils, or DEX_USE_DBT_HUB=1")
        project.dbt("deps")
    project.dbt("run-operation", "load_raw_data")
    project.dbt("build")
    project.operation("dex_snapshot")
    project.sql("update raw.stock set store = 'store 1' where units = 2")
    assert summary(project.operation("dex_check").findings) == [("key_lost_uniqueness", "high", "stock", "item, store")]
