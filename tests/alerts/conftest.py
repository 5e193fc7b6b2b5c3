import pytest
import yaml

from tests.support.projects import built_shop

DUPLICATE_VISIT = "insert into raw.visits select * from raw.visits where id = 1"
SOURCES = "models/staging/_sources.yml"
OWNERS = ["<!channel> *web*", {"name": "Data", "slack_id": "S0123456789"}]
GROUPS = {"groups": [{"name": "growth", "owner": {"name": "Growth", "email": "growth@example.com"}}]}


@pytest.fixture
def troubled(shop):
    return with_trouble(shop)


@pytest.fixture(scope="package")
def checked(restored):
    """The check of the troubled project."""
    return with_trouble(restored("plant_shop", built_shop, "duckdb")).dex.check()


def with_trouble(project):
    """The demo's project with owners, a duplicated visit and a new column."""
    project.write("models/groups.yml", GROUPS)
    sources = yaml.safe_load((project.root / SOURCES).read_text())
    for source in sources["sources"]:
        source.setdefault("config", {})["meta"] = {"owner": OWNERS}
    project.write(SOURCES, sources)
    path = project.root / "models/marts/daily_visits.sql"
    path.write_text("{{ config(group='growth', meta={'owners': 'Web'}) }}\n" + path.read_text())
    project.dex.snapshot(project_only=True)
    project.sql(f"{DUPLICATE_VISIT}; alter table analytics.daily_visits add column note text")
    return project
