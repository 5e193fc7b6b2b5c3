"""`dex connect` and `dex explore`."""

from collections.abc import Sequence

from dex.api.base import Base, names, texts
from dex.base.location import (
    find_state_dir,
    find_warehouse,
)
from dex.commands.explore.diagram import diagram
from dex.envelope import Envelope


class Explore(Base):
    def connect_test(self, *, deep: bool = False) -> Envelope:
        """Connects, and reports the engine. `deep` also tries each thing that dex relies on, in a scratch schema."""
        from dex.commands.connect.command import connect_test, deep_test

        return self._run(find_warehouse, deep_test if deep else connect_test)

    def inventory(self, limit: int | None = None) -> Envelope:
        """Lists and ranks the relations, from metadata."""
        from dex.commands.explore.mapping import inventory

        return self._run(find_warehouse, inventory, limit)

    def profile(self, objects: Sequence[str], *, refresh: bool = False) -> Envelope:
        """Profiles these relations."""
        from dex.commands.explore.mapping import profile

        return self._run(find_warehouse, profile, names(objects), refresh)

    def map(self, *, full: bool = False, verify: bool = False, refresh: bool = False) -> Envelope:
        """Profiles the warehouse and finds its relationships."""
        from dex.commands.explore.mapping import map_warehouse

        return self._run(find_warehouse, map_warehouse, full, verify, refresh)

    def relationships(self, *, verify: bool = False, refresh: bool = False) -> Envelope:
        """Lists the declared relationships, and infers others."""
        from dex.commands.explore.mapping import relationships

        return self._run(find_warehouse, relationships, verify, refresh)

    def query(self, statements: Sequence[str]) -> Envelope:
        """Runs SELECT statements through the firewall."""
        from dex.commands.explore.query import query

        return self._run(find_warehouse, query, texts(statements))

    def cluster(self, relation: str, *, features: Sequence[str] = (), k: int | None = None) -> Envelope:
        """Runs k-means on a sample of a relation."""
        from dex.commands.explore.cluster import cluster

        return self._run(find_warehouse, cluster, relation, names(features), k)

    def diagram(self, *, full: bool = False) -> Envelope:
        """Draws the cached map in Mermaid."""
        return diagram(find_state_dir(self._options), full)
