"""Keeping a baseline in a table. This one is in the scratch schema."""

import json

from dex.commands.connect.capability import Capability, require
from dex.commands.connect.scratch import Scratch
from dex.operations.connect import read_store, write_store

# Enough for a baseline to be stored in more than one piece.
RECORDS = 1000
OLDER = ['{"generation": "older"}']
NEWER = [json.dumps({"column": f'it\'s "100%" n\u00b0 {number}', "type": "a\\b"}) for number in range(RECORDS)]


def write_and_read(scratch: Scratch) -> None:
    scratch.require_schema()
    session = scratch.session
    write_store(session, scratch.database, scratch.schema, OLDER)
    write_store(session, scratch.database, scratch.schema, NEWER)

    session.disconnect()
    stored = read_store(session, scratch.database, scratch.schema)
    require(stored is not None, "A new connection finds no baseline in the table.")
    require(stored == " ".join(NEWER), "The text that comes back is not the newest that dex stored.")


TABLE_STORE = Capability(
    name="table store",
    tries="Store two baselines, and read the newer",
    limits=["`dex maintain snapshot` and `dex maintain check` with `store: table`"],
    statements=12,
    run=write_and_read,
)
