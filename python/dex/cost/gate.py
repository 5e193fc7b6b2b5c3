"""The handshake: price, ask, reserve, and meter. Every scan outside DuckDB starts here."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from dex.base.config import CONFIG_PATH, Budget
from dex.base.files import read_exactly, write_atomically
from dex.base.location import Project
from dex.base.yaml_edit import REMOVE, edit
from dex.cost.estimates import Line, overhead, priced, unit_of
from dex.cost.ledger import LEDGER_PATH, Calibration, Ledger, Reservation
from dex.cost.meter import BytesMeter, SecondsMeter
from dex.dbt_bridge.drivers import intercepting
from dex.dbt_bridge.failures import NotCompiled
from dex.dbt_bridge.session import Session
from dex.envelope import Json, amount_in_words
from dex.errors import DexError

HOST_CAP = "DEX_SESSION_CEILING_CAP"
# With less of its estimate than this left of the day, a command that can stop midway does not start.
LEAST_SHARE = 0.25


@dataclass
class Account:
    """What one session has asked of the gate so far. `compile_reads` are by their SQL."""

    command: str = "compile"
    lines: list[Line] = field(default_factory=list)
    compile_reads: dict[str, Line] = field(default_factory=dict)
    reservation: Reservation | None = None
    is_pricing: bool = False
    scans_are_off: bool = False


ACCOUNTS: WeakKeyDictionary[Session, Account] = WeakKeyDictionary()


def account_of(session: Session) -> Account:
    return ACCOUNTS.setdefault(session, Account())


def admit(session: Session, command: str, price: Callable[[], Iterable[Line]], can_stop: bool = True) -> bool:
    """Whether the session may scan. If not, the project's tab has the offer. Over a limit, it refuses."""
    if session.may_scan:
        return True
    session.progress("Estimating the cost")
    account = account_of(session)
    account.command, account.is_pricing = command, True
    try:
        account.lines = list(price())
    finally:
        account.is_pricing = False
    session.may_scan = open_meter(session, account, can_stop)
    return session.may_scan


def admit_compile_read(session: Session, name: str, sql: str) -> NotCompiled | None:
    """None if the node's Jinja may now read rows. Otherwise the read joins the offer, and this says why not."""
    account = account_of(session)
    if account.scans_are_off:
        return NotCompiled("Its Jinja reads rows, and scans were turned off.", in_project=False)
    if sql not in account.compile_reads:
        account.compile_reads[sql] = priced(session, f"(compiling {name})", sql)
    reason = f"Its Jinja reads rows, which on {session.connector} needs --confirm and a budget."
    try:
        # While a command is being priced, its estimate takes the read in.
        if not account.is_pricing and open_meter(session, account, can_stop=True):
            return None
    except DexError as refusal:
        if refusal.reason != "guard":
            raise
        reason = f"Its Jinja reads rows. {refusal}"
    return NotCompiled(reason, in_project=False, unfinished=True)


# Compiling lies below this layer, and any command may compile.
Session.read_gate = admit_compile_read


