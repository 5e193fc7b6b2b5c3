"""A mutant that the warehouse rejects tests nothing, so each kind must run."""

import duckdb
import pytest

from dex.sql.mutants import Mutable

LATEST = "row_number() over (partition by id order by loaded_at desc)"
DEDUPLICATIONS = [
    f"select id, n from t qualify {LATEST} = 1",
    f"select id, n from t qualify ({LATEST} = 1)",
    f"select id, n from t qualify {LATEST} = 1 and n > 0",
    f"select id, n, {LATEST} as rn from t qualify rn = 1",
    f"with ranked as (select *, {LATEST} as rn from t) select id, n from ranked where rn = 1",
    "select distinct on (id) id, n from t order by id, loaded_at desc",
]
TIME_ARITHMETIC = [
    "select loaded_at + n * interval 1 month from t",
    "select interval 1 day + loaded_at from t",
    "select current_date - cast(loaded_at as date) from t",
    "select max(loaded_at) - min(loaded_at) from t",
    "select loaded_at - lag(loaded_at) over (order by n) from t",
]


@pytest.fixture(scope="module")
def rows_of():
    with duckdb.connect() as connection:
        connection.execute(
            "create table t as select * from (values (1, 1, timestamp '2024-01-01'), (1, 2, timestamp '2024-01-02'),"
            " (2, 3, timestamp '2024-01-05')) as v (id, n, loaded_at)"
        )
        yield lambda sql: connection.execute(sql).fetchall()


@pytest.mark.parametrize("sql", DEDUPLICATIONS)
def test_a_dropped_deduplication_lets_the_repeats_in(rows_of, sql):
    model = Mutable(sql, "duckdb")
    counts = {(place[1], len(rows_of(model.sql(place)))) for place in model.sites}
    assert counts & {("predicate_dropped", 3), ("distinct", 3)}
    assert len(rows_of(model.sql(None))) == 2


@pytest.mark.parametrize("sql", TIME_ARITHMETIC)
def test_arithmetic_on_times_is_mutated_into_sql_that_runs(rows_of, sql):
    model = Mutable(sql, "duckdb")
    results = [rows_of(model.sql(place)) for place in model.sites if place[1] == "arithmetic"]
    assert results
    assert rows_of(sql) not in results


@pytest.mark.parametrize(
    "call", ["percentile_cont(0.95) within group (order by n)", "quantile_disc(n, [0, 1])", "approx_quantile(n, 0.9)"]
)
def test_a_percentile_stays_in_its_range(rows_of, call):
    model = Mutable(f"select {call} from t", "duckdb")
    results = [rows_of(model.sql(place)) for place in model.sites if place[1] == "constant"]
    assert results
    assert rows_of(model.sql(None)) not in results
