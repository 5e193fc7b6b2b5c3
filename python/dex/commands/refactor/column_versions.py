"""The YAML of a column that is renamed in some versions of a model, and keeps its name in the others."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dex.base.yaml_nodes import Key
from dex.commands.refactor.column_yaml import OTHER_SIDE
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.draft import Draft
from dex.editing.files import Site, rewrite

EVERY_COLUMN = ("all", "*")
# The depth of `models.<n>.columns.<n>`, and of `models.<n>.versions.<n>`.
ENTRY_DEPTH = 4


@dataclass
class Inherited:
    """The column's `entry` in the list that versions share, with its `sites`. The `versions` stop inheriting it."""

    path: str
    entry: tuple[Key, ...]
    versions: list[tuple[Key, ...]]
    sites: list[Site] = field(default_factory=list)

    def write(self, draft: Draft, new: str) -> None:
        """Each version that inherits the entry gets a copy of its own, with the new name."""
        scratch = Draft(draft.root)
        rewrite(scratch, [(one.file, one.span, one.becomes.format(new)) for one in self.sites if one.becomes])
        name = Draft(draft.root).value(self.path, [*self.entry, "name"])
        for version in self.versions:
            columns = [*version, "columns"]
            if stop_inheriting(draft, self.path, columns, name) and not draft.find(self.path, columns, new):
                draft.append(self.path, columns, scratch.value(self.path, self.entry))


def stop_inheriting(draft: Draft, path: str, columns: list[Key], name: str) -> bool:
    """Leaves the column out of what a version takes from the shared list. False if it was left out already."""
    listed = draft.value(path, columns) or []
    number = next((number for number, one in enumerate(listed) if "include" in one), None)
    if number is None:
        draft.append(path, columns, {"include": "all", "exclude": [name]})
        return True
    include, exclude = listed[number]["include"], listed[number].get("exclude") or []
    if include in EVERY_COLUMN and name not in exclude:
        draft.put(path, [*columns, number, "exclude"], [*exclude, name])
        return True
    if include not in EVERY_COLUMN and name in include:
        draft.put(path, [*columns, number, "include"], [one for one in include if one != name])
        return True
    return False


def by_version(project: CompiledProject, carriers: list[Node], sites: list[Site]) -> tuple[list[Site], list[Inherited]]:
    """The YAML sites to rewrite where they stand, and the entries that versions must stop sharing."""
    split = dict(partly_renamed(project, carriers))
    kept: list[Site] = []
    inherited: dict[tuple[str, tuple[Key, ...]], Inherited] = {}
    for site in sites:
        keys, file = site.keys, site.file
        name = file.name_at(keys[:2]) if keys[:1] == ("models",) else ""
        if name not in split or OTHER_SIDE.fullmatch(str(keys[-1])):
            kept.append(site)
            continue
        versions = [
            at[:ENTRY_DEPTH]
            for at, value in file.values.items()
            if at[:3] == (*keys[:2], "versions") and at[ENTRY_DEPTH:] == ("v",) and value in split[name]
        ]
        entry = keys[:ENTRY_DEPTH]
        if keys[2] == "versions":
            picks_inherited = keys[ENTRY_DEPTH] == "columns" and keys[ENTRY_DEPTH + 2] in ("include", "exclude")
            kept += [site] if entry in versions and not picks_inherited else []
        elif keys[2] == "columns" and any(one.form == "yaml_column" and one.keys[:-1] == entry for one in sites):
            inherited.setdefault((file.path, entry), Inherited(file.path, entry, versions)).sites.append(site)
        else:
            doubt = f"the versions of {name} share this, and some keep the old name. Give each its own first"
            kept.append(replace(site, doubt=doubt))
    return kept, list(inherited.values())


def partly_renamed(project: CompiledProject, carriers: list[Node]) -> Iterator[tuple[str, set[str]]]:
    """Each model of which only some versions are carriers, with those versions."""
    ids = {node.unique_id for node in carriers}
    versioned = [one for one in project.manifest.nodes.values() if getattr(one, "version", None) is not None]
    for name in {one.name for one in versioned if one.unique_id in ids}:
        versions = [one for one in versioned if one.name == name]
        if any(one.unique_id not in ids for one in versions):
            yield name, {str(one.version) for one in versions if one.unique_id in ids}
