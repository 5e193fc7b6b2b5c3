"""A model's folder and its name tell the same layer."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.layers import by_folder, by_name
from dex.project.conventions.subject import Problem, Rule, Subject
from dex.project.forks import stamp_on


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    if stamp_on(node):
        return  # A fork must keep its original's name.
    folder, named = by_folder(subject.layers, node), by_name(subject.layers, node.name)
    layer = getattr(subject.layers, subject.layer(node))
    if not folder:
        yield Problem(f"{node.name} is in no layer's folder. It belongs under {'/ or '.join(layer.folders[:1])}/.")
    elif named and named != folder:
        yield Problem(f"{node.name} is named for {named}, and sits in {folder}.")
    elif layer.prefixes and not named:
        yield Problem(f"{node.name} is in {folder}, so its name should start with {' or '.join(layer.prefixes)}.")


RULE = Rule("misplaced_model", "low", check)
