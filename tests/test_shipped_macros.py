"""The macros that users call from their own models."""

import json
from decimal import Decimal

import pytest

DOCUMENTS = [
    '{"a.b": 1, "it\'s": "x", "with \\"quotes\\"": null, "a space": {"inner": [1, 2]}}',
    "{}",
    "[1, 2]",
    "7",
    None,
]


@pytest.fixture(scope="module")
def project(sandbox, warehouse):
    project = sandbox("shipped", warehouse).install()
    values = ", ".join(
        f"({n}, cast({'null' if text is None else chr(39) + text.replace(chr(39), chr(39) * 2) + chr(39)} as json))"
        for n, text in enumerate(DOCUMENTS)
    )
    project.write("models/documents.sql", f"select * from (values {values}) as t (id, value)")
    project.write("models/entries.sql", "{{ dex.unpivot_json_object(ref('documents'), 'value', passthrough=['id']) }}")
    project.write(
        "models/nested.sql",
        """{{ dex.unpivot_json_object(ref('documents') | string, "value -> 'a space'", 'k', 'v') }}""",
    )
    project.write(
        "models/money.sql",
        "{{ config(schema='finance') }} select {{ dex.cents_to_dollars('1000 + 99') }} as a,"
        " {{ dex.cents_to_dollars('-9007199254740993') }} as b",
    )
    project.write("seeds/codes.csv", "code\n1\n")
    project.write("dbt_project.yml", {"name": "shipped", "profile": "shipped", "seeds": {"+schema": "lookups"}})
    project.write_profile(prod={})
    project.dbt("run")
    return project


def test_unpivot_gives_a_row_for_each_top_level_key(project):
    rows = project.sql("select id, key, cast(value as text) from analytics.entries")
    assert {row[0] for row in rows} == {0}
    assert {key: json.loads(value) for _, key, value in rows} == json.loads(DOCUMENTS[0])
    [(kind,)] = project.sql(
        "select data_type from information_schema.columns where table_name = 'entries' and column_name = 'value'"
    )
    assert kind.lower().startswith("json")


def test_unpivot_takes_an_expression_and_aliases(project):
    [(key, value)] = project.sql("select k, cast(v as text) from analytics.nested")
    assert (key, json.loads(value)) == ("inner", [1, 2])


def test_cents_are_exact_and_installing_moves_no_schema(project):
    assert project.sql("select * from analytics_finance.money") == [(Decimal("10.99"), Decimal("-90071992547409.93"))]


@pytest.mark.parametrize(
    ("style", "target", "expected"),
    [
        (None, "dev", ["analytics", "finance_dev", "lookups_dev"]),
        ("prod_only", "dev", ["analytics", "analytics", "lookups"]),
        ("prod_only", "prod", ["analytics", "analytics_finance", "lookups"]),
    ],
)
def test_schema_naming(project, style, target, expected):
    project.write(
        "macros/names.sql",
        "{% macro generate_schema_name(name, node) %}{{ dex.generate_schema_name(name, node) }}{% endmacro %}",
    )
    variables = json.dumps({"dex": {"schema_naming": style}} if style else {})
    nodes = project.dbt("parse", "--target", target, "--vars", variables).result.nodes
    ids = ["model.shipped.entries", "model.shipped.money", "seed.shipped.codes"]
    assert [nodes[id].schema for id in ids] == expected


def test_no_macro_takes_a_name_that_dbt_uses(project):
    macros = project.dbt("parse").result.macros.values()
    ours = {macro.name for macro in macros if macro.package_name == "dex"}
    assert ours & {macro.name for macro in macros if macro.package_name.startswith("dbt")} == {"generate_schema_name"}
