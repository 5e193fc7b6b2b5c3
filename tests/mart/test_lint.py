"""`dex transform lint`."""

import re

from dex.base.config import Conventions
from dex.project.conventions.rules import RULES
from tests.support.projects import REPOSITORY, summary

EXPOSURE = {"name": "board", "type": "dashboard", "owner": {"name": "Finance"}, "depends_on": ["ref('contacts')"]}
CONTACTS = "select people.person_id, people.email as address from {{ ref('stg_people') }} as people"
UNRULY = {
    "models/marts/direct.sql": "select id from {{ source('raw', 'stores') }}",
    "models/staging/stg_both.sql": "select 1 as id from {{ source('raw', 'stores') }}, {{ source('raw', 'people') }}",
    "models/staging/upwards.sql": "select * from {{ ref('orders') }}",
    "models/marts/contacts.sql": CONTACTS,
    "models/exposures.yml": {"exposures": [EXPOSURE]},
}


def found(report):
    return {(code, name) for code, _, name, _ in summary(report.findings)}


def test_each_rule_finds_its_fault_and_no_other(trader):
    assert trader.dex.lint().findings == []
    for path, content in UNRULY.items():
        trader.write(path, content)
    report = trader.dex.lint()
    new = ["direct", "stg_both", "upwards", "contacts"]
    assert found(report) == {
        ("source_outside_staging", "direct"),
        ("staging_reads_many_sources", "stg_both"),
        ("layer_reads_upwards", "upwards"),
        ("misplaced_model", "upwards"),
        ("personal_data_exposed", "contacts"),
        *((code, name) for name in new for code in ("missing_description", "untested_key")),
    }
    assert (report.findings[0]["severity"], report.findings[0]["column"]) == ("high", "address")
    assert found(trader.dex.lint(new, strict=True)) - found(report) == {
        ("upstream_wildcard", "upwards"),
        ("unqualified_column", "direct"),
        *(("unclassified_column", name) for name in new),
    }
    assert trader.cli("transform", "lint", "--fail-on", "high").exit_code == 3
    trader.write(
        "models/exposures.yml",
        {"exposures": [EXPOSURE | {"config": {"meta": {"dex": {"contains_pii": ["contacts.address"]}}}}]},
    )
    assert trader.cli("transform", "lint", "--fail-on", "high").exit_code == 0


def test_rules_and_layers_are_configured_and_need_no_warehouse(trader):
    trader.database.unlink()
    trader.write("models/bronze/b_stores.sql", "select id from {{ source('raw', 'stores') }}")
    trader.write(
        ".dex/config.yml",
        """
        conventions:
          missing_description: off
          untested_key: high
          layers: {staging: {folders: [staging, bronze], prefixes: [stg_, b_]}}
        """,
    )
    report = trader.dex.lint()
    assert summary(report.findings) == [("untested_key", "high", "b_stores", None)]
    assert "missing_description" in report.data["suppressed"]
    assert not trader.database.exists()


def test_a_plan_warns_of_its_own_files_only(trader):
    trader.write("models/marts/other.sql", "select 1 as id")
    path = "models/marts/direct.sql"
    warnings = trader.dex.plan("Direct", {"edits": [{"path": path, "content": UNRULY[path]}]}).warnings
    assert [one.rpartition(" ")[2] for one in warnings] == [
        "(source_outside_staging)",
        "(missing_description)",
        "(untested_key)",
    ]


def test_each_rule_has_a_setting_and_an_example():
    documented = re.findall(r"(?m)^\| `(\w+)` \|", (REPOSITORY / "docs/conventions.md").read_text())
    assert {one.code for one in RULES} == set(documented) <= Conventions.model_fields.keys()
