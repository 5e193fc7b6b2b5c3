"""How a plan changes a model's columns: the shared comparison, under the names that a plan's envelope gives it."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from dex.dbt_bridge.session import Session
from dex.operations.difference import compare_relations, publish_difference
from dex.operations.survey import Relation, Survey


class ColumnChange(TypedDict):
    name: str
    retyped: bool
    changed_rows: int | None
    total_before: float | None
    total_after: float | None


class VersionDifference(TypedDict):
    """Where the versions were not compared, it holds only the `reason`. Only the old rows hold the `lost_grain`."""

    reason: str | None
    grain: NotRequired[list[str] | None]
    lost_grain: NotRequired[list[str] | None]
    matched_rows: NotRequired[int | None]
    rows_added: NotRequired[int | None]
    rows_removed: NotRequired[int | None]
    changes: NotRequired[list[ColumnChange]]


def compare_versions(
    session: Session, survey: Survey, old: Relation, new: Relation, keys: Sequence[Sequence[str]], ignored: list[str]
) -> VersionDifference:
    """Rows are matched on the first grain that holds in both, of those declared, `keys` and guesses. It scans."""
    difference = compare_relations(session, survey, old, new, keys=keys, ignored=ignored)
    found = publish_difference(session, survey, difference, old, new)
    # Rows that are all equal need no key to be matched.
    is_matched = bool(found["key"]) or found["same_rows"]
    old_families = {name.lower(): column["family"] for name, column in old["columns"].items()}
    changes: list[ColumnChange] = [
        {
            "name": column["name"],
            "retyped": old_families[column["name"].lower()] != new["columns"][column["name"]]["family"],
            "changed_rows": 0 if found["same_rows"] else column["changed_rows"],
            "total_before": column["sum_a"],
            "total_after": column["sum_b"],
        }
        for column in found["columns"]
    ]
    return {
        "reason": None if is_matched else "No grain holds in both the old and the new rows, so they cannot be matched.",
        "grain": found["key"],
        "lost_grain": found["lost_key"]["columns"] if found["lost_key"] else None,
        "matched_rows": found["rows_a"] - found["only_a"] if is_matched else None,
        "rows_added": found["only_b"] if is_matched else None,
        "rows_removed": found["only_a"] if is_matched else None,
        "changes": changes,
    }
