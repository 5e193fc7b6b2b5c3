"""What a review has found of one node."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from dex.editing.attribution import AttributedChange
from dex.operations.difference import Difference
from dex.operations.survey import Column

# From the mildest to the worst.
Verdict = Literal["unchanged", "additive", "data_changes", "unknown", "breaks"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass
class Change:
    """`causes` are its own; without any, it changes only because `changed_parents` do.

    `doubt` says why equal rows would not prove it unchanged. It is `unfinished` if more leave or budget would tell.
    """

    id: str
    causes: list[str]
    changed_parents: list[str]
    verdict: Verdict = "unchanged"
    reason: str | None = None
    doubt: str | None = None
    unfinished: bool = False
    has_other_sql: bool = False
    has_other_order: bool = False
    difference: Difference | None = None
    rows_before: int | None = None
    rows_after: int | None = None
    random_columns: list[str] = field(default_factory=list)
    clauses: list[AttributedChange] = field(default_factory=list)

    def cast_doubt(self, doubt: str | None) -> None:
        """A verdict of no harm then becomes `unknown`. A change that was measured stands."""
        self.doubt = self.doubt or doubt
        if doubt and self.verdict in ("unchanged", "additive"):
            self.verdict, self.reason = "unknown", doubt

    @property
    def has_other_rows(self) -> bool:
        """Whether its two tables were compared, and differ."""
        return self.difference is not None and bool(
            self.difference["schema_changes"] or not self.difference["same_rows"]
        )

    @property
    def changed_columns(self) -> set[str] | None:
        """In lower case. None where rows came or went, or where that is not known."""
        difference = self.difference
        if not difference or difference["only_a"] or difference["only_b"]:
            return None
        names = [one["name"] for one in difference["columns"] if one["changed_rows"]]
        names += [one["column"] for one in difference["schema_changes"]]
        return {name.lower() for name in [*names, *self.random_columns]}


def verdict_of(difference: Difference, old: Mapping[str, Column], new: Mapping[str, Column]) -> Verdict:
    """A type that only changes its size, and holds the same values, is no change."""
    families = {(name.lower(), column["family"]) for name, column in old.items()}
    resized = {name for name, column in new.items() if (name.lower(), column["family"]) in families}
    kinds = {one["kind"] for one in difference["schema_changes"] if one["column"] not in resized}
    if not difference["same_rows"] or kinds - {"added"}:
        return "data_changes"
    return "additive" if kinds else "unchanged"


def differing_rows(difference: Difference) -> int:
    return difference["only_a"] + difference["only_b"] + (difference["changed"] or 0)
