"""`dex transform apply` and `plans`."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from dex.base.config import read_config
from dex.base.files import read_exactly
from dex.base.location import Options, nearest_config
from dex.base.transaction import locked, write_all
from dex.editing.diffs import diff
from dex.editing.partial_parse import confusing_names, forget_dbts_saved_parse, forget_saved_parse
from dex.editing.paths import inside
from dex.editing.store import Plan, read_plan, read_plans
from dex.envelope import Envelope, Json
from dex.errors import DexError

LOCAL = Path(".dex", "local")


def apply(root: Path, options: Options, plan_id: str | None) -> Envelope:
    with locked(root, options.progress):
        plan = newest_waiting(root) if plan_id is None else read_plan(root, plan_id)
        now = {change.path: read_exactly(root / inside(root, change.path)) for change in plan.changes}
        due = [change for change in plan.changes if now[change.path] != change.after]
        conflicts = [change for change in due if now[change.path] != change.before]
        author = read_config(nearest_config(root) or root).commit_co_author
        data: Json = {
            "plan_id": plan.plan_id,
            "written": [],
            "decisions": plan.decisions,
            "conflicts": [diff(one.path, one.before, now[one.path]) for one in conflicts],
            "commit_trailer": f"Co-authored-by: {author}",
        }
        envelope = Envelope(data=data, diffs=[diff(one.path, now[one.path], one.after) for one in due])
        if conflicts and not options.confirm:
            envelope.status = "needs_confirmation"
            data["hint"] = "Nothing was written. Plan again, or pass --confirm to replace those edits and keep a copy."
            return envelope

        envelope.warnings += keep_copies(root, [one.path for one in conflicts if now[one.path] is not None])
        write_all(root, {change.path: change.after for change in due})
        if confusing_names(due):
            forget_saved_parse(root / LOCAL)
            forget_dbts_saved_parse(root)
        plan.applied_at = plan.applied_at or datetime.now(UTC)
        plan.save(root)
        data["written"] = [change.path for change in due]
        return envelope


def newest_waiting(root: Path) -> Plan:
    plans, _ = read_plans(root)
    for plan in plans:
        if not plan.applied_at:
            return plan
    raise DexError("request", "There is no plan waiting. Make one with `dex transform plan`.")


def keep_copies(root: Path, paths: list[str]) -> list[str]:
    """Copy files that the plan is about to replace, and say where each copy is."""
    folder = root / LOCAL / "replaced" / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(root / path, folder / path)
    return [f"Your version of {path} is kept at {folder / path}." for path in paths]


def list_plans(root: Path) -> Envelope:
    plans, problems = read_plans(root)
    rows = [
        plan.model_dump(mode="json", include={"plan_id", "intent", "created_at", "applied_at"})
        | {"paths": [change.path for change in plan.changes], "pending": not plan.applied_at}
        for plan in plans
    ]
    return Envelope(data={"plans": rows, "count": len(rows)}, warnings=problems)
