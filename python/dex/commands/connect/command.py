"""`dex connect test`, with and without --deep."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata
from typing import get_args

from dex.base.location import Project
from dex.commands.connect.capabilities import CAPABILITIES
from dex.commands.connect.capability import Outcome, Status, outcome_of
from dex.commands.connect.redaction import redacted
from dex.commands.connect.scratch import Scratch
from dex.cost.estimates import Line
from dex.cost.gate import account_of, admit
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.calls import empty_envelope, fetch_rows
from dex.operations.session import open_session
from dex.warehouses import BilledByBytes

# Most of the statements write, which takes longer than a fast server's smallest read.
SECONDS_A_WRITE = 0.05


def connect_test(project: Project) -> Envelope:
    with open_session(project) as session:
        session.connect()
        return connection_envelope(session, engine_version(session))


def deep_test(project: Project) -> Envelope:
    with open_session(project) as session:
        # A database that has no file is an error here, as it is without --deep.
        if not session.database_file or session.database_file.exists():
            session.warehouse.keep_scratch_alive(session.adapter.config.credentials)
        session.connect()
        # These statements read only made-up rows, so the warehouse's own words quote no cell of the user's.
        session.hooks = replace(session.hooks, safe_error=lambda _session, text, _strict: redacted(session, text))
        envelope = anonymous_envelope(session)
        scratch = Scratch(session)
        if not admit(session, "connect test", lambda: price(session), can_stop=False):
            envelope.status = "needs_confirmation"
            return envelope
        keep_out_of_calibration(session)
        outcomes = [outcome_of(capability, scratch) for capability in CAPABILITIES]
        add_outcomes(envelope, outcomes)
        return envelope


def engine_version(session: Session) -> object:
    [[version]] = fetch_rows(session, session.warehouse.version_sql or "select null")
    return version


def connection_envelope(session: Session, version: object) -> Envelope:
    envelope = empty_envelope(session)
    envelope.data = {
        "connector": session.connector,
        "dialect": session.warehouse.dialect,
        "read_only": session.warehouse.read_only_sql is not None,
        "paradigm": envelope.cost["paradigm"],
        "engine_version": version,
    }
    return envelope


def anonymous_envelope(session: Session) -> Envelope:
    """It has what a bug report needs of the set-up, and does not name the target."""
    try:
        envelope = connection_envelope(session, engine_version(session))
    except DexError as error:
        envelope = connection_envelope(session, None)
        envelope.warnings.append(f"The server did not give its version. {error}")
    envelope.connection["target"] = None
    envelope.data["versions"] = versions(session.connector)
    return envelope


def versions(connector: str) -> Json:
    found: Json = {}
    for distribution in ("dex-dbt", "dbt-core", f"dbt-{connector}", "sqlglot"):
        found[distribution] = None
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[distribution] = metadata.version(distribution)
    return found


def price(session: Session) -> Iterator[Line]:
    """The tables do not exist yet, so no planner can say. Each statement counts as a small one."""
    warehouse = session.warehouse
    each = warehouse.least_scan if isinstance(warehouse, BilledByBytes) else max(warehouse.overhead, SECONDS_A_WRITE)
    for capability in CAPABILITIES:
        if capability.statements:
            yield Line(capability.name, capability.statements * each)
            # A line with no amount is what marks an estimate as a guess.
            yield Line(capability.name, None)


def keep_out_of_calibration(session: Session) -> None:
    """This price is no planner's, so how far the bill is from it must not correct the estimates of real scans."""
    if reservation := account_of(session).reservation:
        reservation.estimate = 0


def add_outcomes(envelope: Envelope, outcomes: list[Outcome]) -> None:
    names = {status: [one["name"] for one in outcomes if one["status"] == status] for status in get_args(Status)}
    unchecked = [*names["absent"], *names["not_run"]]
    envelope.data |= {
        "passed": not names["failed"] and not names["not_run"],
        "counts": {status: len(found) for status, found in names.items()},
        "capabilities": outcomes,
        "suppressed": {one["name"]: one["detail"] for one in outcomes if one["name"] in unchecked},
        "unfinished": names["not_run"],
        "complete": not names["not_run"],
    }
    if names["failed"]:
        envelope.status, envelope.reason = "error", "execution_failure"
        envelope.errors.append(f"The deep test failed on: {', '.join(names['failed'])}.")
