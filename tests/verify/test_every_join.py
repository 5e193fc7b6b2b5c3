"""No join is lost: a fault planted anywhere is found or its join is listed, and the joins counted are the SQL's."""

import duckdb
import pytest

from dex.sql.analysis import analyse
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from tests.verify.generated_joins import FAULTS, generated_model
from tests.verify.model_cases import RAW, TABLES


@pytest.fixture(scope="module")
def catalog():
    with duckdb.connect() as database:
        database.execute(RAW)
        return Catalog({name: database.table(f"raw.{name}").columns for name in TABLES})


def joins_in(sql, catalog, dialect="duckdb"):
    analysis = analyse(resolve(sql, dialect, catalog), None)
    return sorted(analysis["joins"] + analysis["other_joins"], key=lambda join: join["number"])


def plain_sql(model):
    return model.sql.format(**{name: name for name in TABLES})


def test_the_joins_counted_are_those_in_the_sql(catalog):
    for seed in range(10 * len(FAULTS)):
        model = generated_model(seed)
        joins = joins_in(plain_sql(model), catalog)
        assert [join["number"] for join in joins] == list(range(1, model.join_count + 1)), model.sql
        assert all(("sql" in join) != ("unmeasured" in join) for join in joins), model.sql


@pytest.mark.parametrize(
    ("dialect", "clause", "shape"),
    [
        ("spark", "lateral view explode(b.tags) u as tag", "unnest"),
        ("snowflake", ", lateral flatten(input => b.tags) u", "unnest"),
        ("snowflake", ", table(flatten(b.tags)) u", "unnest"),
        ("bigquery", ", unnest(b.tags) as tag", "unnest"),
        ("bigquery", ", unnest(generate_array(1, b.id)) as n", "series"),
        ("postgres", ", jsonb_array_elements(to_jsonb(b.tags)) as u", "unnest"),
        ("snowflake", "asof join rates r match_condition (b.id >= r.since)", None),
        ("clickhouse", "array join b.tags as tag", None),
    ],
)
def test_each_warehouse_s_own_joins_are_counted(catalog, dialect, clause, shape):
    [join] = joins_in(f"select sum(b.total) as t from baskets b {clause}", catalog, dialect)
    assert join.get("shape") == shape
    assert len(join.get("aggregates", [])) == (shape == "unnest")


@pytest.mark.parametrize(
    "seeds", [range(len(FAULTS)), pytest.param(range(100, 100 + 12 * len(FAULTS)), marks=pytest.mark.exhaustive)]
)
def test_a_planted_fault_is_found_or_its_join_is_listed(sandbox, catalog, seeds):
    lab = sandbox("planted")
    lab.sql(RAW)
    lab.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": name} for name in TABLES]}]})
    sources = {name: f"{{{{ source('raw', '{name}') }}}}" for name in TABLES}
    models = {f"m{seed}": generated_model(seed) for seed in seeds}
    for name, model in models.items():
        config = f"{{{{ config(materialized='{model.materialized}') }}}}"
        lab.write(f"models/{name}.sql", config + model.sql.format(**sources))
    lab.dbt("run")
    report = lab.dex.verify()
    assert report.status == "ok", report.errors

    listed = {what.partition(" (to ")[0]: why for what, why in report.data["suppressed"].items()}
    findings = [one for cause in report.findings for one in [cause, *cause["effects"]]]
    assert not [why for why in listed.values() if "could not be" in why or "Unknown" in why]
    for name, model in models.items():
        [planted] = [join for join in joins_in(plain_sql(model), catalog) if "planted" in join["names"]]
        blamed = [one["data"].get("join_keys") for one in findings if one["identifier"].rpartition(".")[2] == name]
        assert f"join {planted['number']} of {name}" in listed or [planted.get("condition")] in blamed, model.sql

    total = sum(model.join_count for model in models.values())
    listed_joins = [what for what in listed if what.startswith("join ")]
    assert report.data["coverage"]["joins"] == {"checked": total - len(listed_joins), "total": total}


def test_the_joins_of_models_that_cannot_be_measured_are_listed_and_counted(sandbox):
    lab = sandbox("unmeasured")
    lab.sql(RAW + "create table raw.codes as select '1' as code")
    joined = "from raw.orders o join raw.orders p on p.id = o.id -- a join\n"
    lab.write("models/sound.sql", f"select o.id {joined}")
    lab.write("models/unbuilt.sql", f"select o.id {joined}")
    lab.write("models/unreadable.sql", f"select o.id {joined} where o.id = (select cast(code as int) from raw.codes)")
    lab.write("models/unknown.sql", f"select columns(lambda name: name = 'id') {joined}")
    lab.dbt("run", "--exclude", "unbuilt")
    lab.sql("update raw.codes set code = 'x'")

    data = lab.dex.verify().data
    assert "unbuilt has no relation" in data["suppressed"]["join 1 of unbuilt (to orders)"]
    assert "was not read" in data["suppressed"]["join 1 of unreadable (to orders)"]
    assert "COLUMNS()" in data["suppressed"]["joins of unknown"]
    assert data["coverage"]["joins"] == {"checked": 1, "total": 4}
    assert lab.dex.verify(scan=False).data["coverage"]["joins"] == {"checked": 0, "total": 4}
    assert lab.install().operation("dex_verify", select="sound").data["coverage"]["joins"] == {"checked": 0, "total": 1}
