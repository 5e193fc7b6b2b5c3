"""Holding a draft to its promise of the same rows: by each model's two trees, and by the data where they differ."""

import csv
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from dex.cost.estimates import Line, priced
from dex.cost.gate import admit
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.queries import describe
from dex.editing.draft import Draft
from dex.editing.expectations import SameRows
from dex.editing.macro_calls import asks_for_columns
from dex.editing.states import Comparison, touched
from dex.errors import DexError
from dex.operations.plans import Select, count_unlike_rows
from dex.project.graph import downstream, path_of
from dex.sql.fingerprints import fingerprints_of
from dex.sql.resolve import resolve
from dex.sql.tree import Unknown

# The old SQL runs beside the new, and twice more if they differ, to see whether it agrees with itself.
RUNS_OF_OLD_SQL = 3
FOLLOWS_THE_WAREHOUSE = "A macro in it lists the columns that a parent has in the warehouse, which the plan changes."


@dataclass
class Verdict:
    """Models by name. `broken` holds a line for each that breaks the promise, and `unchecked` the reasons."""

    by_sql: list[str] = field(default_factory=list)
    by_data: list[str] = field(default_factory=list)
    unchecked: dict[str, str] = field(default_factory=dict)
    broken: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Versions:
    """A model whose trees do not settle it."""

    node: Node
    old: Select
    new: Select


