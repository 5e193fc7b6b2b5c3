"""Each model says what it holds."""

from collections.abc import Iterator
from typing import Any

from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Any) -> Iterator[Problem]:
    if not node.description.strip():
        yield Problem(f"{node.name} has no description.")


RULE = Rule("missing_description", "low", check)
