"""Each column that is read names the table that it comes from."""

from collections.abc import Iterator

from sqlglot import exp

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    tree = subject.tree(node)
    bare = {
        one.name
        for one in (tree.root.node.root().find_all(exp.Column) if tree else [])
        # A name with no source is one of the query's own aliases.
        if tree and not one.table and any(field.source for field in tree.bindings.get(id(one), []))
    }
    if names := sorted(bare):
        more = f" and {len(names) - 5} more" * (len(names) > 5)
        yield Problem(f"{node.name} reads {', '.join(names[:5])}{more} without naming a table.")


RULE = Rule("unqualified_column", "low", check, is_strict=True)