class SameRowsCheck:
    def __init__(self, change: Comparison, promise: SameRows) -> None:
        self.change = change
        self.verdict = Verdict()
        self._added = {name.lower() for name in promise.added_columns}
        self._removed = {name.lower() for name in promise.removed_columns}
        given = {path: change.draft.text(path) for path in promise.given_paths}
        manifest = change.after.manifest
        self._exempt = downstream(manifest, touched(manifest, Draft(change.draft.root, given), ()))
        # The nodes whose list of columns differs, or may; and of those, the ones whose new list dex cannot read.
        self._reshaped: set[str] = set()
        self._unreadable: set[str] = set()
        self._unsettled: list[Versions] = []

    def run(self) -> Verdict:
        nodes = self.change.after.manifest.nodes
        for id in nodes.keys() - self._exempt:
            if id.startswith("seed."):
                self._check_seed(nodes[id])
        for id in self.change.after.analyses:
            earlier = self.change.earlier_id(id)
            if earlier and id not in self._exempt:
                self._check_model(nodes[id], earlier)
        if self._unsettled and not self.verdict.broken:
            self._compare_data()
        return self.verdict

    def _check_seed(self, node: Node) -> None:
        draft, path = self.change.draft, path_of(node)
        if path not in draft.files or (before := Draft(draft.root).text(path)) is None:
            return
        old = seed_values(before, node.config.delimiter)
        new = seed_values(draft.text(path) or "", node.config.delimiter)
        if old.keys() != new.keys():
            self._reshaped.add(node.unique_id)
        if unexpected := self._unexpected_columns(old, new):
            self._refuse(node, f"would gain or lose {unexpected}")
        elif any(old[name] != new[name] for name in old.keys() & new.keys()):
            self._refuse(node, "would hold other values")

    def _check_model(self, node: Node, earlier: str) -> None:
        change, id = self.change, node.unique_id
        has_reshaped_parent = not self._reshaped.isdisjoint(node.depends_on_nodes)
        old_sql, new_sql = change.before.sql.get(earlier), change.after.sql.get(id)
        if old_sql is None or new_sql is None:
            is_rewritten = node.raw_code != change.before.manifest.nodes[earlier].raw_code
            if has_reshaped_parent or is_rewritten or old_sql != new_sql:
                self._skip(node, "dex has no compiled SQL for it.")
            return
        if has_reshaped_parent and asks_for_columns(change.after.manifest, node):
            self._skip(node, FOLLOWS_THE_WAREHOUSE)
            return
        if old_sql == new_sql and not has_reshaped_parent:
            return
        if not self._is_settled_by_trees(node, old_sql, new_sql):
            self._prepare_data(node)

    def _is_settled_by_trees(self, node: Node, old_sql: str, new_sql: str) -> bool:
        change = self.change
        try:
            if not self._unreadable.isdisjoint(node.depends_on_nodes):
                raise Unknown("the new columns of a parent are not known")
            old = fingerprints_of(resolve(old_sql, change.lineage.dialect, change.before.catalog))
            new = fingerprints_of(resolve(new_sql, change.lineage.dialect, change.after.catalog))
        except (Unknown, RecursionError):
            self._reshaped.add(node.unique_id)
            self._unreadable.add(node.unique_id)
            return False
        if list(old.columns) != list(new.columns):
            self._reshaped.add(node.unique_id)
            if change.after.columns(node.unique_id) is None:
                self._unreadable.add(node.unique_id)
        if unexpected := self._unexpected_columns(old.columns, new.columns):
            self._refuse(node, f"would gain or lose {unexpected}")
            return True
        kept = old.columns.keys() & new.columns.keys()
        is_same = old.rows == new.rows and all(old.columns[name] == new.columns[name] for name in kept)
        if is_same:
            self.verdict.by_sql.append(node.search_name)
        return is_same

    def _prepare_data(self, node: Node) -> None:
        """Ask the warehouse for the columns of both versions, which reads no rows."""
        change = self.change
        try:
            if not change.has_warehouse:
                raise Unknown("the warehouse is out of reach")
            old_sql = change.earlier_sql(node.unique_id)
            new_sql = change.planned_sql(node.unique_id)
            old = Select(old_sql, describe(change.session, old_sql))
        except Unknown as unknown:
            self._skip(node, f"Its SQL alone does not settle it, and {unknown}.")
            return
        except DexError as error:
            self._skip(node, f"Its present SQL does not run. {error}")
            return
        try:
            new = Select(new_sql, describe(change.session, new_sql))
        except DexError as error:
            if self._is_below_an_unchecked_model(node):
                self._skip(node, "A model above it was not checked.")
            else:
                self._refuse(node, f"would not build. {str(error).removesuffix('.')}")
            return
        if old.names == new.names:
            self._reshaped.discard(node.unique_id)
            self._unreadable.discard(node.unique_id)
        if self._unexpected_columns(old.names, new.names):
            # They are not named, since the names of a pivot's columns are cell values.
            self._refuse(node, "would gain or lose other columns than were meant")
        else:
            self._unsettled.append(Versions(node, old, new))

    def _compare_data(self) -> None:
        session = self.change.session
        if not admit(session, "plan", self._prices):
            hint = session.project.cost_summary.offer["hint"]
            for one in self._unsettled:
                self._skip(one.node, f"Only its data can settle it. {hint}")
            return
        below_broken: set[str] = set()
        for one in self._unsettled:
            if one.node.unique_id not in below_broken and self._has_other_rows(one):
                below_broken |= downstream(self.change.after.manifest, {one.node.unique_id})

    def _has_other_rows(self, model: Versions) -> bool:
        session, survey = self.change.session, self.change.survey
        session.progress(f"Comparing the rows of {model.node.name}")
        try:
            unlike = count_unlike_rows(session, survey, model.old, model.new)
            is_different = bool(unlike["only_old"] or unlike["only_new"])
            is_unstable = is_different and count_unlike_rows(session, survey, model.old, model.old)["only_old"] > 0
        except DexError as error:
            self._skip(model.node, f"Its rows could not be compared. {error}")
            return False
        if is_unstable:
            self._skip(model.node, "Its present SQL gives other rows each time that it runs.")
        elif is_different:
            self._refuse(
                model.node, f"would have other rows: {unlike['only_old']:,} go and {unlike['only_new']:,} come"
            )
        else:
            self.verdict.by_data.append(model.node.search_name)
        return is_different and not is_unstable

    def _prices(self) -> Iterator[Line]:
        for one in self._unsettled:
            yield priced(self.change.session, one.node.search_name, one.old.sql, RUNS_OF_OLD_SQL)
            yield priced(self.change.session, one.node.search_name, one.new.sql)

    def _unexpected_columns(self, old: Collection[str], new: Collection[str]) -> str:
        lost = set(old) - set(new) - self._removed
        gained = set(new) - set(old) - self._added
        return ", ".join(f"`{name}`" for name in sorted(lost | gained))

    def _is_below_an_unchecked_model(self, node: Node) -> bool:
        manifest = self.change.after.manifest
        unchecked = {id for id, one in manifest.nodes.items() if one.search_name in self.verdict.unchecked}
        return node.unique_id in downstream(manifest, unchecked)

    def _refuse(self, node: Node, problem: str) -> None:
        self.verdict.broken.append(f"{path_of(node)}: {node.search_name} {problem}.")

    def _skip(self, node: Node, reason: str) -> None:
        self.verdict.unchecked[node.search_name] = reason


def seed_values(text: str, delimiter: str) -> dict[str, list[str]]:
    """Each column's values, by its lower-case name."""
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    reader = csv.DictReader(lines, delimiter=delimiter)
    rows = list(reader)
    return {name.lower(): [row[name] for row in rows] for name in reader.fieldnames or ()}
