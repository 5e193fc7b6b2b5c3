"""`dex config`."""

import pytest

from dex import Dex, DexError

WRITTEN = "# Ours.\r\nconnector: duckdb  # for now\r\n\r\nquery:\r\n  max_rows: 5\r\nprofile_topn: 3"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".dex/config.yml"


def test_set_shows_a_diff_and_writes_only_when_confirmed(file):
    shown = Dex().config_set({"query.max_rows": 5})
    assert (shown.status, shown.diffs[0]["op"], file.exists()) == ("needs_confirmation", "create", False)
    Dex(confirm=True).config_set({"query.max_rows": 5})
    assert file.read_text() == "query:\n  max_rows: 5\n"


def test_a_change_keeps_every_other_byte(file):
    file.parent.mkdir()
    file.write_bytes(WRITTEN.encode("utf-8-sig"))
    dex = Dex(confirm=True)
    dex.config_set({"connector": "postgres", "pii_overrides": [{"column": "a.b"}]})
    dex.config_unset(["query.max_rows", "profile_topn"])
    expected = "# Ours.\r\nconnector: postgres  # for now\r\n\r\npii_overrides:\r\n  - column: a.b"
    assert file.read_bytes() == expected.encode("utf-8-sig")


def test_get_says_where_each_value_came_from(file):
    file.parent.mkdir()
    file.write_text(WRITTEN)
    report = Dex(target="ci").config_get()
    found = {one["key"]: (one["value"], one["source"], one["line"]) for one in report.data["settings"]}
    assert found["query.max_rows"] == (5, "file", 5)
    assert (found["query.max_cell_chars"], found["dbt_target"]) == ((256, "default", None), ("ci", "flag", None))
    assert report.warnings == Dex().config_validate().warnings
    assert "`profile_top_n`" in report.warnings[0]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"query.max_row": 1}, "query.max_rows"),
        ({"query.max_rows": "many"}, "integer"),
        ({"pii_overrides": [{}]}, "table.column"),
    ],
)
def test_a_bad_setting_is_refused(file, values, words):
    with pytest.raises(DexError, match=words):
        Dex(confirm=True).config_set(values)
    assert not file.exists()
