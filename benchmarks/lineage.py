"""Compiling and analysing 500 models, beside a full `dbt parse` of them."""

import tempfile
import time
from pathlib import Path

from dex.base.location import Options, find_project
from dex.operations.session import open_session
from dex.project.lineage import Lineage, catalog_of
from projects import write_project
from timing import median_seconds


def analysis_seconds(root: Path) -> float:
    with open_session(find_project(Options(project_dir=root))) as session:
        relations = session.call("open_survey", options={}, baseline={})["relations"]
        start = time.perf_counter()
        analyses = Lineage(session, catalog_of(session, relations)).analyse()
        seconds = time.perf_counter() - start
    assert len(analyses) == 500
    assert not [analysis for analysis in analyses.values() if "unknown" in analysis]
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_project(root, sources=125, rows=10)
        [parse] = median_seconds(["dbt parse --no-partial-parse"], root, rounds=3)
        cold, cached = analysis_seconds(root), analysis_seconds(root)
    print(f"Analysing 500 models: {cold / parse:.2f} times a full dbt parse ({cold:.2f} s, {parse:.2f} s)")
    print(f"Again, from the cache: {cached / cold:.3f} times the first ({cached:.2f} s)")


if __name__ == "__main__":
    main()
