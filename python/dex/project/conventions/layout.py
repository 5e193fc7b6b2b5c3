"""A project's own layers: the models in each, and the folders and prefixes that most of them keep to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dex.base.config import Layers
from dex.dbt_bridge.nodes import Node
from dex.project.conventions.layers import LAYERS
from dex.project.conventions.learning import Learner

# A habit is a convention once this share of a layer keeps to it.
CONVENTION_SHARE = 2 / 3
# Fewer models may share the start of a name by chance.
LEAST_MODELS_FOR_A_PREFIX = 3
# A start is a layer's own while other layers have at most this many models with it, for each one in the layer.
MOST_STRAYS = 0.25


@dataclass(frozen=True)
class Convention:
    """`folders` has the most used first. `needs_folder` says whether a model outside them is out of place."""

    model_count: int
    folders: list[str]
    prefixes: list[str]
    needs_folder: bool


class Layout:
    def __init__(self, configured: Layers, models: Sequence[Node]) -> None:
        self._configured, self._models = configured, models
        self._learnt = Learner(configured, models)
        self.conventions = {layer: self._convention(layer) for layer in LAYERS}

    def layer(self, node: Node) -> str:
        return self._learnt.layers.get(node.unique_id, "marts")

    def readers(self, node: Node) -> list[Node]:
        return [self._learnt.models[id] for id in self._learnt.readers[node.unique_id]]

    def is_in_a_layers_folder(self, node: Node) -> bool:
        return node.unique_id in self._learnt.homes

    def named_for(self, node: Node) -> str | None:
        """The layer that the start of the model's name stands for. The longest prefix counts."""
        matches = [
            (len(prefix), layer)
            for layer, configured in self._configured
            for prefix in (*configured.prefixes, *self.conventions[layer].prefixes)
            if node.name.lower().startswith(prefix)
        ]
        return max(matches)[1] if matches else None

    def _convention(self, layer: str) -> Convention:
        models = [model for model in self._models if self.layer(model) == layer]
        configured = getattr(self._configured, layer)
        if layer in self._configured.model_fields_set:
            return Convention(len(models), configured.folders, configured.prefixes, needs_folder=True)
        homes = Counter("/".join(home) for model in models if (home := self._learnt.homes.get(model.unique_id)))
        folders = [folder for folder, _ in homes.most_common()]
        needs_folder = bool(models) and homes.total() >= CONVENTION_SHARE * len(models)
        return Convention(len(models), folders, self._prefixes(layer, configured.prefixes), needs_folder)

    def _prefixes(self, layer: str, usual: list[str]) -> list[str]:
        """dbt's usual ones if the layer keeps to them, or else the shortest start that sets its models apart."""
        inside = [model.name.lower() for model in self._models if self.layer(model) == layer]
        outside = [model.name.lower() for model in self._models if self.layer(model) != layer]
        # Marts are named for what they hold.
        if not inside or layer == "marts":
            return []
        least = CONVENTION_SHARE * len(inside)
        if sum(name.startswith(tuple(usual)) for name in inside) >= least:
            return [prefix for prefix in usual if any(name.startswith(prefix) for name in inside)]
        starts = Counter(name[: end + 1] for name in inside for end, letter in enumerate(name) if letter == "_")
        common = [start for start, count in starts.items() if count >= max(least, LEAST_MODELS_FOR_A_PREFIX)]
        for start in sorted(common, key=len):
            strays = sum(name.startswith(start) for name in outside)
            if strays <= MOST_STRAYS * starts[start]:
                return [start]
        return []
