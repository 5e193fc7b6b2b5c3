"""Each metric's overall value, with MetricFlow and without."""

from dataclasses import replace

import pytest
from dbt.artifacts.resources import MetricAggregationParams

from dex.base.location import Options, find_project
from dex.operations.session import open_session
from dex.project.metric_sql import MetricSql

SALES = """
    select * from (values
        (1, date '2024-01-01', 10, true), (2, date '2024-01-02', 10, false),
        (3, date '2024-01-02', null, true), (4, date '2024-01-03', 45, true)
    ) as v (id, sold_on, amount, is_paid)
"""
MEASURES = {
    **{agg: {"agg": agg, "expr": "Amount"} for agg in ("sum", "min", "max", "average", "count", "count_distinct")},
    "median": {"agg": "median", "expr": "amount"},
    "upper": {"agg": "percentile", "expr": "amount", "agg_params": {"percentile": 0.75}},
    "step": {
        "agg": "percentile",
        "expr": "amount",
        "agg_params": {"percentile": 0.75, "use_discrete_percentile": True},
    },
    "paid": {"agg": "sum_boolean", "expr": "is_paid"},
    "rows": {"agg": "count", "expr": 1},
    "none": {"agg": "sum", "expr": "case when id < 0 then 1 end"},
}
PAID = "{{ Dimension('sale__is_paid') }}"
PLAIN = {
    **{f"m_{name}": ("simple", {"measure": f"of_{name}"}) for name in MEASURES},
    "filled": ("simple", {"measure": {"name": "of_none", "fill_nulls_with": 0, "join_to_timespine": True}}),
    "per_row": ("ratio", {"numerator": "m_sum", "denominator": "m_rows"}),
    "by_zero": ("ratio", {"numerator": "m_sum", "denominator": "filled"}),
    "mixed": ("derived", {"expr": "top * 2 - per_row", "metrics": [{"name": "m_max", "alias": "top"}, "per_row"]}),
}
DAY_BEFORE = {"name": "m_sum", "alias": "earlier", "offset_window": "1 day"}
OTHERS = {
    "paid_total": ("simple", {"measure": {"name": "of_sum", "filter": PAID}}),
    "paid_share": (
        "ratio",
        {"numerator": {"name": "m_rows", "filter": PAID, "alias": "paid_rows"}, "denominator": "m_rows"},
    ),
    "growth": ("derived", {"expr": "m_sum - earlier", "metrics": ["m_sum", DAY_BEFORE]}),
    "so_far": ("cumulative", {"measure": "of_sum", "cumulative_type_params": {"grain_to_date": "month"}}),
}
LAYER = {
    "models": [
        {
            "name": "days",
            "time_spine": {"standard_granularity_column": "date_day"},
            "columns": [{"name": "date_day", "granularity": "day"}],
        }
    ],
    "semantic_models": [
        {
            "name": "sales",
            "model": "ref('sales')",
            "defaults": {"agg_time_dimension": "sold_on"},
            "entities": [{"name": "sale", "type": "primary", "expr": "id"}],
            "dimensions": [
                {"name": "sold_on", "type": "time", "type_params": {"time_granularity": "day"}},
                {"name": "is_paid", "type": "categorical"},
            ],
            "measures": [{"name": f"of_{name}", **measure} for name, measure in MEASURES.items()],
        }
    ],
    "metrics": [
        {"name": name, "label": name, "type": kind, "type_params": parameters}
        for name, (kind, parameters) in (PLAIN | OTHERS).items()
    ],
}


@pytest.fixture(scope="module")
def project(sandbox, warehouse):
    project = sandbox("metrics", warehouse)
    project.write("models/sales.sql", "{{ config(alias='all.sales') }}" + SALES)
    project.write(
        "models/days.sql", "select date '2024-01-01' + cast(n as int) as date_day from generate_series(0, 9) s (n)"
    )
    project.write("models/layer.yml", LAYER)
    project.dbt("run")
    return project


@pytest.fixture(scope="module")
def metrics(project):
    with open_session(find_project(Options(project_dir=project.root, profiles_dir=project.root))) as session:
        metrics = MetricSql(session)
        session.lay_over({"models/layer.yml": None})
        yield metrics


def value(project, select):
    [[number]] = project.sql(select.sql)
    return None if number is None else float(number)


def test_plain_metrics_need_no_metricflow_and_agree_with_it(project, metrics, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("dex.base.extras.find_spec", lambda _: None)
        plain = {name: metrics.select(f"metric.metrics.{name}") for name in PLAIN}
        for name in OTHERS:
            assert "pip install 'dex-dbt[semantic]'" in metrics.select(f"metric.metrics.{name}")
    values = {name: value(project, select) for name, select in plain.items()}
    assert values == {name: value(project, metrics.select_by_metricflow(f"metric.metrics.{name}")) for name in PLAIN}
    assert (values["mixed"], values["by_zero"], values["filled"]) == (90 - 65 / 4, None, 0)
    assert plain["m_sum"].columns_read == {"model.metrics.sales": {"amount"}}


def test_the_rest_are_written_by_metricflow(project, metrics):
    selects = {name: metrics.select(f"metric.metrics.{name}") for name in OTHERS}
    values = {name: value(project, select) for name, select in selects.items()}
    assert values == {"paid_total": 55, "paid_share": 0.75, "growth": 35, "so_far": 65}
    assert selects["growth"].models == ["model.metrics.days", "model.metrics.sales"]
    assert {"amount", "is_paid"} <= selects["paid_total"].columns_read["model.metrics.sales"]
    assert all(metrics.manifest.nodes[id].relation_name in selects["growth"].sql for id in selects["growth"].models)


def test_an_embedded_metric_is_its_own_measure(project, metrics, monkeypatch):
    metric = metrics.manifest.metrics["metric.metrics.m_max"]
    aggregation = MetricAggregationParams.from_dict({"semantic_model": "sales", "agg": "max"})
    embedded = replace(metric.type_params, measure=None, expr="amount + 1", metric_aggregation_params=aggregation)
    monkeypatch.setattr(metric, "type_params", embedded)
    monkeypatch.setattr(metrics.session, "manifest", metrics.manifest)
    assert value(project, MetricSql(metrics.session).select(metric.unique_id)) == 46
