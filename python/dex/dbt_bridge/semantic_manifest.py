"""The semantic layer as dbt hands it to MetricFlow."""

from dbt.contracts.graph.semantic_manifest import SemanticManifest
from dbt.version import __version__

from dex.dbt_bridge.session import Session

READS_EMBEDDED_FORM = tuple(map(int, __version__.split(".")[:2])) >= (1, 12)


def semantic_manifest(session: Session) -> str:
    """What dbt would write to `target/semantic_manifest.json`."""
    return str(SemanticManifest(session.manifest)._get_pydantic_semantic_manifest().json())
