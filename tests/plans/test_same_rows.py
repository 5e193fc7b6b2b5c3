"""A draft that promises the same rows is held to it: by its trees, and else by its data."""

import pytest

from dex import Dex, DexError
from dex.base.location import find_project
from dex.editing.draft import Draft
from dex.editing.propose import SameRows, propose
from dex.editing.row_inputs import may_change_rows
from dex.operations.session import open_session
from dex.sql.catalog import Catalog
from dex.sql.fingerprints import fingerprints_of
from dex.sql.resolve import resolve
from tests.support.projects import MAY_SCAN

# Each is compared with itself over a table that has gained the column `x`, and with `{x}` written out.
SETTLED = [
    "select a, {x} b from t where a > 1",
    "select * from t",
    "with c as (select * from t) select a, sum(b) as b from c group by 1",
    "select a, b from t union all select b, a from t",
    "select * from t union all select * from t",
    "select a, sum(b) as b, {sum} count(*) as n from t group by all",
    "select distinct on (a) {x} a, b from t order by a, b",
    "select distinct a from (select {x} a from t) as s",
    "select a, {x} b from t order by 1 limit 3",
    "select a from t where exists (select * from u where u.a = t.a)",
]
UNSETTLED = [
    "select distinct {x} a from t",
    "select distinct * from t",
    "select a, {x} count(*) as n from t group by all",
    "select {x} a, b from t order by 1 limit 3",
    "select distinct on (1) {x} a, b from t",
    "select {x} a, b, count(*) as n from t group by rollup (1, 2)",
    "select a from (select * from t union select * from t) as s",
    "select a from (select * from t except select * from t where a = 1) as s",
    "select {x} a from t union all select {x} b from t order by 1 limit 1",
    "select {sum} 1 as one from t",
    "select {unnest} a from t",
    "select to_json(t) as whole from t",
    "select a from t natural join u",
    "select a, (select max(x) from t) as m from u",
    "select c from (select {x} a from t) as s (c)",
    "select p.a from t pivot (sum(b) for a in (1, 2)) as p",
]


def is_settled(sql):
    def fingerprints(columns, **items):
        catalog = Catalog({"t": columns, "u": ["a", "x"]})
        return fingerprints_of(resolve(sql.format(**items), "duckdb", catalog))

    old = fingerprints(["a", "b"], x="", sum="", unnest="")
    new = fingerprints(["x", "a", "b"], x="x,", sum="sum(x) as x,", unnest="unnest([1, 2]) as x,")
    return old.rows == new.rows and all(new.columns[name] == value for name, value in old.columns.items())


@pytest.mark.parametrize("sql", SETTLED + UNSETTLED)
def test_trees_settle_a_new_column_only_where_nothing_depends_on_it(sql):
    assert is_settled(sql) == (sql in SETTLED)


MODELS = {
    "base": "select id, k, q, cast(q as float8) / 7 as share from raw.t",
    "kinds": "select distinct k from {{ ref('base') }}",
    "total": "select sum(share) as share, '{{ run_started_at }}' as made_at from {{ ref('base') }}",
    "whole": "select distinct * from {{ ref('base') }}",
    "noisy": "select distinct k, random() as r from raw.t",
}


@pytest.fixture(scope="module")
def project(sandbox, warehouse):
    project = sandbox("promises", warehouse)
    project.sql("""
        create schema raw;
        create table raw.t as select n as id, n % 3 as k, n % 2 as q from generate_series(1, 12) as s (n)
    """)
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", "{{ config(materialized='table') }}" + sql)
    project.dbt("run")
    # The built tables are stale, which must not pass for a change.
    project.sql("insert into raw.t values (13, 1, 1)")
    return project


def proposed(project, model, old, new, may_scan=True, **promise):
    path = f"models/{model}.sql"
    draft = Draft(project.root, {path: (project.root / path).read_text().replace(old, new, 1)})
    options = Dex(project.root, **(MAY_SCAN if may_scan else {}))._options
    with open_session(find_project(options)) as session:
        return propose(session, draft, "A change", SameRows(**promise))


def test_the_data_settles_what_the_trees_cannot(project):
    plan = proposed(project, "base", "id,", "id, k + 1 as x,", added_columns=["x"])
    assert plan.data["same_rows"] == {"by_sql": ["base", "kinds", "total"], "by_data": ["whole"], "unchecked": {}}
    assert plan.data["plan_id"]


def test_a_broken_promise_is_refused_and_names_the_model(project):
    with pytest.raises(DexError, match=r"whole\.sql: whole would have other rows: 7 go and 0 come"):
        proposed(project, "base", "id, ", "", removed_columns=["id"])
    with pytest.raises(DexError, match="kinds would gain or lose `q`"):
        proposed(project, "kinds", "distinct k", "distinct k, q", added_columns=["x"])


def test_a_promise_that_could_not_be_checked_says_so(project):
    plan = proposed(project, "noisy", "distinct k", "distinct k, q", may_scan=False, added_columns=["q"])
    reason = {"duckdb": "other rows each time", "postgres": "needs --confirm"}[project.warehouse]
    assert reason in plan.data["suppressed"]["the rows of noisy"]
    assert any("could not check that noisy keeps its rows" in warning for warning in plan.warnings)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("models/a.yml", "models: [{name: a, columns: [{name: id, data_tests: [unique]}]}]", False),
        ("models/a.yml", "metrics: [{name: m}]", False),
        ("tests/a.sql", "select 1", False),
        ("models/a.yml", "models: [{name: a, config: {alias: b}}]", True),
        ("models/a.yml", "sources: [{name: s, tables: [{name: t}]}]", True),
        ("macros/a.sql", "", True),
    ],
)
def test_only_a_draft_that_can_change_rows_is_compiled(tmp_path, path, text, expected):
    (tmp_path / "dbt_project.yml").write_text("name: p")
    assert may_change_rows(Draft(tmp_path, {path: text})) == expected
