"""Opening a session, with the macros and the cost gate that it relies on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import cast

from dex.base.location import Project
from dex.cost.gate import account_of, admit_compile_read
from dex.dbt_bridge.hooks import CompileRules, Hooks
from dex.dbt_bridge.session import Session, session_with
from dex.operations.baseline import keep_gitignore


def safe_error(session: Session, message: str, strict: bool = False) -> str:
    """One sentence with no cell value in it. With `strict`, not even an error about names is quoted."""
    return str(session.call("safe_error", message=message, strict=strict))


def compile_rules(session: Session) -> CompileRules:
    return cast(CompileRules, session.call("compile_rules"))


HOOKS = Hooks(safe_error=safe_error, compile_rules=compile_rules, admit_read=admit_compile_read)


@contextmanager
def open_session(project: Project, edits: Mapping[str, str | None] | None = None) -> Iterator[Session]:
    """Parses the project, as `edits` would leave it, with dex's macros beside it."""
    with session_with(HOOKS, project, edits or {}) as session:
        session.before_closing.callback(keep_ledger_out_of_git, session)
        yield session


def keep_ledger_out_of_git(session: Session) -> None:
    if account_of(session).reservation:
        keep_gitignore(session)
