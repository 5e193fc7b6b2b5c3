"""`dex semantic` and `dex explore semantic`."""

from collections.abc import Sequence
from typing import Literal, get_args

from dex.api.base import Base, edits_of, names, texts
from dex.base.extras import require_extra
from dex.base.location import (
    find_project,
    find_watched,
)
from dex.envelope import Envelope, Json
from dex.errors import DexError

Verb = Literal["define", "update", "plan"]
Vendor = Literal["dbt", "ossie", "slayer"]


class Semantic(Base):
    def semantic(
        self,
        verb: Verb,
        intent: str = "",
        *,
        edits: str | Json | None = None,
        definitions: str | Json | None = None,
        vendor: Vendor = "dbt",
    ) -> Envelope:
        """Plans a change to a semantic layer: whole files in `edits` or, for dbt, single `definitions`."""
        if verb not in get_args(Verb) or vendor not in get_args(Vendor):
            raise DexError(
                "request", f"The verbs are {', '.join(get_args(Verb))}, and the vendors {', '.join(get_args(Vendor))}."
            )
        if (edits is None and definitions is None) or (definitions is not None and vendor != "dbt"):
            raise DexError(
                "request",
                "Give --edits-file" + (" or --definitions-file." if vendor == "dbt" else ", with whole documents."),
            )
        if vendor != "dbt":
            from dex.commands.semantic.native_plan import plan_native

            return self._run(find_watched, plan_native, vendor, verb, intent, edits_of(edits))
        require_extra("semantic")
        from dex.commands.semantic.dbt_plan import plan_dbt
        from dex.commands.semantic.splicing import read_definitions

        return self._run(
            find_project,
            plan_dbt,
            verb,
            intent,
            edits_of(edits),
            [] if definitions is None else read_definitions(definitions),
        )

    def semantic_list(
        self,
        metrics: Sequence[str] = (),
        *,
        for_dimension: Sequence[str] = (),
        search: str | None = None,
        full: bool = False,
    ) -> Envelope:
        """Lists the metrics, and what each can be grouped by."""
        from dex.commands.semantic.listing import list_semantic

        return self._run(find_watched, list_semantic, names(metrics), names(for_dimension), search, full)

    def semantic_values(self, dimension: str, *, limit: int | None = None) -> Envelope:
        """Lists a dimension's values."""
        from dex.commands.semantic.querying import dimension_values

        return self._run(find_watched, dimension_values, dimension, limit)

    def semantic_query(
        self,
        metrics: Sequence[str],
        *,
        group_by: Sequence[str] = (),
        where: Sequence[str] = (),
        order_by: Sequence[str] = (),
        grain: str | None = None,
        limit: int | None = None,
    ) -> Envelope:
        """Renders metrics, or a saved query, with MetricFlow and runs the SQL through the firewall."""
        from dex.commands.semantic.querying import query_metrics

        return self._run(
            find_watched, query_metrics, names(metrics), names(group_by), texts(where), names(order_by), grain, limit
        )
