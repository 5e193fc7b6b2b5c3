"""A flagged column reaches an exposure only if the exposure says so."""

from collections.abc import Iterator

from dex.dbt_bridge.nodes import Dependent, Node
from dex.project.conventions.subject import Problem, Rule, Subject


def check(subject: Subject, node: Node) -> Iterator[Problem]:
    exposures = [one for one in subject.manifest.exposures.values() if node.unique_id in one.depends_on.nodes]
    if not exposures:
        return
    for column, category in subject.private_columns(node).items():
        name = f"{node.name}.{column}"
        for exposure in exposures:
            if not declares(exposure, name):
                detail = f"{name} is personal data ({category}), and reaches the exposure {exposure.name}."
                yield Problem(detail, column, exposure.name)


def declares(exposure: Dependent, column: str) -> bool:
    """Whether the exposure's `meta.dex.contains_pii` is true, or names this `model.column`."""
    record = exposure.to_dict()
    own = (record["meta"] | record["config"]["meta"]).get("dex")
    declared = own.get("contains_pii") if isinstance(own, dict) else None
    if declared is True:
        return True
    names = declared if isinstance(declared, list) else [declared]
    return column.lower() in (str(name).lower() for name in names)


RULE = Rule(
    "personal_data_exposed", "high", check, "Drop the column, or list it in the exposure's `meta.dex.contains_pii`."
)
