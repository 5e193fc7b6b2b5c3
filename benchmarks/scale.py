"""Large projects, beside the peer. PEER names the `dex` program of an exmergo-dex-core install."""

import asyncio
import difflib
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb
from mcp import ClientSession, StdioServerParameters, stdio_client

from projects import write_project
from timing import ENVIRONMENT, median_seconds, run

PEER = os.environ.get("PEER")
PEERS_BASELINE = ["explore map --full --verify --use-project", "maintain snapshot"]
# No row that stays may name a parent that is held back, or the day would also mend a fault.
HOLD_BACK_A_DAY = """
    create schema if not exists held;
    create table held.{table} as
    from raw.{table} where created_at > (select max(created_at) - interval 1 day from raw.{table});
    delete from raw.{table} where id in (select id from held.{table});
    update raw.{table} set parent_id = parent_id // 2 where parent_id in (select id from held.{table})
"""


def measured(command: str, folder: Path) -> tuple[float, float]:
    """Seconds, and the most megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command.split(), cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    assert json.loads(printed)["status"] == "ok", printed[:500]
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def built(root: Path, sources: int, rows: int) -> Path:
    root.mkdir()
    write_project(root, sources, rows, marts_are_tables=True)
    run("dbt run --threads 2", root)
    return root


def twin_for_the_peer(root: Path, database: str) -> Path:
    twin = shutil.copytree(root, root.with_name(f"{root.name}_peer"), ignore=shutil.ignore_patterns(".dex"))
    (twin / ".dex").mkdir()
    (twin / ".dex/config.yml").write_text(f"connector: duckdb\nduckdb: {{path: {database}}}\ndbt_project_dir: .\n")
    return twin


def beside_the_peer(folder: Path) -> None:
    root = built(folder / "beside", 150, 20_000)
    twin = twin_for_the_peer(root, "generated.duckdb")
    ours, theirs = (
        measured("dex maintain snapshot", root)[0],
        sum(measured(f"{PEER} {one}", twin)[0] for one in PEERS_BASELINE),
    )
    print(
        f"A first snapshot of 600 models: {theirs / ours:.2f} times as fast as the peer ({ours:.1f} s, {theirs:.1f} s)"
    )
    rounds = [(*measured("dex maintain check", root), *measured(f"{PEER} maintain check", twin)) for _ in range(3)]
    ours, our_memory, theirs, their_memory = map(statistics.median, zip(*rounds, strict=True))
    print(f"A check of 600 models: {theirs / ours:.2f} times as fast as the peer ({ours:.1f} s, {theirs:.1f} s)")
    print(f"Its most memory: {our_memory:.0f} MB, against {their_memory:.0f} MB")
    print(f"The baseline: {(root / '.dex/snapshot.json').stat().st_size / 1e6:.1f} MB")
    a_day_of_growth(root)


def summary_after(change: str, root: Path) -> list[str]:
    """Changes each source, for which `{table}` stands, rebuilds, and takes a snapshot."""
    with duckdb.connect(root / "generated.duckdb") as connection:
        sources = connection.execute("select table_name from duckdb_tables() where schema_name = 'raw'").fetchall()
        for (table,) in sources:
            connection.execute(change.format(table=table))
    run("dbt run --threads 2", root)
    run("dex maintain snapshot", root)
    return (root / ".dex/snapshot.txt").read_text().splitlines()


def a_day_of_growth(root: Path) -> None:
    shutil.rmtree(root / ".dex")
    before = summary_after(HOLD_BACK_A_DAY, root)
    after = summary_after("insert into raw.{table} from held.{table}", root)
    marks = [line[0] for line in difflib.unified_diff(before, after, n=0) if not line.startswith("+++")]
    print(f"After a day's growth, {marks.count('+')} of the summary's {len(after)} lines are new")


async def small_project(folder: Path) -> None:
    run("dex demo demo", folder)
    root = folder / "demo"
    # The peer needs every view to be readable.
    with duckdb.connect(root / "plant_shop.duckdb") as connection:
        connection.execute("alter table raw.customers rename country_code to country")
    twin = twin_for_the_peer(root, "plant_shop.duckdb")
    for command in PEERS_BASELINE:
        measured(f"{PEER} {command}", twin)
    run("dex maintain snapshot", root)
    cold = [(measured("dex maintain check", root)[0], measured(f"{PEER} maintain check", twin)[0]) for _ in range(5)]
    ours, theirs = map(statistics.median, zip(*cold, strict=True))
    print(f"A cold check of the demo: {theirs / ours:.2f} times as fast as the peer ({ours:.2f} s, {theirs:.2f} s)")
    server, rounds = StdioServerParameters(command="dex", args=["mcp"], cwd=root, env=ENVIRONMENT), []
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        for _ in range(8):
            start = time.perf_counter()
            assert not (await client.call_tool("maintain_check", {})).isError
            rounds.append((time.perf_counter() - start, measured(f"{PEER} maintain check", twin)[0]))
    ours, theirs = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"A warm check of the demo: {theirs / ours:.2f} times as fast as the peer ({ours:.2f} s, {theirs:.2f} s)")


def growth(folder: Path) -> None:
    for what, sizes in [
        ("250 to 2,500 models", [(63, 1000), (625, 1000)]),
        ("ten times the rows", [(10, 200_000), (10, 2_000_000)]),
    ]:
        roots = [built(folder / f"size_{sources}_{rows}", sources, rows) for sources, rows in sizes]
        for name, command in [("first snapshot", "snapshot"), ("check", "check"), ("later snapshot", "snapshot")]:
            (small, _), (large, memory) = (measured(f"dex maintain {command}", root) for root in roots)
            print(f"A {name}, {what}: {large / small:.1f} times the time ({large:.1f} s), {memory:.0f} MB")


def package_parse(folder: Path) -> None:
    """What the dbt package adds to a user's own parse."""
    root = folder / "parsed"
    root.mkdir()
    write_project(root, sources=5, rows=10)
    commands = ["dbt parse --no-partial-parse", "dbt parse"]
    alone = median_seconds(commands, root, rounds=3)
    (root / "packages.yml").write_text(f"packages: [{{local: {json.dumps(str(Path(__file__).parents[1]))}}}]\n")
    run("dbt deps", root)
    for command, before, after in zip(commands, alone, median_seconds(commands, root, rounds=3), strict=True):
        print(f"`{command}` with the package: {after / before:.2f} times the time (+{after - before:.1f} s)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if PEER:
            beside_the_peer(Path(scratch))
            asyncio.run(small_project(Path(scratch)))
        growth(Path(scratch))
        package_parse(Path(scratch))
