"""The project as it is, and as a draft would leave it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from dex.base.files import read_exactly
from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.nodes import Graph, Node
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.calls import job_options, open_profile
from dex.operations.survey import Job, Survey
from dex.project.graph import downstream, path_of, relation_key, seed_header, yaml_path_of
from dex.project.lineage import Lineage, catalog_of
from dex.sql.analysis import Analysis
from dex.sql.rewrite import reading_instead
from dex.sql.tree import Unknown


@dataclass
class State:
    """One parse, with the SQL and the analysis of each model that the draft can affect."""

    manifest: Graph
    analyses: dict[str, Analysis] = field(default_factory=dict)
    sql: dict[str, str] = field(default_factory=dict)

    def columns(self, id: str) -> list[str] | None:
        return list(self.analyses[id]["columns"]) if "columns" in self.analyses.get(id, {}) else None


class Comparison:
    """`edited` are the models whose SQL is new or different. The session is left on the draft."""

    def __init__(self, session: Session, draft: Draft, also: list[str], parses_now: bool) -> None:
        self.session, self.draft = session, draft
        file = session.database_file
        self.has_warehouse = file is None or file.exists()
        self.job = self._open_job()
        self.built: dict[str, Json] = self.job["surveys"][0]["relations"]
        self.before = self._state(touched(session.manifest, draft, also)) if parses_now else State(session.manifest)
        if parses_now and draft.files:
            lay_over(session, draft)
            self.job = self._open_job()
        self.survey: Survey = self.job["surveys"][0]
        self.after = self._state(touched(session.manifest, draft, also) | set(self.before.analyses))
        nodes = self.after.manifest.nodes
        self.edited = [
            id
            for id in self.after.analyses
            if id.startswith("model.")
            and (self.after.sql.get(id) != self.before.sql.get(id) or self._is_written(nodes[id]))
        ]

    def planned_sql(self, id: str) -> str:
        """A model's new SQL, reading in place of each parent that is unbuilt or would change that parent's SQL."""
        nodes, selects = self.after.manifest.nodes, {}
        built = {identifier.lower() for identifier in self.built}
        parents = list(nodes[id].depends_on.nodes)
        for parent in parents:
            if parent.startswith("seed.") and (
                self._is_written(nodes[parent]) or relation_key(nodes[parent]) not in built
            ):
                raise Unknown(f"the seed {nodes[parent].name} is not loaded as the plan has it")
            if not parent.startswith("model."):
                continue
            if nodes[parent].is_ephemeral_model:
                parents += nodes[parent].depends_on.nodes
            elif self._changes(parent) or relation_key(nodes[parent]) not in built:
                if parent not in self.after.sql and isinstance(sql := self.lineage.sql(nodes[parent]), str):
                    self.after.sql[parent] = sql
                if parent in self.after.sql:
                    selects[relation_key(nodes[parent])] = self.planned_sql(parent)
        return reading_instead(self.after.sql[id], self.lineage.dialect, selects)

    def _changes(self, id: str) -> bool:
        parents = self.after.manifest.nodes[id].depends_on.nodes
        seeds = [self.after.manifest.nodes[one] for one in parents if one.startswith("seed.")]
        return (
            id in self.edited
            or any(map(self._is_written, seeds))
            or any(self._changes(one) for one in parents if one in self.after.analyses)
        )

    def _is_written(self, node: Node) -> bool:
        path = path_of(node)
        return path in self.draft.files and self.draft.files[path] != read_exactly(self.draft.root / path)

    def _open_job(self) -> Json:
        if self.has_warehouse:
            self.session.connect()
        options = job_options(self.session.project, (), (), scan=True) | {"no_warehouse": not self.has_warehouse}
        job: Job = open_profile(self.session, options)
        return job

    def _state(self, ids: set[str]) -> State:
        manifest = self.session.manifest
        for node in manifest.nodes.values():
            # An incremental model is judged by all that it would hold, not by its next increment.
            if node.config.materialized == "incremental":
                node.config.full_refresh = True
        catalog = catalog_of(self.session, self.built)
        for node in manifest.nodes.values():
            # The workspace has each seed as it stands in this state.
            if node.resource_type == "seed" and (file := Path(node.root_path, path_of(node))).is_file():
                with file.open(encoding="utf-8", errors="replace") as lines:
                    catalog.columns[relation_key(node)] = seed_header(lines.readline(), node.config.delimiter)
        self.lineage = Lineage(self.session, catalog)
        wanted = downstream(manifest, ids & manifest.nodes.keys())
        state = State(manifest, self.lineage.analyse(with_unbuilt_parents(manifest, wanted, catalog.columns)))
        for id in state.analyses:
            if id not in self.lineage.not_compiled and manifest.nodes[id].language == "sql":
                state.sql[id] = str(self.lineage.sql(manifest.nodes[id]))
        return state


def lay_over(session: Session, draft: Draft) -> None:
    try:
        session.lay_over(draft.files)
    except ParseError as error:
        raise located(error, draft) from None
    # A partial parse does not notice that a model's parent was switched off.
    manifest = session.manifest
    for node in manifest.nodes.values():
        for id in node.depends_on_nodes if node.resource_type != "test" else ():
            if id in manifest.disabled and id not in manifest.nodes and id not in manifest.sources:
                name = manifest.disabled[id][0].name
                raise DexError(
                    "request",
                    f"{draft.place(path_of(node), name)}: {node.name} reads `{name}`, which would be disabled.",
                )


def located(error: ParseError, draft: Draft) -> DexError:
    """dbt names the file and what it lacks; this adds the line."""
    file = re.search(r"\(([^()]+\.(?:sql|ya?ml|py|csv|md))\)", error.cause)
    name = re.search(r"named '(?:[^']*\.)?([^']+)'", error.cause)
    line = re.search(r"\bline (\d+)", error.cause)
    place = (
        ""
        if not file
        else f"{file[1]}:{line[1]}: "
        if line and not name
        else f"{draft.place(file[1], name[1] if name else '')}: "
    )
    return DexError("request", f"{place}The plan would leave a project that does not parse. {error.cause}")


def touched(manifest: Graph, draft: Draft, names: list[str]) -> set[str]:
    """The nodes that the draft's files define, configure or supply with a macro or a source."""
    files = draft.files
    macros = {id for id, macro in manifest.macros.items() if path_of(macro) in files}
    while callers := {id for id, macro in manifest.macros.items() if macros & set(macro.depends_on.macros)} - macros:
        macros |= callers
    inputs = macros | {id for id, source in manifest.sources.items() if path_of(source) in files}
    return {
        id
        for id, node in manifest.nodes.items()
        if PROJECT_FILE in files
        or node.name in names
        or files.keys() & {path_of(node), yaml_path_of(node)}
        or inputs & {*node.depends_on.macros, *node.depends_on_nodes}
    }


def with_unbuilt_parents(manifest: Graph, ids: set[str], known: dict[str, list[str]]) -> set[str]:
    queue = [id for id in ids if id.startswith(("model.", "snapshot."))]
    for id in queue:
        parents = [one for one in manifest.nodes[id].depends_on.nodes if one.startswith("model.") and one not in queue]
        queue += [one for one in parents if relation_key(manifest.nodes[one]) not in known]
    return set(queue)
