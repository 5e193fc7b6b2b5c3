"""Writing, merging and refusing the baseline."""

import json
import os
import re

import pytest

from dex import Dex, DexError
from tests.support.projects import summary


def without_times(path):
    return re.sub(r'"created_at": "[^"]+"|taken at .*', "", path.read_text())


def text_in_table(project):
    pieces = project.sql("select content from analytics_dex.baseline where piece > 0 order by piece")
    return "".join(content[1:-1] for (content,) in pieces)


def test_both_doors_write_the_same_files(any_shop):
    files = [any_shop.baseline.with_name(name) for name in ("snapshot.json", "snapshot.txt", ".gitattributes")]
    by_command = [without_times(file) for file in files]
    for file in files:
        file.unlink()
    any_shop.operation("dex_snapshot")
    assert [without_times(file) for file in files] == by_command


@pytest.mark.parametrize("update", [False, True])
def test_an_operation_keeps_a_user_s_own_lines_for_git(shop, update):
    files = {".dex/.gitignore": "local/\nsecrets.env\n", ".dex/.gitattributes": "config.yml merge=ours\n"}
    for path, text in files.items():
        shop.write(path, text)
    shop.operation("dex_snapshot", update=update, scan=False)
    assert {path: (shop.root / path).read_text() for path in files} == files


@pytest.mark.parametrize("store", ["file", "table"])
def test_a_plain_operation_keeps_personal_data_that_only_lineage_shows(shop, store):
    shop.write("models/marts/tags.sql", "select customer_id, left(email, 1) as tag from {{ ref('stg_customers') }}")
    shop.dbt("run", "-s", "tags")
    settings = {"dex": {"store": store}}
    Dex(shop.root, vars=settings).snapshot()
    shop.dbt("run-operation", "dex_snapshot", "--vars", json.dumps(settings))
    stored = json.loads(text_in_table(shop) if store == "table" else shop.baseline.read_text())
    (tag,) = [column for column in stored["columns"] if column["name"] == "tag"]
    assert tag["pii"]["category"] == "email"
    assert "categories" not in tag


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda text: "", "was damaged"),
        (lambda text: text[:2000], "was damaged"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 99'), "a newer dex"),
        (lambda text: text.replace('"name": "dev"', '"name": "prod"'), "was of another target"),
    ],
)
def test_a_plain_operation_warns_when_it_replaces_a_file_that_it_cannot_use(shop, edit, problem):
    shop.baseline.write_text(edit(shop.baseline.read_text()))
    warnings = shop.operation("dex_snapshot", scan=False).warnings
    assert f"{problem}, so its flags of personal data may be lost" in " ".join(warnings)
    assert json.loads(shop.baseline.read_text())["relations"]


def test_the_file_is_fit_to_commit(shop):
    text = shop.baseline.read_text()
    document = json.loads(text)
    assert document["format_version"] == 2
    assert len(text.splitlines()) > len(document["columns"]) > 50
    for private in (str(shop.root), "example.com", "voucher", "cactus"):
        assert private not in text + shop.baseline.with_name("snapshot.txt").read_text()
    assert "local/" in (shop.root / ".dex/.gitignore").read_text()


@pytest.mark.parametrize("door", ["command", "operation"])
def test_replacing_a_baseline_says_what_it_accepts(shop, door):
    shop.sql("delete from raw.visits")
    taken = shop.dex.snapshot() if door == "command" else shop.operation("dex_snapshot", update=True)
    assert summary(taken.data["accepted_drift"]) == [("row_count_changed", "high", "visits", None)]
    assert shop.dex.check().findings == []


def test_a_snapshot_of_some_objects_accepts_only_those(shop):
    shop.sql("delete from raw.visits; alter table raw.payments add column fee integer")
    assert summary(shop.dex.snapshot("shop.visits").data["accepted_drift"]) == [
        ("row_count_changed", "high", "visits", None)
    ]
    assert summary(shop.dex.check().findings) == [("column_added", "low", "payments", "fee")]


