"""Only staging models call `source()`."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    for source in subject.parents(node, "source") if subject.layer(node) != "staging" else []:
        name = f"{source.source_name}.{source.name}"
        yield Problem(f"{node.name} reads the source {name}, which only a staging model should.", about=name)


RULE = Rule("source_outside_staging", "medium", check, "Read the source's staging model instead.")
