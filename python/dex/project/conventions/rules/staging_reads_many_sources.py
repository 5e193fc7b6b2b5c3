"""A staging model stands for one raw table."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    names = sorted(f"{one.source_name}.{one.name}" for one in subject.parents(node, "source"))
    if subject.layer(node) == "staging" and len(names) > 1:
        yield Problem(f"The staging model {node.name} reads {len(names)} sources: {', '.join(names)}.")


RULE = Rule("staging_reads_many_sources", "medium", check, "Stage each source, and join them a layer up.")
