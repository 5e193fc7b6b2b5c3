"""Ossie and SLayer, in a repository with no dbt project."""

import copy
import json

import pytest
import yaml

from dex import DexError


def sql(text):
    return {"dialects": [{"dialect": "ANSI_SQL", "expression": text}]}


OSSIE = {
    "shop.ossie.yaml": {
        "version": "0.2.0.dev0",
        "semantic_model": [
            {
                "name": "shop",
                "datasets": [
                    {
                        "name": "lines",
                        "source": "raw.lines",
                        "primary_key": ["order_id", "line"],
                        "fields": [{"name": "net", "expression": sql("amount - discount")}],
                    },
                    {
                        "name": "orders",
                        "source": "raw.orders",
                        "primary_key": ["id"],
                        "fields": [{"name": "channel", "expression": sql("channel")}],
                    },
                ],
                "relationships": [
                    {
                        "name": "of_order",
                        "from": "lines",
                        "to": "orders",
                        "from_columns": ["order_id"],
                        "to_columns": ["id"],
                    }
                ],
                "metrics": [{"name": "revenue", "expression": sql("sum(lines.net)")}],
            }
        ],
    }
}
SLAYER = {
    "lines.yaml": {
        "version": 15,
        "name": "lines",
        "data_source": "shop",
        "sql_table": "raw.lines",
        "columns": [
            {"name": "order_id", "type": "INT", "primary_key": True},
            {"name": "line", "type": "INT", "primary_key": True},
            {"name": "net", "type": "DOUBLE", "sql": "amount - discount"},
        ],
        "measures": [{"name": "revenue", "formula": "net:sum"}],
        "joins": [{"target_model": "orders", "join_pairs": [["order_id", "id"]], "cardinality": "many_to_one"}],
    },
    "orders.yaml": {
        "version": 15,
        "name": "orders",
        "data_source": "shop",
        "sql_table": "raw.orders",
        "columns": [{"name": "id", "type": "INT", "primary_key": True}, {"name": "channel"}],
    },
}
DOCUMENTS = {"ossie": OSSIE, "slayer": SLAYER}
SETTING = {"ossie": "files", "slayer": "models"}
FORMULA = {"ossie": ("sum(lines.net)", "avg(lines.net)"), "slayer": ("net:sum", "net:avg")}
REVENUE = {"ossie": "revenue", "slayer": "lines.revenue"}
DATA = """
    create schema raw;
    create table raw.orders as
    select n as id, case when n % 2 = 0 then 'web' else 'shop' end as channel from generate_series(1, 40) t (n);
    create table raw.lines as
    select id as order_id, line, id * 3 as amount, 1 as discount from raw.orders, generate_series(1, 2) t (line);
"""


@pytest.fixture(params=["ossie", "slayer"])
def vendor(request):
    return request.param


def repository(sandbox, vendor, warehouse="duckdb", written=True):
    project = sandbox("native", warehouse)
    (project.root / "dbt_project.yml").unlink()
    config = {"semantic": {vendor: {SETTING[vendor]: list(DOCUMENTS[vendor])}}}
    if warehouse == "duckdb":
        (project.root / "profiles.yml").unlink()
        config["duckdb"] = {"path": project.database.name}
    project.write(".dex/config.yml", config)
    project.sql(DATA)
    for path, document in DOCUMENTS[vendor].items() if written else ():
        project.write(path, document)
    return project


def run(project, *arguments, stdin=None):
    return json.loads(
        project.cli(
            *arguments, "--confirm", "--budget", "600", "--no-session-ceiling", "--format", "json", stdin=stdin
        ).stdout
    )


def edits(vendor, old="", new=""):
    texts = {path: yaml.safe_dump(document).replace(old, new) for path, document in DOCUMENTS[vendor].items()}
    return json.dumps({"edits": [{"path": path, "content": text} for path, text in texts.items()]})


def everything(report):
    return {
        (one["code"], one["identifier"].removeprefix("native.")): one
        for top in report["data"]["findings"]
        for one in [top, *top["effects"]]
    }


def test_a_dropped_column_a_changed_formula_and_a_broken_key_are_found(sandbox, vendor, warehouse):
    project = repository(sandbox, vendor, warehouse)
    snapshot = run(project, "maintain", "snapshot")["data"]
    assert snapshot["transform_layer"] is None
    assert "entities" in snapshot["semantic_layer"]["unavailable"]
    assert run(project, "maintain", "check")["data"]["findings"] == []

    project.sql("insert into raw.lines select * from raw.lines limit 1; alter table raw.lines drop column discount")
    project.edit(next(iter(DOCUMENTS[vendor])), *FORMULA[vendor])
    found = everything(run(project, "maintain", "check"))
    assert found["dangling_reference", "lines.net"]["impacted_metrics"] == [REVENUE[vendor]]
    assert found["definition_changed", REVENUE[vendor]]["data"]["fields"] == ["expr"]
    assert sorted(found["key_lost_uniqueness", "raw.lines"]["data"]["columns"]) == ["line", "order_id"]
    reconciled = run(project, "maintain", "reconcile")["data"]
    assert ({one["kind"] for one in reconciled["proposals"]}, reconciled["plan_id"]) == ({"advisory"}, None)


