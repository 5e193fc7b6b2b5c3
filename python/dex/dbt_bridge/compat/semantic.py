"""dbt's own conversion of a manifest for MetricFlow."""

from dbt.contracts.graph.semantic_manifest import SemanticManifest

from dex.dbt_bridge.nodes import Graph


def semantic_manifest_json(manifest: Graph) -> str:
    return str(SemanticManifest(manifest)._get_pydantic_semantic_manifest().json())
