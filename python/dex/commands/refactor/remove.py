"""`dex transform remove`: delete a definition with its own tests and docs, once nothing reads it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from dex.base.location import PROJECT_FILE, Project
from dex.base.yaml_edit import REMOVE
from dex.base.yaml_nodes import Key
from dex.commands.refactor import rename_guards as guards
from dex.commands.refactor.column_items import without_column
from dex.commands.refactor.column_yaml import yaml_sites
from dex.commands.refactor.columns import trace_column
from dex.commands.refactor.names import name_sites
from dex.commands.refactor.references import listing
from dex.commands.refactor.targets import RELATIONS, Target, require_target
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.session import open_session
from dex.editing.compiled_project import CompiledProject, built_relations
from dex.editing.draft import Draft
from dex.editing.files import File, Files, Site, in_order, rewrite
from dex.editing.macro_calls import asks_for_columns
from dex.editing.model_yaml import TEST_KEYS
from dex.editing.payload import Edit
from dex.editing.refusals import refuse_breakage
from dex.editing.review import draft_of, store
from dex.editing.states import Comparison, located
from dex.envelope import Envelope
from dex.errors import DexError, refusal
from dex.operations.calls import empty_envelope
from dex.project.graph import path_of, yaml_path_of
from dex.sql.select_lists import Span

# Mentions that go on working without the definition.
HARMLESS = ("docs_block", "star")


@dataclass
class Cuts:
    """Whole files, blocks of a template, and entries of a YAML file."""

    files: set[File] = field(default_factory=set)
    blocks: set[tuple[File, Span]] = field(default_factory=set)
    entries: set[tuple[File, tuple[Key, ...]]] = field(default_factory=set)

    def cover(self, site: Site) -> bool:
        return (
            site.file in self.files
            or any(file is site.file and start <= site.span[0] < end for file, (start, end) in self.blocks)
            or any(file is site.file and site.keys[: len(keys)] == keys for file, keys in self.entries)
        )

    def add(self, site: Site) -> None:
        """Cuts all that the site defines."""
        if site.keys:
            self.entries.add((site.file, site.keys[:-1] if site.keys[-1] in ("name", "model") else site.keys))
        elif blocks := [
            one.span for one in site.file.passages[0].template.blocks if one.name_start <= site.span[0] < one.span[1]
        ]:
            self.blocks.add((site.file, blocks[0]))
        else:
            self.files.add(site.file)

    def make(self, draft: Draft) -> None:
        rewrite(draft, [(file, with_margins(file.text, span), "") for file, span in self.blocks])
        # From the last entry to the first, so that no position shifts.
        for file, keys in sorted(self.entries, key=lambda one: [f"{key:>9}" for key in one[1]], reverse=True):
            if not any(other is file and keys[: len(outer)] == outer != keys for other, outer in self.entries):
                while len(keys) > 1 and len(draft.value(file.path, keys[:-1])) == 1 and isinstance(keys[-2], str):
                    keys = keys[:-1]
                draft.put(file.path, keys, REMOVE)
        for file in {file for file, _ in self.blocks}:
            if not re.sub(r"(?s)\{#.*?#\}|--[^\n]*|\ufeff", "", draft.text(file.path) or "").strip():
                self.files.add(file)
        self.files |= {
            file
            for file, _ in self.entries
            if file.path != PROJECT_FILE and not draft.document(file.path).keys() - {"version"}
        }
        draft.files |= dict.fromkeys(file.path for file in self.files)


def with_margins(text: str, block: Span) -> Span:
    """A block with the comment right above it, and the blank lines below."""
    comment = re.search(r"(?s)\{#(?:(?!#\}).)*#\}[ \t]*\r?\n?\Z", text[: block[0]])
    return comment.start() if comment else block[0], len(text) - len(text[block[1] :].lstrip())


def remove(project: Project, kind: str, name: str, edits: Sequence[Edit] = ()) -> Envelope:
    draft = draft_of(project, edits)
    try:
        with open_session(project, draft.files) as session:
            target = require_target(session.manifest, kind, name)
            guards.refuse_foreign(target)
            files = Files(Draft(project.root, dict(draft.files)))
            reading = CompiledProject(session, files, built_relations(session) if kind == "column" else None)
            sites, warnings = cut(reading, target, draft)
    except ParseError as error:
        raise (located(error, draft) if edits else error) from None
    with open_session(project) as session:
        change = Comparison(session, draft, [], parses_now=True)
        # These compile against the columns that the warehouse has now, and not those that it will have.
        for id in list(change.after.analyses) if kind == "column" else ():
            if asks_for_columns(session.manifest, session.manifest.nodes[id]):
                del change.after.analyses[id]
        refuse_breakage(change)
        envelope = empty_envelope(session)
        envelope.warnings = warnings
        store(session, envelope, f"Remove the {kind} {name}", draft)
    envelope.data |= {"kind": kind, "name": name, "sites": [listing(site) for site in sites]}
    return envelope


def cut(reading: CompiledProject, target: Target, draft: Draft) -> tuple[list[Site], list[str]]:
    """Takes the target out of the draft, and returns its sites and what is left for the user to do."""
    cuts, problems, carriers = Cuts(), list[str](), []
    if target.kind == "column":
        trace = trace_column(reading, target, outermost=True)
        carriers = list(trace.carriers.values())
        sites = in_order([*trace.sites, *yaml_sites(reading.files, trace)])
        problems += guards.column_limits(reading, target, trace)
        own = [site for site in sites if site.form in ("definition", "seed_header")]
        own += [site for site in sites if cut_own_yaml(cuts, site, target)]
        texts = without_column(reading, target, trace, problems)
    else:
        sites, texts = name_sites(reading.manifest, reading.files, target), {}
        own = [site for site in sites if site.owned and site.form not in HARMLESS and not site.file.package]
        for site in own:
            cuts.add(site)
        own += cut_singular_tests(cuts, reading, target)
        problems += guards.overrides(reading, target, sites) if target.kind == "macro" else []
        if not any(site.form == "definition" for site in own) and (target.kind != "var" or not sites):
            raise DexError("request", f"No file of the project defines a {target.kind} named `{target.name}`.")
    problems += guards.public_contracts(reading, carriers or list(target.nodes))
    reads = [site for site in sites if site.doubt or site not in own]
    reads = [site for site in reads if site.form not in HARMLESS and not cuts.cover(site)]
    if reads or problems:
        lines = [f"{site.place}: {site.doubt or listing(site)['text']}" for site in reads]
        advice = "Remove these reads first, or in the same call with --edits-file." if reads else ""
        raise refusal(
            f"dex will not remove the {target.kind} {target.name}, and has changed nothing:",
            [*problems, *lines],
            advice,
        )
    cut_docs(cuts, reading.files)
    draft.files |= texts
    cuts.make(draft)
    left = [one for one in target.nodes if target.kind in RELATIONS and one.config.materialized != "ephemeral"]
    warnings = [
        f"The relation {one.schema}.{one.identifier} will be left behind. Drop it once nothing reads it."
        for one in left
    ]
    if others := [one.name for one in carriers if one.unique_id not in target.ids]:
        warnings.append(f"These lose {target.word} too, through `*`: {', '.join(others)}.")
    if len(target.nodes) > 1 and target.kind in ("column", "model"):
        warnings.append(f"The plan changes all {len(target.nodes)} versions of {target.nodes[0].name}.")
    return in_order([*own, *filter(cuts.cover, sites)]), [*warnings, *guards.refreshes(carriers)]


def cut_own_yaml(cuts: Cuts, site: Site, target: Target) -> bool:
    """Cuts the column's entry, a test of its model that reads it, or what a unit test expects of it."""
    node, keys = target.nodes[0], site.keys
    if site.form == "unit_test_fixture" and keys[2:4] == ("expect", "rows") and len(keys) == 6:
        is_own = site.file.values.get((*keys[:2], "model")) == node.name
    else:
        is_own = (
            site.file.path == yaml_path_of(node)
            and keys[:1] == (f"{node.resource_type}s",)
            and site.file.name_at(keys[:2]) == node.name
        )
        holder = next((n for n, key in enumerate(keys) if key in TEST_KEYS), None)
        keys = keys[: holder + 2] if holder else keys[:-1] if site.form == "yaml_column" else keys if site.owned else ()
    if is_own and keys:
        cuts.entries.add((site.file, keys))
    return bool(is_own and keys)


