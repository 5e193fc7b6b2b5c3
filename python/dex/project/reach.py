"""Giving the macros the lineage with which they narrow a finding's reach to its column."""

from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.operations.survey import Survey
from dex.project.lineage import Lineage, catalog_of


def add_lineage(session: Session, survey: Survey, found: list[Json]) -> None:
    """Reads only the models below a column that has a finding, so a clean check reads none."""
    survey["found"] = found
    analyses = survey.setdefault("analyses", {})
    if wanted := set(session.call("models_below_columns", survey=survey, found=found)) - set(analyses):
        # The baseline still has the columns that are gone, and the models still read them.
        catalog = catalog_of(session, survey["baseline"].get("relations", {}), survey["relations"])
        analyses |= Lineage(session, catalog).analyse(wanted)
