"""Each model says what it holds."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    if not node.description.strip() and not subject.is_pass_through(node):
        yield Problem(f"{node.name} has no description.")


RULE = Rule("missing_description", "low", check, "Say what one row is.")
