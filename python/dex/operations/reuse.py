"""The results of earlier probes, kept for as long as the warehouse's metadata proves their tables unchanged.

A marker is a text that changes whenever a table's rows do.
"""

import contextlib
import json
from functools import cached_property

from dex.base.files import write_atomically
from dex.dbt_bridge.compiler import digest
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations.calls import fetch_rows
from dex.operations.probes import record_probes
from dex.operations.survey import Probe, Relation, Survey

KEPT_PROBES = "probes.json"
MOST_KEPT = 50_000


class Reuse:
    """Markers are read before any probe runs, so a table that changes meanwhile is scanned again next time."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._path = session.cache / KEPT_PROBES
        self._asked: dict[str, Probe] = {}
        self._markers: dict[str, str | None] = {}
        self._listed: dict[tuple[str, str], dict[str, str]] = {}

    def unknown(self, survey: Survey, probes: list[Probe]) -> list[Probe]:
        """The probes that would have to run."""
        return [probe for probe in probes if not self._is_stored(self._key(survey, probe))]

    def fill(self, survey: Survey, probes: list[Probe]) -> list[Probe]:
        """Answers what it can, and returns the rest."""
        rows, unanswered = [], []
        for position, probe in enumerate(probes):
            key = self._key(survey, probe)
            if key:
                self._asked[key] = probe
            if key and key in self._stored:
                rows.append((position, self._stored[key]))
            else:
                unanswered.append(probe)
        if rows:
            record_probes(self.session, survey, probes, rows=rows)
        return unanswered

    def save(self) -> None:
        if not self._asked:
            return
        kept = {key: payload for key, payload in self._stored.items() if key not in self._asked}
        for key, probe in self._asked.items():
            if "payload" in probe and not holds_a_flagged_range(probe):
                kept[key] = probe["payload"]
        newest = list(kept.items())[-MOST_KEPT:]
        write_atomically(self._path, json.dumps(dict(newest)))

    @cached_property
    def _stored(self) -> dict[str, str]:
        with contextlib.suppress(FileNotFoundError, ValueError):
            return dict(json.loads(self._path.read_text(encoding="utf-8")))
        return {}

    def _is_stored(self, key: str | None) -> bool:
        return key is not None and key in self._stored

    def _markers_in(self, database: str, schema: str) -> dict[str, str]:
        """By table name."""
        warehouse = self.session.warehouse
        if (database, schema) not in self._listed:
            self._listed[database, schema] = {}
            sql = warehouse.markers_sql(database, schema)
            if sql and (self.session.project.options.confirm or not warehouse.markers_cost):
                with contextlib.suppress(DexError):
                    rows = fetch_rows(self.session, sql)
                    self._listed[database, schema] = {str(name): str(marker) for name, marker in rows if marker}
        return self._listed[database, schema]

    def marker(self, relation: Relation) -> str | None:
        # A view's own metadata says nothing of its rows, and what a `select` would build is not in the warehouse.
        if relation["type"] != "table" or "select" in relation:
            return None
        identifier = relation["identifier"]
        if identifier not in self._markers:
            own = self.session.warehouse.marker(self.session.adapter.connections, identifier)
            listed = self._markers_in(relation["database"] or "", relation["schema"])
            self._markers[identifier] = own or listed.get(relation["name"])
        return self._markers[identifier]

    def _key(self, survey: Survey, probe: Probe) -> str | None:
        """None unless all that the probe reads has a marker."""
        markers = [self.marker(survey["relations"][identifier]) for identifier in probe["reads"]]
        if not markers or not all(markers):
            return None
        target = self.session.adapter.config.credentials.hashed_unique_field()
        return digest(json.dumps([target, markers, probe["sql"]]))


def holds_a_flagged_range(probe: Probe) -> bool:
    """A column can be flagged as personal after its range was measured."""
    return any(key == "min" and column.get("pii") and not column.get("cleared") for column, key, *_ in probe["fields"])
