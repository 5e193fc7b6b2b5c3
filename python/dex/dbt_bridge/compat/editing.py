"""What editing a project needs of dbt's parser."""

from typing import Any

from dbt.context.configured import SchemaYamlVars, generate_schema_yml_context
from dbt.parser.schema_renderer import SchemaYamlRenderer
from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.nodes import Graph
from dex.dbt_bridge.session import Session


def render_yaml_value(session: Session, text: str) -> str:
    """A value of a properties file as dbt reads it. Jinja that dbt would reject stays as it is."""
    config = session.adapter.config
    context = generate_schema_yml_context(config, config.project_name, SchemaYamlVars())
    try:
        return str(SchemaYamlRenderer(context, "sources").render_value(text))
    except DbtBaseException:
        return text


def compile_as_full_refresh(manifest: Graph) -> None:
    """Make every incremental model compile to all that it would hold, and not to its next increment."""
    for node in manifest.nodes.values():
        config: Any = node.config
        if config.materialized == "incremental":
            config.full_refresh = True
