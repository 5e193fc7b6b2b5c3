"""`dex explore semantic query` and `values`. Both go through the gate and the firewall."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dex.base.extras import require_extra
from dex.base.location import Project
from dex.commands.semantic.listing import require_known
from dex.envelope import Envelope
from dex.errors import DexError
from dex.project.explorer import Explorer, exploring
from dex.project.guarded_query import GuardedQueryRunner
from dex.project.semantic_layers.dbt_models import semantic_models
from dex.project.semantic_layers.documents import read_layer
from dex.sql.names import sql_name

if TYPE_CHECKING:
    from dex.project.semantic_layers.engine import Engine


def query_metrics(
    project: Project,
    metrics: Sequence[str],
    group_by: Sequence[str],
    where: Sequence[str],
    order_by: Sequence[str],
    grain: str | None,
    limit: int | None,
) -> Envelope:
    if (vendor := project.config.semantic.chosen) != "dbt":
        raise DexError(
            "request", f"Only dbt's metrics can be queried, and this layer is {vendor}. `dex explore query` runs SQL."
        )
    if not metrics:
        raise DexError("request", "Give at least one metric. `dex explore semantic list` has them.")
    require_extra("semantic")
    from dex.project.semantic_layers.engine import Engine, Request

    with exploring(project) as explorer:
        manifest = explorer.session.manifest
        known = [one.name for one in manifest.metrics.values()]
        saved = [one.name for one in manifest.saved_queries.values()]
        is_saved = len(metrics) == 1 and metrics[0] in saved and metrics[0] not in known
        require_known("metric", [] if is_saved else metrics, known)
        engine = Engine(explorer.session)
        if is_saved and (group_by or grain):
            raise DexError("request", "A saved query has its own grouping.")
        if is_saved:
            request = Request(where=where, order_by=order_by, limit=limit, saved_query=metrics[0])
            sql = engine.sql(request)
        else:
            grouping = spelt_out(engine, metrics, group_by, grain)
            spelt = dict(zip(group_by, grouping[len(grouping) - len(group_by) :], strict=True))
            order = [order_key(one, spelt) for one in order_by]
            request, sql = engine.whole(Request(metrics, grouping, where, order or grouping, limit))
        return answer(explorer, sql, {"metrics": list(metrics), "group_by": list(request.group_by)})


def order_key(given: str, full_names: dict[str, str]) -> str:
    """The full name to order by, with the `-` that asks for descending order kept."""
    sign = "-" if given.startswith("-") else ""
    name = given.lstrip("-")
    return sign + full_names.get(name, name)


def spelt_out(engine: "Engine", metrics: Sequence[str], group_by: Sequence[str], grain: str | None) -> list[str]:
    """Each name with its entity in front, and each time with the grain. A grain alone groups by `metric_time`."""
    from dex.project.semantic_layers.engine import GRAINS, full_name

    if grain and grain not in GRAINS:
        raise DexError("request", f"`{grain}` is not a grain. Give one of {', '.join(GRAINS)}.")
    elements = {full_name(one): one for one in engine.group_bys(metrics)}
    times = {name for name, one in elements.items() if one.type.value == "time"}
    names = []
    for given in group_by:
        alike = [given] if given in elements else [name for name in elements if name.endswith(f"__{given}")]
        nearest = [name for name in alike if name.count("__") == min(one.count("__") for one in alike)]
        if len(nearest) > 1:
            raise DexError("request", f"`{given}` may be {' or '.join(sorted(nearest))}. Give one of those.")
        require_known("dimension of these metrics", [] if nearest or "__" in given else [given], list(elements))
        names.append(nearest[0] if nearest else given)
    if grain and not times & set(names):
        names.insert(0, "metric_time")
    return [f"{name}__{grain}" if grain and name in times else name for name in names]


def dimension_values(project: Project, dimension: str, limit: int | None) -> Envelope:
    vendor = project.config.semantic.chosen
    with exploring(project) as explorer:
        # name: (the expression, the relation with its alias)
        known: dict[str, tuple[str, str]] = {}
        if vendor == "dbt":
            for model in semantic_models(explorer.session.manifest):
                own_entities = [one.name for one in model.entities if one.type.value != "foreign"]
                keys = own_entities or [str(model.primary_entity)]
                for one in [*model.dimensions, *model.entities]:
                    names = [f"{model.name}.{one.name}", *(f"{key}__{one.name}" for key in keys)]
                    known |= dict.fromkeys(names, (str(one.expr or one.name), model.node_relation.relation_name))
        else:
            schema = explorer.session.adapter.config.credentials.schema
            dialect = explorer.session.warehouse.dialect
            for dataset in (one for one in read_layer(project, vendor).datasets if one.relation):
                parts = [schema, *dataset.relation] if len(dataset.relation) == 1 else dataset.relation
                table = ".".join(sql_name(part, dialect) for part in parts)
                alias = sql_name(dataset.name.rpartition(".")[2], dialect)
                known |= {f"{dataset.name}.{one.name}": (one.expr, f"{table} as {alias}") for one in dataset.fields}
        wanted = "__".join(dimension.split("__")[-2:])
        found = [wanted] if wanted in known else [name for name in known if name.endswith(f".{dimension}")]
        if len(found) > 1:
            raise DexError("request", f"`{dimension}` may be {' or '.join(sorted(found))}. Give one of those.")
        require_known("dimension", [] if found else [dimension], list(known))
        expression, relation = known[found[0]]
        sql = f"select distinct {expression} as value from {relation} order by 1" + (f" limit {limit}" if limit else "")
        envelope = answer(explorer, sql, {"dimension": found[0]})
        envelope.data["values"] = [row[0] for row in envelope.data.get("cells", [])]
        return envelope


def answer(explorer: Explorer, sql: str, asked: dict[str, object]) -> Envelope:
    runner = GuardedQueryRunner(explorer)
    envelope = explorer.envelope(runner.answer(sql)) if runner.may_run([sql]) else explorer.ask_to_scan()
    envelope.data |= asked | {"sql": sql}
    return envelope
