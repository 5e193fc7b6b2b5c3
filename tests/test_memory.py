"""DuckDB runs in dex's process, and would keep every table that it has read."""

import pytest

from dex.base.location import Options, find_project
from dex.operations.calls import fetch_rows
from dex.operations.memory import MOST_CACHED_BYTES, trim_cache
from dex.operations.session import open_session

# Hashes do not compress.
ROWS = MOST_CACHED_BYTES // 7
CACHED = "select memory_usage_bytes from duckdb_memory() where tag = 'BASE_TABLE'"


@pytest.fixture(scope="module")
def large(sandbox):
    project = sandbox("large")
    project.sql(f"create table hashes as select hash(i) as h from range({ROWS}) as r (i)")
    project.write_profile(limited={"settings": {"memory_limit": "1GB"}})
    return project


def cached_after_reading(session):
    fetch_rows(session, "select sum(h) from hashes")
    return fetch_rows(session, CACHED)[0][0]


def test_the_cache_is_given_back_and_no_limit_stays(large):
    with open_session(find_project(Options(project_dir=large.root))) as session:
        session.connect()
        fetch_rows(session, "create temporary table scratch as select 1 as kept")
        assert cached_after_reading(session) > MOST_CACHED_BYTES
        trim_cache(session)
        assert fetch_rows(session, CACHED)[0][0] < MOST_CACHED_BYTES / 2
        assert cached_after_reading(session) > MOST_CACHED_BYTES
        assert fetch_rows(session, "select kept from scratch")[0][0] == 1


def test_a_profile_s_own_limit_is_left_alone(large):
    with open_session(find_project(Options(project_dir=large.root, target="limited"))) as session:
        session.connect()
        cached = cached_after_reading(session)
        trim_cache(session)
        assert fetch_rows(session, CACHED)[0][0] >= cached > MOST_CACHED_BYTES
        assert fetch_rows(session, "select current_setting('memory_limit')")[0][0] == "953.6 MiB"
