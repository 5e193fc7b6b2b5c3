"""`dex transform rename`: change a name everywhere, or refuse and say where it cannot be done."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import cast

from dex.base.location import Project
from dex.base.yaml_nodes import Key
from dex.commands.refactor import rename_guards as guards
from dex.commands.refactor.column_route import Route, Survey, survey_column
from dex.commands.refactor.names import name_sites
from dex.commands.refactor.qualifiers import qualifier_sites
from dex.commands.refactor.references import listing
from dex.commands.refactor.targets import RELATIONS, Target, require_target
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing.bare_readers import bare_reader_sites
from dex.editing.compiled_project import CompiledProject, built_relations
from dex.editing.draft import Draft, as_text
from dex.editing.files import Files, Site, in_order, rewrite
from dex.editing.payload import Edit
from dex.editing.propose import ADVICE, Rename, SameRows, propose
from dex.editing.renaming import Renamed, Renaming
from dex.editing.review import draft_of
from dex.editing.same_trees import TreesDiffer
from dex.envelope import Envelope
from dex.errors import DexError, refusal
from dex.operations.session import open_session
from dex.project.graph import path_of, relation_key, yaml_path_of


def rename(project: Project, kind: str, old: str, new: str, edits: Sequence[Edit] = ()) -> Envelope:
    draft = draft_of(project, edits)
    with open_session(project) as session:
        target = require_target(session.manifest, kind, old)
        guards.refuse_foreign(target)
        new = new_word(target, new)
        guards.refuse_bad_name(target, new)
        if kind == "column":
            return rename_column(session, draft, target, old, new)
        reading = CompiledProject(session, Files(Draft(project.root)))
        return plan(reading, draft, target, old, new, survey(reading, target, new))


def rename_column(session: Session, given: Draft, target: Target, old: str, new: str) -> Envelope:
    """Where the check finds that a model would differ, the rename takes another route around that model."""
    route, built = Route(set(given.files)), built_relations(session)
    while True:
        reading = CompiledProject(session, Files(Draft(given.root)), built)
        found = survey_column(reading, target, new, route)
        try:
            return plan(reading, given, target, old, new, found)
        except TreesDiffer as refused:
            if not route.avoid_differences(reading, found, refused.comparison.differences):
                raise
        session.lay_over({})
        target = require_target(session.manifest, "column", old)


def plan(reading: CompiledProject, given: Draft, target: Target, old: str, new: str, found: Survey) -> Envelope:
    kind = target.kind
    sites = [site for site in found.sites if site.file.path not in given.files]
    opening = f"dex will not rename the {kind} {old} to {new}, and has changed nothing:"
    if problems := [*found.problems, *obstacles(sites)]:
        raise refusal(opening, problems, ADVICE if any(site.doubt for site in sites) else "")

    draft = replace(given, files=dict(given.files))
    write(draft, reading, target, new, sites)
    for inherited in found.inherited:
        if inherited.path not in given.files:
            inherited.write(draft, new)
    warnings = [*guards.consequences(reading, target, new, found.carriers), *found.warnings]
    moved = {guards.moved_key(one, new): one for one in target.nodes if kind in RELATIONS}
    subject = Renamed(target.definitions, found.carriers, moved, found.aliases)
    promise = SameRows(rename=Rename(reading, Renaming(target.word, new), subject), given_paths=set(given.files))
    envelope = propose(reading.session, draft, f"Rename the {kind} {old} to {new}", promise)
    envelope.warnings = [*warnings, *envelope.warnings]
    changed = [listing(site) for site in sites if site.becomes or site.form in ("semantic_name", "definition")]
    envelope.data |= {"kind": kind, "old": old, "new": new, "sites": changed}
    return envelope


def new_word(target: Target, new: str) -> str:
    """The new name may be given as the old one was: with its model, its source or its adapter's prefix."""
    if target.kind == "macro":
        if not target.name.endswith(target.word):
            return f"test_{new}"
        lead = target.name.removesuffix(target.word)
        is_test = target.word.startswith("test_") and not new.removeprefix(lead).startswith("test_")
        return "test_" * is_test + new.removeprefix(lead)
    return new.removeprefix(target.name[: len(target.name) - len(target.word)])


