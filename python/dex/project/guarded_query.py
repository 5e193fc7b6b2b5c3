"""Running a user's SELECT through the firewall and the cost gate."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from sqlglot import exp

from dex.base.cells import capped, plain
from dex.dbt_bridge.queries import select
from dex.errors import DexError, Reason
from dex.operations.calls import fetch_rows
from dex.operations.privacy import mask_pivoted_names
from dex.project.explorer import Explorer
from dex.sql import firewall
from dex.sql.tree import Tree


class Answer(TypedDict):
    columns: list[str]
    types: list[str]
    cells: list[list[object]]
    row_count: int
    truncated: bool
    tables: NotRequired[list[str]]
    profiled_on_demand: NotRequired[list[str]]
    notes: list[str]


class Attempt(Answer):
    """An answer, which is empty if there is an `error`."""

    status: Literal["ok", "refused", "failed"]
    error: str | None
    reason: Reason | None


NO_ANSWER = Answer(columns=[], types=[], cells=[], row_count=0, truncated=False, notes=[])


class GuardedQueryRunner:
    """Takes statements through the firewall, profiles what they read, and runs them."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._session = explorer.session
        self._catalog = explorer.derivations.catalog
        self._profiled: set[str] = set()
        listing = self._session.warehouse.functions_sql
        rows = fetch_rows(self._session, listing) if listing else []
        self._user_functions = {str(row[0]).lower() for row in rows}

    def may_run(self, statements: Sequence[str]) -> bool:
        """Asks the cost gate. Only what the firewall admits is shown to the planner."""
        reads: dict[str, set[str]] = {}
        needs_a_price = [] if self._session.may_scan else statements
        for sql in needs_a_price:
            try:
                reads[sql] = self._admit(sql).relations
            except DexError:
                # Among several statements, each refusal is reported with its own result.
                if len(statements) == 1:
                    raise
        to_profile = self._explorer.with_upstream(key for keys in reads.values() for key in keys)
        return self._explorer.may_scan(to_profile, list(reads))

    def attempt(self, sql: str) -> Attempt:
        try:
            return {"status": "ok", "error": None, "reason": None, **self.answer(sql)}
        except DexError as error:
            status: Literal["refused", "failed"] = "refused" if error.reason == "guard" else "failed"
            return {"status": status, "error": str(error), "reason": error.reason, **NO_ANSWER}

    def answer(self, sql: str) -> Answer:
        limits = self._explorer.project.config.query
        values_free = self._explorer.project.options.values_free
        tables, scanned = self._profile_inputs(self._admit(sql).relations)
        # Profiling may have shown that a view has other columns than the catalog said.
        tree = self._admit(sql)
        guarded = self._guarded_sql(tree)

        self._session.progress("Running the query")
        result = select(self._session, guarded or sql, limits.max_rows + 1, limits.timeout_seconds)
        rows = [[plain(value) for value in row] for row in result.rows[: limits.max_rows]]
        cells = [[capped(value, limits.max_cell_chars) for value in row] for row in rows]
        has_more_rows = len(result.rows) > len(rows)
        has_cut_cells = cells != rows
        notes = {
            f"A sum or mean of personal data is null under {firewall.SMALLEST_GROUP} distinct values.": guarded,
            f"Only the first {limits.max_rows} rows are shown (query.max_rows).": has_more_rows,
            f"Cells are cut at {limits.max_cell_chars} characters (query.max_cell_chars).": has_cut_cells,
            "--values-free withholds every cell.": values_free,
        }
        columns = result.columns
        if values_free and tree.root.node.root().find(exp.Pivot):
            stored = [name for key in tree.relations for name in self._catalog.columns[key]]
            columns = mask_pivoted_names(self._session, columns, " ".join([sql, *stored]))
        return {
            "columns": columns,
            # The name of an ENUM type lists its values.
            "types": ["ENUM" if "ENUM(" in kind.upper() else kind for kind in result.types],
            "cells": [] if values_free else cells,
            "row_count": len(rows),
            "truncated": has_more_rows or has_cut_cells,
            "tables": tables,
            "profiled_on_demand": scanned,
            "notes": [note for note, holds in notes.items() if holds],
        }

    def _admit(self, sql: str) -> Tree:
        return firewall.admit(sql, self._session.warehouse.dialect, self._catalog, self._user_functions)

    def _profile_inputs(self, keys: set[str]) -> tuple[list[str], list[str]]:
        """The identifiers of what a query reads, and of what had to be scanned. Refuses what cannot be cleared."""
        explorer = self._explorer
        tables = [explorer.derivations.relations[key]["identifier"] for key in sorted(keys)]
        for identifier in tables:
            if identifier not in explorer.in_scope:
                raise firewall.refuse(f"{identifier} is outside --scope, or is excluded by vars.dex.exclude.")

        # Everything upstream is profiled too, since a flag may start there.
        wanted = [one for one in explorer.with_upstream(keys) if one not in self._profiled]
        self._profiled.update(wanted)
        scanned = explorer.profile(wanted) if wanted else []

        for identifier in tables:
            if cause := explorer.relations[identifier]["unreadable"]:
                raise firewall.refuse(f"{identifier} could not be profiled, so its values are not cleared: {cause}")
            if explorer.relations[identifier].get("withheld_columns"):
                raise firewall.refuse(
                    f"Columns of {identifier} are named after personal data, as by a pivot. Query what it is made from."
                )
        for key in keys:
            explorer.derivations.refresh_columns(key)
        return tables, scanned

    def _guarded_sql(self, tree: Tree) -> str | None:
        try:
            return firewall.guarded_sql(tree, self._explorer.private_columns())
        except DexError as refusal:
            doubts = self._explorer.flags.doubts(tree.relations)
            raise DexError(refusal.reason, " ".join([str(refusal), *doubts])) from None
