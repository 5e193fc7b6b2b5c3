"""`dex mart`."""

from collections.abc import Sequence

from dex.api.base import Base, names
from dex.base.location import find_project
from dex.envelope import Envelope, Json


class Mart(Base):
    def mart_plan(self, request: str | Json, *, attribute_rows: bool = False) -> Envelope:
        """Plans the smallest change that gives these columns at this grain. `request` may be JSON or YAML text."""
        from dex.commands.mart.command import plan_mart
        from dex.commands.mart.request import read_request

        return self._run(find_project, plan_mart, read_request(request), attribute_rows)

    def mart_probe(self, source: str, *, key: Sequence[str] = (), watermark: str | None = None) -> Envelope:
        """Measures whether a raw table can be loaded incrementally."""
        from dex.commands.mart.probe import probe

        return self._run(find_project, probe, source, names(key), watermark)

    def mart_fork(self, model: str, reason: str) -> Envelope:
        """Plans the project's own copy of a package's model, in its place."""
        from dex.commands.mart.fork import fork

        return self._run(find_project, fork, model, reason)

    def mart_refresh_fork(self, model: str) -> Envelope:
        """Plans a new stamp for a fork, which says that it has been brought in line with its original."""
        from dex.commands.mart.fork import refresh_fork

        return self._run(find_project, refresh_fork, model)
