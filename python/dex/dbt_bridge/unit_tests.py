"""A unit test's SQL, as dbt compiles it."""

from dataclasses import dataclass
from typing import Any

from dbt.compilation import Compiler
from dbt.parser.unit_tests import UnitTestManifestLoader

from dex.dbt_bridge.compiler import NotCompiled, own_sql, render_safely
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session


@dataclass(frozen=True)
class UnitTest:
    """`sql` is the model under the test's overrides, and reads the `fixtures`, each of which is one CTE."""

    sql: str
    fixtures: list[str]
    expected_rows: list[dict[str, Any]]
    expected_sql: str | None


def compile_unit_test(session: Session, definition: Any) -> UnitTest | NotCompiled:
    config = session.adapter.config
    node: Node = None

    def render() -> str:
        nonlocal node
        manifest = UnitTestManifestLoader(session.manifest, config, {definition.unique_id}).load()
        node = Compiler(config).compile_node(manifest.nodes[definition.unique_id], manifest, {}, write=False)
        return own_sql(node)

    sql = render_safely(session, definition.name, render)
    if isinstance(sql, NotCompiled):
        return sql
    fixtures = [cte.sql for cte in node.extra_ctes]
    return UnitTest(sql, fixtures, node.config.expected_rows, node.config.expected_sql)
