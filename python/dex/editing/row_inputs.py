"""Telling from a draft's files alone that it cannot change a row, which saves compiling the project twice."""

from pathlib import Path

import yaml

from dex.base.location import PROJECT_FILE
from dex.base.yaml_edit import changed
from dex.editing.draft import Draft
from dex.editing.paths import YAML, resource_folders
from dex.editing.store import Change

BUILDING_RESOURCES = ("model", "macro", "seed", "snapshot")
BUILDING_SECTIONS = ("models", "sources", "seeds", "snapshots")
LISTS_OF_ENTRIES = (*BUILDING_SECTIONS, "tables", "columns")
ONLY_DESCRIBING = ("description", "tests", "data_tests", "quote")
ACCEPTED = ("vars", "dex", "accepted")


def may_change_rows(draft: Draft) -> bool:
    """False for a draft of tests, descriptions, exposures, metrics and accepted findings."""
    if not (draft.root / PROJECT_FILE).is_file():
        return False
    return any(is_input_to_rows(draft.root, change) for change in draft.changes())


def is_input_to_rows(root: Path, change: Change) -> bool:
    if change.path == PROJECT_FILE:
        return not only_accepts(change)
    folders = tuple(f"{folder}/" for kind in BUILDING_RESOURCES for folder in resource_folders(root, kind))
    if not change.path.startswith(folders):
        return False
    if not change.path.endswith(YAML):
        return change.path.endswith((".sql", ".py", ".csv"))
    try:
        return build_settings(change.before) != build_settings(change.after)
    except (yaml.YAMLError, ValueError, AttributeError, TypeError):
        return True


def only_accepts(change: Change) -> bool:
    """Whether dbt_project.yml differs in nothing but its accepted findings."""
    try:
        before, after = (changed(yaml.safe_load(text or ""), ACCEPTED, []) for text in (change.before, change.after))
    except (yaml.YAMLError, ValueError):
        return False
    return bool(before == after)


def build_settings(text: str | None) -> dict[str, object]:
    document = yaml.safe_load(text or "") or {}
    return settings_of({section: document.get(section) for section in BUILDING_SECTIONS})


def settings_of(entry: dict[str, object]) -> dict[str, object]:
    """A YAML entry without what only describes or tests it."""
    settings: dict[str, object] = {}
    for key, value in entry.items():
        if key in LISTS_OF_ENTRIES and isinstance(value, list):
            inner = [settings_of(one) for one in value]
            # A name alone sets nothing, except that it defines a source's table.
            value = [one for one in inner if key == "tables" or one.keys() != {"name"}]
        is_empty_list = key in LISTS_OF_ENTRIES and not value
        if key not in ONLY_DESCRIBING and not is_empty_list:
            settings[key] = value
    return settings
