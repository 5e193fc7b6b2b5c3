"""dbt's compiler, and the marks that it leaves on a node. Nodes are `Any` here, since these members are dbt's own."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from dbt.compilation import Compiler
from dbt.contracts.graph.nodes import BatchContext
from dbt.materializations.incremental.microbatch import MicrobatchBuilder
from dbt.parser.unit_tests import UnitTestManifestLoader

from dex.dbt_bridge.compat.moment import Moment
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

    def __init__(self, config: Any, manifest: Graph, moment: Moment) -> None:
        self._config = config
        self._moment = moment
        self._manifest = manifest
        self._compiler = Compiler(config)

    def compile(self, node: Node) -> str:
        """With its ephemeral parents in front. The node keeps the result."""
        return str(self._compiler.compile_node(node, self._manifest, self._moment.context(), write=False).compiled_code)

    def compile_whole(self, node: Node) -> str:
        """As a build from nothing would. No earlier compilation is used, and none is left on any node."""
        twin = uncompiled_copy(node)
        set_first_build(twin, self._moment.started_at)
        # dbt's own macro would ask the warehouse whether the relation exists.
        context = self._moment.context() | {"is_incremental": lambda: False}
        with fresh_ephemeral_parents(self._manifest, node):
            return str(self._compiler.compile_node(twin, self._manifest, context, write=False).compiled_code)

    def render(self, node: Any, code: str, context: Mapping[str, object]) -> str:
        """`code` as if it were the node's, with ephemeral parents only named. The node is untouched."""
        twin = uncompiled_copy(node)
        twin.raw_code = code
        return str(
            self._compiler._compile_code(twin, self._manifest, {**self._moment.context(), **context}).compiled_code
        )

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
    node.compiled = False
    node.extra_ctes_injected = False
    node.extra_ctes = []


def uncompiled_copy(node: Any) -> Any:
    twin = copy.deepcopy(node)
    forget_compilation(twin)
    twin._pre_injected_sql = None
    # Compiling turns a foreign key's `ref()` into a name, which dbt cannot compile again. No SELECT depends on it.
    for constraint in getattr(twin, "all_constraints", []):
        constraint.to = None
    return twin


@contextmanager
def fresh_ephemeral_parents(manifest: Any, node: Node) -> Iterator[None]:
    """dbt keeps an ephemeral model's SQL on the manifest's node, so copies stand in for them."""
    originals = {}
    pending = list(node.depends_on.nodes)
    while pending:
        parent = manifest.nodes.get(pending.pop())
        if parent and parent.is_ephemeral_model and parent.unique_id not in originals:
            originals[parent.unique_id] = parent
            pending += parent.depends_on.nodes
    manifest.nodes.update({id: uncompiled_copy(parent) for id, parent in originals.items()})
    try:
        yield
    finally:
        manifest.nodes.update(originals)


def set_first_build(node: Any, now: datetime) -> None:
    """Makes an incremental model compile to all that it would hold. A microbatch model's batches become one."""
    config = node.config
    if config.materialized != "incremental":
        return
    forget_compilation(node)
    config.full_refresh = True
    if config.incremental_strategy == "microbatch" and config.begin and config.batch_size:
        start = MicrobatchBuilder.truncate_timestamp(config.begin, config.batch_size)
        end = MicrobatchBuilder.ceiling_timestamp(now, config.batch_size)
        name = MicrobatchBuilder.batch_id(start, config.batch_size)
        node.batch = BatchContext(id=name, event_time_start=start, event_time_end=end)


def has_batch(node: Node) -> bool:
    return getattr(node, "batch", None) is not None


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
