"""What is known of a column's name, as it is followed through the project."""

from dataclasses import dataclass, field

from sqlglot import exp

from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import Statement, key_of
from dex.editing.files import Site
from dex.sql.tree import Field


@dataclass
class Trace:
    """`carriers` are the nodes that give the column out under this name, and `readers` all that read a carrier.

    `definitions` has the field that defines it in each of the target's statements that have one.
    A node that is `named_at_edge` has none: it keeps the name inside, and gives the column out under another.
    `followers` are the aliases that Jinja copies from the warehouse's list of columns, and so change with it.
    `outside` has the sites that dbt's graph does not show, each with the carrier that it reads.
    """

    word: str
    outermost: bool
    carriers: dict[str, Node] = field(default_factory=dict)
    readers: dict[str, Node] = field(default_factory=dict)
    sites: list[Site] = field(default_factory=list)
    definitions: list[tuple[Statement, Field]] = field(default_factory=list)
    named_at_edge: set[str] = field(default_factory=set)
    followers: list[Field] = field(default_factory=list)
    outside: list[tuple[Site, Node]] = field(default_factory=list)

    def carries(self, one: Field) -> bool:
        """Whether the field has the name only because the column has it."""
        seen = []
        while one.name.lower() == self.word.lower() and one not in seen:
            seen.append(one)
            if one in self.followers or any(one is defined for _, defined in self.definitions):
                return True
            if one.source and one.source.node.alias_column_names:
                return False
            if one.origin:
                return one.origin[0] in map(key_of, self.carriers.values())
            if isinstance(one.item, exp.Alias) or one.expression is not None or not one.inputs:
                return False
            one = one.inputs[0]
        return False
