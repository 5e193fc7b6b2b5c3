"""A SELECT for each metric's overall value, to run on any version of the models."""

import json
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlglot import exp

from dex.base.extras import require_extra
from dex.dbt_bridge.compat.semantic import semantic_manifest_json
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.errors import DexError
from dex.project.semantic_layers.plain_metrics import VALUE, NotPlain, PlainMetrics
from dex.sql.parsing import parse
from dex.sql.tree import Unknown

if TYPE_CHECKING:
    from dex.project.semantic_layers.engine import Engine

# The SQL is first written over stand-in names, since MetricFlow spells a relation in its own way.
STAND_IN_SCHEMA = "dex_metric"
STAND_IN = re.compile(rf"\b{STAND_IN_SCHEMA}\.model_(\d+)\b")
PERIOD = re.compile(r"\bmetric_time__\w+")


@dataclass(frozen=True)
class MetricSelect:
    """`sql` gives one row of one number, and names each of the `models` by its `relation_name`.

    `columns_read` are in lower case, by model id. They may hold more than is read, and names that a model lacks.
    """

    sql: str
    models: list[str]
    columns_read: dict[str, set[str]]


class MetricSql:
    """The metrics of the manifest that the session has now, even after it parses again."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.manifest = session.manifest
        self.dialect = session.warehouse.dialect
        self._ids: list[str] = []
        self._plain = PlainMetrics(self.manifest, self.dialect, self._stand_in)
        self._engine: Engine | None = None

    def select(self, metric_id: str) -> MetricSelect | str:
        """The metric's value over all rows, or for its latest period if it needs one. A string says why it has none."""
        if metric_id not in self.manifest.metrics:
            return "The project has no such metric."
        try:
            return self._with_real_names(self._plain.select(self.manifest.metrics[metric_id].name))
        except NotPlain:
            return self.select_by_metricflow(metric_id)

    def select_by_metricflow(self, metric_id: str) -> MetricSelect | str:
        try:
            return self._with_real_names(self._rendered(self.manifest.metrics[metric_id].name))
        except DexError as error:
            return str(error)

    def _rendered(self, name: str) -> str:
        require_extra("semantic")
        from dex.project.semantic_layers.engine import Engine, Request

        self._engine = self._engine or Engine(self.session, self._layer_over_stand_ins())
        request, sql = self._engine.whole(Request([name]))
        if not request.group_by:
            return f"select {name} as {VALUE} from (\n{sql}\n) as dex_overall"
        # The ORDER BY comes last. An offset or the time spine can add later periods, which have no value.
        period = PERIOD.findall(sql)[-1]
        latest = f"select {name} from (\n{sql}\n) as dex_periods where {name} is not null"
        return f"select ({latest} order by {period} desc limit 1) as {VALUE}"

    def _layer_over_stand_ins(self) -> str:
        layer = json.loads(semantic_manifest_json(self.manifest))
        models = {one.name: one.depends_on.nodes[0] for one in self.manifest.semantic_models.values()}
        for model in layer["semantic_models"]:
            model["node_relation"] = self._node_relation(models[model["name"]])
        ids = {node.relation_name: id for id, node in self.manifest.nodes.items()}
        configuration = layer["project_configuration"]
        for spine in configuration["time_spines"]:
            spine["node_relation"] = self._node_relation(ids[spine["node_relation"]["relation_name"]])
        for legacy_spine in configuration["time_spine_table_configurations"]:
            legacy_spine["location"] = self._stand_in(ids[legacy_spine["location"]])
        return json.dumps(layer)

    def _node_relation(self, id: str) -> Json:
        name = self._stand_in(id)
        return {"database": None, "schema_name": STAND_IN_SCHEMA, "alias": name.split(".")[1], "relation_name": name}

    def _stand_in(self, id: str) -> str:
        if id not in self._ids:
            self._ids.append(id)
        return f"{STAND_IN_SCHEMA}.model_{self._ids.index(id)}"

    def _with_real_names(self, sql: str) -> MetricSelect | str:
        nodes = {number: self.manifest.nodes[self._ids[int(number)]] for number in STAND_IN.findall(sql)}
        for node in nodes.values():
            if not node.relation_name:
                return f"It reads {node.name}, which is ephemeral."
        models = sorted(node.unique_id for node in nodes.values())
        names = names_in(sql, self.dialect)
        named = STAND_IN.sub(lambda found: str(nodes[found[1]].relation_name), sql)
        return MetricSelect(named, models, {id: set(names) for id in models})


def names_in(sql: str, dialect: str) -> set[str]:
    """Whatever could be a column, or the struct that holds one."""
    try:
        columns = [column for statement in parse(sql, dialect) for column in statement.find_all(exp.Column)]
    except Unknown:
        return {one.lower() for one in [*re.findall(r"\w+", sql), *re.findall(r'(?<=["`])[^"`]+(?=["`])', sql)]}
    return {part.name.lower() for column in columns for part in column.parts}
