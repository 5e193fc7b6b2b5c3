"""A model reads its own layer, or a lower one. A package's models are below all of the project's."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.layers import LAYERS
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    own = subject.layer(node)
    for parent in filter(subject.is_own, subject.parents(node, "model")):
        if LAYERS.index(theirs := subject.layer(parent)) > LAYERS.index(own):
            yield Problem(f"{node.name}, in {own}, reads {parent.name}, in {theirs}.", about=parent.name)


RULE = Rule("layer_reads_upwards", "medium", check, "Read what the higher model reads, or move one of the two.")
