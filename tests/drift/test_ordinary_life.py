"""Real `dbt snapshot` runs and configs that read the clock, in one project."""

import json
import shutil

import pytest

from tests.support.projects import summary

SNAPSHOTS = {
    "plain": "unique_key='id'",
    "composite": "unique_key=['id', 'region'], hard_deletes='invalidate'",
    "expression": "unique_key=\"id || '-' || region\", hard_deletes='new_record'",
    "renamed": "unique_key='id', dbt_valid_to_current=\"cast('2099-01-01' as timestamp)\","
    " snapshot_meta_column_names={'dbt_valid_from': 'since', 'dbt_valid_to': 'until'}",
}
CLOCKS = {
    "predicate": 'incremental_predicates=["\'" ~ (modules.datetime.datetime.now()'
    ' - modules.datetime.timedelta(days=3)) ~ "\' is not null"]',
    "hook": 'post_hook="select \'" ~ run_started_at ~ "\'"',
    "run": 'pre_hook="select \'" ~ invocation_id ~ "\'"',
}
PROPERTIES = """
    sources: [{name: raw, tables: [{name: people}]}]
    models:
      - name: from_yaml
        config: {incremental_predicates: ["'{{ run_started_at }}' is not null"]}
      - name: visits
        columns: [{name: id, data_tests: [{relationships: {arguments: {to: ref('plain'), field: id}}}]}]
"""


def parse_afresh(project):
    for folder in ("target", ".dex/local"):
        shutil.rmtree(project.root / folder, ignore_errors=True)


@pytest.fixture(scope="module")
def life(sandbox, warehouse):
    life = sandbox("life", warehouse).install()
    life.write("models/properties.yml", PROPERTIES)
    for name, config in SNAPSHOTS.items():
        life.write(
            f"snapshots/{name}.sql",
            f"{{% snapshot {name} %}} {{{{ config(strategy='check', check_cols='all', {config}) }}}}"
            " select * from {{ source('raw', 'people') }} {% endsnapshot %}",
        )
    for name, config in CLOCKS.items():
        life.write(f"models/{name}.sql", f"{{{{ config({config}) }}}} select 1 as one")
    life.write("models/from_yaml.sql", "select 1 as one")
    life.write("models/passed.sql", "select id as person_id, sku, since, until from {{ ref('renamed') }}")
    life.write("models/visits.sql", "select n as id from generate_series(1, 300) as t(n)")
    life.sql(
        "create schema raw; create table raw.people as select n as id, 'r' || n % 3 as region, 's' || n as sku,"
        " n % 7 as score from generate_series(1, 300) as t(n)"
    )
    life.dbt("build", "--exclude-resource-type", "test")
    life.dex.snapshot()
    life.sql("update raw.people set score = (score + 1) % 7 where id <= 25; delete from raw.people where id = 300")
    life.dbt("snapshot")
    parse_afresh(life)
    return life


def verify(project, door):
    return project.dex.verify() if door == "command" else project.operation("dex_verify")


@pytest.mark.parametrize("door", ["command", "operation"])
def test_a_first_change_and_a_fresh_parse_are_quiet(life, door):
    report = life.check(door)
    assert report.data["complete"]
    assert [one for one in summary(report.findings) if one[:2] != ("row_count_changed", "low")] == []
    assert summary(verify(life, door).findings) == []


def test_a_clock_does_not_block_a_rename(life):
    life.edit("models/hook.sql", "1 as one", "1  as one")
    for name in ("hook", "predicate"):
        result = life.cli("transform", "rename", "column", f"{name}.one", "two")
        assert json.loads(result.stdout)["errors"] == []


def test_an_edit_to_a_clock_is_seen(life):
    life.edit("models/predicate.sql", "days=3", "days=7")
    life.edit("models/properties.yml", "run_started_at", "run_started_at - modules.datetime.timedelta(days=1)")
    changed = [one[2] for one in summary(life.dex.check().findings) if one[0] == "model_changed"]
    assert sorted(changed) == ["from_yaml", "predicate"]


def test_a_baseline_without_the_written_form_lists_the_config(life):
    baseline = life.baseline.read_text()
    life.baseline.write_text(baseline.replace('"clock_config"', '"unknown"'))
    report = life.dex.check()
    life.baseline.write_text(baseline)
    assert "model_changed" not in [one["code"] for one in report.findings]
    assert "post-hook of hook" in report.data["suppressed"]


def test_two_current_rows_and_overlaps_are_high(life):
    life.sql(
        "update analytics.plain set dbt_valid_to = null where id = 1;"
        "update analytics.expression set dbt_valid_to = null where id = 1;"
        "update analytics.composite set dbt_valid_to = dbt_valid_to + interval '1 hour' where id = 1;"
        "update analytics.renamed set until = '2099-01-01' where id = 1"
    )
    for door in ("command", "operation"):
        for report in (life.check(door), verify(life, door)):
            high = [one for one in report.findings if one["severity"] == "high"]
            assert {one[2] for one in summary(high)} == set(SNAPSHOTS)
