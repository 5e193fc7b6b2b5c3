"""Each column that is read names the table that it comes from."""

from collections.abc import Iterator

from sqlglot import exp

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject, first_few


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    tree = subject.tree(node)
    if tree is None:
        return
    bare = {
        column.name
        for column in tree.root.node.root().find_all(exp.Column)
        # A name with no source is one of the query's own aliases.
        if not column.table and any(field.source for field in tree.bindings.get(id(column), []))
    }
    if bare:
        yield Problem(f"{node.name} reads {first_few(sorted(bare))} without naming a table.")


RULE = Rule("unqualified_column", "low", check, "Write the table before each column.", is_strict=True)
