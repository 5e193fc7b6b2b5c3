"""MetricFlow, used to render SQL and never to run it."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

from dex.dbt_bridge.semantic_manifest import semantic_manifest
from dex.dbt_bridge.session import Session
from dex.errors import DexError

LONGEST_MESSAGE = 600
GRAINS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")

for library in ("metricflow", "metricflow_semantics", "metricflow_semantic_interfaces"):
    logging.getLogger(library).setLevel(logging.CRITICAL)


class Unrenderable(DexError):
    def __init__(self, error: Exception) -> None:
        # MetricFlow's report has a block for each error, of which the message is what a person needs.
        text = str(error)
        messages = re.findall(r"(?s)Message:\s*(.*?)(?:\n\s*(?:Query Input|Issue Location):|\Z)", text) or [text]
        super().__init__("request", " ".join(" ".join(dict.fromkeys(messages)).split())[:LONGEST_MESSAGE])


@dataclass(frozen=True)
class Request:
    metrics: Sequence[str] = ()
    group_by: Sequence[str] = ()
    where: Sequence[str] = ()
    order_by: Sequence[str] = ()
    limit: int | None = None
    saved_query: str | None = field(default=None, kw_only=True)


class Engine:
    def __init__(self, session: Session, layer: str | None = None) -> None:
        """`layer` is a semantic manifest to use in place of the session's."""
        if not session.warehouse.metricflow:
            raise DexError("prerequisite", f"MetricFlow cannot write SQL for {session.connector}.")
        name, module = session.warehouse.metricflow
        renderers = vars(import_module(f"metricflow.sql.render.{module}"))
        renderer = renderers[next(key for key in renderers if re.fullmatch(rf"(?i){name}(sql)?SqlPlanRenderer", key))]
        try:
            self.manifest = parse_manifest_from_dbt_generated_manifest(layer or semantic_manifest(session))
            client = SimpleNamespace(sql_engine_type=SqlEngine(name), sql_plan_renderer=renderer())
            self._engine = MetricFlowEngine(SemanticManifestLookup(self.manifest), client)
        except Exception as error:  # MetricFlow raises plain errors of every kind.
            raise Unrenderable(error) from None

    def sql(self, request: Request) -> str:
        try:
            asked = MetricFlowQueryRequest.create(
                saved_query_name=request.saved_query,
                metric_names=list(request.metrics) or None,
                group_by_names=list(request.group_by) or None,
                where_constraints=list(request.where) or None,
                order_by_names=list(request.order_by) or None,
                limit=request.limit,
            )
            return str(self._engine.explain(asked).sql_statement.without_descriptions.sql)
        except Exception as error:
            raise Unrenderable(error) from None

    def whole(self, request: Request) -> tuple[Request, str]:
        """The request and its SQL. One that only makes sense over time is grouped by it, latest first."""
        try:
            return request, self.sql(request)
        except Unrenderable as error:
            if "metric_time" not in str(error) or any(one.startswith("metric_time") for one in request.group_by):
                raise
        timed = replace(
            request, group_by=["metric_time", *request.group_by], order_by=request.order_by or ["-metric_time"]
        )
        return timed, self.sql(timed)

    def group_bys(self, metrics: Sequence[str]) -> list[Any]:
        """The dimensions and entities that all of these metrics can be grouped by."""
        try:
            return list(self._engine.list_group_bys(list(metrics)))
        except Exception as error:
            raise Unrenderable(error) from None


def full_name(element: Any) -> str:
    """A dimension's or an entity's name in a query, without a grain."""
    name = getattr(element, "dunder_name", element.name)
    return re.sub(rf"__({'|'.join(GRAINS)})$", "", name)
