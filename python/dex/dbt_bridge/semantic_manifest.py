"""The semantic layer as dbt hands it to MetricFlow."""

from dbt.version import __version__

from dex.dbt_bridge.compat.semantic import semantic_manifest_json
from dex.dbt_bridge.session import Session

READS_EMBEDDED_FORM = tuple(map(int, __version__.split(".")[:2])) >= (1, 12)


def semantic_manifest(session: Session) -> str:
    """What dbt would write to `target/semantic_manifest.json`."""
    return semantic_manifest_json(session.manifest)
