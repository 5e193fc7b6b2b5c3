"""Running a model without its `sql_header`, which may create functions in the user's database."""

import re
from dataclasses import dataclass

from dex.sql.functions import Function, FunctionReader, definition_in
from dex.sql.inlining import Inliner
from dex.sql.lexing import Word, split, words_of, written
from dex.sql.tree import Unknown

# Settings that change how fast a query runs, and not what it gives.
TUNING = re.compile(
    r"(?i)set\s+((local|session|global)\s+)?"
    r"(\w*work_mem|threads|memory_limit|max_memory|temp_directory|\w+_timeout|jit|enable_\w+|max_parallel_\w+"
    r"|\w+_cost|query_group|application_name)\b"
)


@dataclass(frozen=True)
class WithHeader:
    """`statements` must run first, on the same connection. They leave nothing behind once it closes."""

    sql: str
    statements: list[str]

    @property
    def stands_alone(self) -> bool:
        """Whether `sql` gives the same rows without the statements."""
        return all(TUNING.match(one) for one in self.statements)


def apply_header(header: str, sql: str, dialect: str) -> WithHeader:
    """`sql` with the header's SQL functions inlined. Raises `Unknown` if the header would have to write."""
    statements = split(words_of(header, dialect), ";")
    try:
        return with_functions_inlined(header, statements, sql, dialect)
    except Unknown:
        if all(map(is_temporary, statements)):
            return WithHeader(sql, [written(header, one) for one in statements])
        raise


def with_functions_inlined(header: str, statements: list[list[Word]], sql: str, dialect: str) -> WithHeader:
    functions: dict[object, Function] = {}
    kept = []
    for statement in statements:
        try:
            functions |= {signature(one): one for one in functions_of(header, statement, dialect)}
        except Unknown:
            if not is_temporary(statement):
                raise
            kept.append(written(header, statement))
    inliner = Inliner(list(functions.values()), dialect)
    # The body of a function that is kept may be a string, in which no call can be replaced.
    for text in kept:
        if not text.lower().startswith("set") and any(one.name[-1] in text.lower() for one in inliner.functions):
            raise Unknown("a function of its sql_header that is not plain SQL calls another")
    return WithHeader(inliner.inline(sql), [inliner.inline(one) for one in kept])


def functions_of(header: str, statement: list[Word], dialect: str) -> list[Function]:
    definition = definition_in(statement)
    if definition is None:
        raise Unknown(f"its sql_header has a {statement[0].value.upper()} statement, which dex does not run")
    return FunctionReader(header, definition, dialect).overloads()


def signature(function: Function) -> object:
    """A later function with the same one replaces the earlier."""
    return function.name, tuple(one.type for one in function.parameters)


def is_temporary(statement: list[Word]) -> bool:
    definition = definition_in(statement)
    return definition.is_temporary if definition else statement[0].text == "set"
