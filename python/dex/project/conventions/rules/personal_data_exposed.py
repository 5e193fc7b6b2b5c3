"""A flagged column reaches an exposure only if the exposure says so."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    exposures = [one for one in subject.manifest.exposures.values() if node.unique_id in one.depends_on.nodes]
    for column, category in (subject.private_columns(node) if exposures else {}).items():
        for exposure in exposures:
            own = (exposure.meta | exposure.config.meta).get("dex")
            declared = own.get("contains_pii") if isinstance(own, dict) else None
            named = [str(one).lower() for one in (declared if isinstance(declared, list) else [declared])]
            if declared is not True and f"{node.name}.{column}".lower() not in named:
                detail = (
                    f"{node.name}.{column} is personal data ({category}), and reaches the exposure {exposure.name}."
                )
                yield Problem(detail, column, exposure.name)


RULE = Rule("personal_data_exposed", "high", check)
