"""Scaffolds and declarations, with names that are written in Jinja, hold dots or need quotes."""

import pytest
import yaml

from dex.commands.transform.scaffold import select_item

SOURCES = """
sources:
  - name: "{{ var('src', 'shop') }}"
    schema: "{{ env_var('NO_SUCH_VARIABLE', 'raw') }}"
    tables:
      - name: "{{ 'vis' ~ 'its' }}"
        identifier: "{{ var('old', 'old_visits') }}"
  - name: other
    schema: raw_too
"""
MODELS = """
models:
  - name: fin.daily
    description: Days.
  - name: "{{ var('reader', 'reader') }}"
  - name: prices
    latest_version: 2
    versions: [{v: 1}, {v: 2}]
"""


@pytest.fixture(scope="module")
def project(sandbox):
    project = sandbox("names")
    project.sql("create schema raw; create schema other")
    for table in ("raw.visits", "raw.old_visits", "other.clicks", "other.views"):
        project.sql(f"create table {table} as select range as id from range(3)")
    project.write("models/staging/__sources.yml", SOURCES)
    project.write("models/models.yml", MODELS)
    for model in ("fin.daily", "prices_v1", "prices_v2", "reader"):
        project.write(f"models/{model}.sql", 'select 1 as id, 1 as a, 1 as b, 1 as "c.d"')
    return project


def test_a_scaffold_joins_the_source_that_is_there_and_takes_no_used_name(project):
    project.dbt("parse")
    project.dex.scaffold(["raw.visits", "raw.old_visits", "other.clicks", "other.views"])
    project.dex.apply()
    shop, other, added = yaml.safe_load((project.root / "models/staging/__sources.yml").read_text())["sources"]
    assert shop["tables"][1:] == [{"name": "visits_2", "identifier": "visits"}]
    assert other == {"name": "other", "schema": "raw_too"}
    assert added == {"name": "other_2", "schema": "other", "tables": [{"name": "clicks"}, {"name": "views"}]}
    assert "source('shop', 'visits')" in (project.root / "models/staging/stg_old_visits.sql").read_text()
    project.dbt("build")


def test_declarations_take_dotted_versioned_and_packaged_names(project):
    references = {"id": "fin.daily.id", "a": "prices.v1.id", "b": "names.fin.daily.c.d"}
    declarations = [
        {"model": "fin.daily", "grain": ["id"]},
        {"model": "names.prices.v1", "grain": ["id", "a"]},
        {"model": "reader", "columns": {name: {"references": target} for name, target in references.items()}},
    ]
    plan = project.dex.plan("Declare", {"declarations": declarations})
    assert any("--no-partial-parse" in warning for warning in plan.warnings)
    project.dex.apply(plan.data["plan_id"])
    _, reader, _ = yaml.safe_load((project.root / "models/models.yml").read_text())["models"]
    assert [column["data_tests"][0]["relationships"]["arguments"] for column in reader["columns"]] == [
        {"to": "ref('fin.daily')", "field": "id"},
        {"to": "ref('prices', v=1)", "field": "id"},
        {"to": "ref('names', 'fin.daily')", "field": '"c.d"'},
    ]
    assert project.dex.build().data["success"]


@pytest.mark.parametrize(
    ("dialect", "column", "alias", "item"),
    [
        ("duckdb", "Order ID", "order_id", '"Order ID" as order_id'),
        ("bigquery", "Order ID", "order_id", "`Order ID` as order_id"),
        ("bigquery", "rows", "visit_rows", "`rows` as visit_rows"),
        ("databricks", "from", "visit_from", "`from` as visit_from"),
        ("snowflake", "AMOUNT", "amount", "amount"),
        ("snowflake", "amount", "amount", '"amount" as amount'),
        ("postgres", "Größe", "Größe", '"Größe"'),
    ],
)
def test_a_scaffold_quotes_as_the_warehouse_does(dialect, column, alias, item):
    assert select_item(column, alias, dialect) == item
