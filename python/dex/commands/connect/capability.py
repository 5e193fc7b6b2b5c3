"""One thing that dex relies on a warehouse for, and what came of trying it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypedDict

from dex.commands.connect.redaction import redacted
from dex.dbt_bridge.failures import BudgetReached, StatementError, root_cause

if TYPE_CHECKING:
    from dex.commands.connect.scratch import Scratch

Status = Literal["passed", "failed", "absent", "not_run"]


class Failed(Exception):
    """The warehouse answered, but not as dex expects. The message is dex's own, and names nothing of the user's."""


class Absent(Exception):
    """The warehouse has no such thing. The message says what dex does without it."""


class NotRun(Exception):
    """Something else that it needs is missing."""


@dataclass(frozen=True)
class Capability:
    """`run` returns if the warehouse has it. `statements` is about how many metered ones it sends."""

    name: str
    tries: str
    limits: Sequence[str]
    statements: int
    run: Callable[["Scratch"], None]


class Outcome(TypedDict):
    """`detail` says why it did not pass, and `limits` what a failure affects."""

    name: str
    status: Status
    tries: str
    detail: str | None
    limits: list[str]


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def outcome_of(capability: Capability, scratch: "Scratch") -> Outcome:
    scratch.session.progress(f"Trying {capability.name}")
    status, detail = attempt(capability, scratch)
    limits = list(capability.limits) if status == "failed" else []
    return {"name": capability.name, "status": status, "tries": capability.tries, "detail": detail, "limits": limits}


def attempt(capability: Capability, scratch: "Scratch") -> tuple[Status, str | None]:
    """Each starts on a new connection, so that none inherits a spoilt transaction or a setting."""
    session = scratch.session
    try:
        session.disconnect()
        session.connect()
        capability.run(scratch)
    except Absent as reason:
        return "absent", str(reason)
    except NotRun as reason:
        return "not_run", str(reason)
    except BudgetReached:
        return "not_run", "The budget ended first."
    except (Failed, StatementError) as error:
        return "failed", str(error)
    except Exception as error:  # On a warehouse that dex has never met, a crash is a result to report.
        cause = root_cause(error)
        return "failed", f"{type(cause).__name__}: {redacted(session, str(cause))}"
    return "passed", None
