"""One project and one database, run by both dbt 1.11 and dbt v2. `make test-dbt-v2` installs the two."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest
import time_machine

from dex import Envelope

DRIVER_MANIFEST = """
manifest_version = 1
name = "duckdb"
[Driver]
entrypoint = "duckdb_adbc_init"
shared = {library}
"""
LONGEST_RUN_SECONDS = 240
# The only things that a run on v2 may list as not checked, and one on 1.11 not.
UNSEEN_ON_V2 = {
    "edits to macros, or to the vars that they read",
    "edits to vars under a project's name",
    "any semantic models in the legacy YAML",
}


class Twins:
    """1.11 keeps its baseline in the file and v2 in the table, so that each checks against its own."""

    def __init__(self, project, installation):
        self.project = project
        self.installation = Path(installation)
        self.settings = {}
        self.moment = None

    def v2(self, *arguments, succeeds=True):
        """What a dbt v2 command prints, its errors included."""
        done = subprocess.run(
            [self.installation / "dbt/bin/dbt", *arguments, "--quiet", "--no-version-check"],
            cwd=self.project.root,
            env=os.environ | self._driver() | self._clock() | {"RUST_BACKTRACE": "0"},
            capture_output=True,
            text=True,
            timeout=LONGEST_RUN_SECONDS,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def text_on_v2(self, name, succeeds=True, store="table", **arguments):
        return self.v2(*self._operation(name, store, arguments), succeeds=succeeds)

    def text_on_v1(self, name, succeeds=True, store="file", **arguments):
        with time_machine.travel(self.moment, tick=False) if self.moment else contextlib.nullcontext():
            self.project.dbt(*self._operation(name, store, arguments), succeeds=succeeds)
        return self.project.printed[-1]

    def on_v2(self, name, **arguments):
        return envelope_in(self.text_on_v2(name, format="json", **arguments))

    def on_v1(self, name, **arguments):
        return envelope_in(self.text_on_v1(name, format="json", **arguments))

    def agreed(self, name, **arguments):
        """The operation's envelope on v2, which must say what the one on 1.11 says."""
        old, new = self.on_v1(name, **arguments), self.on_v2(name, **arguments)
        require_same(comparable(old), comparable(new))
        return new

    def snapshot(self, **arguments):
        """Takes both baselines, which must hold the same measurements."""
        self.agreed("dex_snapshot", **arguments)
        old, new = json.loads(self.project.baseline.read_text(encoding="utf-8")), self.table_baseline()
        require_same(measurements(old), measurements(new))

    def table_baseline(self):
        pieces = self.project.sql("select content from analytics_dex.baseline where piece > 0 order by piece")
        return json.loads("".join(content[1:-1] for (content,) in pieces))

    def _operation(self, name, store, arguments):
        variables = json.dumps({"dex": self.settings | {"store": store}})
        return ["run-operation", name, "--args", json.dumps(arguments), "--vars", variables, "--no-write-json"]

    def _driver(self):
        libraries, folder = self.installation / "driver/lib", self.project.root.parent
        manifest = DRIVER_MANIFEST.format(library=json.dumps(str(libraries / "libduckdb.so")))
        (folder / "duckdb.toml").write_text(manifest, encoding="utf-8")
        return {"LD_LIBRARY_PATH": str(libraries), "ADBC_DRIVER_PATH": str(folder)}

    def _clock(self):
        if not self.moment:
            return {}
        return {
            "LD_PRELOAD": str(self.installation / "driver/lib/faketime/libfaketimeMT.so.1"),
            "FAKETIME": f"{self.moment:%Y-%m-%d %H:%M:%S}",
            "DONT_FAKE_MONOTONIC": "1",
            "TZ": "UTC",
        }


def envelope_in(printed):
    [line] = [line for line in printed.split("\n") if line.startswith("{")]
    return Envelope(**json.loads(line))


def without(mapping, *keys):
    return {key: value for key, value in mapping.items() if key not in keys}


def comparable(envelope):
    """An envelope without where and when its baseline was stored, and without what v2 cannot see."""
    data = without(envelope.data, "snapshot_path", "created_at")
    data["suppressed"] = without(data.get("suppressed", {}), *UNSEEN_ON_V2)
    data["baseline"] = without(data.get("baseline", {}), "snapshot_created_at")
    data["datasets"] = [without(dataset, "profiled_at") for dataset in data.get("datasets", [])]
    return {"status": envelope.status, "warnings": envelope.warnings, "errors": envelope.errors, "data": data}


def measurements(baseline):
    """A baseline without its times, and without the hashes of what the two dbts spell differently."""
    return without(baseline, "created_at") | {
        "relations": [without(relation, "measured_at") for relation in baseline["relations"]],
        "nodes": [without(node, "config", "clock_config", "macros", "vars", "read_by") for node in baseline["nodes"]],
    }


def require_same(old, new):
    found = differences(old, new)
    assert not found, "\n".join(found)


def differences(old, new, path=""):
    """Where two JSON values differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = [(key, old.get(key, "(absent)"), new.get(key, "(absent)")) for key in old | new]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = zip(range(len(old)), old, new, strict=True)
    else:
        return [] if is_same(old, new) else [f"{path}: {old!r} on 1.11, {new!r} on v2"]
    return [found for key, one, other in pairs for found in differences(one, other, f"{path}/{key}")]


def is_same(old, new):
    """A sum of floats depends on its order. v2 writes an integer past 64 bits as text."""
    if isinstance(new, float):
        return old == pytest.approx(new, rel=1e-6, abs=2e-6)
    return old == new or (isinstance(old, int) and abs(old) >= 2**63 and str(old) == new)


def codes(envelope):
    """The codes of the findings, and of their effects."""
    return {one["code"] for finding in envelope.findings for one in [finding, *finding["effects"]]}
