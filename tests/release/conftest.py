import shutil

import pytest

from tests.release import frozen


@pytest.fixture(scope="package", params=frozen.releases(), ids=lambda release: release.folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="package")
def upgraded(release, sandbox):
    """Gives the frozen project as a user of the release left it, under today's dex."""
    built = {}

    def fresh(warehouse="duckdb", store="file"):
        if warehouse not in built:
            built[warehouse] = saved(frozen.build(sandbox(frozen.NAME, warehouse), release.folder / "project"))
        project = built[warehouse].restore()
        release.restore(project, "cache.json")
        release.restore_baseline(project, store)
        shutil.copytree(release.folder / "plans", project.root / ".dex/plans")
        return project

    return fresh


def saved(project):
    # Parses once, so that every test starts with dbt's parse cache.
    project.dex.connect_test()
    if project.warehouse == "postgres":
        # The copy that was saved for another release has the same name.
        project.sql(f"drop database if exists {frozen.NAME}_saved")
    return project.save()
