"""Each stored model has a key that a test or a constraint holds unique."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    ways = {one["by"] for one in subject.survey["declared"]["grains"] if one["node"] == node.unique_id}
    if node.is_ephemeral_model or subject.is_pass_through(node):
        return
    if any(way.endswith(("test", "constraint")) for way in ways):
        return
    # Without dbt-utils, a key of several columns is declared in `meta.dex` and has a singular test.
    singular = (
        one
        for one in subject.manifest.nodes.values()
        if one.resource_type == "test" and not hasattr(one, "test_metadata")
    )
    if "meta.dex" not in ways or not any(one.depends_on.nodes == [node.unique_id] for one in singular):
        yield Problem(f"No test says that a key of {node.name} is unique.")


RULE = Rule("untested_key", "medium", check, "Add a `unique` test on the key, or a fanout passes every build.")
