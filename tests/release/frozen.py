"""The frozen project, and a release's fixtures laid over it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml

import dex

HERE = Path(__file__).parent
PROJECT = HERE / "project"
PINNED = HERE / "pinned"
# A baseline names its project and its database, so neither can be called anything else.
NAME = "pinned"
BASELINE_SCHEMA = "analytics_dex"


def dbt_package():
    """The dbt package of the dex that is imported: inside its wheel, or its checkout."""
    folder = Path(dex.__file__).resolve().parent
    return folder / "dbt_package" if (folder / "dbt_package").is_dir() else folder.parents[1]


def build(project, *overlays):
    for folder in (PROJECT, *overlays):
        project.copy(folder)
    project.write("packages.yml", {"packages": [{"local": str(dbt_package())}, {"local": "pack"}]})
    project.dbt("deps")
    project.sql((PROJECT / "raw.sql").read_text())
    project.dbt("run")
    return project


def change_settings(project, **settings):
    document = yaml.safe_load((project.root / "dbt_project.yml").read_text())
    document.setdefault("vars", {}).setdefault("dex", {}).update(settings)
    project.write("dbt_project.yml", document)


def copy_file(source, destination):
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, destination)


@dataclass(frozen=True)
class Release:
    folder: Path

    def read(self, path):
        return json.loads((self.folder / path).read_text())

    def write(self, path, document):
        """Writes a mapping or a list as JSON, with one record a line."""
        if isinstance(document, dict):
            brackets, records = "{}", [f"{json.dumps(key)}: {json.dumps(document[key])}" for key in sorted(document)]
        else:
            brackets, records = "[]", [json.dumps(record) for record in document]
        (self.folder / path).write_text("\n".join([brackets[0], ",\n".join(records), brackets[1]]) + "\n")

    def restore(self, project, path):
        """Puts one of the release's files back under `.dex/`."""
        copy_file(self.folder / path, project.root / ".dex" / Path(path).name)

    def restore_baseline(self, project, store):
        if store == "file":
            self.restore(project, f"{project.warehouse}/snapshot.json")
            return
        change_settings(project, store="table")
        table = self.read(f"{project.warehouse}/baseline_table.json")
        columns = ", ".join(f"{name} {data_type}" for name, data_type in table["columns"])
        rows = ", ".join(f"({', '.join(map(sql_literal, row))})" for row in table["rows"])
        project.sql(
            f"create schema {BASELINE_SCHEMA};"
            f"create table {BASELINE_SCHEMA}.baseline ({columns});"
            f"insert into {BASELINE_SCHEMA}.baseline values {rows}"
        )


def sql_literal(value):
    return "'" + str(value).replace("'", "''") + "'"


def releases():
    return [Release(folder) for folder in sorted(PINNED.iterdir()) if folder.is_dir()]
