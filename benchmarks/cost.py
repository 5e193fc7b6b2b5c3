"""The cost gate on PostgreSQL: how near its estimates come, and whether a crowd of commands can overspend."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import ENVIRONMENT, run

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support import postgres
from tests.support.projects import Sandbox

ALLOWED = "--confirm --budget 600 --no-session-ceiling"
COMMANDS = ["maintain snapshot", "maintain check", "maintain verify", "explore map --refresh", "transform build"]
CROWD, CEILING = 20, 10
SALES = "{{ config(materialized='table') }} select kind, count(*) as n from {{ source('raw', 'events') }} group by 1"


def load(project: Sandbox, rows: int) -> None:
    project.sql(f"""
        create schema if not exists raw;
        create table if not exists raw.events (id int, kind text, amount numeric, created_at timestamp);
        truncate raw.events;
        insert into raw.events
        select i, 'k' || i % 9, i % 500, timestamp '2024-01-01' + i * interval '20 s'
        from generate_series(1, {rows}) as i;
        analyze
    """)


def calibration(folder: Path, port: int) -> None:
    """Each command is calibrated on one size of table, and judged on four times that."""
    project = Sandbox(folder / "calibrated", "calibrated", port)
    project.write("models/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": "events"}]}]})
    project.write("models/sales.sql", SALES)
    load(project, 250_000)
    run("dbt run", project.root)
    for command in COMMANDS * 3:
        run(f"dex {command} {ALLOWED}", project.root)
    load(project, 1_000_000)
    for command in COMMANDS:
        cost = json.loads(run(f"dex {command} {ALLOWED}", project.root))["cost"]
        print(f"{command}: estimated {cost['estimate'] / cost['billed']:.2f} times the {cost['billed']} s spent")


def crowd(folder: Path, port: int) -> None:
    """Projects that share one `.dex/config.yml` share its ledger. The server's own clock is the judge."""
    (folder / "crowd/.dex").mkdir(parents=True)
    (folder / "crowd/.dex/config.yml").write_text(f"budget: {{ceiling: 2, session_ceiling: {CEILING}}}")
    projects = [Sandbox(folder / f"crowd/p{n}", f"crowd{n}", port) for n in range(CROWD)]
    for project in projects:
        project.write("models/slow.sql", "{{ config(materialized='table') }} select 1 as id from pg_sleep(60)")
    command = ["dex", "transform", "build", "--confirm"]
    processes = [subprocess.Popen(command, cwd=one.root, env=ENVIRONMENT, stdout=subprocess.PIPE) for one in projects]
    refused = sum("Today (UTC)" in str(json.loads(one.communicate()[0])["errors"]) for one in processes)
    lines = map(json.loads, (folder / "crowd/.dex/spend.jsonl").read_text().splitlines())
    billed = sum(one["billed"] for one in lines if one["state"] != "running")
    [(active,)] = projects[0].sql("select sum(active_time) / 1000 from pg_stat_database where datname like 'crowd%'")
    print(f"{CROWD} builds under a ceiling of {CEILING} s: {refused} refused, {billed:.2f} s billed")
    print(f"The server was busy for {active:.2f} s, connecting and planning included")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, postgres.server() as number:
        calibration(Path(scratch), number)
        crowd(Path(scratch), number)
