"""Running a user's SELECT through the firewall and the cost gate."""

import contextlib
import json
import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sqlglot import exp

from dex.dbt_bridge.queries import select
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.calls import fetch_rows
from dex.project.explorer import Explorer
from dex.sql import firewall
from dex.sql.resolve import dialect_of
from dex.sql.tree import Tree


class Gate:
    """Takes statements through the firewall, and profiles what they read."""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer, self.session = explorer, explorer.session
        sql = self.session.warehouse.functions_sql
        self.functions = {row[0].lower() for row in fetch_rows(self.session, sql)} if sql else set()
        self.profiled: set[str] = set()

    def may_run(self, statements: Sequence[str]) -> bool:
        """Asks the cost gate. Only what the firewall admits is shown to the planner."""
        admitted, dialect = {}, dialect_of(self.session.connector)
        for sql in [] if self.session.may_scan else statements:
            with contextlib.suppress(*[DexError] * (len(statements) > 1)):
                admitted[sql] = firewall.admit(
                    sql, dialect, self.explorer.derivations.catalog, self.functions
                ).relations
        return self.explorer.may_scan(self.explorer.with_upstream(set().union(*admitted.values())), list(admitted))

    def attempt(self, sql: str) -> Json:
        try:
            return {"status": "ok", "error": None, "reason": None} | self.answer(sql)
        except DexError as error:
            nothing = {"columns": [], "types": [], "cells": [], "row_count": 0, "truncated": False, "notes": []}
            status = "refused" if error.reason == "guard" else "failed"
            return {"status": status, "error": str(error), "reason": error.reason} | nothing

    def answer(self, sql: str) -> Json:
        explorer, limits = self.explorer, self.explorer.project.config.query
        derivations, dialect = explorer.derivations, dialect_of(self.session.connector)
        tree = firewall.admit(sql, dialect, derivations.catalog, self.functions)
        tables = [derivations.relations[key]["identifier"] for key in sorted(tree.relations)]
        for identifier in set(tables) - set(explorer.in_scope):
            raise firewall.refuse(f"{identifier} is outside --scope, or is excluded by vars.dex.exclude.")
        scanned = self._profile(tree.relations)
        for identifier in tables:
            if cause := explorer.relations[identifier]["unreadable"]:
                raise firewall.refuse(f"{identifier} could not be profiled, so its values are not cleared: {cause}")
            if explorer.relations[identifier].get("withheld_columns"):
                raise firewall.refuse(
                    f"Columns of {identifier} are named after personal data, as by a pivot. Query what it is made from."
                )
        # Profiling may have shown that a view has other columns than the catalog said.
        for key in tree.relations:
            derivations.refresh_columns(key)
        tree = firewall.admit(sql, dialect, derivations.catalog, self.functions)

        guarded = self._guarded_sql(tree)
        self.session.progress("Running the query")
        result = select(self.session, guarded or sql, limits.max_rows + 1, limits.timeout_seconds)
        rows = [[plain(value) for value in row] for row in result.rows[: limits.max_rows]]
        cells = [[capped(value, limits.max_cell_chars) for value in row] for row in rows]
        values_free = explorer.project.options.values_free
        notes = {
            f"A sum or mean of personal data is null under {firewall.SMALLEST_GROUP} distinct values.": guarded,
            f"Only the first {limits.max_rows} rows are shown (query.max_rows).": len(result.rows) > len(rows),
            f"Cells are cut at {limits.max_cell_chars} characters (query.max_cell_chars).": cells != rows,
            "--values-free withholds every cell.": values_free,
        }
        columns = result.columns
        if values_free and tree.root.node.root().find(exp.Pivot):
            stored = [name for key in tree.relations for name in derivations.catalog.columns[key]]
            columns = self.session.call("mask_pivoted_names", names=columns, code=" ".join([sql, *stored]))
        return {
            "columns": columns,
            "types": ["ENUM" if kind.upper().count("ENUM(") else kind for kind in result.types],
            "cells": [] if values_free else cells,
            "row_count": len(rows),
            "truncated": len(result.rows) > len(rows) or cells != rows,
            "tables": tables,
            "profiled_on_demand": scanned,
            "notes": [note for note, holds in notes.items() if holds],
        }

    def _guarded_sql(self, tree: Tree) -> str | None:
        try:
            return firewall.guarded_sql(tree, self.explorer.private_columns())
        except DexError as refusal:
            doubts = self.explorer.flags.doubts(tree.relations)
            raise DexError(refusal.reason, " ".join([str(refusal), *doubts])) from None

    def _profile(self, keys: set[str]) -> list[str]:
        """Everything upstream is profiled too, since a flag may start there."""
        wanted = [one for one in self.explorer.with_upstream(keys) if one not in self.profiled]
        self.profiled.update(wanted)
        return self.explorer.profile(wanted) if wanted else []


def plain(value: Any) -> Any:
    """A driver's value as JSON holds it, exactly."""
    if isinstance(value, dict):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, Decimal) and value.is_finite():
        return (
            int(value)
            if value == value.to_integral()
            else float(value)
            if Decimal(repr(float(value))) == value
            else str(value)
        )
    if isinstance(value, bytes | memoryview):
        return bytes(value).hex()
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def capped(value: Any, most: int) -> Any:
    text = json.dumps(value) if isinstance(value, dict | list) else value
    return text[:most] + "…" if isinstance(text, str) and len(text) > most else value
