"""dbt's and the warehouse's exceptions, as one-line messages."""

import re
from dataclasses import dataclass
from typing import cast

from dex.errors import DexError, Reason
from dex.warehouses import Warehouse

REFUSAL = re.compile(r"dex \((\w+)\): (.*)")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class NotCompiled:
    """`in_project` is false when the warehouse, or dex, refused something that the node's Jinja asked for.

    It is `unfinished` when a read that it needs did not run: for want of permission or budget, or because it failed.
    """

    message: str
    in_project: bool
    unfinished: bool = False

    @property
    def reason(self) -> str:
        """A clause to follow "because"."""
        opening = "it does not compile" if self.in_project else "dex could not compile it"
        return f"{opening}: {self.message.rstrip('.')}"


class StatementError(DexError):
    """The warehouse refused a statement."""

    def __init__(self, cause: str) -> None:
        super().__init__("execution_failure", f"The warehouse refused a statement: {cause}")
        self.cause = cause


class BudgetReached(DexError):
    """With `others_may_fit`, only this statement was too much, and it was not billed."""

    def __init__(self, others_may_fit: bool = False) -> None:
        super().__init__("guard", "The budget was reached, so dex stopped.")
        self.others_may_fit = others_may_fit


class ParseError(DexError):
    """dbt could not load the project."""

    def __init__(self, cause: str) -> None:
        super().__init__("configuration", f"dbt could not parse the project: {cause}")
        self.cause = cause


def one_line(message: object) -> str:
    """dbt's message without its colours, its layout, its heading and its macro stack."""
    text = re.sub(r"^\s*(Runtime|Database|Parsing|Compilation) Error\n", "", COLOUR.sub("", str(message)))
    return " ".join(re.sub(r"(?m)^\s*> (in|called by) .*", "", text).split())


def macro_failure(error: Exception) -> DexError:
    """A macro's own refusal, or else a fault in dex."""
    if refusal := REFUSAL.search(str(error)):
        return DexError(cast(Reason, refusal[1]), refusal[2])
    return DexError("internal", f"A dex macro failed: {one_line(error)}")


def connection_failure(error: Exception, warehouse: Warehouse, credentials: object) -> DexError:
    message = one_line(error)
    # A driver may echo what it was given.
    for key, value in vars(credentials).items():
        if isinstance(value, str) and value and re.search("pass|token|secret|key|jwt", key):
            message = message.replace(value, "***")
    if problem := warehouse.connection_problem(message):
        return problem
    if missing := re.search(r'database "(.*?)" does not exist', message):
        return DexError("prerequisite", f'The dev database is missing. Run: CREATE DATABASE "{missing[1]}";')
    return DexError("connection", f"dbt could not connect to the warehouse: {message}")


def root_cause(error: BaseException) -> BaseException:
    while not from_driver(error) and (earlier := error.__cause__ or error.__context__):
        error = earlier
    # DuckDB turns Ctrl-C into an error of the statement that it stopped.
    if isinstance(error, KeyboardInterrupt) or (type(error) is RuntimeError and str(error) == "Query interrupted"):
        raise KeyboardInterrupt
    return error


def from_driver(error: BaseException) -> bool:
    """Whether a database driver raised it, rather than dbt, Jinja or Python."""
    return not type(error).__module__.startswith(("dbt", "jinja2", "agate", "builtins"))
