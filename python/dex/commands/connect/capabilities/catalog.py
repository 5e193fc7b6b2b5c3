"""Reading relations and their columns without a scan."""

from dex.commands.connect.capability import Capability, require
from dex.commands.connect.scratch import ORDER_COLUMNS, Scratch
from dex.operations.connect import change_scratch, open_survey_with_metadata


def read_catalog(scratch: Scratch) -> None:
    view = f"{scratch.sql}.orders_view"
    change_scratch(scratch.session, scratch.survey, f"create view {view} as select * from {scratch.orders}")

    for name, kind in [("orders", "table"), ("orders_view", "view")]:
        relation = scratch.relation(name)
        columns = [column.lower() for column in relation["columns"]]
        require(relation["type"] == kind, f"The catalog calls a {kind} a {relation['type']}.")
        require(columns == list(ORDER_COLUMNS), f"The catalog gives a {kind} the columns {', '.join(columns)}.")
        require(not relation["unreadable"], f"The catalog says that dex may not read its own {kind}.")
    # A warehouse need not know row estimates or definitions, but it must take the statements that ask for them.
    open_survey_with_metadata(scratch.session, scratch.options)


CATALOG = Capability(
    name="catalog",
    tries="List a table, a view and their columns",
    limits=["`dex maintain`", "`dex explore`", "`dex diff`", "`dex review`", "`dex mart`", "`dex transform`"],
    statements=2,
    run=read_catalog,
)
