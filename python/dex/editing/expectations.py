"""What the author of a draft expects it to do to the project's rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from dex.editing.payload import Declaration


@dataclass(frozen=True)
class SameRows:
    """A promise that every model keeps its rows and their values, but for the differences named here.

    With no argument, nothing may differ: that suits a draft of tests, docs or metrics.
    """

    # Old name to new name, in whichever models have the column.
    renamed_columns: Mapping[str, str] = field(default_factory=dict)
    added_columns: Collection[str] = ()
    removed_columns: Collection[str] = ()
    # Old name to new name, of a model, seed, snapshot, source, macro or var.
    renamed_nodes: Mapping[str, str] = field(default_factory=dict)
    # Files that the user gave whole. The promise does not cover what they change.
    given_paths: Collection[str] = ()


@dataclass(frozen=True)
class MayChangeRows:
    """No promise: the plan measures what the draft does to each model that it edits."""

    declarations: Sequence[Declaration] = ()
    # Measure on a warehouse that charges for it, too.
    attribute_rows: bool = False
    # False when only the draft makes the project parse, so that the session was opened on the draft.
    parses_now: bool = True


Expectation = SameRows | MayChangeRows
