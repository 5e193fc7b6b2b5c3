import pytest

from dex import Dex

PEOPLE = """
create schema crm;
create table crm.people as
select
    n as id,
    'zmarkerz' || n || '@example.com' as email,
    'zmarkerz' || n || '@example.org' as contact,
    cast('{"to": "zmarkerz' || n || '@example.net", "plan": "basic"}' as json) as payload,
    7654321000 + n as salary,
    'team ' || n % 3 as team,
    case when n < 3 then 'board' else 'staff' end as rank,
    n % 5 as score
from generate_series(1, 60) as g (n);
create table crm.visits as select n as id, 1 + n % 60 as person_id from generate_series(1, 200) as g (n);
create view crm.handles as select id, split_part(contact, '@', 1) as handle, salary - 1 as points from crm.people;
create view crm.renamed (a, b) as select handle, id from crm.handles;
"""


@pytest.fixture(scope="module")
def crm(sandbox, warehouse):
    """Every personal value in it holds `zmarkerz` or starts with 7654321."""
    project = sandbox("contacts", warehouse)
    project.sql(PEOPLE)
    return project


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A DuckDB file with no project: give it SQL, and get its Dex."""
    import duckdb

    monkeypatch.chdir(tmp_path)

    def make(sql, **options):
        with duckdb.connect(tmp_path / "bare {{db}}.duckdb") as connection:
            connection.execute(sql)
        return Dex(path="bare {{db}}.duckdb", **options)

    return make
