"""The two SELECTs of each incremental model, which macros/verify/incremental.sql compares with its table."""

import re
from collections.abc import Iterable

from dex.dbt_bridge.compiler import NotCompiled, moment_of
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.operations.survey import Increment, Survey
from dex.project.graph import relation_key
from dex.project.lineage import Lineage, catalog_of
from dex.sql.resolve import resolve
from dex.sql.tree import Origin, Tree, Unknown, origins
from dex.sql.unstable import unstable_outputs

DATE_FORMATS = ("%Y-%m-%d", "%Y%m%d", "%Y/%m/%d")
THIS_IN_JINJA = re.compile(r"\{[{%][^}]*\bthis\b(?!\.(name|identifier|table))")


def read_increments(session: Session, survey: Survey, ids: Iterable[str]) -> dict[str, Increment]:
    """An entry for each of these nodes that is an incremental model."""
    nodes = session.manifest.nodes
    models = [nodes[id] for id in sorted(ids) if id in nodes and nodes[id].config.materialized == "incremental"]
    if not models:
        return {}
    reader = IncrementReader(session, survey)
    return {node.unique_id: reader.read(node) for node in models if node.unique_id not in survey["unbuilt"]}


class IncrementReader:
    def __init__(self, session: Session, survey: Survey) -> None:
        self.nodes = session.manifest.nodes
        self.lineage = Lineage(session, catalog_of(session, survey["relations"]))
        run = moment_of(session)
        moments = (run.started_at, run.started_at.astimezone())
        self.run_marks = {run.invocation_id} | {moment.strftime(form) for moment in moments for form in DATE_FORMATS}
        self._unstable: dict[str, set[Origin]] = {}

    def read(self, node: Node) -> Increment:
        if node.language != "sql":
            return {"unknown": "it is a Python model"}
        full = self.lineage.compiler.compile_as(node, full_refresh=True)
        if isinstance(full, NotCompiled):
            return {"unknown": full.reason, "unfinished": full.unfinished}
        next_run = self.lineage.compiler.compile_as(node, full_refresh=False)
        if isinstance(next_run, NotCompiled):
            return {"unknown": next_run.reason, "unfinished": next_run.unfinished}
        try:
            return self._describe(node, full, next_run)
        except Unknown as unknown:
            return {"unknown": str(unknown)}

    def _describe(self, node: Node, full: str, next_run: str) -> Increment:
        full_tree, next_tree = self._resolve(full), self._resolve(next_run)
        if full_tree.root.open:
            raise Unknown("it selects * from a relation whose columns are not known")
        own = relation_key(node)
        inherited = self._unstable_inputs(node)
        unstable = unstable_outputs(full_tree, self.run_marks, inherited)
        own_stamps = {(own, name) for name in unstable}
        added_filters = row_controls(next_tree) - row_controls(full_tree) - own_stamps

        # A value that a run derives from the table's earlier rows has no equal in a full refresh.
        carried = [
            output.name.lower()
            for output in next_tree.root.fields
            if any(relation == own for relation, _ in origins([output]))
        ]
        # Jinja may have asked the table for a watermark, and left only a literal in the SQL.
        asks_itself = full == next_run and THIS_IN_JINJA.search(node.raw_code) is not None
        return {
            "full_sql": full,
            "next_sql": next_run,
            "columns": [output.name.lower() for output in full_tree.root.fields],
            "unstable": unstable,
            "carried": carried,
            "watermarks": sorted(name for relation, name in row_controls(next_tree) if relation == own),
            "reads_itself": own in full_tree.relations or asks_itself,
            "filters_rows": bool(added_filters),
        }

    def _resolve(self, sql: str) -> Tree:
        return resolve(sql, self.lineage.dialect, self.lineage.catalog)

    def _unstable_inputs(self, node: Node) -> set[Origin]:
        """The columns above a node that are stamped anew whenever their model is built or read."""
        found: set[Origin] = set()
        for id in node.depends_on.nodes:
            if id.startswith("model.") and self.nodes[id].config.materialized != "incremental":
                if id not in self._unstable:
                    self._unstable[id] = self._unstable_columns(self.nodes[id])
                found |= self._unstable[id]
        return found

    def _unstable_columns(self, node: Node) -> set[Origin]:
        inherited = self._unstable_inputs(node)
        sql = self.lineage.sql(node) if node.language == "sql" else None
        if not isinstance(sql, str):
            return inherited
        try:
            names = unstable_outputs(self._resolve(sql), self.run_marks, inherited)
        except Unknown:
            return inherited
        return inherited | {(relation_key(node), name) for name in names}


def row_controls(tree: Tree) -> set[Origin]:
    """The stored columns that decide which rows a statement gives."""
    return set(origins(field for query in tree.root.walk() for field in query.controls))
