"""`dex explore query`."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.envelope import Envelope
from dex.errors import DexError
from dex.project.explorer import exploring
from dex.project.guarded_query import GuardedQueryRunner
from dex.sql import firewall

MAX_STATEMENTS = 50


def query(project: Project, scripts: Sequence[str]) -> Envelope:
    with exploring(project) as explorer:
        dialect = explorer.session.warehouse.dialect
        statements = [sql for script in scripts for sql in firewall.statements(script, dialect)]
        if not 0 < len(statements) <= MAX_STATEMENTS:
            raise DexError("request", f"Give from 1 to {MAX_STATEMENTS} SELECT statements.")
        runner = GuardedQueryRunner(explorer)
        if not runner.may_run(statements):
            return explorer.ask_to_scan()
        if len(statements) == 1:
            return explorer.envelope(runner.answer(statements[0]))

        attempts = [runner.attempt(sql) for sql in statements]
        failed = [(number, one) for number, one in enumerate(attempts, 1) if one["error"]]
        envelope = explorer.envelope(
            {
                "results": [{"index": index, **one} for index, one in enumerate(attempts)],
                "statement_count": len(attempts),
                "ok_count": len(attempts) - len(failed),
                "failed_count": len(failed),
            }
        )
        if failed:
            _, first = failed[0]
            envelope.status, envelope.reason = "error", first["reason"]
            envelope.errors = [f"Statement {number}: {one['error']}" for number, one in failed]
        return envelope
