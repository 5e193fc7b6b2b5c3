"""Which layer a model is in."""

from pathlib import PurePosixPath

from dex.base.config import Layers
from dex.dbt_bridge.nodes import Node
from dex.project.graph import path_of

LAYERS = tuple(Layers.model_fields)


def by_folder(layers: Layers, node: Node) -> str | None:
    folders = PurePosixPath(path_of(node).lower()).parent.parts
    return next((name for folder in folders for name, one in layers if folder in map(str.lower, one.folders)), None)


def by_name(layers: Layers, name: str) -> str | None:
    return next((layer for layer, one in layers if name.lower().startswith(tuple(one.prefixes))), None)


def layer_of(layers: Layers, node: Node) -> str:
    return by_folder(layers, node) or by_name(layers, node.name) or "marts"
