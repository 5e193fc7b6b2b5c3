"""dbt has the internals that `dbt_bridge/compat` leans on, and the members that `dbt_bridge/nodes.py` declares."""

import dataclasses
import inspect
import json
from importlib import import_module

import pytest

from dex.base.location import Options, find_project
from dex.dbt_bridge import nodes
from dex.dbt_bridge.compat import compiling, connections, moment, parsing, semantic
from dex.dbt_bridge.compat.own_macros import own_macros
from dex.operations.session import open_session

GRAPH = "dbt.contracts.graph.nodes"
RESOURCES = "dbt.artifacts.resources"
INTERNALS = {
    "dbt.compilation:Compiler": ["compile_node", "_compile_code"],
    "dbt.materializations.incremental.microbatch:MicrobatchBuilder": [
        "truncate_timestamp",
        "ceiling_timestamp",
        "batch_id",
    ],
    "dbt.parser.unit_tests:UnitTestManifestLoader": ["load"],
    "dbt.adapters.base:BaseAdapter": ["set_macro_context_generator"],
    "dbt.clients.jinja:MacroGenerator": ["get_macro", "get_template", "exception_handler"],
    "dbt.contracts.graph.manifest:Manifest": ["get_macros_by_package"],
    "dbt.config.runtime:": [parsing.PROFILE_LOADER],
    "dbt.adapters.duckdb.environments.local:LocalEnvironment": ["load_source"],
    "dbt.adapters.duckdb.connections:DuckDBConnectionManager": ["close_all_connections"],
    "dbt.adapters.sql:SQLConnectionManager": [
        *("execute", "add_query", "add_select_query", "exception_handler", "data_type_code_to_name"),
        *("get_thread_connection", "set_thread_connection", "clear_thread_connection", "cancel", "cancel_open"),
    ],
    "dbt.adapters.contracts.connection:Connection": ["transaction_open", "handle"],
    "dbt.adapters.contracts.connection:AdapterResponse": ["_message"],
    f"{GRAPH}:ModelNode": ["compiled_code", "extra_ctes", "extra_ctes_injected", "_pre_injected_sql", "batch"],
}
# Each member of a Protocol must be on one of these, since a node's depend on its kind.
RECORDS = {
    nodes.DependsOn: [f"{RESOURCES}:DependsOn"],
    nodes.Contract: [f"{RESOURCES}:Contract"],
    nodes.NodeConfig: [f"{RESOURCES}:ModelConfig", f"{RESOURCES}:SeedConfig"],
    nodes.DeclaredColumn: [f"{RESOURCES}:ColumnInfo"],
    nodes.Ref: [f"{RESOURCES}:RefArgs"],
    nodes.TestMetadata: [f"{RESOURCES}:TestMetadata"],
    nodes.Resource: [f"{GRAPH}:BaseNode"],
    nodes.Macro: [f"{GRAPH}:Macro"],
    nodes.Dependent: [f"{GRAPH}:Exposure"],
    nodes.Node: [f"{GRAPH}:{kind}" for kind in ("ModelNode", "SeedNode", "SourceDefinition", "GenericTestNode")],
    nodes.Fixture: [f"{RESOURCES}:UnitTestOutputFixture"],
    nodes.GivenFixture: [f"{RESOURCES}:UnitTestInputFixture"],
    nodes.UnitTestDefinition: [f"{GRAPH}:UnitTestDefinition"],
    nodes.Metadata: ["dbt.contracts.graph.manifest:ManifestMetadata"],
}


def members_of(path):
    module, _, name = path.partition(":")
    owner = getattr(import_module(module), name) if name else import_module(module)
    fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    return {*dir(owner), *(field.name for field in fields)}


def declared_by(protocol):
    return {name for name in dir(protocol) if not name.startswith("_")}


@pytest.mark.parametrize("path", INTERNALS)
def test_dbt_has_each_internal(path):
    assert set(INTERNALS[path]) - members_of(path) == set()


def test_dbt_has_each_member_of_each_protocol():
    protocols = {one for one in vars(nodes).values() if inspect.isclass(one) and one.__module__ == nodes.__name__}
    assert protocols == {*RECORDS, nodes.Graph}
    for protocol, paths in RECORDS.items():
        assert declared_by(protocol) - set().union(*map(members_of, paths)) == set(), protocol


def test_the_internals_behave_on_a_real_project(shop):
    with open_session(find_project(Options(project_dir=shop.root, profiles_dir=shop.root))) as session:
        manifest, adapter = session.manifest, session.adapter
        manifest.build_parent_and_child_maps()
        assert declared_by(nodes.Graph) - set(dir(manifest)) == set()
        assert "macro.dex.record_unpaid" not in manifest.macros
        assert {"execute", "drop_relation"} <= connections.jinja_methods(adapter)
        assert "semantic_models" in json.loads(semantic.semantic_manifest_json(manifest))

        session.connect()
        model = next(node for node in manifest.nodes.values() if node.resource_type == "model")
        compiler = compiling.NodeCompiler(adapter.config, manifest, moment.Moment())
        assert compiler.render(model, "{{ answer }}", {"answer": 42}) == "42"
        assert compiling.compiled_sql(model) is None
        assert compiler.compile(model) == compiling.compiled_sql(model)

        sent = []
        with connections.intercepting(
            session.warehouse, adapter.connections, lambda _, sql, send: sent.append(sql) or send()
        ):
            adapter.execute("select 1")
            assert connections.fetch(session.warehouse, adapter.connections, "select 2").rows == [(2,)]
        assert sent == ["select 1", "select 2"]


def test_dex_s_macros_are_read_as_dbt_parses_them(shop):
    parsed = shop.dbt("parse").result.get_macros_by_package()["dex"]
    packaged = {name: one for name, one in own_macros().items() if not one.path.startswith("macros/command")}
    own = {name: (one.unique_id, one.macro_sql.strip()) for name, one in packaged.items()}
    assert own == {name: (one.unique_id, one.macro_sql.strip()) for name, one in parsed.items()}
