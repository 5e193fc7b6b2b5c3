"""Names and text that need quoting. The macros write them, and Python's own quoting must find them again."""

from dex.commands.connect.capability import Capability, require
from dex.commands.connect.scratch import Scratch
from dex.dbt_bridge.queries import select
from dex.operations.survey import Family

# Every warehouse takes these names if they are quoted. Not every one takes a space.
TABLE = "Select"
COLUMNS: dict[str, Family] = {"order": "integer", "MixedCase": "text"}
AWKWARD_TEXT = 'it\'s "100%" a\\b; -- né'
ROWS = [("1", AWKWARD_TEXT), ("2", "plain")]


def quote_and_read(scratch: Scratch) -> None:
    session, warehouse = scratch.session, scratch.session.warehouse
    scratch.table(TABLE, COLUMNS, ROWS)
    relation = scratch.relation(TABLE)

    number, text = map(warehouse.quote, relation["columns"])
    sql = f"select {number}, {text} from {relation['sql']} where {text} = {warehouse.literal(AWKWARD_TEXT)}"
    found = select(session, sql, len(ROWS), session.project.config.query.timeout_seconds).rows
    require(found, "A text with quotes and a backslash is not found by its own literal.")
    require(found == [(1, AWKWARD_TEXT)], "A quoted column does not give the value that dex wrote.")


QUOTING = Capability(
    name="quoting",
    tries="Query reserved names and awkward text",
    limits=["`dex explore query`", "`dex maintain explain`", "`dex mart plan`", "`dex transform plan`"],
    statements=2,
    run=quote_and_read,
)
