"""Each model says what it holds."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    if not node.description.strip():
        yield Problem(f"{node.name} has no description.")


RULE = Rule("missing_description", "low", check)
