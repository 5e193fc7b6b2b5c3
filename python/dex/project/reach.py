"""Giving the macros the lineage with which they narrow a finding's reach to its column."""

from dex.dbt_bridge.session import Session
from dex.operations.survey import Survey
from dex.project.lineage import Lineage, catalog_of


def add_lineage(session: Session, survey: Survey, below_findings: set[str]) -> None:
    """Reads only the models below a column that has a finding, so a clean check reads none."""
    analyses = survey.setdefault("analyses", {})
    unread = below_findings - analyses.keys()
    if unread:
        # The baseline still has the columns that are gone, and the models still read them.
        catalog = catalog_of(session, survey["baseline"].get("relations", {}), survey["relations"])
        analyses |= Lineage(session, catalog).analyse(unread)
