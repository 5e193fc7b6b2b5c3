"""`dex transform references`: every use of a name."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from dex.base.location import Project
from dex.commands.refactor.column_yaml import yaml_sites
from dex.commands.refactor.columns import trace_column
from dex.commands.refactor.names import name_sites
from dex.commands.refactor.targets import KINDS, RELATIONS, Target, all_nodes, find_target, require_target
from dex.editing.bare_readers import bare_reader_sites
from dex.editing.compiled_project import CompiledProject, built_relations
from dex.editing.draft import Draft
from dex.editing.files import Files, Site, in_order
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.calls import empty_envelope
from dex.operations.session import open_session

MOST_OCCURRENCES = 200
LONGEST_EXCERPT = 160


def references(project: Project, names: Sequence[str], kind: str | None, full: bool) -> Envelope:
    if not names:
        raise DexError("request", "Give at least one name.")
    with open_session(project) as session:
        if kind and kind not in KINDS:
            require_target(session.manifest, kind, names[0])
        files = Files(Draft(project.root))
        built = built_relations(session) if kind in (None, "column") else None
        reading = CompiledProject(session, files, built)
        found = [one for name in dict.fromkeys(names) for one in meanings(reading, name, kind)]
        envelope = empty_envelope(session)
    doubts = [listing(site) | {"name": target.name} for target, sites in found for site in sites if site.doubt]
    targets = [summary(target, sites, None if full else MOST_OCCURRENCES) for target, sites in found]
    envelope.data |= {
        "completeness": "incomplete" if doubts else "complete",
        "indeterminate": doubts,
        "targets": targets,
        "notes": [
            f"{one['name']}: {one['elided']:,} more are left out. --full lists them."
            for one in targets
            if one["elided"]
        ],
    }
    return envelope


def meanings(reading: CompiledProject, name: str, kind: str | None) -> list[tuple[Target, list[Site]]]:
    """Each thing of this name, with its sites. A bare name is taken for a column's only when nothing else has it."""
    found = []
    for one in [kind] if kind else KINDS:
        target = find_target(reading.manifest, one, name)
        if not target:
            continue
        sites = sites_of(reading, target)
        # Any name could be a var whose name is computed, so that alone counts only when a var was asked for.
        is_guessed_var = not kind and one == "var" and all(site.doubt for site in sites)
        if sites and not is_guessed_var:
            found.append((target, sites))
    if not found and kind in (None, "column") and "." not in name:
        spelling = {file.path for file in reading.files.containing(name)}
        nodes = [
            one
            for one in all_nodes(reading.manifest)
            if one.resource_type in (*RELATIONS, "source") and one.config.enabled
        ]
        having = [one for one in nodes if reading.has(one, name)]
        if having and (spelling or any(one.resource_type == "seed" for one in having)):
            target = Target("column", name, name, tuple(having))
            found.append((target, sites_of(reading, target)))
    return found or [(Target(kind or "unknown", name, name), [])]


def sites_of(reading: CompiledProject, target: Target) -> list[Site]:
    if target.kind != "column":
        bare = bare_reader_sites(reading, target.nodes) if target.kind in RELATIONS else []
        return in_order([*bare, *name_sites(reading.manifest, reading.files, target)])
    trace = trace_column(reading, target)
    return in_order([*trace.sites, *yaml_sites(reading.files, trace)])


def listing(site: Site) -> Json:
    line = site.file.text.split("\n")[site.line - 1].strip().removeprefix("\ufeff")
    # The first line of a file stands for the whole of it, and says nothing.
    text = "" if site.span == (0, 0) else line[:LONGEST_EXCERPT]
    return {"path": site.file.path, "line": site.line, "form": site.form, "text": text, "note": site.doubt}


def summary(target: Target, sites: list[Site], most: int | None) -> Json:
    files = [
        {
            "path": file.path,
            "package": file.package,
            "occurrences": [
                {key: value for key, value in listing(site).items() if key != "path"}
                | {"resolution": "indeterminate" if site.doubt else "resolved"}
                for site in some
            ],
        }
        for file, some in groupby(sites[:most], lambda site: site.file)
    ]
    return {
        "name": target.name,
        "kind": target.kind,
        "found": bool(sites or target.ids),
        "package": target.package,
        "occurrence_count": len(sites),
        "elided": len(sites) - len(sites[:most]),
        "files": files,
        "usage": dict(Counter(site.form for site in sites)),
    }
