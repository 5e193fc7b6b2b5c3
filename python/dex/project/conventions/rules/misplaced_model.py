"""A model's folder and its name tell the same layer."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject
from dex.project.forks import stamp_on


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    if stamp_on(node):
        return  # A fork must keep its original's name.
    layer, named = subject.layer(node), subject.layout.named_for(node)
    convention = subject.layout.conventions[layer]
    if not subject.layout.is_in_a_layers_folder(node):
        if convention.needs_folder and convention.folders:
            yield Problem(f"{node.name} is in no layer's folder. It belongs under {convention.folders[0]}/.")
    elif named and named != layer:
        yield Problem(f"{node.name} is named for {named}, and sits in {layer}.")
    elif convention.prefixes and not named:
        yield Problem(f"{node.name} is in {layer}, so its name should start with {' or '.join(convention.prefixes)}.")


RULE = Rule("misplaced_model", "low", check, "Move it, or use `dex transform rename`.")
