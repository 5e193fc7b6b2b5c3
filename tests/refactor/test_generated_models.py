"""On generated models: any planned rename, removal or placement builds, and leaves every other value as it was."""

import random
from collections import Counter

import duckdb
import pytest

from dex import DexError

COLUMNS = ["id", "k", "q", "r"]
RAW = """
    create schema raw;
    create table raw.t as select i as id, i % 3 as k, (i * 7) % 13 as q, i % 2 as r from range(12) as n (i)
"""
# Each gives the columns of COLUMNS, and the same rows at every build. `{items}` lists them in any order.
PARENTS = [
    "select {items} from {table}",
    "select distinct {items} from {table}",
    "select distinct on (k) {items} from {table} order by k, q",
    "select distinct on (2) id, k, q, r from {table} order by 2, 3",
    "select {items} from {table} order by 1, 2, 3, 4 limit 5",
    "select {items} from {table} qualify row_number() over (partition by k order by q) = 1",
    "select k, r, min(id) as id, sum(q) as q from {table} group by 1, 2",
    "select min(id) as id, k, r, sum(q) as q from {table} group by all",
    "select id, k, q + 1 as r, -q as q from {table} order by q limit 4",
    "select {items} from {table} union select {items} from {table} where k = 1",
    "with inner_rows as (select {items} from {table}) select {items} from inner_rows",
    "with inner_rows as (select distinct on (k) {items} from {table} order by k, q) select * from inner_rows",
]
CHILDREN = [
    "select * from {table}",
    "select {one} from {table}",
    "select distinct * from {table}",
    "select {one}, count(*) as n from {table} group by all",
    "select * from {table} order by all limit 2",
    "select to_json(p)::text as whole from {table} as p",
    "select a from {table} as p (a, b)",
    "select * from {table} union all select * from {table}",
]


def generated_files(chance, count):
    """Pairs of models: `parent_<n>` reads the source, and `child_<n>` reads that."""
    files = {"models/sources.yml": "sources: [{name: raw, tables: [{name: t}]}]"}
    for number, shape in enumerate(chance.sample(PARENTS, count)):
        items = chance.choice([", ", ",\n    ", "\n    , ", ", -- a, b\n    "]).join(chance.sample(COLUMNS, 4))
        files[f"models/parent_{number}.sql"] = shape.format(items=items, table="{{ source('raw', 't') }}")
        parent = f"{{{{ ref('parent_{number}') }}}}"
        files[f"models/child_{number}.sql"] = chance.choice(CHILDREN).format(one=chance.choice(COLUMNS), table=parent)
    return files


def contents(project):
    """Builds the project, and gives each model's rows as dicts."""
    models = [one.node.name for one in project.dbt("run").result]
    with duckdb.connect(project.database) as connection:
        results = {name: connection.sql(f"from analytics.{name}") for name in models}
        return {
            name: [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]
            for name, result in results.items()
        }


def values(rows, columns):
    return Counter(tuple(row[name] for name in columns) for row in rows)


def plan_an_edit(project, kind, number, column):
    if kind == "rename":
        project.dex.rename("column", f"parent_{number}.{column}", "fresh")
    elif kind == "remove":
        project.dex.remove("column", f"parent_{number}.{column}")
    elif not project.dex.place("fresh", [f"parent_{number}"], f"{column} + 1").data["plan_id"]:
        raise DexError("request", "No plan was stored.")


def assert_kept(before, after, kind, number, column):
    for name, rows in before.items():
        old, new = list(rows[0]), list(after[name][0])
        if name not in (f"parent_{number}", f"child_{number}") or (name.startswith("child") and old == new):
            assert values(after[name], new) == values(rows, old), name
        elif kind == "rename":
            assert new == ["fresh" if one == column else one for one in old], name
            assert values(after[name], new) == values(rows, old), name
        elif kind == "remove":
            assert new == [one for one in old if one != column], name
            assert values(after[name], new) == values(rows, new), name
        else:
            assert values(after[name], old) == values(rows, old), name
            assert all(row["fresh"] == row[column] + 1 for row in after[name]), name


def planned_edits(project, seed, count):
    """Tries one edit on each pair of models, and returns the kinds of those that were planned."""
    chance = random.Random(seed)
    for path, text in generated_files(chance, count).items():
        project.write(path, text)
    project.sql(RAW)
    before, planned = contents(project), []
    for number in range(count):
        kind, column = ("remove", "place", "rename")[number % 3], chance.choice(COLUMNS)
        try:
            plan_an_edit(project, kind, number, column)
        except DexError as refused:
            assert refused.reason in ("request", "guard"), refused
            continue
        project.dex.apply()
        after = contents(project)
        assert_kept(before, after, kind, number, column)
        before = after
        planned.append(kind)
    return planned


@pytest.mark.exhaustive
def test_a_planned_edit_keeps_every_other_value(sandbox):
    assert set(planned_edits(sandbox("generated"), seed=16961, count=3)) == {"remove", "place", "rename"}


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(100, 110))
def test_on_every_shape_of_model(sandbox, seed):
    assert planned_edits(sandbox("generated"), seed, count=len(PARENTS))
