"""A test that could be added to a model."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from dex.dbt_bridge.nodes import Node
from dex.editing.draft import Draft
from dex.editing.model_yaml import ModelYaml, yaml_file_for
from dex.editing.paths import resource_folders
from dex.envelope import Json


@dataclass
class Proposal:
    """`body` is a generic test's arguments, a unit test's YAML, or a singular test's text.

    `sql` stands in for a data test until dbt has compiled it.
    """

    name: str
    kind: Literal["generic", "singular", "unit"]
    body: Any = None
    test: str = ""
    column: str | None = None
    sql: str = ""
    kills: list[str] = field(default_factory=list)

    def write(self, draft: Draft, node: Node) -> str:
        """Returns the file's path."""
        if self.kind == "singular":
            path = f"{resource_folders(draft.root, 'test')[0]}/{self.name}.sql"
            draft.files[path] = self.body
            return path
        if self.kind == "unit":
            draft.append(yaml_file_for(node), ["unit_tests"], self.body | {"name": self.name})
        else:
            ModelYaml(draft, node).add_test(self.column, self.test, self.body, {"name": self.name})
        return yaml_file_for(node)


def name_for(model: str, rule: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", f"{model}_{rule}".lower()).strip("_")


def fewest(proposals: list[Proposal], ids: set[str]) -> list[Proposal]:
    """Few proposals that together kill as many of `ids` as all do, and none that the others make needless."""
    chosen, left = list[Proposal](), set(ids)
    while proposals and left & set((best := max(proposals, key=lambda one: len(left & set(one.kills)))).kills):
        chosen.append(best)
        left -= set(best.kills)
    for one in list(chosen):
        if ids & set(one.kills) <= {id for other in chosen if other is not one for id in other.kills}:
            chosen.remove(one)
    return [one for one in proposals if one in chosen]


def outline(proposal: Proposal, model: str, path: str) -> Json:
    return {
        "name": proposal.name,
        "kind": proposal.test or proposal.kind,
        "model": model,
        "path": path,
        "kills": proposal.kills,
    }
