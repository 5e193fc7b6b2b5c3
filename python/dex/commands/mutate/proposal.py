"""A test that could be added to a model."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from dex.base.yaml_nodes import dump
from dex.dbt_bridge.nodes import Node
from dex.editing.draft import Draft
from dex.editing.model_yaml import ModelYaml, yaml_file_for
from dex.editing.paths import resource_folders


@dataclass(eq=False)
class Proposal(ABC):
    """`kind` is "unit", "singular" or a generic test's name. `kills` has the ids of the mutants that fail it."""

    name: str
    kind: str
    kills: list[str] = field(default_factory=list, kw_only=True)

    @abstractmethod
    def write(self, draft: Draft, node: Node) -> str:
        """Add the test to the draft, and return its file's path."""

    @abstractmethod
    def snippet(self) -> str:
        """The test alone, to be pasted."""


@dataclass(eq=False)
class DataTest(Proposal):
    """`sql` stands in for the test until dbt has compiled it."""

    sql: str


@dataclass(eq=False)
class GenericTest(DataTest):
    column: str | None
    arguments: dict[str, object] | None

    def write(self, draft: Draft, node: Node) -> str:
        ModelYaml(draft, node).add_test(self.column, self.kind, self.arguments, {"name": self.name})
        return yaml_file_for(node)

    def snippet(self) -> str:
        return dump([{self.kind: {"name": self.name} | ({"arguments": self.arguments} if self.arguments else {})}])


@dataclass(eq=False)
class SingularTest(DataTest):
    text: str

    def write(self, draft: Draft, node: Node) -> str:
        path = f"{resource_folders(draft.root, 'test')[0]}/{self.name}.sql"
        draft.files[path] = self.text
        return path

    def snippet(self) -> str:
        return self.text


@dataclass(eq=False)
class UnitTest(Proposal):
    definition: dict[str, object]

    def write(self, draft: Draft, node: Node) -> str:
        path = yaml_file_for(node)
        draft.append(path, ["unit_tests"], self.definition | {"name": self.name})
        return path

    def snippet(self) -> str:
        return dump([self.definition | {"name": self.name}])


def name_for(model: str, rule: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", f"{model}_{rule}".lower()).strip("_")


def killed_by(proposals: list[Proposal]) -> set[str]:
    return {id for proposal in proposals for id in proposal.kills}


def fewest(proposals: list[Proposal], ids: set[str]) -> list[Proposal]:
    """A greedy set cover: few proposals that kill as many of `ids` as all do, and none that the others replace."""
    chosen: list[Proposal] = []
    left = ids & killed_by(proposals)
    while left:
        best = max(proposals, key=lambda proposal: len(left.intersection(proposal.kills)))
        chosen.append(best)
        left.difference_update(best.kills)
    for proposal in list(chosen):
        others = [other for other in chosen if other is not proposal]
        if ids.intersection(proposal.kills) <= killed_by(others):
            chosen = others
    return [proposal for proposal in proposals if proposal in chosen]
