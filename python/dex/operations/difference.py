"""The one comparison of two relations, which plans, `dex diff` and `dex review` share: `macros/api/diff.sql`."""

from collections.abc import Collection, Sequence
from typing import Literal, NotRequired, TypedDict, cast

from dex.base.cells import capped, plain
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json, Severity
from dex.operations.survey import Relation, Survey

# About how often each side is read: for its totals, to choose a key, to prove it, and to match the rows. All but the
# first and the last read only a few columns.
COMPARISON_PASSES = 4
# For the rows that only `a` has, those that only `b` has, and those that changed.
EXAMPLE_PASSES = 3


class ColumnDifference(TypedDict):
    """`changed_rows` is None with no key. Only a number that identifies nothing has sums."""

    name: str
    changed_rows: int | None
    sum_a: float | None
    sum_b: float | None


class SchemaChange(TypedDict):
    kind: Literal["added", "removed", "retyped"]
    column: str
    type_a: str | None
    type_b: str | None


class LostKey(TypedDict):
    """A key of `a` that `b` repeats, as after a fanout. `duplicates` counts the surplus rows."""

    columns: list[str]
    duplicates: int


class Difference(TypedDict):
    """How `b` differs from `a`. Columns are named as `b` spells them.

    With no `key`, `only_a` and `only_b` count the rows that one side has more often, and `changed` is None. `columns`
    are those compared, outside the key. `same_rows` is about those and the key, whatever the `schema_changes`.
    """

    key: list[str] | None
    rows_a: int
    rows_b: int
    only_a: int
    only_b: int
    changed: int | None
    columns: list[ColumnDifference]
    schema_changes: list[SchemaChange]
    same_rows: bool
    tolerance: float | None
    lost_key: LostKey | None
    withheld_columns: NotRequired[int]  # once it is published


def compare_relations(
    session: Session,
    survey: Survey,
    a: Relation,
    b: Relation,
    *,
    keys: Sequence[Sequence[str]] = (),
    ignored: Collection[str] = (),
    tolerance: float | None = None,
) -> Difference:
    """Compare the columns that two relations share, less the `ignored`. It scans, and its result is not safe to show.

    Rows are matched on the first key that is unique on both sides: of `b`'s declared grains, of `keys`, or of the
    columns that look like one. `tolerance` is the share by which two numbers may differ.
    """
    with session.scanning():
        difference = session.call(
            "compare_relations",
            survey=survey,
            a=a,
            b=b,
            keys=[list(key) for key in keys],
            ignored=list(ignored),
            tolerance=tolerance,
        )
    return cast(Difference, difference)


def publish_difference(
    session: Session, survey: Survey, difference: Difference, a: Relation, b: Relation
) -> Difference:
    """A copy that is safe to show, once `a` and `b` carry their flags."""
    return cast(Difference, session.call("publish_difference", survey=survey, difference=difference, a=a, b=b))


def example_rows(
    session: Session, survey: Survey, difference: Difference, a: Relation, b: Relation, limit: int = 5
) -> Json:
    """Up to `limit` rows of each kind, without flagged columns. It scans.

    `columns` names what may be shown. `only_a` and `only_b` hold rows as {column: value}. Each of `changed` has three
    such: its `key`, and in `a` and `b` the values that differ.
    """
    with session.scanning():
        found = session.call("example_rows", survey=survey, difference=difference, a=a, b=b, limit=limit)
    most_characters = session.project.config.query.max_cell_chars

    def cells(row: Json) -> Json:
        return {name: capped(plain(value), most_characters) for name, value in row.items()}

    return {
        "columns": found["columns"],
        "only_a": [cells(row) for row in found["only_a"]],
        "only_b": [cells(row) for row in found["only_b"]],
        "changed": [{part: cells(row) for part, row in change.items()} for change in found["changed"]],
    }


class DiffRequest(TypedDict):
    """What `dex diff` was asked, with the survey's relations for its two `names`."""

    names: list[str]
    a: Relation
    b: Relation
    key: list[str]
    tolerance: float | None


def open_diff(
    session: Session, survey: Survey, a: str, b: str, key: Sequence[str], tolerance: float | None
) -> DiffRequest:
    """Refuse a name that is not that of one readable relation. It scans nothing."""
    return cast(DiffRequest, session.call("open_diff", survey=survey, a=a, b=b, key=list(key), tolerance=tolerance))


def run_diff(session: Session, survey: Survey, request: DiffRequest) -> Difference:
    """As `compare_relations`, but a key that was given must be unique. It scans."""
    with session.scanning():
        return cast(Difference, session.call("run_diff", survey=survey, request=request))


def diff_envelope(
    session: Session, survey: Survey, request: DiffRequest, difference: Difference, fail_on: Severity | None
) -> Envelope:
    """The published difference, with its conclusion."""
    parts = session.call("diff_envelope", survey=survey, request=request, difference=difference, fail_on=fail_on)
    return Envelope(**parts)
