"""A user's Jinja cannot write while dex renders it, and its reads pass the cost gate."""

import pytest

from dex import Dex
from dex.base.location import Options, find_project
from dex.cost.ledger import Ledger
from dex.dbt_bridge.statements import Effect, StatementReader
from dex.operations.session import open_session
from dex.project.lineage import Lineage, catalog_of

VICTIM = "api.Relation.create(target.database, 'raw', 'victim', type='table')"
ROWS = "select id, kind from {{ source('raw', 'events') }}"
# Each is analysed without its write.
WRITERS = {
    "by_query": "{% do run_query('delete from raw.victim') %}",
    "by_statement": "{% call statement('x') %} update raw.victim set id = 0 {% endcall %}{% do adapter.commit() %}",
    "by_script": "{% do adapter.execute('select 1; commit; delete from raw.victim; commit') %}",
    "by_cte": "{% do run_query('with gone as (delete from raw.victim returning id) select * from gone') %}",
    "by_into": "{% do run_query('select * into raw.made from raw.victim') %}",
    "by_copy": "{% do run_query(\"copy raw.victim to 'leak.csv'\") %}",
    "by_explain": "{% do run_query('explain analyze delete from raw.victim') %}",
    "by_sequence": "{% do run_query(\"select nextval('raw.counter')\") %}",
    "by_function": "{% do run_query('select raw.bump()') %}",
    "by_drop": f"{{% do adapter.drop_relation({VICTIM}) %}}",
    "by_truncate": f"{{% do adapter.truncate_relation({VICTIM}) %}}",
    "by_rename": f"{{% do adapter.rename_relation({VICTIM}, this) %}}",
    "by_schema": "{% do adapter.create_schema(api.Relation.create(target.database, 'made')) %}",
    "by_function_in_statement": "{% call statement('x') %} select raw.bump() {% endcall %}",
    "after_an_error": (
        "{% do adapter.get_columns_in_relation(this) %}{% do run_query('select raw.bump()') %}"
        "{% do run_query('rollback') %}{% do run_query('select raw.bump()') %}"
    ),
}
NEED_THEIR_WRITE = {
    "uses_result": "-- {{ run_query('delete from raw.victim returning id').columns[0].values() }}",
    "reads_it_back": "{% do run_query('delete from raw.victim') %}{% do run_query('select * from raw.victim') %}",
    "by_cursor": "{% do adapter.add_query('delete from raw.victim; commit') %}",
    "reads_temporary": "{% do run_query('create temp table mine as select 1 as id') %} with m as (from mine)",
}
PIVOT = """
    {% call statement('first', fetch_result=true) %} select 1 {% endcall %}
    {% set kinds = run_query('select distinct kind from ' ~ source('raw', 'events') ~ ' order by 1') %}
    select id {% for kind in (kinds.columns[0].values() if execute else []) %}, kind = {{ kind }} as is_{{ kind }}
    {% endfor %} from {{ source('raw', 'events') }}
"""
STAR = """
    select 1 as one {% for column in adapter.get_columns_in_relation(source('raw', 'events')) %}, {{ column.name }}
    {% endfor %} from {{ source('raw', 'events') }}
    {% do run_query('select count(*) from information_schema.tables') %}
"""
TRIMMED = f"""
    {{{{ config(materialized='incremental') }}}}
    {{% if is_incremental() %}}
      {{% do run_query('delete from ' ~ this ~ ' where id > 150') %}}
      {{% do run_query('insert into raw.runs values (1)') %}}
    {{% endif %}}
    {ROWS} {{% if is_incremental() %}} where false {{% endif %}}
"""
BUMP = {
    "duckdb": "create macro raw.bump() as nextval('raw.counter')",
    "postgres": "create function raw.bump() returns bigint language sql as $$ select nextval('raw.counter') $$",
}


def when_run(jinja):
    return f"{{% if execute %}}{jinja}{{% endif %}}\n"


