"""Choosing the models that define a derived column, and the way from there to each target."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from dex.dbt_bridge.nodes import Graph, Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.routes import Route, Router, editable_model
from dex.editing.select_list import Blocked, SelectList
from dex.editing.sql_edits import Addition


@dataclass
class Placement:
    """`chains` has, for each target that can get the column, the models that it passes through."""

    project: CompiledProject
    column: str
    text: str
    expression: exp.Expr
    ancestor: str | None = None
    reasoning: list[str] = field(default_factory=list)
    chains: dict[str, list[str]] = field(default_factory=dict)
    additions: list[Addition] = field(default_factory=list)

    @property
    def inputs(self) -> list[str]:
        return sorted({one.name for one in self.expression.find_all(exp.Column)})

    def reach(self, targets: Sequence[Node]) -> None:
        """Define the column in the lowest common ancestor that can take it, or else in each target."""
        manifest = self.project.manifest
        self.reasoning.append(f"The expression reads {', '.join(self.inputs) or 'no column'}.")
        common = set.intersection(*(ancestry(manifest, node) for node in targets))
        if not common:
            self.reasoning.append("The targets have no model above them in common.")
        candidates = [manifest.nodes[id] for id in sorted(common)]
        for node in sorted(candidates, key=self._depth, reverse=True):
            if lacking := [name for name in self.inputs if not self.project.has(node, name)]:
                self.reasoning.append(f"{node.name} lacks {', '.join(lacking)}.")
                continue
            try:
                self._define_in_ancestor(node, targets)
                return
            except Blocked as blocked:
                self.reasoning.append(f"{node.name} has the inputs, but {blocked}.")
        self._define_in_each(targets)

    def _define_in_ancestor(self, ancestor: Node, targets: Sequence[Node]) -> None:
        if self.project.has(ancestor, self.column):
            raise Blocked(f"it has a column `{self.column}` already")
        router = Router(self.project, ancestor, self.column)
        routes = {node.name: router.to(node) for node in targets}
        self.additions.append(self._definition(ancestor))
        self.ancestor = ancestor.name
        self.reasoning.append(
            f"{ancestor.name} is the lowest model that has the inputs and reaches every target, so it defines it."
        )
        for name, route in routes.items():
            self.chains[name] = list(route.chain)
            self.additions += route.additions
            if len(route.chain) > 1:
                manner = "" if route.additions else ", through `*` alone"
                self.reasoning.append(f"{name} gets it by {' -> '.join(route.chain)}{manner}.")

    def _define_in_each(self, targets: Sequence[Node]) -> None:
        self.reasoning.append("So each target defines the column itself.")
        routers: list[Router] = []
        for node in sorted(targets, key=self._depth):
            if inherited := route_through_stars(routers, node):
                self.chains[node.name] = list(inherited.chain)
                self.reasoning.append(f"{node.name} gets it from {inherited.chain[0]} through `*`.")
                continue
            try:
                self.additions.append(self._definition(node))
            except Blocked as blocked:
                self.reasoning.append(f"{node.name} cannot: {blocked}.")
                continue
            self.chains[node.name] = [node.name]
            routers.append(Router(self.project, node, self.column))

    def _definition(self, node: Node) -> Addition:
        model = editable_model(self.project, node)
        return SelectList(model, model.tree.root).add_over_outputs(self.column, self.text, self.expression)

    def _depth(self, node: Node) -> int:
        return len(ancestry(self.project.manifest, node))


def ancestry(manifest: Graph, node: Node) -> set[str]:
    """The ids of the model and of those above it."""
    ids = [node.unique_id]
    for id in ids:
        ids += [parent for parent in manifest.parent_map.get(id, []) if parent not in ids]
    return {id for id in ids if id.startswith("model.")}


def route_through_stars(routers: Sequence[Router], node: Node) -> Route | None:
    """A way to the model that needs no edit."""
    for router in routers:
        try:
            route = router.to(node)
        except Blocked:
            continue
        if not route.additions:
            return route
    return None
