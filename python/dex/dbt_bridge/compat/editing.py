"""What editing a project needs of dbt's parser."""

from dbt.context.configured import SchemaYamlVars, generate_schema_yml_context
from dbt.parser.schema_renderer import SchemaYamlRenderer
from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.session import Session


def render_yaml_value(session: Session, text: str) -> str:
    """A value of a properties file as dbt reads it. Jinja that dbt would reject stays as it is."""
    config = session.adapter.config
    context = generate_schema_yml_context(config, config.project_name, SchemaYamlVars())
    try:
        return str(SchemaYamlRenderer(context, "sources").render_value(text))
    except DbtBaseException:
        return text
