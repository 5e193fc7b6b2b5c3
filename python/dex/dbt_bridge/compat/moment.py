"""What Jinja can learn of the run that it is in, held still so that two compilations differ only by their code."""

import datetime
import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import dbt.flags
from dbt.context.base import get_context_modules
from dbt.flags import get_flag_obj

from dex.dbt_bridge.compat.patching import replaced


@dataclass(frozen=True)
class Moment:
    started_at: datetime.datetime = field(default_factory=lambda: datetime.datetime.now(datetime.UTC))
    invocation_id: str = field(default_factory=lambda: str(uuid.uuid4()))

    def context(self) -> dict[str, Any]:
        """The Jinja variables of a `dbt build` that takes no time. dbt passes them to macros and ephemeral models."""
        modules = get_context_modules()
        modules["datetime"] |= stopped_clocks(self.started_at)
        return {
            "run_started_at": self.started_at,
            "invocation_id": self.invocation_id,
            "flags": flags_of_a_build(),
            "modules": modules,
        }


def flags_of_a_build() -> Any:
    flags = get_flag_obj()
    flags.WHICH = "build"
    return flags


def parsing_as_a_build() -> AbstractContextManager[None]:
    """Lets a parse see the `ref`s and the config that stand under `{% if flags.WHICH == 'build' %}`."""
    return replaced(dbt.flags, "get_flag_obj", flags_of_a_build)


def stopped_clocks(moment: datetime.datetime) -> dict[str, type]:
    """Stand-ins for the two classes of `modules.datetime` that can tell the time."""
    local = moment.astimezone().replace(tzinfo=None)

    class StoppedDatetime(datetime.datetime):
        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> Any:
            return moment.astimezone(tz) if tz else local

        @classmethod
        def utcnow(cls) -> Any:
            return moment.replace(tzinfo=None)

        @classmethod
        def today(cls) -> Any:
            return local

    class StoppedDate(datetime.date):
        @classmethod
        def today(cls) -> Any:
            return local.date()

    return {"datetime": StoppedDatetime, "date": StoppedDate}
