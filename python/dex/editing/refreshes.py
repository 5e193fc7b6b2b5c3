"""The warning for relations that keep their old columns until a full refresh."""

from collections.abc import Iterable, Iterator

from dex.dbt_bridge.nodes import Node


def refreshes(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        if node.config.materialized in ("incremental", "seed"):
            what = "a seed" if node.resource_type == "seed" else "incremental"
            yield f"{node.name} is {what}, so it needs `dbt build --full-refresh -s {node.name}+`."
