"""`dex explore query`."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.project.explorer import exploring
from dex.project.guarded_query import Gate
from dex.sql import firewall
from dex.sql.resolve import dialect_of

MAX_STATEMENTS = 50


def query(project: Project, scripts: Sequence[str]) -> Envelope:
    with exploring(project) as explorer:
        dialect = dialect_of(explorer.session.connector)
        statements = [sql for script in scripts for sql in firewall.statements(script, dialect)]
        if not 0 < len(statements) <= MAX_STATEMENTS:
            raise DexError("request", f"Give from 1 to {MAX_STATEMENTS} SELECT statements.")
        gate = Gate(explorer)
        if not gate.may_run(statements):
            return explorer.ask_to_scan()
        if len(statements) == 1:
            return explorer.envelope(gate.answer(statements[0]))

        results: list[Json] = [{"index": index} | gate.attempt(sql) for index, sql in enumerate(statements)]
        failed = [one for one in results if one["error"]]
        counts = {"statement_count": len(results), "ok_count": len(results) - len(failed), "failed_count": len(failed)}
        envelope = explorer.envelope({"results": results} | counts)
        if failed:
            envelope.status, envelope.reason = "error", failed[0]["reason"]
            envelope.errors = [f"Statement {one['index'] + 1}: {one['error']}" for one in failed]
        return envelope
