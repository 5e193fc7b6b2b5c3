"""The results of earlier probes, kept for as long as the warehouse's metadata proves their tables unchanged."""

import contextlib
import json
from functools import cached_property

from dex.base.files import write_atomically
from dex.dbt_bridge.compiler import digest
from dex.dbt_bridge.drivers import bigquery_marker
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.errors import DexError
from dex.operations.calls import fetch_rows
from dex.operations.survey import Survey

MOST_KEPT = 50_000


class Reuse:
    """Markers are read before any probe runs, so a table that changes meanwhile is scanned again next time."""

    def __init__(self, session: Session) -> None:
        self.session, self._path = session, session.cache / "probes.json"
        self._asked: dict[str, Json] = {}
        self._looked_up: dict[str, str | None] = {}

    @cached_property
    def _stored(self) -> dict[str, str]:
        with contextlib.suppress(FileNotFoundError, ValueError):
            return dict(json.loads(self._path.read_text(encoding="utf-8")))
        return {}

    @cached_property
    def _markers(self) -> dict[str, str]:
        sql = self.session.call("metadata_sql").get("markers")
        with contextlib.suppress(DexError):
            rows = fetch_rows(self.session, sql) if sql else []
            return {".".join(filter(None, row[:3])): str(row[3]) for row in rows}
        return {}

    def _marker(self, relation: Json) -> str | None:
        identifier = relation["identifier"]
        # A view's own metadata says nothing of its rows.
        if relation["type"] != "table":
            return None
        if self.session.connector == "bigquery" and identifier not in self._looked_up:
            self._looked_up[identifier] = bigquery_marker(self.session.adapter.connections, identifier)
        return self._looked_up.get(identifier) or self._markers.get(identifier)

    def _key(self, survey: Survey, probe: Json) -> str | None:
        markers = [self._marker(survey["relations"][one]) for one in probe["reads"]]
        target = self.session.adapter.config.credentials.hashed_unique_field()
        return digest(json.dumps([target, markers, probe["sql"]])) if markers and all(markers) else None

    def unknown(self, survey: Survey, probes: list[Json]) -> list[Json]:
        """The probes that would have to run."""
        return [one for one in probes if not (key := self._key(survey, one)) or key not in self._stored]

    def fill(self, survey: Survey, probes: list[Json]) -> list[Json]:
        """Answers what it can, and returns the rest."""
        left = []
        for probe in probes:
            if key := self._key(survey, probe):
                self._asked[key] = probe
            if key and key in self._stored:
                self.session.call("fill_probe", probe=probe, payload=self._stored[key])
            else:
                left.append(probe)
        return left

    def save(self) -> None:
        """A column can be flagged after its range was measured, and that range is then not kept."""

        def tells_a_value(probe: Json) -> bool:
            return any(
                key == "min" and into.get("pii") and not into.get("cleared") for into, key, *_ in probe["fields"]
            )

        if self._asked:
            fresh = {
                key: one["payload"] for key, one in self._asked.items() if "payload" in one and not tells_a_value(one)
            }
            kept = [*((key, one) for key, one in self._stored.items() if key not in self._asked), *fresh.items()]
            write_atomically(self._path, json.dumps(dict(kept[-MOST_KEPT:])))
