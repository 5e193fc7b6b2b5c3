"""The flags that earlier commands raised, from `.dex/local/flags.json`, the cache and the baseline."""

import contextlib
import json
from collections.abc import Iterable

from dex.base.cache import read_cache
from dex.base.files import write_atomically
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations.baseline import stored_baseline
from dex.operations.survey import Flag
from dex.project.privacy.rules import is_guess, is_overridden

# What reading a missing or damaged file raises. The command that owns the file reports that.
UNREADABLE = (DexError, OSError, ValueError, KeyError, TypeError, AttributeError)


def place_of(relation: str, column: str) -> str:
    return f"{relation}.{column}".lower()


class StoredFlags:
    """Columns are known by their full name in lower case, which is also how a flag's `from` names one."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._path = session.cache / "flags.json"
        self._flags: dict[str, list[Flag]] = {}
        self.traced: set[str] = set()  # the columns that were once followed to their origins
        self.profiled: dict[str, set[str]] = {}  # each relation's columns in the cache, whose shapes were counted
        with contextlib.suppress(*UNREADABLE):
            self._read_own()
        with contextlib.suppress(*UNREADABLE):
            self._read_baseline()
        self._read_cache()
        self._saved = set(self._flags)

    @property
    def has_news(self) -> bool:
        """Whether a column has been flagged that was not before."""
        return not self._flags.keys() <= self._saved

    def add(self, place: str, flag: Flag | None) -> None:
        if flag and not is_guess(flag) and flag not in self._flags.setdefault(place, []):
            self._flags[place].append(flag)

    def keep_only(self, relation: str, columns: Iterable[str]) -> None:
        """Forgets a relation's other columns, whose names have turned out to be cell values."""
        kept = {place_of(relation, name) for name in columns}
        gone = {place for place in [*self._flags, *self.traced] if place.startswith(f"{relation}.")} - kept
        self._flags = {place: flags for place, flags in self._flags.items() if place not in gone}
        self.traced -= gone

    def own_flag(self, place: str) -> Flag | None:
        """A flag that the column earned by its declaration, its name or its values."""
        return next((flag for flag in self._flags.get(place, []) if "from" not in flag), None)

    def inherited_flag(self, place: str) -> Flag | None:
        """A flag that came by lineage, unless an override has cleared it on its way."""
        inherited = (flag for flag in self._flags.get(place, []) if "from" in flag)
        return next((flag for flag in inherited if self._still_flagged(flag["from"])), None)

    def save(self) -> None:
        self._saved = set(self._flags)
        text = json.dumps({"flags": self._flags, "traced": sorted(self.traced)}, sort_keys=True)
        if not self._path.exists() or self._path.read_bytes() != text.encode():
            write_atomically(self._path, text)

    def _still_flagged(self, start: str) -> bool:
        queue = [start]
        for place in queue:
            if is_overridden(self._session.project.config, place):
                continue
            if place not in self._flags or self.own_flag(place):
                return True
            queue += {flag["from"] for flag in self._flags[place]} - set(queue)
        return False

    def _read_own(self) -> None:
        stored = json.loads(self._path.read_text(encoding="utf-8"))
        for place, flags in stored["flags"].items():
            for flag in flags:
                self.add(place, flag)
        self.traced = set(stored["traced"])

    def _read_baseline(self) -> None:
        if (text := stored_baseline(self._session)) is None:
            return
        for column in json.loads(text)["columns"]:
            self.add(place_of(column["relation"], column["name"]), column.get("pii"))

    def _read_cache(self) -> None:
        for identifier, dataset in read_cache(self._session.project.root).datasets.items():
            self.profiled[identifier.lower()] = {column["name"] for column in dataset["columns"]}
            for column in dataset["columns"]:
                self.add(place_of(identifier, column["name"]), column["pii"])