def cut_singular_tests(cuts: Cuts, reading: CompiledProject, target: Target) -> list[Site]:
    """A singular test that reads nothing else is the node's own."""
    sites = [
        Site(reading.files.get(path_of(test)), (0, 0), "singular_test")
        for node in target.nodes
        for test in reading.children(node)
        if test.resource_type == "test" and path_of(test) in reading.files.own and path_of(test).endswith(".sql")
        if set(test.depends_on_nodes) <= target.ids
    ]
    cuts.files |= {site.file for site in sites}
    return sites


def cut_docs(cuts: Cuts, files: Files) -> None:
    """Docs blocks and fixture files go when only what is cut used them."""
    uses = [
        (("docs", call.arguments[-1].value), one.site((call.start, call.start + 3), ""))
        for one in files.passages("doc")
        for call in one.template.calls
        if call.name == "doc" and call.arguments
    ]
    uses += [
        (("fixture", one.value), one.whole(""))
        for file in files.containing("fixture")
        for one in file.passages
        if one.keys[-1:] == ("fixture",) and not one.is_key
    ]
    unused = {name for name, _ in uses} - {name for name, site in uses if not cuts.cover(site)}
    for path in files.own:
        if path.endswith(".md"):
            file = files.get(path)
            cuts.blocks |= {
                (file, one.span) for one in file.passages[0].template.blocks if (one.tag, one.name) in unused
            }
        elif (found := re.search(r"/fixtures/(?:.*/)?([^/]+)\.\w+$", path)) and ("fixture", found[1]) in unused:
            cuts.files.add(files.get(path))
