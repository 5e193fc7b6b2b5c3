"""One project with many faults at once, each in a table of its own, checked and explained once."""

import pytest

from tests.review.branches import git

ODD_CHANNEL = "it's | {{ odd }} \\ %s"
FAULT_DAY = "2024-03-02"
IS_NEW = f"sold_at >= '{FAULT_DAY}'"
# Text is hashed, since hash(n, 1) and hash(n, 2) move together and would tie one column to another.
SALES = f"""
    select
      n as id,
      1 + (hash(n || 'store') % 40)::int as store_id,
      ['web', 'app', 'shop', $${ODD_CHANNEL}$$][1 + (hash(n || 'channel') % 4)::int] as channel,
      ['card', 'cash', 'gift'][1 + (hash(n || 'tender') % 3)::int] as tender,
      'clerk' || hash(n || 'clerk') % 3 || '@example.com' as handler,
      20.0 + hash(n || 'amount') % 30 as amount,
      timestamp '2024-01-01' + to_minutes(6 * n) as sold_at
    from range(64 * 240) as numbers (n)
"""
NULLED = "update {t} set amount = null where " + IS_NEW
FAULTS = {
    "single": f"{NULLED} and channel = $${ODD_CHANNEL}$$",
    "pair": f"{NULLED} and channel = 'app' and tender = 'cash'",
    "parent": f"{NULLED} and store_id in (select id from raw.stores where region = 'north')",
    "even": f"{NULLED} and hash(id) % 3 = 0",
    "personal": f"{NULLED} and handler = 'clerk1@example.com'",
    "personal_parent": f"{NULLED} and store_id in (select id from raw.stores where last_name = 'A')",
    "scaled": f"update {{t}} set amount = amount * 100 where {IS_NEW} and tender = 'gift'",
    "repeated": "insert into {t} from {t} where sold_at::date = '2024-02-10' and tender = 'card'",
    "halved": f"delete from {{t}} where {IS_NEW} and channel in ('web', 'app') and tender <> 'gift'",
}
TO_STORES = {"relationships": {"arguments": {"to": "source('raw', 'stores')", "field": "id"}}}
TABLES = [{"name": name, "columns": [{"name": "store_id", "data_tests": [TO_STORES]}]} for name in FAULTS]
MODELS = {
    "stg_single": "select id, channel, amount as price, sold_at from {{ source('raw', 'single') }}",
    "kept": "select id, channel, sold_at from {{ source('raw', 'even') }} where {{ wanted() }}",
}


@pytest.fixture(scope="package")
def incident(sandbox):
    project = sandbox("incident")
    project.write("dbt_project.yml", {"name": "incident", "profile": "incident"})
    project.write_profile()
    project.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [*TABLES, {"name": "stores"}]}]})
    project.write("macros/wanted.sql", "{% macro wanted() %} true {% endmacro %}")
    project.write(".gitignore", "*.duckdb\ntarget\nlogs\n")
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", sql)
    project.sql(
        "create schema raw; create table raw.stores as select n::int as id,"
        " ['north', 'south', 'east', 'west'][1 + n % 4] as region, ['A', 'B', 'C'][1 + n % 3] as last_name"
        " from range(1, 41) as numbers (n);"
        + "".join(f"create table raw.{name} as from ({SALES}) where sold_at < '2024-02-28';" for name in FAULTS)
    )
    project.dbt("run")
    project.dex.snapshot()
    git(project, "init", "-q", "-b", "main")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Take a baseline")

    for name, fault in FAULTS.items():
        project.sql(f"create or replace table raw.{name} as {SALES}; {fault.replace('{t}', f'raw.{name}')}")
    project.edit("macros/wanted.sql", "true", "channel <> 'shop'")
    git(project, "commit", "-qam", "Leave out the shop")
    project.write("models/notes.md", "Nothing that a model reads.")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Add notes")
    project.dbt("run", "--select", "kept")
    return project


@pytest.fixture(scope="package")
def report(incident):
    return incident.dex.check(explain=True)