def survey(reading: CompiledProject, target: Target, new: str) -> Survey:
    """For any kind of target but a column."""
    problems = list(guards.collisions(reading, target, new))
    sites = name_sites(reading.manifest, reading.files, target)
    if target.kind == "var" and not any(not site.doubt for site in sites):
        raise DexError("request", f"The project neither sets nor reads a var named `{target.word}`.")
    if target.kind == "macro":
        problems += guards.overrides(reading, target, sites)
    elif target.kind in RELATIONS:
        problems += [*guards.public_contracts(reading, list(target.nodes)), *guards.time_spine(reading, target)]
        moving = [node for node in target.nodes if guards.moved_key(node, new) != relation_key(node)]
        sites = [*bare_reader_sites(reading, moving), *sites]
        sites += qualifier_sites(reading, target) if target.kind != "snapshot" else []
    if target.kind == "source" and not any(site.form == "definition" for site in sites):
        problems.append(
            f"{reading.files.draft.place(path_of(target.nodes[0]), 'name')}: the source's name is computed."
        )
    return Survey(in_order(sites), problems)


def obstacles(sites: list[Site]) -> list[str]:
    return [
        f"{site.place}: {site.doubt or f'the package {site.file.package} uses it'}."
        for site in sites
        if site.doubt or (site.file.package and site.becomes)
    ]


def write(draft: Draft, reading: CompiledProject, target: Target, new: str, sites: list[Site]) -> None:
    test = new.removeprefix("test_")
    edits = [(one.file, one.span, one.becomes.format(new, test=test)) for one in sites if one.becomes]
    for site in sites if target.kind == "snapshot" and not target.nodes[0].config.alias else ():
        if site.form == "definition" and not site.keys:
            end = site.file.text.index("%}", site.span[1]) + 2
            edits.append((site.file, (end, end), f"{site.file.line_break}{{{{ config(alias='{target.word}') }}}}"))
    rewrite(draft, edits)
    for site in sites:
        path, entry = site.file.path, list(site.keys[:-1])
        if site.form == "semantic_name":
            draft.put(path, [*entry, "expr"], new)
        elif site.form == "yaml_column":
            keep_element_names(draft, path, entry, target.word)
        elif site.form == "definition" and site.keys:
            keep_relation(draft, target, path, entry)
    if target.kind in (*RELATIONS, "macro"):
        move_files(draft, reading, target, new)
    if target.kind in ("model", "seed"):
        follow_with_sources(draft, reading, target, new)


def keep_element_names(draft: Draft, path: str, column: list[Key], name: str) -> None:
    """A dimension or an entity that is declared on a column takes its name from it, unless it is given one."""
    for key in ("dimension", "entity"):
        element = draft.value(path, [*column, key])
        if not element:
            continue
        if not isinstance(element, dict):
            draft.put(path, [*column, key], {"name": name, "type": element})
        elif "name" not in element:
            draft.put(path, [*column, key, "name"], name)


def keep_relation(draft: Draft, target: Target, path: str, entry: list[Key]) -> None:
    """A source's name stands for its schema and a table's for its identifier, and a snapshot's table is its history."""
    if target.kind == "source":
        key = "identifier" if target.table else "schema"
        if not draft.value(path, [*entry, key]):
            draft.put(path, [*entry, key], as_text(target.word))
    elif target.kind == "snapshot" and not target.nodes[0].config.alias:
        draft.put(path, [*entry, "config", "alias"], target.word)


def move_files(draft: Draft, reading: CompiledProject, target: Target, new: str) -> None:
    """A file that is named after the node moves with it. A YAML file must be about no other."""
    old = target.word
    relations = [one for one in reading.manifest.nodes.values() if one.resource_type in RELATIONS]
    others = [one for one in relations if one.unique_id not in target.ids]
    shared = {path for one in others for path in (path_of(one), yaml_path_of(one))}
    for node in target.definitions:
        stems = {old, f"{old}_v{getattr(node, 'version', '')}"}
        properties = yaml_path_of(cast(Node, node))  # A macro has a `patch_path` too.
        for path in {path_of(node), properties or ""} - shared:
            file = PurePosixPath(path)
            if file.stem.removeprefix("_") in stems and (text := draft.text(path)) is not None:
                moved = file.with_name(file.name.replace(old, new, 1)).as_posix()
                if draft.text(moved) is None:
                    draft.files |= {path: None, moved: text}


def follow_with_sources(draft: Draft, reading: CompiledProject, target: Target, new: str) -> None:
    """A source over the node's relation would go on reading the one that is left behind."""
    moved = {relation_key(node) for node in target.nodes if node.identifier == node.name}
    for source in reading.manifest.sources.values():
        if relation_key(source) in moved and source.package_name not in reading.files.packages:
            path = path_of(source)
            entry = draft.find(path, ["sources"], source.source_name)
            if table := entry and draft.find(path, [*entry, "tables"], source.name):
                draft.put(path, [*table, "identifier"], new)
