"""A data test for each claim that only today's counts support, so that a build fails before a total goes wrong."""

from collections.abc import Iterable

from dex.commands.mart.claims import Claim, Columns, OneValue, SameRowCount, Unique
from dex.commands.mart.expressions import qualified, written
from dex.commands.mart.tables import Table
from dex.editing.staging import ascii_name


def claim_tests(model: str, claims: Iterable[Claim], dialect: str) -> dict[str, str]:
    """The SQL of each test, by its name. A model's own test of its grain covers the other kinds of claim."""
    tests: dict[str, str] = {}
    for claim in claims:
        if isinstance(claim, Unique):
            subject = [claim.columns[0].table.name, *(one.name for one in claim.columns), "unique"]
            sql = repeated_keys(claim, dialect)
        elif isinstance(claim, SameRowCount):
            subject = [claim.table.name, "same_rows"]
            sql = other_row_count(claim)
        elif isinstance(claim, OneValue):
            subject = [claim.column.table.name, claim.column.name, "constant"]
            sql = several_values(claim, dialect)
        else:
            continue
        heading = f"-- The totals of {{{{ ref('{model}') }}}} are right only while this finds no row."
        tests[f"{model}_needs_{ascii_name('_'.join(subject))}"] = f"{heading}\n{sql}\n"
    return tests


def repeated_keys(claim: Unique, dialect: str) -> str:
    columns = columns_sql(claim.columns, dialect)
    lines = [f"select {', '.join(columns)}", f"from {ref(claim.columns[0].table)}"]
    if claim.allows_nulls:
        lines.append("where " + " and ".join(f"{one} is not null" for one in columns))
    return "\n".join([*lines, f"group by {', '.join(columns)}", "having count(*) > 1"])


def other_row_count(claim: SameRowCount) -> str:
    return (
        "select child.row_count as child_rows, parent.row_count as parent_rows\n"
        f"from (select count(*) as row_count from {ref(claim.table)}) as child\n"
        f"cross join (select count(*) as row_count from {ref(claim.parent)}) as parent\n"
        "where child.row_count > parent.row_count"
    )


def several_values(claim: OneValue, dialect: str) -> str:
    [column] = columns_sql((claim.column,), dialect)
    count = f"count(distinct {column})"
    return f"select {count} as value_count\nfrom {ref(claim.column.table)}\nhaving {count} > 1"


def columns_sql(columns: Columns, dialect: str) -> list[str]:
    return [written(qualified("", one.name, dialect), dialect) for one in columns]


def ref(table: Table) -> str:
    return f"{{{{ {table.reference} }}}}"