def built(project):
    project.sql(f"""
        create schema raw;
        create table raw.events as select i as id, i % 2 as kind from generate_series(1, 199) as t(i);
        create table raw.victim as select id from raw.events;
        create table raw.runs (id int);
        create sequence raw.counter;
        {BUMP[project.warehouse]}
    """)
    project.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": "events"}]}]})
    for name, sql in {"trimmed": TRIMMED, "pivoted": PIVOT, "starred": STAR, "plain": ROWS}.items():
        project.write(f"models/{name}.sql", sql)
    project.install().dbt("run")
    return project


@pytest.fixture
def project(restored, warehouse):
    return restored("read_only", built, warehouse)


@pytest.fixture
def metered(restored):
    return restored("read_only", built, "postgres")


def assert_untouched(project):
    counts = "select " + ", ".join(
        f"(select count(*) from {one})"
        for one in (
            "analytics.trimmed",
            "raw.victim where id > 0",
            "raw.runs",
            "information_schema.tables where table_name = 'made'",
            "information_schema.schemata where schema_name = 'made'",
        )
    )
    assert project.sql(counts) == [(199, 199, 0, 0, 0)]
    assert project.sql("select nextval('raw.counter')") == [(1,)]
    assert not (project.root / "leak.csv").exists()


def analyses(project, **options):
    found = find_project(Options(project_dir=project.root, **options))
    with open_session(found) as session:
        analysed = Lineage(session, catalog_of(session)).analyse()
    return {id.rpartition(".")[2]: one for id, one in analysed.items()}, found.cost_summary


def skipped(warnings):
    return [one for one in warnings if "Compiling may not write" in one]


def test_every_way_to_write_is_skipped_and_reads_still_work(project):
    for name, jinja in (WRITERS | NEED_THEIR_WRITE).items():
        project.write(f"models/{name}.sql", when_run(jinja) + ROWS)
    found, tab = analyses(project, confirm=True, budget=60, no_session_ceiling=True)
    assert {name: list(found[name].get("columns", [found[name]])) for name in WRITERS} == {
        name: ["id", "kind"] for name in WRITERS
    }
    assert [name for name in NEED_THEIR_WRITE if "its own write" not in found[name].get("unknown", "")] == []
    assert [name for name, one in found.items() if one.get("unfinished")] == []
    assert list(found["pivoted"]["columns"]) == ["id", "is_0", "is_1"]
    assert list(found["starred"]["columns"]) == ["one", "id", "kind"]
    assert len(skipped(tab.warnings)) == 1
    assert_untouched(project)


def test_reading_commands_write_nothing_and_a_build_writes_once(project):
    dex = project.dex
    edit = {"path": "models/plain.sql", "content": when_run(WRITERS["by_script"]) + ROWS}
    for report in (dex.verify(), dex.plan("Edit", {"edits": [edit]})):
        assert (report.status, len(skipped(report.warnings))) == ("ok", 1)
    assert dex.snapshot().status == dex.query(["select count(*) from analytics.trimmed"]).status == "ok"
    assert_untouched(project)
    assert dex.build(["trimmed"], verify=True).data["success"]
    assert project.sql("select count(*), (select count(*) from raw.runs) from analytics.trimmed") == [(150, 1)]


@pytest.mark.parametrize("warehouse", ["duckdb", pytest.param("postgres", marks=pytest.mark.exhaustive)], indirect=True)
def test_mutation_and_a_drafted_unit_test_write_nothing(project):
    write = when_run(WRITERS["by_script"] + WRITERS["by_truncate"])
    project.write("models/plain.sql", write + ROWS)
    project.write("tests/writes.sql", write + "select * from {{ ref('plain') }} where id is null")
    least = "{% do adapter.get_columns_in_relation(ref('plain')) %}"
    least += "{{ run_query('select min(id) from raw.events')[0][0] if execute }}"
    project.write("tests/reads.sql", f"select * from {{{{ ref('plain') }}}} where id < {least}")
    hook = "delete from raw.victim"
    project.write("dbt_project.yml", {"name": project.name, "profile": project.name, "on-run-start": [hook]})

    by_operation = project.operation("dex_mutate", model="plain", max_mutants=1).data["baseline"]
    assert ("reads" in str(by_operation["tests"]), "writes" in str(by_operation["excluded"])) == (True, True)
    assert project.dex.mutate(["plain"], max_mutants=1).data["baseline"]["excluded"] == []
    assert project.dex.scaffold_unit_test("plain").data["plan_id"]
    assert_untouched(project)