def open_meter(session: Session, account: Account, can_stop: bool) -> bool:
    """Puts the account's price to the user's limits. If they allow it, reserves the budget and starts metering."""
    project, unit, command = session.project, unit_of(session.connector), account.command
    lines, ledger = [*account.lines, *account.compile_reads.values()], Ledger(project.config_dir, session.connector)
    amounts = dict.fromkeys((one.name for one in lines), 0.0)
    for one in lines:
        amounts[one.name] += overhead(session.connector) if one.amount is None else one.amount
    raw, calibration = sum(amounts.values()), ledger.calibration(command)
    # A dry run is a true bound, so bytes are shown as they are.
    scale = calibration.ratio if unit == "seconds" else 1
    estimate, budget = raw * scale, with_flags(project)
    most = project.options.budget if project.options.budget is not None else budget.ceiling
    ceiling, unpriced = day_ceiling(budget), sorted({one.name for one in lines if one.amount is None})
    quality = (
        "partial" if unpriced else "dry_run" if unit == "bytes" else "calibrated" if calibration.runs else "planner"
    )
    tab = project.cost_summary
    tab.cost = {
        "paradigm": unit,
        "estimate": rounded(estimate),
        "ceiling": most,
        "estimate_quality": quality,
        "unit": unit,
    }
    tab.offer = {
        "estimate": rounded(estimate),
        "unit": unit,
        "estimate_quality": quality,
        f"per_table_{unit}": {
            name: rounded(amount * scale) for name, amount in sorted(amounts.items(), key=lambda one: -one[1])
        },
        "upper_bounds": sorted({one.name for one in lines if one.upper_bound}),
        "unpriced": unpriced,
        "calibration": calibration_line(session.connector, calibration),
    }
    tab.data = {"session_ceiling_cap": cap} if (cap := host_cap()) is not None else {}
    about = amount_in_words(estimate, unit)
    if project.options.confirm and most is not None and estimate > most:
        limit = "--budget" if project.options.budget is not None else "budget.ceiling"
        raise DexError(
            "guard",
            f"The estimate, {about}, is over {limit}, {amount_in_words(most, unit)}."
            f" Nothing was scanned. {tab.offer['calibration']}",
        )
    is_unanswered = ceiling is None and not budget.no_session_ceiling
    if is_unanswered:
        tab.data["suggested_session_ceiling"] = rounded(max(estimate, most or 0) * 10, 1)
    if not project.options.confirm or most is None or is_unanswered:
        lacking = ["--confirm"] * (not project.options.confirm) + ["--budget"] * (most is None)
        needs = f", and needs {' and '.join(lacking)}" if lacking else ""
        once = " Say once how each UTC day is limited: --session-ceiling, or --no-session-ceiling."
        tab.offer["hint"] = f"On {session.connector} this is estimated at {about}{needs}.{once * is_unanswered}"
        return False

    if account.reservation:
        # A read at compile time opened the meter before the command's own scans were priced.
        account.reservation.entry |= {"command": command, "estimate": raw}
        tab.offer = {}
        return True

    likely = min(raw * calibration.ratio, estimate)
    reservation = ledger.reserve(command, raw, most, likely * (LEAST_SHARE if can_stop else 1), ceiling)
    if not reservation:
        raise day_is_spent(ledger, ceiling, about, unit, tab.offer)
    tab.offer = {}
    meter = (BytesMeter if unit == "bytes" else SecondsMeter)(session, reservation)

    def settle(failure: object, *_: object) -> None:
        reservation.settle(meter.billed, is_whole=not (failure or meter.is_reached))
        tab.cost["billed"] = rounded(meter.billed)
        if meter.is_reached:
            limit = "budget" if reservation.amount == most else "day's ceiling"
            tab.warnings.append(
                f"The {limit} was reached after {amount_in_words(meter.billed, unit)}. What was finished is kept."
            )

    session.before_closing.push(settle)
    session.before_closing.enter_context(intercepting(session.adapter.connections, meter))
    account.reservation, session.may_read_to_compile = reservation, True
    return True


def day_is_spent(ledger: Ledger, ceiling: float | None, about: str, unit: str, offer: Json) -> DexError:
    if ceiling is None:
        return DexError("guard", "A budget of 0 allows no scan.")
    limit = f"{HOST_CAP}, which only the host can lift" if ceiling == host_cap() else "budget.session_ceiling"
    left = amount_in_words(max(ceiling - ledger.committed(), 0), unit)
    return DexError(
        "guard",
        f"Today (UTC) has {left} left under {limit}, and the estimate is {about}."
        f" Nothing was scanned. {offer['calibration']}",
    )


def calibration_line(connector: str, calibration: Calibration) -> str:
    if not calibration.runs:
        return f"{LEDGER_PATH.as_posix()} has too little history on {connector} to calibrate with."
    runs = "run" if calibration.runs == 1 else f"{calibration.runs} runs"
    return f"The last {runs} on {connector} billed {calibration.ratio:.2g} times what the planner said."


def rounded(amount: float, digits: int = 3) -> float:
    """Upwards, so that a budget of the figure that is shown is enough."""
    step = 10.0 ** (math.floor(math.log10(amount)) - digits + 1) if amount > 0 else 1
    return float(f"{math.ceil(amount / step - 1e-9) * step:.{digits}g}")


def host_cap() -> float | None:
    text = os.environ.get(HOST_CAP, "").strip()
    try:
        return Budget(session_ceiling=float(text)).session_ceiling if text else None
    except ValueError:
        raise DexError("configuration", f"{HOST_CAP} must be a number, zero or more.") from None


def day_ceiling(budget: Budget) -> float | None:
    return min((one for one in (budget.session_ceiling, host_cap()) if one is not None), default=None)


def with_flags(project: Project) -> Budget:
    """The budget settings. An answer to the one-time question is written to the config."""
    options, budget = project.options, project.config.budget
    if options.session_ceiling is None and not options.no_session_ceiling:
        return budget
    if options.no_session_ceiling and budget.session_ceiling is not None:
        raise DexError("guard", "The project has a budget.session_ceiling. Only `dex config unset` takes it away.")
    if budget.session_ceiling not in (None, options.session_ceiling):
        raise DexError("guard", "The project has a budget.session_ceiling. Only `dex config set` changes it.")
    path = project.config_dir / CONFIG_PATH
    text = edit(read_exactly(path) or "", ["budget", "no_session_ceiling"], options.no_session_ceiling or REMOVE)
    if options.session_ceiling is not None:
        text = edit(text, ["budget", "session_ceiling"], options.session_ceiling)
    if text != read_exactly(path):
        write_atomically(path, text)
    return budget.model_copy(
        update={"session_ceiling": options.session_ceiling, "no_session_ceiling": options.no_session_ceiling}
    )
