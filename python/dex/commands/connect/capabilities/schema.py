"""Making the scratch schema, and dropping it, as a review does."""

from dex.commands.connect.capability import Capability, require
from dex.commands.connect.scratch import ORDER_COLUMNS, ORDERS, Scratch
from dex.operations.review import create_table


def make_schema(scratch: Scratch) -> None:
    scratch.create()
    table = f"{scratch.sql}.reviewed"
    create_table(scratch.session, scratch.survey, table, scratch.select_of(ORDER_COLUMNS, ORDERS))
    scratch.session.disconnect()
    rows = scratch.count_rows(table)
    require(rows == len(ORDERS), f"A new connection finds {rows} of the table's {len(ORDERS)} rows.")


def drop_schema(scratch: Scratch) -> None:
    scratch.require_schema()
    scratch.drop()
    scratch.session.disconnect()
    require(not scratch.relations(), f"The schema {scratch.schema} still has relations. Drop it yourself.")


SCRATCH_SCHEMA = Capability(
    name="scratch schema",
    tries="Make a schema, and a table in it",
    limits=["`dex review`", "the first snapshot with `store: table`"],
    statements=2,
    run=make_schema,
)
CLEAN_UP = Capability(
    name="clean-up",
    tries="Drop the schema with all that it holds",
    limits=["`dex review`", "`dex transform test --mutate`"],
    statements=0,
    run=drop_schema,
)
