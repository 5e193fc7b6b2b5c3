"""No `*` reads a stored relation, so a column that is added above goes no further unasked."""

from collections.abc import Iterator

from sqlglot import exp

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    tree = subject.tree(node)
    starred = {
        source.node.name.removeprefix("__dbt__cte__")
        for query in (tree.root.walk() if tree else [])
        if isinstance(query.node, exp.Select)
        for item in query.node.expressions
        for source in query.sources
        if item.is_star and source.relation and item.text("table").lower() in ("", source.alias.lower())
    }
    for name in sorted(starred & {one.alias for one in subject.parents(node, "model")}):
        yield Problem(f"{node.name} selects * from {name}.", about=name)


RULE = Rule("upstream_wildcard", "low", check, "List the columns.", is_strict=True)
