"""dbt's compiler, and the marks that it leaves on a node. Nodes are `Any` here, since these members are dbt's own."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from dbt.compilation import Compiler
from dbt.parser.unit_tests import UnitTestManifestLoader

from dex.dbt_bridge.compat.patching import replaced
from dex.dbt_bridge.nodes import Graph, Node, UnitTestDefinition


@dataclass(frozen=True)
class UnitTest:
    """`sql` is the model under the test's overrides, and reads the `fixtures`, each of which is one CTE."""

    sql: str
    fixtures: list[str]
    expected_rows: list[dict[str, Any]]
    expected_sql: str | None


class NodeCompiler:
    """Nothing here is guarded against writes: call it inside `render_safely`."""

    def __init__(self, config: Any, manifest: Graph) -> None:
        self._config = config
        self._manifest = manifest
        self._compiler = Compiler(config)

    def compile(self, node: Node) -> str:
        """With its ephemeral parents in front. The node keeps the result."""
        return str(self._compiler.compile_node(node, self._manifest, {}, write=False).compiled_code)

    def render(self, node: Any, code: str, context: Mapping[str, object]) -> str:
        """`code` as if it were the node's, with ephemeral parents only named. The node is untouched."""
        twin = copy.deepcopy(node)
        twin.raw_code = code
        return str(self._compiler._compile_code(twin, self._manifest, dict(context)).compiled_code)

    def compile_unit_test(self, definition: UnitTestDefinition) -> UnitTest:
        manifest = UnitTestManifestLoader(self._manifest, self._config, {definition.unique_id}).load()
        node = self._compiler.compile_node(manifest.nodes[definition.unique_id], manifest, {}, write=False)
        fixtures = [cte.sql for cte in node.extra_ctes]
        return UnitTest(own_sql(node), fixtures, node.config.expected_rows, node.config.expected_sql)


def compiled_sql(node: Any) -> str | None:
    """None until the node has been compiled whole."""
    return str(node.compiled_code) if node.extra_ctes_injected else None


def own_sql(node: Any) -> str:
    """A compiled node's SQL, without the ephemeral models that dbt put in front of it."""
    return str(node._pre_injected_sql or node.compiled_code)


def forget_compilation(node: Any) -> None:
    node.extra_ctes_injected = False
    node.extra_ctes = []


def set_full_refresh(node: Any, full_refresh: bool | None) -> None:
    node.config.full_refresh = full_refresh


def each_compilation_inside(context: Callable[[], AbstractContextManager[None]]) -> AbstractContextManager[None]:
    """Reaches the nodes that one of dbt's own commands compiles."""
    compile_node = Compiler.compile_node

    def wrapped(*arguments: object, **options: object) -> object:
        with context():
            return compile_node(*arguments, **options)

    return replaced(Compiler, "compile_node", wrapped)


@contextmanager
def without_run_hooks(manifest: Any) -> Iterator[None]:
    """`on-run-start` and `on-run-end` are nodes of the manifest."""
    hook_ids = [id for id, node in manifest.nodes.items() if node.resource_type == "operation"]
    hooks = {id: manifest.nodes.pop(id) for id in hook_ids}
    try:
        yield
    finally:
        manifest.nodes.update(hooks)
