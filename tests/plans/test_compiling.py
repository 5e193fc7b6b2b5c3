"""Both versions of a model are compiled as a build would, at one moment."""

import pytest

from dex.base.location import Options, find_project
from dex.dbt_bridge.compiler import ModelCompiler
from dex.operations.session import open_session

HEADERS = {
    "duckdb": "create or replace macro analytics.scaled(x) as x * 2;",
    "postgres": "create or replace function analytics.scaled(x int) returns int language sql as 'select x * 2';",
}
FILES = {
    "macros/stamp.sql": """
        {% macro stamp() %}'{{ run_started_at }} {{ invocation_id }} {{ modules.datetime.datetime.now() }}
        {{- modules.datetime.datetime.utcnow() }} {{ modules.datetime.date.today() }} {{ flags.WHICH }}'{% endmacro %}
    """,
    "models/events.sql": "{{ config(event_time='seen_at') }} select id, seen_at from raw.events",
    "models/inner.sql": "{{ config(materialized='ephemeral') }} select id, {{ stamp() }} as a from {{ ref('events') }}",
    "models/stamped.sql": "select id, a, '{{ run_started_at }}' as b from {{ ref('inner') }}",
    "models/batched.sql": """
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at',
                  begin='2024-03-03', batch_size='month', unique_key='id') }}
        select id, seen_at, random() as chance from {{ ref('events') }} where id > 0
    """,
    "models/growing.sql": """
        {{ config(materialized='incremental', full_refresh=false) }}
        select id from {{ ref('events') }} {% if is_incremental() %} where false {% endif %}
    """,
    "models/zoned.sql": "{{ config(sql_header=\"set timezone = 'UTC';\") }} select id from {{ ref('events') }}",
    "models/tests.yml": "models: [{name: inner, columns: [{name: id, data_tests: [unique]}]}]",
}


@pytest.fixture(scope="module")
def project(sandbox, warehouse):
    project = sandbox("compiling", warehouse)
    project.sql("""
        create schema raw;
        create table raw.events as select * from (values
            (1, timestamp '2024-02-28'), (2, timestamp '2024-03-01'), (3, timestamp '2024-06-01'),
            (4, timestamp '2999-01-01')) as v (id, seen_at)
    """)
    for path, text in FILES.items():
        project.write(path, text)
    header = f"{{% call set_sql_header(config) %}}{HEADERS[warehouse]}{{% endcall %}}"
    project.write("models/headed.sql", header + "select id, analytics.scaled(id) as size from {{ ref('events') }}")
    project.dbt("run", "--exclude", "batched", "headed")
    return project


def planned(project, *edits):
    contents = [{"path": path, "content": (project.root / path).read_text().replace(*pair)} for path, *pair in edits]
    envelope = project.dex.plan("A change", {"edits": contents}, attribute_rows=True)
    return envelope, {one["model"]: one for one in envelope.data["row_attribution"]}


def test_a_plan_measures_what_a_build_would_run(project):
    envelope, models = planned(
        project,
        ("dbt_project.yml", "name:", "vars: {unused: 1}\nname:"),
        ("models/batched.sql", "id > 0", "id > 2"),
        ("models/headed.sql", "x * 2", "x * 3"),
        ("models/zoned.sql", "UTC", "Asia/Tokyo"),
    )
    assert set(models) == {"batched", "headed", "zoned"}, "the clock is no edit"
    assert (models["batched"]["baseline_rows"], models["batched"]["authored_rows"]) == (2, 1)
    assert [one["name"] for one in models["batched"]["columns"]["changes"]] == ["seen_at"], "nor is chance"
    [size] = [one for one in models["headed"]["columns"]["changes"] if one["name"] == "size"]
    assert size["changed_rows"] == 4
    assert (models["zoned"]["baseline_rows"], models["zoned"]["net_delta"]) == (None, None)
    assert any("zoned" in warning and "sql_header" in warning for warning in envelope.warnings)
    assert (
        project.sql(
            "select * from information_schema.routines where routine_name = 'scaled'"
            if project.port
            else "from duckdb_functions() where function_name = 'scaled'"
        )
        == []
    )


def test_a_whole_compilation_is_fresh_and_leaves_no_trace(project):
    with open_session(find_project(Options(project_dir=project.root, profiles_dir=project.root))) as session:
        nodes = {node.name: node for node in session.manifest.nodes.values()}
        compiler = ModelCompiler(session)
        stamped = compiler.compile(nodes["stamped"])
        assert " build'" in stamped
        nodes["events"].schema = "elsewhere"
        earlier = {id: node.to_dict() for id, node in session.manifest.nodes.items()}
        whole = {name: compiler.compile_whole(node) for name, node in nodes.items()}
        assert {id: node.to_dict() for id, node in session.manifest.nodes.items()} == earlier
        assert whole["stamped"] == stamped.replace("analytics", "elsewhere")
        assert '"elsewhere"."events"' in whole["unique_inner_id"]
        assert "where false" not in whole["growing"]
        assert "seen_at >= '2024-03-01 00:00:00+00:00' and seen_at < " in whole["batched"]

        session.lay_over({"models/new.sql": "select 1 as id"})
        assert ModelCompiler(session).compile(session.manifest.nodes[nodes["stamped"].unique_id]) == stamped
