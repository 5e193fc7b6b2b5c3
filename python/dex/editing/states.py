"""The project as it is, and as a draft would leave it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from dex.base.files import read_exactly
from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.compat.editing import render_yaml_value
from dex.dbt_bridge.compiler import compile_as_first_build
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.nodes import Graph, Node
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.editing.partial_parse import confusing_names, forget_saved_parse
from dex.errors import DexError
from dex.operations.calls import job_options, open_profile
from dex.operations.survey import Job
from dex.project.graph import downstream, path_of, relation_key, seed_header, yaml_path_of
from dex.project.lineage import Lineage, catalog_of
from dex.sql.analysis import Analysis
from dex.sql.catalog import Catalog
from dex.sql.headers import apply_header
from dex.sql.rewrite import reading_instead
from dex.sql.tree import Unknown


@dataclass
class State:
    """One parse, with the SQL and the analysis of each model that the draft can affect, parents first.

    `sql` has the functions of a model's `sql_header` inlined. `header_problems` say why it cannot run without the rest.
    """

    manifest: Graph
    analyses: dict[str, Analysis] = field(default_factory=dict)
    sql: dict[str, str] = field(default_factory=dict)
    catalog: Catalog = field(default_factory=Catalog)
    header_problems: dict[str, str] = field(default_factory=dict)

    def add_sql(self, node: Node, sql: str, dialect: str) -> None:
        self.sql[node.unique_id] = sql
        try:
            applied = apply_header(header_of(node), sql, dialect)
        except Unknown as unknown:
            self.header_problems[node.unique_id] = str(unknown)
            return
        self.sql[node.unique_id] = applied.sql
        if not applied.stands_alone:
            self.header_problems[node.unique_id] = "its sql_header has statements that a plan does not run"

    def columns(self, id: str) -> list[str] | None:
        analysis = self.analyses.get(id, {})
        return list(analysis["columns"]) if "columns" in analysis else None


class Comparison:
    """The states `before` and `after` a draft. `edited` are the models whose SQL is new or different.

    `also` has the ids of models to analyse though the draft does not touch them. The session is left on the draft.
    """

    def __init__(
        self, session: Session, draft: Draft, also: Collection[str], parses_now: bool, needs_warehouse: bool = True
    ) -> None:
        self.session = session
        self.draft = draft
        if parses_now and session.edits:
            session.lay_over({})
        self.has_warehouse = self._connect(needs_warehouse)
        self.job = self._open_job()
        self.built = self.job["surveys"][0]["relations"]
        self._built_keys = {identifier.lower() for identifier in self.built}

        self.before = self._state(touched(session.manifest, draft, also)) if parses_now else State(session.manifest)
        if parses_now and draft.files:
            lay_over(session, draft)
            self.job = self._open_job()
        self.survey = self.job["surveys"][0]
        self.after = self._state(touched(session.manifest, draft, also) | set(self.before.analyses))
        self.edited = [id for id in self.after.analyses if id.startswith("model.") and self._is_edited(id)]

    def is_built(self, node: Node) -> bool:
        return relation_key(node) in self._built_keys

    def earlier_id(self, id: str) -> str | None:
        """What an analysed node was before: itself, or the node that built its relation, as with a fork."""
        if id in self.before.analyses:
            return id
        key = relation_key(self.after.manifest.nodes[id])
        return next((one for one in self.before.analyses if relation_key(self.before.manifest.nodes[one]) == key), None)

    def header_problem(self, id: str) -> str | None:
        return self.after.header_problems.get(id) or self.before.header_problems.get(id)

    def planned_sql(self, id: str) -> str:
        """A model's new SQL. In place of each parent that is unbuilt or would change, it reads that parent's SQL."""
        return self.on_planned_parents(id, self.after.sql[id])

    def on_planned_parents(self, id: str, sql: str) -> str:
        """The same for any SQL of a node, such as a test's or an incremental run's."""
        if problem := self.header_problem(id):
            raise Unknown(problem)
        selects = {relation_key(parent): self.planned_sql(parent.unique_id) for parent in self._inlined_parents(id)}
        return reading_instead(sql, self.lineage.dialect, selects)

    def earlier_sql(self, id: str) -> str:
        """A model's old SQL, on the same stored rows as `planned_sql`, so that a stale table cannot part the two."""
        earlier = self.earlier_id(id)
        if earlier is None or earlier not in self.before.sql:
            return self.planned_sql(id)
        selects = {relation_key(parent): self.earlier_sql(parent.unique_id) for parent in self._inlined_parents(id)}
        return reading_instead(self.before.sql[earlier], self.lineage.dialect, selects)

    def _inlined_parents(self, id: str) -> list[Node]:
        """The parents whose relation does not hold what the plan would put there."""
        nodes = self.after.manifest.nodes
        inlined = []
        parents = [nodes[one] for one in nodes[id].depends_on.nodes if one in nodes]
        for parent in parents:
            if parent.resource_type == "seed" and (self._is_written(parent) or not self.is_built(parent)):
                raise Unknown(f"the seed {parent.name} is not loaded as the plan has it")
            if parent.resource_type != "model":
                continue
            if parent.is_ephemeral_model:
                parents += [nodes[one] for one in parent.depends_on.nodes if one in nodes]
            elif (self._would_change(parent.unique_id) or not self.is_built(parent)) and self._compiles(parent):
                inlined.append(parent)
        return inlined

    def _compiles(self, node: Node) -> bool:
        if node.unique_id not in self.after.sql and isinstance(sql := self.lineage.sql(node), str):
            self.after.add_sql(node, sql, self.lineage.dialect)
        return node.unique_id in self.after.sql

    def _would_change(self, id: str) -> bool:
        nodes = self.after.manifest.nodes
        parents = nodes[id].depends_on.nodes
        return (
            id in self.edited
            or any(self._is_written(nodes[one]) for one in parents if one.startswith("seed."))
            or any(self._would_change(one) for one in parents if one in self.after.analyses)
        )

    def _is_edited(self, id: str) -> bool:
        node, earlier = self.after.manifest.nodes[id], self.before.manifest.nodes.get(id)
        if self.header_problem(id) and earlier and header_of(earlier) != header_of(node):
            return True
        return self.after.sql.get(id) != self.before.sql.get(id) or self._is_written(node)

    def _is_written(self, node: Node) -> bool:
        path = path_of(node)
        return path in self.draft.files and self.draft.files[path] != read_exactly(self.draft.root / path)

    def _connect(self, is_needed: bool) -> bool:
        file = self.session.database_file
        if file and not file.exists():
            return False
        try:
            self.session.connect()
        except DexError:
            if is_needed:
                raise
            self.session.disconnect()
            return False
        return True

    def _open_job(self) -> Job:
        if self.has_warehouse:
            self.session.connect()
        options = job_options(self.session.project, (), (), scan=True)
        options["no_warehouse"] = not self.has_warehouse
        return open_profile(self.session, options)

    def _state(self, ids: set[str]) -> State:
        manifest = self.session.manifest
        compile_as_first_build(self.session)
        catalog = catalog_of(self.session, self.built)
        catalog.columns.update(seed_columns(manifest))
        self.lineage = Lineage(self.session, catalog)
        wanted = downstream(manifest, ids & manifest.nodes.keys())
        analyses = self.lineage.analyse(with_unbuilt_parents(manifest, wanted, catalog.columns))
        state = State(manifest, analyses, catalog=catalog)
        for node in (manifest.nodes[id] for id in analyses if id not in self.lineage.not_compiled):
            if node.language == "sql":
                state.add_sql(node, str(self.lineage.sql(node)), self.lineage.dialect)
        return state


