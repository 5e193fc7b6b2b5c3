"""`dex transform build` and `deps`."""

import json
import shutil

import pytest

from dex import Dex, DexError
from tests.support.projects import effects, only


def refusal(dex):
    with pytest.raises(DexError) as raised:
        dex.build()
    return raised.value.reason, str(raised.value)


@pytest.mark.parametrize(("name", "changes"), [("prod", {}), ("Live_EU", {}), ("ci", {"schema": "analytics_prod"})])
def test_production_is_refused_whatever_the_flags(shop, name, changes):
    shop.write_profile(**{name: changes})
    before = shop.database.read_bytes()
    assert refusal(Dex(shop.root, target=name, confirm=True))[0] == "guard"
    assert shop.database.read_bytes() == before


def test_a_config_that_disagrees_with_the_profile(shop):
    shop.write(".dex/config.yml", {"connector": "duckdb", "duckdb": {"path": "other.duckdb"}})
    reason, message = refusal(shop.dex)
    assert (reason, "duckdb.path" in message) == ("configuration", True)


def test_a_missing_dev_database_names_the_fix(shops):
    shop = shops("postgres")
    assert Dex(shop.root).build().status == "needs_confirmation"
    shop.edit("profiles.yml", "dbname: plant_shop", "dbname: absent\n      retries: 0")
    assert refusal(shop.dex) == ("prerequisite", 'The dev database is missing. Run: CREATE DATABASE "absent";')


def test_it_installs_packages_and_creates_a_duckdb_file(shop):
    shutil.rmtree(shop.root / "dbt_packages")
    shop.database.unlink()
    shop.write_profile(product_dev={})
    messages = []
    report = Dex(shop.root, target="product_dev", progress=messages.append).build("days")
    assert (report.data["outcome"], report.data["counts"]) == ("validated", {"success": 1})
    assert any(message.startswith("Building 1 of 1") for message in messages)
    assert shop.dex.deps().data["packages"] == ["dex"]


def test_an_empty_selection_is_no_success(shop):
    result = shop.cli("transform", "build", "--select", "nothing")
    data = json.loads(result.stdout)["data"]
    assert (result.exit_code, data["outcome"], data["success"]) == (1, "empty_selection", False)


def test_findings_fail_a_build_only_when_asked(shop):
    shop.sql("insert into raw.products select * from raw.products")
    result = shop.cli("transform", "build", "-s", "orders", "--verify", "--format", "text")
    assert (result.exit_code, "turns 6,000 rows into 12,000" in " ".join(result.stdout.split())) == (0, True)
    assert shop.cli("transform", "build", "-s", "orders", "--fail-on", "high").exit_code == 3


def test_a_failed_test_is_traced_to_its_join(shop):
    shop.edit("models/marts/customers.sql", "group by 1", "group by 1, status")
    report = shop.dex.build("customers", verify=True)
    assert (report.status, report.data["outcome"], report.data["counts"]["fail"]) == ("error", "failed", 1)
    assert "\x1b" not in json.dumps(report.data, ensure_ascii=False)
    finding = only(report.findings)
    assert (finding["code"], effects(finding)) == (
        "row_fanout",
        {("grain_broken", "customers"), ("node_failed", "customers")},
    )
