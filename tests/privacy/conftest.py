"""One project in which every personal value is a marker, and none can be found by its shape but `contact`."""

import pytest

MARKERS = ("zmarkerz", "7654321", "1871-")

RAW = """
create schema raw;
create schema hidden;
create table raw.people as
select
    n as id,
    'zmarkerz' || n % 7 as first_name,
    'zmarkerz' || n || '@example.org' as contact,
    76543210 + n as salary,
    date '1871-01-01' + cast(n as integer) as dob,
    'team ' || n % 3 as team,
    n % 5 as score
from generate_series(1, 60) as g (n);
create table raw.notes as
select id, first_name as a, salary as b, salary + 1 as c, dob as d, salary + 2 as later, team from raw.people;
create table raw.shops as select n as id, 'shop ' || n % 4 as title, n * 3 as area from generate_series(1, 60) as g (n);
create table hidden.staff as select * from raw.people;
"""
PEOPLE = "{{ source('raw', 'people') }}"
CARRIES = "select id, upper(first_name) as label, salary + 1 as points, team from "
HARMLESS = "select id, title as label, area as points, title as team from {{ source('raw', 'shops') }}"
MODELS = {
    "deleted": CARRIES + PEOPLE,
    "edited": CARRIES + PEOPLE,
    "bare": CARRIES + "hidden.staff",
    "below": "select * from {{ ref('edited') }}",
    "handles": f"select id, split_part(contact, '@', 1) as label, dob + 1 as points, team from {PEOPLE}",
    "noted": "select id, a as label, b + c as points, d as seen_on, later, team from {{ source('raw', 'notes') }}",
    "agreed": f"with kept as ({CARRIES}{PEOPLE}) select * from kept",
    "shops": HARMLESS,
    "by_name": f"pivot (select team, lower(first_name) as who from {PEOPLE}) on who using count(*) group by team",
    "all_names": "select * exclude (team) from {{ ref('by_name') }}",
    "by_handle": f"pivot (select team, contact[:9] as who from {PEOPLE}) on who using count(*) group by team",
    "by_team": f"pivot {PEOPLE} on team using count(id) group by score",
}
CONTRACT = {"id": "bigint", "label": "text", "points": "bigint", "team": "text"}
DECLARED = [
    {"name": "a", "meta": {"dex": {"pii": "name"}}},
    {"name": "b", "config": {"meta": {"pii": True}}},
    {"name": "c", "meta": {"pii": "financial"}},
    {"name": "d", "config": {"meta": {"dex": {"pii": "birth_date"}}}},
    {"name": "team", "meta": {"pii": "none"}},
]


def write_sources(project, declared):
    tables = [{"name": "people"}, {"name": "shops"}, {"name": "notes", "columns": declared}]
    project.write("models/sources.yml", {"sources": [{"name": "raw", "tables": tables}]})


def declare_later(project):
    write_sources(project, [*DECLARED, {"name": "later", "meta": {"pii": True}}])


def build(project):
    project.sql(RAW)
    project.write("dbt_project.yml", {"name": "marked", "profile": "marked", "models": {"+materialized": "table"}})
    declare_later(project)
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", sql)
    columns = [{"name": name, "data_type": kind} for name, kind in CONTRACT.items()]
    contract = {"name": "agreed", "config": {"contract": {"enforced": True}}, "columns": columns}
    project.write("models/agreed.yml", {"models": [contract]})
    project.install().dbt("run")
    return project


@pytest.fixture
def marked(restored):
    return restored("marked", build, "duckdb")


def leaks(text):
    return [marker for marker in MARKERS if marker in text.lower()]


def stored_leaks(project):
    files = [one for one in (project.root / ".dex").rglob("*") if one.is_file() and one.suffix in (".json", ".jsonl")]
    assert files
    return {one.name: found for one in files if (found := leaks(one.read_text(errors="replace")))}
