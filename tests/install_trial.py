"""Installs dex as a user would, and runs the main job outside the checkout. `make test-install` runs it.

The git installs take the last commit, not the working tree.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", REPOSITORY, cwd=folder)
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    pip, dex, dbt = (folder / "env/bin" / program for program in ("pip", "dex", "dbt"))

    for demo, source in {"wheel": next(folder.glob("*.whl")), "git": f"git+{REPOSITORY.as_uri()}"}.items():
        run(pip, "install", "--quiet", source, cwd=folder)
        report = json.loads(run(dex, "demo", demo, cwd=folder))["data"]
        assert len(report["findings"]) == len(report["planted"]), report
        run(pip, "uninstall", "--quiet", "--yes", "dex-dbt", cwd=folder)
        print(f"pip install from {demo}: the demo names all {len(report['planted'])} faults")

    commit = run("git", "rev-parse", "HEAD", cwd=REPOSITORY).strip()
    project = folder / "git"
    (project / "packages.yml").write_text(json.dumps({"packages": [{"git": REPOSITORY.as_uri(), "revision": commit}]}))
    run(dbt, "deps", cwd=project)
    assert "key_lost_uniqueness" in run(dbt, "run-operation", "dex_check", cwd=project)
    print("dbt deps from git: dex_check reads the command's baseline")
