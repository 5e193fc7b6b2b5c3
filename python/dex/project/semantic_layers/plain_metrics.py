"""The overall value of a metric that needs no join, filter or calendar, written as MetricFlow would compute it."""

from collections.abc import Callable

from sqlglot import exp

from dex.dbt_bridge.nodes import Graph
from dex.envelope import Json

# MetricFlow counts by adding, so that no rows give null.
AGGREGATES = {
    "sum": "sum({})",
    "min": "min({})",
    "max": "max({})",
    "average": "avg({})",
    "count": "sum(case when {} is not null then 1 else 0 end)",
    "count_distinct": "count(distinct {})",
    "sum_boolean": "sum(case when {} then 1 else 0 end)",
}
WITH_PERCENTILES = ("duckdb", "postgres", "redshift", "snowflake")
MEDIAN = 0.5
VALUE = "metric_value"


class NotPlain(Exception):
    """The metric needs MetricFlow."""


class PlainMetrics:
    def __init__(self, manifest: Graph, dialect: str, relation_of: Callable[[str], str]) -> None:
        """`relation_of` gives the name to write for a model's id."""
        self.dialect = dialect
        self.relation_of = relation_of
        self.metrics = {one.name: one.to_dict() for one in manifest.metrics.values()}
        self.semantic_models = {one.name: one.to_dict() for one in manifest.semantic_models.values()}

    def select(self, name: str) -> str:
        metric = self.metrics.get(name)
        if metric is None or has_filter(metric):
            raise NotPlain
        parameters = metric["type_params"]
        if metric["type"] == "simple":
            return self._simple(name, parameters)
        if metric["type"] == "ratio":
            double = exp.DataType.build("double").sql(self.dialect)
            inputs = {"dividend": parameters["numerator"], "divisor": parameters["denominator"]}
            return self._computed(f"cast(dividend as {double}) / cast(nullif(divisor, 0) as {double})", inputs)
        if metric["type"] == "derived":
            inputs = {one.get("alias") or one["name"]: one for one in parameters["metrics"]}
            return self._computed(parameters["expr"], inputs)
        raise NotPlain

    def _computed(self, expression: str, inputs: dict[str, Json]) -> str:
        if any(has_filter(one) or one.get("offset_window") or one.get("offset_to_grain") for one in inputs.values()):
            raise NotPlain
        items = ", ".join(f"({self.select(one['name'])}) as {alias}" for alias, one in inputs.items())
        return f"select {enclosed(expression)} as {VALUE} from (select {items}) as dex_inputs"

    def _simple(self, name: str, parameters: Json) -> str:
        if used := parameters.get("measure"):
            model, measure = self._measure_named(used["name"])
        else:
            # In dbt 1.12's embedded form, a metric is its own measure.
            used, embedded = parameters, parameters.get("metric_aggregation_params") or {}
            model = self.semantic_models.get(embedded.get("semantic_model", ""), {})
            measure = {**embedded, "name": name, "expr": parameters.get("expr") or embedded.get("expr")}
        if not model or has_filter(used) or measure.get("non_additive_dimension"):
            raise NotPlain
        value = self._aggregate(measure)
        if used.get("fill_nulls_with") is not None:
            value = f"coalesce({value}, {used['fill_nulls_with']})"
        return f"select {value} as {VALUE} from {self.relation_of(model['depends_on']['nodes'][0])}"

    def _measure_named(self, name: str) -> tuple[Json, Json]:
        for model in self.semantic_models.values():
            for measure in model.get("measures") or []:
                if measure["name"] == name:
                    return model, measure
        raise NotPlain

    def _aggregate(self, measure: Json) -> str:
        expression = enclosed(str(measure.get("expr") or measure["name"]))
        if measure["agg"] in AGGREGATES:
            return AGGREGATES[measure["agg"]].format(expression)
        options = measure.get("agg_params") or {}
        fraction = MEDIAN if measure["agg"] == "median" else options.get("percentile")
        if fraction is None or options.get("use_approximate_percentile") or self.dialect not in WITH_PERCENTILES:
            raise NotPlain
        function = "percentile_disc" if options.get("use_discrete_percentile") else "percentile_cont"
        return f"{function}({fraction}) within group (order by {expression})"


def has_filter(owner: Json) -> bool:
    return bool((owner.get("filter") or {}).get("where_filters"))


def enclosed(expression: str) -> str:
    """It may end in a comment."""
    return f"({expression}\n)"
