"""The nodes that a branch's edits may reach, across both sides' graphs."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from dex.commands.review.edits import Edits
from dex.commands.review.sides import Side
from dex.dbt_bridge.failures import ParseError


class Reach:
    """`own_causes` and `possible_causes` are by id, as `Edits` gives them. `order` has every node, parents first."""

    def __init__(self, before: Side, after: Side) -> None:
        self.before = before
        self.after = after
        self.edits = Edits(before, after)
        self.order = [id for id in parents_first(before, after) if not id.startswith("source.")]
        self.own_causes = {id: self.edits.own_causes(id) for id in self.order}
        self.possible_causes = {id: self._possible_causes(id) for id in self.order}
        self._children: dict[str, set[str]] = defaultdict(set)
        for side in (before, after):
            for id in side.nodes:
                for parent in side.parents(id):
                    self._children[parent].add(id)
        self.reached = self.below({id for id in self.order if self.own_causes[id] or self.possible_causes[id]})
        self._proved_equal: set[str] = set()

    def is_on_both_sides(self, id: str) -> bool:
        return id in self.before.nodes and id in self.after.nodes

    def is_shared(self, id: str) -> bool:
        """Whether one table can stand for the node on both sides."""
        return id in self._proved_equal or id not in self.reached

    def share(self, id: str) -> None:
        """A reader may qualify a column by its table's name, so a node that was renamed keeps both of its tables."""
        if self.before.nodes[id].identifier == self.after.nodes[id].identifier:
            self._proved_equal.add(id)

    def side_with(self, id: str) -> Side:
        """The branch's, unless it removed the node."""
        return self.after if id in self.after.manifest.nodes or id in self.after.nodes else self.before

    def built_parents(self, id: str) -> list[str]:
        """The parents of a node or a test, with each source's builder in the source's place."""
        side = self.side_with(id)
        found = []
        for parent in side.parents(id):
            found += side.parents(parent) if parent in side.manifest.sources else [parent]
        return found

    def below(self, ids: set[str]) -> set[str]:
        """With the nodes themselves."""
        found, queue = set(ids), list(ids)
        for id in queue:
            queue += self._children[id] - found
            found |= self._children[id]
        return found

    def _possible_causes(self, id: str) -> list[str]:
        if not self.is_on_both_sides(id):
            return []
        causes = self.edits.possible_causes(id)
        return [*causes, "its materialization changed"] if self.edits.changes_materialization(id) else causes


def parents_first(before: Side, after: Side) -> list[str]:
    """The branch's nodes, and then those that it removed."""
    graph = {id: after.parents(id) for id in sorted(after.nodes)}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " -> ".join(map(after.label, error.args[1]))
        raise ParseError(f"these models read each other: {cycle}.") from None
    return order + sorted(before.nodes.keys() - after.nodes.keys())
