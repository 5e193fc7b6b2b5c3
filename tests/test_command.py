"""The `dex` command: formats, exit codes, finding the project, and one clear message for each mishap."""

import json
import shutil
import subprocess
import sys

import duckdb
import pytest

from tests.support import postgres

ENVELOPE = {"status", "data", "connection", "cost", "warnings", "errors", "diffs", "reason"}


def error_of(result):
    envelope = json.loads(result.stdout)
    assert (result.exit_code, set(envelope), envelope["status"], len(envelope["errors"])) == (1, ENVELOPE, "error", 1)
    return envelope["reason"], envelope["errors"][0]


def test_findings_fail_a_command_only_when_asked(shop):
    shop.sql("delete from raw.visits")
    result = shop.cli("maintain", "volume", "--budget", "5", "--confirm")
    envelope = json.loads(result.stdout)
    assert (result.exit_code, set(envelope), envelope["data"]["finding_count"]) == (0, ENVELOPE, 1)
    assert shop.cli("--fail-on", "high", "maintain", "check").exit_code == 3
    assert shop.cli("maintain", "--fail-on", "low", "check", "--scope", "analytics").exit_code == 0


def test_text_shows_names_as_they_are(shop):
    shop.sql('alter table raw.visits add column "[red]x[/red] :smile:" integer')
    assert "[red]x[/red] :smile:" in shop.cli("maintain", "schema", "--format", "text").stdout


def test_it_needs_no_package_and_writes_only_under_dot_dex(shop):
    for folder in ("dbt_packages", "target", ".dex"):
        shutil.rmtree(shop.root / folder)
    for file in ("packages.yml", "package-lock.yml"):
        (shop.root / file).unlink()
    before = set(shop.root.iterdir())
    assert shop.cli("maintain", "snapshot", folder="models/marts").exit_code == 0
    assert shop.cli("maintain", "check", folder="..").exit_code == 0
    assert set(shop.root.iterdir()) - before == {shop.root / ".dex"}
    assert list(shop.root.parent.glob("*.duckdb")) == list(shop.root.glob("models/**/*.duckdb")) == []


def test_resource_paths_outside_the_project(shop, tmp_path):
    shutil.move(shop.root / "macros", tmp_path / "macros")
    shop.edit("dbt_project.yml", "models:", f"macro-paths: ['{tmp_path}/macros']\nmodels:")
    assert shop.dex.check().findings == []


@pytest.mark.parametrize(
    ("spoil", "reason", "words"),
    [
        (lambda shop: (shop.root / "profiles.yml").write_text("other: {}"), "configuration", "plant_shop"),
        (lambda shop: (shop.root / "profiles.yml").unlink(), "configuration", "no profiles.yml"),
        (lambda shop: shop.edit("profiles.yml", "type: duckdb", "type: abacus"), "configuration", "dbt-abacus"),
        (lambda shop: shop.write("models/bad.sql", "select * from {{ ref('nope') }}"), "configuration", "bad.sql"),
        (lambda shop: shop.write("models/bad.yml", "models: ["), "configuration", "bad.yml"),
        (lambda shop: shop.write("dbt_project.yml", "name: [x"), "configuration", "line 1"),
        (lambda shop: shop.write(".dex/config.yml", "dbt_target: [1]"), "configuration", "dbt_target"),
        (lambda shop: shutil.rmtree(shop.root / "dbt_packages"), "prerequisite", "dbt deps"),
        (lambda shop: shop.database.unlink(), "prerequisite", "dbt build"),
        (lambda shop: shop.database.write_text("not a database"), "connection", "not a valid DuckDB"),
        (lambda shop: shop.baseline.write_text("{}", encoding="utf-16"), "configuration", "UTF-8"),
    ],
)
def test_a_mishap_gets_one_message(shop, spoil, reason, words):
    spoil(shop)
    found, message = error_of(shop.cli("maintain", "check", "--profiles-dir", "."))
    assert (found, words in message, "\n" in message, ".dex/local" in message) == (reason, True, False, False), message


def test_flags_that_contradict_the_profile(shop):
    assert error_of(shop.cli("maintain", "check", "--connector", "postgres"))[0] == "configuration"
    assert error_of(shop.cli("maintain", "check", "--path", "other.duckdb"))[0] == "configuration"
    assert shop.cli("maintain", "check", "--connector", "duckdb", "--path", "plant_shop.duckdb").exit_code == 0


def test_a_server_that_is_down(shops):
    shop = shops("postgres")
    shop.edit("profiles.yml", f"port: {shop.port}", f"port: {postgres.free_port()}\n      retries: 0")
    assert error_of(shop.cli("maintain", "check"))[0] == "connection"


def run(*arguments, cwd=None):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, check=False)


@pytest.mark.exhaustive
def test_a_locked_database(shop):
    with duckdb.connect(shop.database):
        result = run("-m", "dex", "maintain", "check", cwd=shop.root)
    assert (result.returncode, json.loads(result.stdout)["reason"]) == (1, "connection")
    assert "locked" in result.stdout
    assert "Traceback" not in result.stderr


def test_help_does_not_import_dbt():
    result = run("-X", "importtime", "-m", "dex", "--help")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not {"dbt", "dbt_common", "duckdb"} & imported


def test_a_usage_error_is_an_envelope_and_exit_2():
    result = run("-m", "dex", "maintain", "check", "--fail-on", "sometimes")
    assert (result.returncode, json.loads(result.stdout)["reason"]) == (2, "request")


def test_the_demo_names_all_that_it_plants_and_overwrites_nothing(sandbox):
    place = sandbox("demo")
    data = json.loads(place.cli("demo", "new shop").stdout)["data"]
    assert len(data["findings"]) == len(data["planted"])
    assert {finding["axis"] for finding in data["findings"]} == {"schema", "volume", "grain", "values", "semantic"}
    baseline = (place.root / "new shop/.dex/snapshot.json").read_text()
    assert error_of(place.cli("demo", "new shop"))[0] == "request"
    assert (place.root / "new shop/.dex/snapshot.json").read_text() == baseline