def test_project_only_never_opens_the_warehouse(shop):
    shop.edit("macros/euros.sql", "0.01", "0.010")
    shop.sql("delete from raw.visits")
    hidden = shop.database.rename(shop.root / "hidden")
    assert len(shop.dex.snapshot(project_only=True).data["accepted_drift"]) == 2
    assert not shop.database.exists()
    hidden.rename(shop.database)
    assert summary(shop.dex.check().findings) == [("row_count_changed", "high", "visits", None)]


def test_what_was_not_measured_gives_no_finding(shop):
    shop.dex.snapshot(scan=False)
    shop.sql("delete from raw.visits")
    report = shop.dex.check()
    assert report.findings == []
    assert "plant_shop.raw.visits" in report.data["suppressed"]
    assert "partial" in report.warnings[0]


def test_an_old_baseline_is_warned_of(shop):
    shop.edit(".dex/snapshot.json", json.loads(shop.baseline.read_text())["created_at"], "2020-01-01T00:00:00Z")
    assert re.match(r"The baseline is [\d,]+ days old", shop.dex.check().warnings[0])


@pytest.mark.parametrize("door", ["command", "operation"])
def test_a_baseline_as_windows_or_a_formatter_saves_it(shop, door):
    text = json.dumps(json.loads(shop.baseline.read_text()), indent=2, sort_keys=True)
    shop.baseline.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert shop.check(door).findings == []


SPOILED = {
    "cut short": lambda text: text[: len(text) // 2],
    "merge-conflict": lambda text: text.replace('"salt"', '<<<<<<< HEAD\n=======\n>>>>>>> main\n"salt"'),
    "empty": lambda text: "",
    "lacks `nullable`": lambda text: text.replace('"nullable"', '"x"', 1),
    "exmergo-dex-core": lambda text: '{"schema_version": 2, "warehouse": {}}',
    "newer dex": lambda text: text.replace('"format_version": 2', '"format_version": 3'),
    "target `prod`": lambda text: text.replace('"name": "dev"', '"name": "prod"').replace('"duckdb"', '"trino"'),
    "project `other`": lambda text: text.replace('"project": "plant_shop"', '"project": "other"'),
}


@pytest.mark.parametrize("cause", SPOILED)
def test_a_spoiled_baseline_names_its_cause(shop, cause):
    shop.baseline.write_text(SPOILED[cause](shop.baseline.read_text()))
    with pytest.raises(DexError, match=cause) as raised:
        shop.dex.check()
    assert shop.operation("dex_check", succeeds=False).errors == [str(raised.value)]


@pytest.mark.parametrize("cause", ["exmergo-dex-core", "newer dex", "target `prod`"])
def test_a_foreign_baseline_is_never_replaced(shop, cause):
    shop.baseline.write_text(foreign := SPOILED[cause](shop.baseline.read_text()))
    with pytest.raises(DexError, match=cause):
        shop.dex.snapshot()
    assert shop.baseline.read_text() == foreign


def test_a_damaged_baseline_is_replaced_and_kept(shop):
    shop.baseline.write_text("{")
    assert "damaged" in shop.dex.snapshot().warnings[0]
    assert (shop.root / ".dex/local/snapshot.damaged.json").read_text() == "{"
    assert shop.dex.check().findings == []


def test_a_missing_baseline_names_the_command_to_run(shop):
    shop.baseline.unlink()
    with pytest.raises(DexError, match="dex maintain snapshot"):
        shop.dex.check()
    shop.dbt("run-operation", "dex_check", succeeds=False)
    assert "dbt run-operation dex_snapshot" in "".join(shop.logged)


def interrupt(*_):
    raise KeyboardInterrupt


def test_an_interrupted_snapshot_leaves_the_old_baseline(shop, monkeypatch):
    old = shop.baseline.read_bytes()
    shop.sql("delete from raw.visits")
    with pytest.raises(KeyboardInterrupt):
        Dex(shop.root, progress=lambda message: "Measuring: step 2" in message and interrupt()).snapshot()
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        shop.dex.snapshot()
    assert shop.baseline.read_bytes() == old
    files = {".gitattributes", ".gitignore", "local", "snapshot.json", "snapshot.txt"}
    assert {path.name for path in shop.baseline.parent.iterdir()} == files
