"""The fakesnow emulator, on DuckDB, behind those of Snowflake's rules that it lacks."""

import json
import os
import re
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from tests.engines.doubles.vendor import ByDesign, Vendor
from tests.support.postgres import free_port

LONGEST_LIMIT_SECONDS = 604_800
TIMEOUT = "statement_timeout_in_seconds"
NOTHING = "select 1"
# The emulator keeps no collations, so any column may have one.
PATTERN_ON_A_COLUMN = r"regexp_instr\((?!collate\()"
# https://docs.snowflake.com/en/sql-reference/reserved-keywords, less those that DuckDB refuses too.
RESERVED_ALIAS = (
    r"(?i)\bas (account|connect|current|following|increment|minus|of|regexp|rlike|rows?|sample|start|trigger|values)\b"
)
WRITE = r"(?is)\s*(?:insert into|delete from|update|create (?:or replace )?\s*(?:transient )?\s*table)\s+([\w.\"]+)"
LAST_ALTERED = "cast(last_altered as varchar)"
BYTES_A_TABLE = 2**20
TABLE = r'(?i)\b(?:from|join)\s+(?:"?\w+"?\.)?"?(\w+)"?\."?(\w+)'


class Snowflake(Vendor):
    """`woken` has the catalog reads that need a running warehouse."""

    def __init__(self):
        super().__init__()
        self.woken, self._writes = [], Counter()

    def ruled(self, link, sql):
        """What the emulator is to run in this statement's place."""
        self.sent.append(sql)
        if found := re.search(rf"alter session set {TIMEOUT} = (\d+)", sql):
            assert 0 < int(found[1]) <= LONGEST_LIMIT_SECONDS, "That is no limit, or is out of range."
            link.limit = int(found[1])
            return NOTHING
        if f"alter session unset {TIMEOUT}" in sql:
            link.limit = None
            return NOTHING
        if f"show parameters like '{TIMEOUT}'" in sql:
            return f"select upper('{TIMEOUT}') as key, '{link.limit or 172_800}' as value"
        if "system$cancel_all_queries" in sql:
            for other in self.links:
                other.cancelled.set()
            return NOTHING

        assert not re.search(PATTERN_ON_A_COLUMN, sql), "Function REGEXP_INSTR does not support collation"
        assert not re.search(RESERVED_ALIAS, sql), "SQL compilation error: a reserved word"
        if "information_schema" in sql.lower():
            assert re.search(r"(?i)\.?table_schema (=|ilike) '", sql), "Information schema query returned too much data"
            self.woken.append(sql)
            return sql.replace(LAST_ALTERED, self.change_time_sql())

        tables = {f"{schema}.{name}".lower() for schema, name in re.findall(TABLE, sql)}
        if sql.lstrip().startswith("explain using json"):
            return f"select '{json.dumps({'GlobalStats': {'bytesAssigned': len(tables) * BYTES_A_TABLE}})}'"
        if written := re.match(WRITE, sql):
            self._writes[written[1].rpartition(".")[2].strip('"').upper().removesuffix("__DBT_TMP")] += 1
        if not re.match(r"(?i)\s*(show|create (or replace )?\s*view)", sql):
            self.scan(link, sql, tables)
        return sql

    def change_time_sql(self):
        """The emulator keeps no times of change, so a count of writes stands for one."""
        cases = " ".join(f"when '{name}' then '{count}'" for name, count in self._writes.items())
        return f"case upper(table_name) {cases} end"


@contextmanager
def start():
    # Without this, the connector asks cloud metadata services where it runs.
    os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
    import fakesnow
    from snowflake import connector
    from snowflake.connector.cursor import SnowflakeCursor

    vendor, connect, execute = Snowflake(), connector.connect, SnowflakeCursor.execute

    def connect_linked(**settings):
        tag = settings.get("session_parameters", {}).get("QUERY_TAG")
        connection = connect(**settings)
        connection.link = vendor.link(tag=tag)
        return connection

    def execute_ruled(cursor, sql, *more, **options):
        try:
            ruled = vendor.ruled(cursor.connection.link, sql)
        except (ByDesign, AssertionError) as error:
            if isinstance(error, AssertionError):
                vendor.refused.append((str(error), sql))
            raise connector.ProgrammingError(str(error)) from None
        return execute(cursor, ruled, *more, **options)

    with fakesnow.server(port=free_port()) as given:
        with connect(**given) as connection:
            connection.cursor().execute("create database if not exists engine")
        place = {key: given[key] for key in ("account", "user", "password", "port", "protocol")}
        with (
            patch.object(connector, "connect", connect_linked),
            patch.object(SnowflakeCursor, "execute", execute_ruled),
        ):
            yield vendor, {"type": "snowflake", "host": "127.0.0.1", "database": "engine", **place}
