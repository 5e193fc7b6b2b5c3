"""`dex transform remove`: delete a definition with its own tests and docs, once nothing reads it."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from dex.base.location import Project
from dex.commands.refactor import rename_guards as guards
from dex.commands.refactor.column_items import without_column
from dex.commands.refactor.column_yaml import yaml_sites
from dex.commands.refactor.columns import trace_column
from dex.commands.refactor.cuts import Cuts, Keys
from dex.commands.refactor.references import listing, sites_of
from dex.commands.refactor.targets import RELATIONS, Target, require_target
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject, built_relations
from dex.editing.draft import Draft
from dex.editing.files import Files, Site, in_order
from dex.editing.macro_calls import asks_for_columns
from dex.editing.model_yaml import TEST_KEYS
from dex.editing.payload import Edit
from dex.editing.propose import SameRows, propose
from dex.editing.refreshes import refreshes
from dex.editing.refusals import refuse_breakage
from dex.editing.review import draft_of
from dex.editing.states import Comparison, located
from dex.envelope import Envelope
from dex.errors import DexError, refusal
from dex.operations.session import open_session
from dex.project.graph import path_of, yaml_path_of

# Mentions that go on working without the definition.
HARMLESS = ("docs_block", "star")
# The depth of `unit_tests.<n>.expect.rows.<n>.<column>`.
EXPECTED_CELL_DEPTH = 6


@dataclass
class Uses:
    """Every site of a target. The `own` ones go with it, and `carriers` are the nodes that lose a column."""

    sites: list[Site]
    own: list[Site] = field(default_factory=list)
    cuts: Cuts = field(default_factory=Cuts)
    texts: dict[str, str] = field(default_factory=dict)
    carriers: list[Node] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def remove(project: Project, kind: str, name: str, edits: Sequence[Edit] = ()) -> Envelope:
    draft = draft_of(project, edits)
    given_paths = list(draft.files)
    try:
        with open_session(project, draft.files) as session:
            target = require_target(session.manifest, kind, name)
            guards.refuse_foreign(target)
            files = Files(Draft(project.root, dict(draft.files)))
            compiled = CompiledProject(session, files, built_relations(session) if kind == "column" else None)
            found = column_uses(compiled, target) if kind == "column" else definition_uses(compiled, target)
            refuse_reads(compiled, target, found)
            found.cuts.add_unused_docs(files)
            draft.files |= found.texts
            found.cuts.make(draft)
    except ParseError as error:
        raise (located(error, draft) if edits else error) from None

    with open_session(project) as session:
        change = Comparison(session, draft, [], parses_now=True)
        refuse_breakage(without_column_askers(change) if kind == "column" else change)
        promise = SameRows(removed_columns=[target.word] if kind == "column" else [], given_paths=given_paths)
        envelope = propose(session, draft, f"Remove the {kind} {name}", promise, change)
    envelope.warnings = [*consequences(target, found.carriers), *envelope.warnings]
    removed_sites = in_order([*found.own, *filter(found.cuts.cover, found.sites)])
    envelope.data |= {"kind": kind, "name": name, "sites": [listing(site) for site in removed_sites]}
    return envelope


def column_uses(project: CompiledProject, target: Target) -> Uses:
    trace = trace_column(project, target, outermost=True)
    found = Uses(in_order([*trace.sites, *yaml_sites(project.files, trace)]), carriers=list(trace.carriers.values()))
    for site in found.sites:
        if site.form in ("definition", "seed_header"):
            found.own.append(site)
        elif keys := own_yaml_entry(site, target.nodes[0]):
            found.own.append(site)
            found.cuts.entries.add((site.file, keys))
    found.texts, obstacles = without_column(project, target, trace)
    found.problems = [*guards.column_limits(project, target, trace), *obstacles]
    return found


def definition_uses(project: CompiledProject, target: Target) -> Uses:
    """For any kind of target but a column."""
    found = Uses(sites_of(project, target))
    found.own = [site for site in found.sites if site.owned and site.form not in HARMLESS and not site.file.package]
    for site in found.own:
        found.cuts.add(site)
    for test in own_singular_tests(project, target):
        found.own.append(Site(project.file_of(test), (0, 0), "singular_test"))
        found.cuts.files.add(project.file_of(test))
    if target.kind == "macro":
        found.problems += guards.overrides(project, target, found.sites)
    is_defined = any(site.form == "definition" for site in found.own)
    is_var_in_use = target.kind == "var" and bool(found.sites)
    if not is_defined and not is_var_in_use:
        raise DexError("request", f"No file of the project defines a {target.kind} named `{target.name}`.")
    return found


def refuse_reads(project: CompiledProject, target: Target, found: Uses) -> None:
    problems = [*found.problems, *guards.public_contracts(project, found.carriers or list(target.nodes))]
    others = [site for site in found.sites if site.doubt or site not in found.own]
    reads = [site for site in others if site.form not in HARMLESS and not found.cuts.cover(site)]
    if reads or problems:
        raise refusal(
            f"dex will not remove the {target.kind} {target.name}, and has changed nothing:",
            [*problems, *(f"{site.place}: {site.doubt or listing(site)['text']}" for site in reads)],
            "Remove these reads first, or in the same call with --edits-file." if reads else "",
        )


def without_column_askers(change: Comparison) -> Comparison:
    """These compile against the columns that the warehouse has now, so they would only seem to break.

    The check of the rows gets the whole comparison, and lists those that it cannot judge.
    """
    manifest = change.after.manifest
    others = {
        id: one for id, one in change.after.analyses.items() if not asks_for_columns(manifest, manifest.nodes[id])
    }
    narrowed = copy(change)
    narrowed.after = replace(change.after, analyses=others)
    return narrowed


def consequences(target: Target, carriers: list[Node]) -> Iterator[str]:
    """What is left for the user to know or to do."""
    for node in target.nodes:
        if target.kind in RELATIONS and node.config.materialized != "ephemeral":
            yield guards.left_behind(node)
    if others := [node.name for node in carriers if node.unique_id not in target.ids]:
        yield f"These lose {target.word} too, through `*`: {', '.join(others)}."
    if len(target.nodes) > 1 and target.kind in ("column", "model"):
        yield f"The plan changes all {len(target.nodes)} versions of {target.nodes[0].name}."
    yield from refreshes(carriers)


def own_yaml_entry(site: Site, node: Node) -> Keys:
    """The column's entry, a test of its model that reads it, or what a unit test expects of it. Else empty."""
    keys, file = site.keys, site.file
    if site.form == "unit_test_fixture" and keys[2:4] == ("expect", "rows") and len(keys) == EXPECTED_CELL_DEPTH:
        return keys if file.values.get((*keys[:2], "model")) == node.name else ()
    is_in_own_section = file.path == yaml_path_of(node) and keys[:1] == (f"{node.resource_type}s",)
    if not is_in_own_section or file.name_at(keys[:2]) != node.name:
        return ()
    for depth, key in enumerate(keys):
        if key in TEST_KEYS:
            return keys[: depth + 2]
    if site.form == "yaml_column":
        return keys[:-1]
    return keys if site.owned else ()


def own_singular_tests(project: CompiledProject, target: Target) -> Iterator[Node]:
    """A singular test that reads nothing else is the node's own."""
    for node in target.nodes:
        for child in project.children(node):
            path = path_of(child)
            is_singular_test = child.resource_type == "test" and path in project.files.own and path.endswith(".sql")
            if is_singular_test and set(child.depends_on_nodes) <= target.ids:
                yield child
