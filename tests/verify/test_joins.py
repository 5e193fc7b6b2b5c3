"""Every case of model_cases.py, built and verified once on each warehouse."""

import pytest

from tests.support.projects import effects
from tests.verify.model_cases import CASES, DUCKDB_CASES, DUCKDB_LISTED, LISTED, LOSS, RAW, SNAPSHOT, TABLES


@pytest.fixture(scope="module")
def report(sandbox, warehouse):
    lab = sandbox("joins", warehouse)
    lab.sql(RAW)
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": name} for name in TABLES]}]})
    sources = {name: f"{{{{ source('raw', '{name}') }}}}" for name in TABLES}
    for name, (sql, _) in (CASES | DUCKDB_CASES if warehouse == "duckdb" else CASES).items():
        lab.write(f"models/{name}.sql", sql.format(**sources))
    lab.write("snapshots/history.sql", SNAPSHOT.format(**sources))
    report = lab.dex.build(verify=True)
    assert (report.status, report.exit_code) == ("ok", 0), report.errors
    return report


def found_in(report, name):
    return [one for one in report.findings if one["identifier"] == f"joins.analytics.{name}"]


def harm_in(report, name):
    return [
        (one["code"], one["data"].get("rows_before"), one["data"].get("rows_after")) for one in found_in(report, name)
    ]


@pytest.mark.parametrize("name", CASES)
def test_case(report, name):
    assert harm_in(report, name) == CASES[name][1]


def test_joins_that_only_duckdb_has(report, warehouse):
    expected = {name: harm if warehouse == "duckdb" else [] for name, (_, harm) in DUCKDB_CASES.items()}
    assert {name: harm_in(report, name) for name in DUCKDB_CASES} == expected


def test_the_join_of_a_snapshot_is_judged(report):
    assert harm_in(report, "history") == [(LOSS, 100, 80)]


def test_only_what_cannot_be_judged_is_suppressed(report, warehouse):
    expected = LISTED | DUCKDB_LISTED if warehouse == "duckdb" else LISTED
    suppressed = report.data["verification"]["suppressed"]
    assert set(suppressed) == set(expected), suppressed
    for what, words in expected.items():
        assert words in suppressed[what]


def test_a_finding_names_the_one_join_at_fault(report):
    [finding] = found_in(report, "lossy_second_join")
    data = finding["data"]
    assert (data["joins"], data["join_keys"]) == (["inner join to 'refunds'"], ["r.order_id = o.id"])
    assert (data["driving_parent"], data["parent_row_count"], data["row_count"]) == ("orders", 100, 10)


def test_an_inflated_sum_has_its_factor_and_column(report):
    [finding] = found_in(report, "inflated")
    assert (finding["severity"], finding["column"], finding["data"]["factor"]) == ("high", "revenue", 2)


def test_a_join_that_matches_nothing_explains_its_nulls(report):
    assert effects(found_in(report, "no_overlap")[0]) == {("fully_null_column", "no_overlap")}
