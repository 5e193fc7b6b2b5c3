"""Writes a release's fixtures with whichever dex is imported: `python -m tests.release.pin VERSION`."""

import os
import shutil
import tempfile
from pathlib import Path

import click
import yaml

from tests.release import calls, faults, frozen, surface
from tests.release.frozen import BASELINE_SCHEMA, NAME, Release, change_settings, copy_file
from tests.support import postgres
from tests.support.projects import Sandbox, only

INPUTS = yaml.safe_load((frozen.HERE / "inputs.yml").read_text())


def pin_signatures(release):
    macros = surface.macros(surface.PUBLIC_MACRO_FOLDERS)
    release.write("commands.json", surface.commands())
    release.write("macros.json", {name: surface.macro_parameters(macro) for name, macro in macros.items()})
    release.write("python_api.json", surface.python_api())
    release.write("mcp_tools.json", surface.mcp_tools())


def pin_config(release, project):
    given = INPUTS["every_config_key"]
    project.dex.config_set(given)
    keys = {one["key"] for one in project.dex.config_get().data["settings"]}
    if missing := keys - given.keys():
        raise click.ClickException(f"Give these a value in inputs.yml: {', '.join(sorted(missing))}.")
    copy_file(project.root / ".dex/config.yml", release.folder / "config.yml")
    release.write("config_values.json", given)


def pin_project_files(release, project):
    """Has dex write declarations, a fork's stamp and its config, and keeps the files that changed."""
    change_settings(project, **INPUTS["settings"])
    project.dex.config_set(INPUTS["project_config"])
    project.dex.plan("Declare the marts", {"declarations": INPUTS["declarations"]})
    written = project.dex.apply().data["written"]
    project.dex.mart_fork("rates", "Our rates differ.")
    written += project.dex.apply().data["written"]
    project.dbt("run")
    empty_model = only(project.dex.verify().findings)
    change_settings(project, accepted=[{"id": empty_model["id"], "reason": "Nothing was refunded yet."}])
    for path in {*written, "dbt_project.yml", ".dex/config.yml"}:
        copy_file(project.root / path, release.folder / "project" / path)


def pin_plans(release, project):
    project.dex.plan("Rework the small models", {"edits": INPUTS["waiting_edits"]})
    for path in (project.root / ".dex/plans").glob("*.json"):
        copy_file(path, release.folder / "plans" / path.name)
    release.write("plans_listed.json", project.dex.plans().data["plans"])


def pin_cache(release, project):
    project.dex.map(full=True, verify=True)
    copy_file(project.root / ".dex/cache.json", release.folder / "cache.json")
    copy_file(project.root / ".dex/.gitignore", release.folder / "project/.dex/.gitignore")
    release.write("cache_drawn.json", project.dex.diagram(full=True).data["mermaid"].splitlines())


def pin_baselines(release, project):
    project.dex.snapshot()
    copy_file(project.baseline, release.folder / project.warehouse / "snapshot.json")
    project.baseline.unlink()

    change_settings(project, store="table")
    project.dex.snapshot()
    columns = project.sql(
        "select column_name, data_type from information_schema.columns"
        f" where table_schema = '{BASELINE_SCHEMA}' and table_name = 'baseline' order by ordinal_position"
    )
    rows = project.sql(f"select * from {BASELINE_SCHEMA}.baseline order by 1, 2")
    release.write(f"{project.warehouse}/baseline_table.json", {"columns": columns, "rows": rows})
    project.sql(f"drop schema {BASELINE_SCHEMA} cascade")
    change_settings(project, store="file")
    release.restore_baseline(project, "file")


def pin_outcomes(release, project):
    project.save()
    outcomes = {call: calls.outcome(project.restore(), call) for call in calls.QUICK + calls.SLOW}

    faults.plant_contradictions(project.restore())
    findings = faults.describe(
        project.dex.verify().findings, faults.CONTRADICTIONS | faults.CONTRADICTIONS_FOR_THE_COMMAND
    )
    faults.plant_drift(project.restore())
    findings |= faults.describe(project.dex.check().findings, faults.DRIFT | faults.DRIFT_FOR_THE_COMMAND)
    outcomes |= {call: calls.outcome(project, call) for call in calls.QUICK_AFTER_DRIFT + calls.SLOW_AFTER_DRIFT}
    release.write("findings.json", findings)
    release.write("outcomes.json", outcomes)


@click.command(help=__doc__)
@click.argument("version")
def pin(version):
    destination = frozen.PINNED / version
    if destination.exists():
        raise click.ClickException(f"{version} is pinned already, and a pin never changes.")
    os.environ["DO_NOT_TRACK"] = "1"
    with tempfile.TemporaryDirectory() as folder, postgres.server() as port:
        scratch = Path(folder)
        release = Release(scratch / "release")
        pin_config(release, Sandbox(scratch / "config", NAME))

        project = frozen.build(Sandbox(scratch / "duckdb", NAME))
        pin_project_files(release, project)
        pin_plans(release, project)
        pin_cache(release, project)
        pin_baselines(release, project)
        pin_outcomes(release, project)

        # DuckDB is free, so only a server's runs reach the ledger.
        served = frozen.build(Sandbox(scratch / "postgres", NAME, port), release.folder / "project")
        pin_baselines(release, served)
        served.dex.check()
        copy_file(served.root / ".dex/spend.jsonl", release.folder / "postgres/spend.jsonl")

        pin_signatures(release)
        shutil.copytree(release.folder, destination)


if __name__ == "__main__":
    pin()
