"""What the author of a draft expects it to do to the project's rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dex.editing.compiled_project import CompiledProject
from dex.editing.payload import Declaration
from dex.editing.renaming import Renamed, Renaming


@dataclass(frozen=True)
class Rename:
    """A new name for a column, a node, a macro or a var. `project` is as it stands, with what is compiled so far."""

    project: CompiledProject
    names: Renaming
    subject: Renamed


@dataclass(frozen=True)
class SameRows:
    """A promise that every model keeps its rows and their values, but for the differences named here.

    With no argument, nothing may differ: that suits a draft of tests, docs or metrics.
    """

    added_columns: Collection[str] = ()
    removed_columns: Collection[str] = ()
    # A draft that renames something changes nothing else: it adds and removes no column.
    rename: Rename | None = None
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
