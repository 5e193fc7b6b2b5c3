"""Each column has `meta.dex.pii`: a kind of personal data, or `none`."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.operations.lint import unclassified_columns
from dex.project.conventions.subject import Problem, Rule, Subject, first_few
from dex.project.graph import relation_key


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    columns = subject.columns(node)
    names = unclassified_columns(subject.session, subject.survey, node.unique_id, relation_key(node), columns)
    if names:
        yield Problem(f"{node.name} has no personal-data class for {first_few(names)}.")


RULE = Rule(
    "unclassified_column", "low", check, "Give each column a `meta.dex.pii`: its kind, or `none`.", is_strict=True
)
