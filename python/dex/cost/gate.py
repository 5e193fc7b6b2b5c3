"""Price, ask, reserve, and meter. Every scan that is not free starts here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from dex.base.location import Project
from dex.cost.estimates import Line, priced
from dex.cost.ledger import Ledger, Reservation
from dex.cost.limits import HOST_CAP, Limits, host_cap, limits_of
from dex.cost.meter import meter_for
from dex.cost.quote import Quote, rounded
from dex.dbt_bridge.compat.connections import around_python_jobs, before_release, intercepting
from dex.dbt_bridge.failures import NotCompiled
from dex.dbt_bridge.session import Session
from dex.envelope import amount_in_words
from dex.errors import DexError

# The ceiling that dex suggests for a day leaves room for this many commands like the first.
COMMANDS_A_DAY = 10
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
    """Whether the session may scan. If not, the project's cost summary has the offer. Over a limit, it refuses."""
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


def open_meter(session: Session, account: Account, can_stop: bool) -> bool:
    """Puts the account's price to the user's limits. If they allow it, reserves the budget and starts metering."""
    project = session.project
    ledger = Ledger(project.config_dir, session.connector)
    lines = [*account.lines, *account.compile_reads.values()]
    quote = Quote(session.warehouse, lines, ledger.calibration(account.command))
    limits = limits_of(project)

    summary = project.cost_summary
    summary.cost = quote.as_cost(limits.command)
    summary.offer = quote.as_offer()
    summary.data = {} if host_cap() is None else {"session_ceiling_cap": host_cap()}
    require_within_budget(project, quote, limits)
    if limits.is_day_undecided:
        largest = max(quote.estimate, limits.command or 0)
        summary.data["suggested_session_ceiling"] = rounded(largest * COMMANDS_A_DAY, digits=1)
    if not project.options.confirm or limits.command is None or limits.is_day_undecided:
        summary.offer["hint"] = what_is_needed(project, quote, limits)
        return False

    if account.reservation:
        # A read at compile time opened the meter before the command's own scans were priced.
        account.reservation.command = account.command
        account.reservation.estimate = quote.uncalibrated
    else:
        least = quote.likely * (LEAST_SHARE if can_stop else 1)
        account.reservation = ledger.reserve(account.command, quote.uncalibrated, limits.command, least, limits.day)
        if not account.reservation:
            raise day_is_spent(ledger, quote, limits.day)
        start_metering(session, account.reservation, limits)
    summary.offer = {}
    return True


def require_within_budget(project: Project, quote: Quote, limits: Limits) -> None:
    if not project.options.confirm or limits.command is None or quote.estimate <= limits.command:
        return
    setting = "budget.ceiling" if project.options.budget is None else "--budget"
    allowed = amount_in_words(limits.command, quote.warehouse.unit)
    raise DexError(
        "guard",
        f"The estimate, {quote.in_words}, is over {setting}, {allowed}. Nothing was scanned. {quote.calibration_note}",
    )


def what_is_needed(project: Project, quote: Quote, limits: Limits) -> str:
    flags = []
    if not project.options.confirm:
        flags.append("--confirm")
    if limits.command is None:
        flags.append("--budget")
    needs = f", and needs {' and '.join(flags)}" if flags else ""
    hint = f"On {quote.warehouse.name} this is estimated at {quote.in_words}{needs}."
    if limits.is_day_undecided:
        hint += " Say once how each UTC day is limited: --session-ceiling, or --no-session-ceiling."
    return hint


def start_metering(session: Session, reservation: Reservation, limits: Limits) -> None:
    """Until the session closes, when the reservation is settled."""
    meter = meter_for(session, reservation)
    summary = session.project.cost_summary

    def settle(failure: object, *_: object) -> None:
        reservation.settle(meter.billed, is_whole=not (failure or meter.is_reached))
        summary.cost["billed"] = rounded(meter.billed)
        summary.warnings.extend(meter.warnings)
        if meter.is_reached:
            limit = "budget" if reservation.amount == limits.command else "day's ceiling"
            spent = amount_in_words(meter.billed, session.warehouse.unit)
            summary.warnings.append(f"The {limit} was reached after {spent}. What was finished is kept.")

    closing, connections = session.before_closing, session.adapter.connections
    closing.push(settle)
    closing.enter_context(intercepting(session.warehouse, connections, meter))
    closing.enter_context(before_release(connections, meter.restore))
    closing.callback(lambda: meter.restore(session.adapter.connections))
    if session.warehouse.submits_python_jobs:
        closing.enter_context(around_python_jobs(session.adapter, meter.run_job))
    session.may_read_to_compile = True


def day_is_spent(ledger: Ledger, quote: Quote, ceiling: float | None) -> DexError:
    if ceiling is None:
        return DexError("guard", "A budget of 0 allows no scan.")
    limit = f"{HOST_CAP}, which only the host can lift" if ceiling == host_cap() else "budget.session_ceiling"
    left = amount_in_words(max(ceiling - ledger.committed(), 0), quote.warehouse.unit)
    return DexError(
        "guard",
        f"Today (UTC) has {left} left under {limit}, and the estimate is {quote.in_words}."
        f" Nothing was scanned. {quote.calibration_note}",
    )
