"""Which layer each folder of a project is, learnt from its name and from the graph. The configuration wins."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from dex.base.config import Layers
from dex.dbt_bridge.nodes import Node
from dex.project.conventions.layers import by_folder, by_name
from dex.project.graph import path_of

Folder = tuple[str, ...]
RAW_KINDS = ("source.", "seed.")
# Two folders that read each other about equally are peers, and neither is below the other.
LEAST_GIVEN_PER_TAKEN = 2
# What other projects call each layer. The configuration's defaults have dbt's own words.
USUAL_NAMES = {
    "staging": {"raw", "bronze", "stg", "stage", "src", "source", "sources", "landing"},
    "intermediate": {"int", "prep", "silver"},
    "marts": {"gold", "reporting", "reports", "presentation"},
}


def folder_of(node: Node) -> Folder:
    return PurePosixPath(path_of(node)).parent.parts


def reads_raw_data(node: Node) -> bool:
    return any(id.startswith(RAW_KINDS) for id in node.depends_on.nodes)


def is_most(answers: Sequence[bool]) -> bool:
    return 2 * sum(answers) > len(answers)


class Learner:
    """`layers` has each model's layer by its id, and `homes` the folder that put it there, where one did."""

    def __init__(self, configured: Layers, models: Sequence[Node]) -> None:
        self.configured = configured
        self.models = {model.unique_id: model for model in models}
        self.readers: dict[str, set[str]] = defaultdict(set)
        for model in models:
            for parent in model.depends_on.nodes:
                self.readers[parent].add(model.unique_id)
        self.layers: dict[str, str] = {}
        self.homes: dict[str, Folder] = {}

        self._place_by_configuration()
        rest = [model for model in models if model.unique_id not in self.layers]
        unnamed = [group for group in self._groups(rest, 1) if not self._place_by_evidence(*group)]
        self._place_loose_models(rest, {model.unique_id for _, group in unnamed for model in group})
        self._place_by_direction(unnamed)

    def _place_by_configuration(self) -> None:
        for model in self.models.values():
            if layer := by_folder(self.configured, model):
                names = [name.lower() for name in getattr(self.configured, layer).folders]
                folder = folder_of(model)
                depth = next(depth for depth, name in enumerate(folder, 1) if name.lower() in names)
                self._place(folder[:depth], [model], layer)

    def _groups(self, models: Sequence[Node], depth: int) -> Iterator[tuple[Folder, list[Node]]]:
        """The folders that each stand for a layer. One that holds layers, as a domain's does, is looked into."""
        below: dict[Folder, list[Node]] = defaultdict(list)
        for model in models:
            if len(folder_of(model)) > depth:
                below[folder_of(model)[: depth + 1]].append(model)
        for folder, inside in below.items():
            if self._holds_layers(folder, inside):
                yield from self._groups(inside, depth + 1)
            else:
                yield folder, inside

    def _holds_layers(self, folder: Folder, models: Sequence[Node]) -> bool:
        if usual_layer(folder):
            return False
        if any(home[: len(folder)] == folder for home in self.homes.values()):
            return True
        inner = {folder_of(model)[:depth] for model in models for depth in range(1, len(folder_of(model)) + 1)}
        for one in (one for one in inner if len(one) > len(folder)):
            inside = [model for model in models if folder_of(model)[: len(one)] == one]
            if usual_layer(one) or (self._is_staging(inside) and not all(map(reads_raw_data, models))):
                return True
        named = {by_name(self.configured, model.name) for model in models}
        return "staging" in named and len(named) > 1 and not all(map(reads_raw_data, models))

    def _is_staging(self, models: Sequence[Node]) -> bool:
        """Most of them read raw data, for models elsewhere. One model alone is no convention beside another."""
        ids = {model.unique_id for model in models}
        feed_others = [bool(self.readers[id] - ids) for id in ids]
        is_alone = len(models) == 1 and "staging" in self.layers.values()
        return is_most([reads_raw_data(model) for model in models]) and is_most(feed_others) and not is_alone

    def _place_by_evidence(self, folder: Folder, models: Sequence[Node]) -> bool:
        """By the folder's name, its models' prefixes, or its reading of raw data. False if none of them tells."""
        named = [by_name(self.configured, model.name) for model in models]
        by_prefix = next((one for one in named if one and is_most([other == one for other in named])), None)
        layer = usual_layer(folder) or (by_prefix if len(models) > 1 else None)
        layer = layer or ("staging" if self._is_staging(models) else None)
        if layer is None or self._is_fixed(layer):
            return False
        self._place(folder, models, layer)
        return True

    def _place_loose_models(self, models: Sequence[Node], in_folders: set[str]) -> None:
        """By its prefix. Where nothing else marks staging, a model that only hands raw data on is staging."""
        loose = [model for model in models if model.unique_id not in self.layers]
        for model in loose:
            if layer := by_name(self.configured, model.name):
                self.layers[model.unique_id] = layer
        may_guess = "staging" not in self.layers.values() and not self._is_fixed("staging")
        for model in (one for one in loose if one.unique_id not in in_folders):
            reads_only_raw = reads_raw_data(model) and all(id.startswith(RAW_KINDS) for id in model.depends_on.nodes)
            is_staging = may_guess and reads_only_raw and self.readers[model.unique_id]
            self.layers.setdefault(model.unique_id, "staging" if is_staging else "marts")

    def _place_by_direction(self, groups: Sequence[tuple[Folder, list[Node]]]) -> None:
        """A folder is intermediate if all of it is there for others, and it gives more than it takes."""
        lower = {id for id, layer in self.layers.items() if layer != "marts"}
        for folder, every in groups:
            models = [model for model in every if model.unique_id not in self.layers]
            ids = {model.unique_id for model in models}
            others = self.models.keys() - ids - lower
            given = sum(len(self.readers[id] & others) for id in ids)
            taken = sum(len(others.intersection(model.depends_on.nodes)) for model in models)
            serves = len(ids) > 1 and all(self.readers[id] for id in ids) and given > LEAST_GIVEN_PER_TAKEN * taken
            layer = "intermediate" if serves and not self._is_fixed("intermediate") else "marts"
            if self._is_fixed(layer):
                self.layers |= dict.fromkeys(ids, layer)
            else:
                self._place(folder, models, layer)

    def _is_fixed(self, layer: str) -> bool:
        return layer in self.configured.model_fields_set

    def _place(self, folder: Folder, models: Sequence[Node], layer: str) -> None:
        for model in models:
            self.layers[model.unique_id] = layer
            self.homes[model.unique_id] = folder


def usual_layer(folder: Folder) -> str | None:
    """A number that orders the folders, as in `01_raw`, is no part of the name."""
    name = folder[-1].lower().lstrip("0123456789_-")
    known = {layer: {*names, *getattr(Layers(), layer).folders} for layer, names in USUAL_NAMES.items()}
    return next((layer for layer, names in known.items() if name in names), None)
