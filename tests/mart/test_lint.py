"""`dex transform lint`."""

import re
from types import SimpleNamespace

import pytest

from dex.base.config import Conventions, Layers
from dex.project.conventions.layout import Layout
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


def test_a_pass_through_view_needs_no_key_or_description(trader):
    source = "{{ source('raw', 'stores') }}"
    trader.write("macros/whole.sql", "{% macro whole(table) %}select * from {{ table }}{% endmacro %}")
    views = {
        "stg_bare": f"-- As loaded.\nSELECT *\nFROM {source}",
        "stg_cte": f"{{{{ config(tags=['a']) }}}} with raw as (select * from {source}) select * from raw",
        "stg_macro": "{{ whole(source('raw', 'stores')) }}",
        "stg_reader": "select id from {{ ref('stg_macro') }}",
        "stg_unread_macro": "{{ whole(source('raw', 'stores')) }}",
        "stg_filtered": f"select * from {source} where id > 1",
        "stg_stored": f"{{{{ config(materialized='table') }}}} select * from {source}",
    }
    for name, sql in views.items():
        trader.write(f"models/staging/{name}.sql", sql)
    report = trader.dex.lint()
    asked = ["stg_reader", "stg_unread_macro", "stg_filtered", "stg_stored"]
    assert found(report) == {(code, name) for name in asked for code in ("missing_description", "untested_key")}
    assert "3 pass-through views" in report.data["suppressed"]


def test_the_first_screen_says_what_to_do_first(trader):
    for path, content in UNRULY.items():
        trader.write(path, content)
    lines = trader.cli("transform", "lint", "--strict", "--format", "text").stdout.splitlines()
    screen = lines[: next(number for number, line in enumerate(lines) if "dex maintain accept" in line) + 1]
    assert len(screen) <= 24
    assert max(map(len, screen)) <= 80
    assert screen[2].startswith("Start with personal_data_exposed. Drop the column")
    assert "    4  medium  untested_key" in screen
    assert {rule.code for rule in RULES} == {line.split()[-1] for line in screen if re.match(r" +\d+  ", line)}


def layout_of(graph, **configured):
    """`graph` has each model's path under models/, and its parents. `raw` stands for a source."""
    models = [
        SimpleNamespace(
            name=(name := path.rpartition("/")[2]),
            unique_id=f"model.{name}",
            original_file_path=f"models/{path}.sql",
            depends_on=SimpleNamespace(
                nodes=["source.raw" if one == "raw" else f"model.{one}" for one in parents.split()]
            ),
        )
        for path, parents in graph.items()
    ]
    layout = Layout(Layers.model_validate(configured), models)
    return layout, "".join(layout.layer(model)[0] for model in models)


OWN_WORDS = {
    "shop/inbox/in_a": "raw",
    "shop/inbox/in_b": "raw",
    "shop/inbox/in_c": "raw",
    "shop/work/ab": "in_a in_b",
    "shop/work/deep/abc": "ab in_c",
    "shop/out/report": "abc ab",
}


@pytest.mark.parametrize(
    ("graph", "initials"),
    [
        (OWN_WORDS, "sssiim"),
        ({"01_bronze/a": "raw", "02_silver/b": "a", "03_gold/c": "b"}, "sim"),
        ({"a": "raw", "b": "a", "c": "raw b", "d": "raw"}, "smmm"),
        ({"staging/stg_a": "raw", "finance/direct": "raw", "total": "direct stg_a"}, "smm"),
        ({"sales/staging/stg_a": "raw", "sales/marts/b": "stg_a", "sales/c": "b"}, "smm"),
        ({"sales/stg_a": "raw", "sales/stg_b": "raw", "sales/orders": "stg_a stg_b"}, "ssm"),
        ({"staging/stg_a": "raw", "x/a": "stg_a", "x/b": "c", "y/c": "a", "y/d": "b"}, "smmmm"),
    ],
)
def test_layers_are_learnt_from_folders_names_and_the_graph(graph, initials):
    assert layout_of(graph)[1] == initials


def test_a_prefix_is_learnt_and_the_configuration_wins():
    learnt = layout_of(OWN_WORDS)[0].conventions
    assert (learnt["staging"].folders, learnt["staging"].prefixes) == (["models/shop/inbox"], ["in_"])
    assert learnt["intermediate"].prefixes == []
    layout, initials = layout_of(OWN_WORDS, staging={"folders": ["work"], "prefixes": ["w_"]})
    assert initials[3:5] == "ss"
    assert "s" not in initials[:3]
    assert layout.conventions["staging"].prefixes == ["w_"]
