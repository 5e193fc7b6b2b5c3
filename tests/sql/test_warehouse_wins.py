"""A plan is not refused for SQL that dex misreads and the warehouse accepts."""

import pytest

from dex.errors import DexError

# DuckDB spreads a struct into a column for each member, which no reader can know without its type.
SPREAD = "select id, a from (select id, unnest(parts) from {{ ref('base') }})"
INCREMENT = "{% if is_incremental() %} where a > (select max(a) from {{ this }}) {% endif %}"
CONTRACT = """
models:
  - name: promised
    config: {materialized: table, contract: {enforced: true}}
    columns: [{name: a, data_type: int}]
"""


@pytest.fixture(scope="module")
def lab(sandbox):
    lab = sandbox("misread")
    lab.write("models/base.sql", "select 1 as id, {'a': 1} as parts, [7, 8] as tags")
    lab.write("models/growing.sql", "{{ config(materialized='incremental') }} select 1 as id, 1 as a")
    lab.dbt("run")
    return lab


def plan(lab, files):
    return lab.dex.plan("Try it", {"edits": [{"path": path, "content": text} for path, text in files.items()]})


def test_what_the_warehouse_accepts_is_planned(lab):
    files = {
        "models/numbered.sql": "select id, n from {{ ref('base') }}, unnest(tags) with ordinality as u (tag, n)",
        "models/spread.sql": SPREAD,
        "models/growing.sql": "{{ config(materialized='incremental') }}" + SPREAD + INCREMENT,
        "models/promised.sql": "select unnest(parts) from {{ ref('base') }}",
        "models/promised.yml": CONTRACT,
        "tests/no_zero.sql": SPREAD + " where a = 0",
    }
    report = plan(lab, files)
    assert report.status == "ok", report.errors


@pytest.mark.parametrize("path", ["models/wrong.sql", "tests/wrong.sql"])
def test_what_both_reject_is_refused(lab, path):
    with pytest.raises(DexError, match="reads `b`"):
        plan(lab, {path: SPREAD.replace("id, a", "id, b")})
