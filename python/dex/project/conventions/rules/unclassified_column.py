"""Each column has `meta.dex.pii`: a kind of personal data, or `none`."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject
from dex.project.graph import relation_key


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    meanings = subject.session.call("column_meanings", node=subject.survey["nodes"][node.unique_id])
    classed = {name.strip('"').lower() for name, meaning in meanings.items() if meaning.get("pii") is not None}
    if names := [name for name in shown_columns(subject, node) if name.lower() not in classed]:
        more = f" and {len(names) - 5} more" * (len(names) > 5)
        yield Problem(f"{node.name} has no personal-data class for {', '.join(names[:5])}{more}.")


def shown_columns(subject: Subject, node: Node) -> list[str]:
    """A model's columns, less any that a pivot names after personal data."""
    identifier, names = relation_key(node), subject.columns(node)
    columns = dict.fromkeys(names)
    relations = subject.survey["relations"] | {identifier: {"name": node.name, "columns": columns}}
    subject.session.call("withhold_value_names", relations=relations)
    return [name for name in names if name in columns]


RULE = Rule("unclassified_column", "low", check, is_strict=True)
