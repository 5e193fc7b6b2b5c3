"""dbt projects on real engines, driven in process through either door."""

import contextlib
import json
import shutil
import textwrap
from pathlib import Path

import duckdb
import yaml
from click.testing import CliRunner
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

import dex.cli
from dex import Dex, Envelope
from dex.commands.maintain.demo import TEMPLATE

REPOSITORY = Path(__file__).resolve().parents[2]
MAY_SCAN = {"confirm": True, "budget": 600, "no_session_ceiling": True}


class Sandbox:
    def __init__(self, root, name, port=None):
        self.root, self.name, self.port = root, name, port
        self.warehouse = "postgres" if port else "duckdb"
        self.printed, self.logged = [], []
        if port:
            self._on_server(f"drop database if exists {name} with (force)", f"create database {name}")
        self.write("dbt_project.yml", {"name": name, "profile": name})
        self.write_profile()

    @property
    def database(self):
        return self.root / f"{self.name}.duckdb"

    @property
    def baseline(self):
        return self.root / ".dex" / "snapshot.json"

    @property
    def dex(self):
        return Dex(self.root, **MAY_SCAN)

    def write_profile(self, **targets):
        server = {"host": "127.0.0.1", "port": self.port, "user": "dex", "password": "", "dbname": self.name}
        dev = {"type": self.warehouse, "schema": "analytics"} | (server if self.port else {"path": self.database.name})
        outputs = {"dev": dev} | {name: dev | changes for name, changes in targets.items()}
        self.write("profiles.yml", {self.name: {"target": "dev", "outputs": outputs}})

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        text = textwrap.dedent(content) if isinstance(content, str) else yaml.safe_dump(content)
        file.write_text(text, encoding="utf-8")

    def edit(self, path, old, new):
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text
        (self.root / path).write_text(text.replace(old, new), encoding="utf-8")

    def copy(self, source):
        shutil.copytree(source, self.root, dirs_exist_ok=True)
        self.write_profile()
        return self

    def install(self, *others):
        self.write("packages.yml", {"packages": [{"local": str(REPOSITORY)}, *others]})
        self.dbt("deps")
        return self

    def sql(self, statements):
        """Runs SQL behind dbt's back, and returns the last statement's rows."""
        if not self.port:
            with contextlib.chdir(self.root), duckdb.connect(self.database) as connection:
                return connection.execute(statements).fetchall()
        with self._cursor(self.name) as cursor:
            cursor.execute(statements)
            return cursor.fetchall() if cursor.description else []

    def dbt(self, *arguments, succeeds=True):
        self.printed, self.logged = [], []

        def listen(event):
            if event.info.level != "debug":
                (self.printed if event.info.name == "PrintEvent" else self.logged).append(event.info.msg)

        places = ["--project-dir", str(self.root), "--profiles-dir", str(self.root)]
        with contextlib.chdir(self.root):
            result = dbtRunner(callbacks=[listen]).invoke([*arguments, *places, "--log-level-file", "none", "-q"])
            DuckDBConnectionManager.close_all_connections()
        assert succeeds is None or result.success == succeeds, result.exception or "\n".join(self.logged)
        return result

    def operation(self, name, succeeds=True, **arguments):
        """A run-operation's envelope."""
        arguments = {"format": "json", "scan": True} | arguments
        self.dbt("run-operation", name, "--args", json.dumps(arguments), "--no-write-json", succeeds=succeeds)
        return Envelope(**json.loads(self.printed[-1]))

    def check(self, door):
        return self.dex.check() if door == "command" else self.operation("dex_check")

    def cli(self, *arguments, folder=".", stdin=None):
        with contextlib.chdir(self.root / folder):
            return CliRunner().invoke(dex.cli.dex, arguments, input=stdin, catch_exceptions=False)

    def save(self):
        shutil.copytree(self.root, self.root.with_name(".saved"), symlinks=True)
        if self.port:
            self._on_server(f"create database {self.name}_saved template {self.name}")
        return self

    def restore(self):
        """Back to the last `save`, in the same folder, so that dbt's parse cache still holds."""
        shutil.rmtree(self.root)
        shutil.copytree(self.root.with_name(".saved"), self.root, symlinks=True)
        if self.port:
            name = self.name
            self._on_server(f"drop database {name} with (force)", f"create database {name} template {name}_saved")
        return self

    def _on_server(self, *statements):
        with self._cursor("postgres") as cursor:
            for statement in statements:
                cursor.execute(statement)

    @contextlib.contextmanager
    def _cursor(self, database):
        import psycopg2

        with contextlib.closing(
            psycopg2.connect(host="127.0.0.1", port=self.port, user="dex", dbname=database)
        ) as link:
            link.autocommit = True
            yield link.cursor()


def built_shop(project):
    project.copy(TEMPLATE).install()
    project.dbt("run-operation", "load_raw_data")
    project.dbt("build")
    project.dex.snapshot()
    return project


def built_awkward(project):
    project.copy(REPOSITORY / "integration_tests/awkward").install({"local": "vendored"})
    project.dbt("run-operation", "load_raw_data")
    project.dbt("build")
    project.operation("dex_snapshot")
    return project


def built_tested(project):
    project.copy(REPOSITORY / "integration_tests/tested").install()
    project.dbt("run-operation", "load_raw_data")
    project.dbt("build")
    return project


def summary(findings):
    """Findings as (code, severity, the last part of the identifier, column)."""
    return [(one["code"], one["severity"], one["identifier"].rpartition(".")[2], one["column"]) for one in findings]


def effects(finding):
    return {(one["code"], one["identifier"].rpartition(".")[2]) for one in finding["effects"]}


def only(findings):
    assert len(findings) == 1, [(one["identifier"], one["detail"]) for one in findings]
    return findings[0]