def header_of(node: Node) -> str:
    """dbt never runs the header of an ephemeral model."""
    return "" if node.is_ephemeral_model else str(node.config.get("sql_header") or "")


def seed_columns(manifest: Graph) -> dict[str, list[str]]:
    """The header of each seed, as the workspace has it now."""
    columns = {}
    for node in manifest.nodes.values():
        if node.resource_type == "seed" and (file := Path(node.root_path, path_of(node))).is_file():
            with file.open(encoding="utf-8", errors="replace") as lines:
                columns[relation_key(node)] = seed_header(lines.readline(), node.config.delimiter)
    return columns


def read_jinja_names(session: Session, draft: Draft) -> None:
    """Let the draft find a YAML entry whose name is written in Jinja, such as `{{ var('src') }}`."""
    draft.render = partial(render_yaml_value, session)


def lay_over(session: Session, draft: Draft) -> None:
    """Parse the project as the draft would leave it."""
    if confusing_names(draft.changes()):
        forget_saved_parse(session.cache)
    try:
        session.lay_over(draft.files)
    except ParseError as error:
        raise located(error, draft) from None
    refuse_disabled_parents(session.manifest, draft)


def refuse_disabled_parents(manifest: Graph, draft: Draft) -> None:
    """A partial parse does not notice that a model's parent was switched off."""
    disabled = manifest.disabled.keys() - manifest.nodes.keys() - manifest.sources.keys()
    for node in manifest.nodes.values():
        lost = [id for id in node.depends_on_nodes if id in disabled]
        if lost and node.resource_type != "test":
            name = manifest.disabled[lost[0]][0].name
            place = draft.place(path_of(node), name)
            raise DexError("request", f"{place}: {node.name} reads `{name}`, which would be disabled.")


def located(error: ParseError, draft: Draft) -> DexError:
    """dbt names the file and what it lacks; this adds the line."""
    file = re.search(r"\(([^()]+\.(?:sql|ya?ml|py|csv|md))\)", error.cause)
    name = re.search(r"named '(?:[^']*\.)?([^']+)'", error.cause)
    line = re.search(r"\bline (\d+)", error.cause)
    if not file:
        place = ""
    elif line and not name:
        place = f"{file[1]}:{line[1]}: "
    else:
        place = f"{draft.place(file[1], name[1] if name else '')}: "
    return DexError("request", f"{place}The plan would leave a project that does not parse. {error.cause}")


def touched(manifest: Graph, draft: Draft, ids: Collection[str]) -> set[str]:
    """The nodes in `ids`, and those that the draft's files define, configure or supply with a macro or a source."""
    if PROJECT_FILE in draft.files:
        return set(manifest.nodes)
    sources = {id for id, source in manifest.sources.items() if path_of(source) in draft.files}
    inputs = sources | touched_macros(manifest, draft)
    return {
        id
        for id, node in manifest.nodes.items()
        if id in ids
        or draft.files.keys() & {path_of(node), yaml_path_of(node)}
        or inputs & {*node.depends_on.macros, *node.depends_on_nodes}
    }


def touched_macros(manifest: Graph, draft: Draft) -> set[str]:
    """The macros in the draft's files, and all that call them."""
    found: set[str] = set()
    latest = {id for id, macro in manifest.macros.items() if path_of(macro) in draft.files}
    while latest:
        found |= latest
        latest = {id for id, macro in manifest.macros.items() if latest & set(macro.depends_on.macros)} - found
    return found


def with_unbuilt_parents(manifest: Graph, ids: set[str], known: dict[str, list[str]]) -> set[str]:
    queue = [id for id in ids if id.startswith(("model.", "snapshot."))]
    for id in queue:
        parents = [one for one in manifest.nodes[id].depends_on.nodes if one.startswith("model.") and one not in queue]
        queue += [one for one in parents if relation_key(manifest.nodes[one]) not in known]
    return set(queue)
