"""Changes to a model's text, collected first and then written together."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from dex.editing.draft import Draft
from dex.editing.files import File
from dex.sql.select_lists import with_item, without_item


@dataclass(frozen=True)
class Addition:
    """One more `item` in the select list whose FROM is at `position`."""

    file: File
    position: int
    item: str


@dataclass(frozen=True)
class Removal:
    """Takes out the select item around `position`."""

    file: File
    position: int


@dataclass(frozen=True)
class Replacement:
    """Writes `text` over what stands from `position` to `end`."""

    file: File
    position: int
    end: int
    text: str


SqlEdit = Addition | Removal | Replacement


def edited(text: str, edits: Iterable[SqlEdit]) -> str:
    """The text of one file with its edits made. An edit that is given twice is made once."""
    # From the end backwards, so that each position holds until it is reached. Only a FROM moves, as its list grows.
    grown: Counter[int] = Counter()
    for edit in sorted(dict.fromkeys(edits), key=lambda one: -one.position):
        if isinstance(edit, Addition):
            longer = with_item(text, edit.position + grown[edit.position], edit.item)
            grown[edit.position] += len(longer) - len(text)
            text = longer
        elif isinstance(edit, Removal):
            text = without_item(text, edit.position)
        else:
            text = text[: edit.position] + edit.text + text[edit.end :]
    return text


def write_edits(draft: Draft, edits: Iterable[SqlEdit]) -> None:
    by_file: dict[File, list[SqlEdit]] = {}
    for edit in edits:
        by_file.setdefault(edit.file, []).append(edit)
    for file, own in by_file.items():
        draft.files[file.path] = edited(file.text, own)
