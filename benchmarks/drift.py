"""What a check costs: its time beside dbt's own start-up, and its statements as the warehouse grows."""

import sys
import tempfile
from pathlib import Path

import duckdb

from dex import Dex
from timing import median_seconds, run


def statements(project: Path) -> int:
    messages: list[str] = []
    Dex(project, progress=messages.append).check()
    return sum(message.startswith("Measuring") for message in messages)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "shop")
        run("dex demo shop", Path(folder))
        (project / "macros/noop.sql").write_text("{% macro noop() %}{% endmacro %}")
        noop, check, usage = median_seconds(["dbt run-operation noop", "dex maintain check", "dex --help"], project)
        print(f"dex maintain check: {check / noop:.2f} times a no-op run-operation ({check:.2f} s, {noop:.2f} s)")

        probe = "import sys, dex.cli; print('dbt' in sys.modules)"
        (project / "probe.py").write_text(probe)
        imports = run(f"{sys.executable} probe.py", project).strip()
        print(f"dex --help: {usage / noop:.2f} times the same; imports dbt: {imports}")

        for added in (0, 200):
            with duckdb.connect(project / "plant_shop.duckdb") as connection:
                for number in range(added):
                    connection.execute(f"create table raw.copy_{number} as from raw.orders limit 500")
                connection.execute("drop view if exists analytics.stg_customers")
            relations = Dex(project).snapshot().data["baseline"]["dataset_count"]
            print(f"A check of {relations} relations scans them in {statements(project)} statements")


if __name__ == "__main__":
    main()