def test_refactoring_and_lint_write_nothing(restored):
    project = restored("read_only", built, "duckdb")
    project.write("models/plain.sql", when_run(WRITERS["by_query"]) + ROWS)
    for report in (project.dex.lint(strict=True), project.dex.rename("column", "plain.kind", "sort")):
        assert (report.status, len(skipped(report.warnings))) == ("ok", 1)
    assert_untouched(project)


def test_a_read_of_rows_waits_for_the_gate_and_a_catalog_lookup_does_not(metered):
    found, tab = analyses(metered)
    assert (found["pivoted"]["unfinished"], "--confirm" in found["pivoted"]["unknown"]) == (True, True)
    assert "columns" in found["starred"]
    assert list(tab.offer["per_table_seconds"]) == ["(compiling pivoted)"]
    assert "(compiling pivoted)" in Dex(metered.root).build().data["offer"]["per_table_seconds"]
    assert Ledger(metered.root, "postgres").entries() == []


def test_a_read_is_capped_and_recorded(metered):
    metered.write("models/a_slow_one.sql", when_run("{% do run_query('select pg_sleep(30)') %}") + ROWS)
    found, _ = analyses(metered, confirm=True, budget=0.3, no_session_ceiling=True)
    assert (found["a_slow_one"]["unfinished"], found["pivoted"]["unfinished"]) == (True, True)
    assert "columns" in found["starred"]
    [entry] = Ledger(metered.root, "postgres").entries()
    assert (entry["state"], 0 < entry["billed"] <= 0.3) == ("stopped", True)


@pytest.mark.parametrize(
    ("connector", "sql", "effect"),
    [
        ("postgres", "select 'a; delete from t' as update_note from t -- ; drop table t", Effect.SCAN),
        ("postgres", "with t as (select * from t) select * from t", Effect.SCAN),
        ("postgres", "select * from (select * from t) as q where false limit 0", Effect.LOOKUP),
        ("postgres", "do $$ begin delete from t; end $$", Effect.WRITE),
        ("postgres", "select * from t for update", Effect.WRITE),
        ("postgres", "set transaction read write", Effect.WRITE),
        ("postgres", "explain (analyze, format json) select * from t", Effect.SCAN),
        ("duckdb", "explain analyze drop table t", Effect.WRITE),
        ("bigquery", "begin drop table t", Effect.WRITE),
        ("duckdb", "from t", Effect.SCAN),
        ("duckdb", "select * from read_csv('a.csv')", Effect.SCAN),
        ("snowflake", "select insert(name, 1, 2, 'x') from t", Effect.SCAN),
        ("snowflake", "select counter.nextval", Effect.WRITE),
        ("snowflake", "show terse objects in schema a.b", Effect.LOOKUP),
        ("snowflake", "show tables ->> drop table t", Effect.WRITE),
        ("snowflake", "execute immediate 'delete from t'", Effect.WRITE),
        ("bigquery", "select * from `p`.`d`.INFORMATION_SCHEMA.TABLES", Effect.LOOKUP),
        ("bigquery", "export data options (uri = 'x') as select 1", Effect.WRITE),
        ("spark", "from t insert overwrite table u select *", Effect.WRITE),
        ("databricks", "with a as (select 1) insert into t select * from a", Effect.WRITE),
        ("clickhouse", "select * from t into outfile 'a.csv'", Effect.WRITE),
        ("redshift", "unload ('select 1') to 'x'", Effect.WRITE),
        ("unheard_of", "select 'unclosed", Effect.WRITE),
    ],
)
def test_a_statement_is_judged_in_its_dialect(connector, sql, effect):
    assert [one.effect for one in StatementReader(connector, "nextval").split(sql)] == [effect]