def test_a_relationship_that_no_longer_resolves_is_high(sandbox, vendor):
    project = repository(sandbox, vendor)
    run(project, "maintain", "snapshot")
    project.sql("alter table raw.orders drop column id")
    broken = [
        one
        for (code, _), one in everything(run(project, "maintain", "semantic")).items()
        if code == "broken_relationship"
    ]
    assert [one["severity"] for one in broken] == ["high"]


@pytest.mark.exhaustive
def test_documents_are_defined_updated_and_listed(sandbox, vendor):
    project = repository(sandbox, vendor, written=False)
    defined = run(project, "semantic", vendor, "define", "--edits-file", "-", stdin=edits(vendor))
    assert {"lines", "orders", REVENUE[vendor]} < set(defined["data"]["defined"])
    assert run(project, "transform", "apply")["data"]["written"] == sorted(DOCUMENTS[vendor])
    changed = edits(vendor, *FORMULA[vendor])
    assert "only adds" in run(project, "semantic", vendor, "define", "--edits-file", "-", stdin=changed)["errors"][0]
    assert run(project, "semantic", vendor, "update", "--edits-file", "-", stdin=changed)["data"]["updated"] == [
        REVENUE[vendor]
    ]
    (metric,) = run(project, "explore", "semantic", "list")["data"]["metrics"]
    assert "orders.channel" in metric["dimensions"]
    assert run(project, "explore", "semantic", "values", "channel")["data"]["values"] == ["shop", "web"]


@pytest.mark.parametrize(
    ("vendor", "old", "new", "message"),
    [
        (
            "ossie",
            "primary_key",
            "primary_keys",
            "shop.ossie.yaml, semantic_model `shop`, datasets `lines`: [unknown_key] `primary_keys`."
            " The nearest valid key is `primary_key`.",
        ),
        ("ossie", "0.2.0.dev0", "0.3", "dex reads 0.1.1 and 0.2.0.dev0"),
        ("ossie", "version:", "name: Flights\nontology: []\nversion:", "is an Ossie ontology (Flights)"),
        ("ossie", "to: orders", "to: sales", "reads the dataset sales, which does not exist"),
        ("ossie", "amount - discount", "amount - rebate", "reads the column lines.rebate"),
        ("ossie", "sum(lines.net)", "sum(lines.net", "is not a SQL expression"),
        ("slayer", "formula: net:sum", "formula: net:sum\n  agg: sum", "measures `revenue`: [unknown_key] `agg`"),
        ("slayer", "version: 15", "version: 9", "dex reads SLayer's format 15"),
        ("slayer", "net:sum", "net:total", "`total` is not an aggregation"),
        ("slayer", "net:sum", "gross:sum", "reads the declared column lines.gross"),
        ("slayer", "amount - discount", "amount - rebate", "reads the column lines.rebate"),
    ],
)
def test_a_document_that_would_not_work_is_refused(sandbox, vendor, old, new, message):
    project = repository(sandbox, vendor, written=False)
    assert (
        message
        in run(project, "semantic", vendor, "plan", "--edits-file", "-", stdin=edits(vendor, old, new))["errors"][0]
    )


def test_only_listed_documents_may_be_written_and_notes_name_what_was_not_checked(sandbox):
    project = repository(sandbox, "ossie")
    other = json.dumps({"edits": [{"path": "other.ossie.yaml", "content": ""}]})
    assert run(project, "semantic", "ossie", "plan", "--edits-file", "-", stdin=other)["reason"] == "guard"
    unknown = edits("ossie", "raw.orders", "elsewhere.orders").replace("ANSI_SQL", "MDX", 1)
    notes = run(project, "semantic", "ossie", "update", "--edits-file", "-", stdin=unknown)["data"]["notes"]
    assert [("MDX" in one, "native.elsewhere.orders" in one) for one in notes] == [(True, False), (False, True)]


def test_a_layer_beside_dbt_is_unchecked_until_captured_and_its_grain_is_respected(shop):
    document = copy.deepcopy(OSSIE["shop.ossie.yaml"])
    dataset = {"name": "orders", "source": "analytics.orders", "primary_key": ["customer_id", "status"]}
    document["semantic_model"] = [
        {"name": "shop", "datasets": [dataset], "metrics": [{"name": "revenue", "expression": sql("sum(amount)")}]}
    ]
    shop.write("shop.ossie.yaml", document)
    shop.write(".dex/config.yml", {"semantic": {"ossie": {"files": ["shop.ossie.yaml"]}}})
    report = shop.dex.check()
    assert "unchecked" in report.data["suppressed"]["ossie definitions"]
    assert [(one["code"], one["column"]) for one in report.findings] == [
        ("declared_grain_not_unique", "customer_id, status")
    ]
    shop.dex.snapshot()
    operation = shop.operation("dex_check", axes=["semantic"])
    assert (operation.findings, operation.data["suppressed"]["ossie definitions"]) == (
        [],
        "Only the dex command reads this layer.",
    )
    with pytest.raises(DexError, match="Only dbt's metrics"):
        shop.dex.semantic_query(["revenue"])
