"""The limits on spending: the command's budget, the day's ceiling, and the host's cap on that."""

import os
from dataclasses import dataclass

from dex.base.config import CONFIG_PATH, Budget
from dex.base.files import read_exactly, write_atomically
from dex.base.location import Project
from dex.base.yaml_edit import REMOVE, edit
from dex.errors import DexError

HOST_CAP = "DEX_SESSION_CEILING_CAP"


@dataclass(frozen=True)
class Limits:
    command: float | None
    day: float | None
    is_day_undecided: bool
    """The user has neither set a ceiling for the day nor said that there is none."""


def limits_of(project: Project) -> Limits:
    budget = with_flags(project)
    day = day_ceiling(budget)
    command = budget.ceiling if project.options.budget is None else project.options.budget
    return Limits(command, day, is_day_undecided=day is None and not budget.no_session_ceiling)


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
