"""The command, in a project that dbt 1.x cannot parse. tests/v2/ repeats this with a manifest that v2 really wrote."""

import json
import os

import pytest

from dex import DexError
from tests.support.projects import only


@pytest.fixture
def unparsed(sandbox):
    project = sandbox("unparsed")
    project.write("models/new_style.sql", "select {{ 1 | bool }} as truth")
    return project


def write_manifest(project, version):
    project.write("target/manifest.json", json.dumps({"metadata": {"dbt_version": version}}))


def require(project, versions):
    project.write("dbt_project.yml", {"name": "unparsed", "profile": "unparsed", "require-dbt-version": versions})


def is_taken_for_v2(project):
    try:
        report = project.dex.verify()
    except DexError as error:
        assert "cannot parse this dbt v2 project" in str(error)
        assert "bool" in error.data["parse_error"]
        return True
    assert only(report.findings)["code"] == "project_does_not_compile"
    return False


@pytest.mark.parametrize(
    ("versions", "expected"),
    [(">=2.0.0", True), ([">=2.0.0", "<3.0.0"], True), (">=1.10.0, <2.0.0", False), ([">=1.2.0", "<3.0.0"], False)],
)
def test_the_version_that_the_project_requires(unparsed, versions, expected):
    require(unparsed, versions)
    assert is_taken_for_v2(unparsed) == expected


@pytest.mark.parametrize(("version", "expected"), [("2.0.0-preview.196", True), ("1.12.0", False)])
def test_the_dbt_that_last_parsed_it(unparsed, version, expected):
    write_manifest(unparsed, version)
    assert is_taken_for_v2(unparsed) == expected


def test_an_edit_since_then_may_be_a_mistake(unparsed):
    write_manifest(unparsed, "2.0.0")
    os.utime(unparsed.root / "target/manifest.json", (0, 0))
    assert not is_taken_for_v2(unparsed)
