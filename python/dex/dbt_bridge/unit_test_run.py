"""Running a unit test through `dbt test`, without the writes that its model's Jinja and the project's hooks make."""

import contextlib
from collections.abc import Iterator
from typing import Any

from dbt.compilation import Compiler

from dex.dbt_bridge.drivers import replaced
from dex.dbt_bridge.read_only import WriteGuard
from dex.dbt_bridge.session import Session


@contextlib.contextmanager
def without_project_writes(session: Session) -> Iterator[None]:
    """dbt's own materialization still makes, and drops, its empty scratch table."""
    compile_node = Compiler.compile_node

    def guarded(*arguments: Any, **options: Any) -> Any:
        with WriteGuard(session).watching():
            return compile_node(*arguments, **options)

    nodes = session.manifest.nodes
    hooks = {id: nodes.pop(id) for id, node in list(nodes.items()) if node.resource_type == "operation"}
    try:
        with replaced(Compiler, "compile_node", guarded):
            yield
    finally:
        nodes.update(hooks)
