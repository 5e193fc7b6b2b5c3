"""Planning one model, beside compiling it."""

import json
import tempfile
from pathlib import Path

from projects import write_project
from timing import median_seconds, run


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_project(root, sources=10, rows=20_000)
        run("dbt run", root)
        sql = (root / "models/mart_1.sql").read_text().replace("left join children", "inner join children")
        (root / "edits.json").write_text(json.dumps({"edits": [{"path": "models/mart_1.sql", "content": sql}]}))
        planning = "dex transform plan Narrow --edits-file edits.json"
        assert json.loads(run(planning, root))["data"]["row_attribution"][0]["net_delta"] < 0
        compiled, planned = median_seconds(["dbt compile -s mart_1", planning], root)
    print(f"Planning one model: {planned / compiled:.2f} times compiling it ({planned:.2f} s, {compiled:.2f} s)")


if __name__ == "__main__":
    main()
