"""Stored plans, under `.dex/plans/`."""

import hashlib
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from dex.base.files import read_text, write_atomically
from dex.envelope import Json
from dex.errors import DexError


class Change(BaseModel):
    """A file's text when it was planned, and after the plan. None is a file that does not exist."""

    path: str
    before: str | None
    after: str | None


class Plan(BaseModel):
    format: Literal["dex-plan"]
    format_version: Literal[1]
    plan_id: str
    intent: str
    created_at: datetime
    applied_at: datetime | None = None
    changes: list[Change]
    decisions: list[Json]

    def save(self, root: Path) -> None:
        write_atomically(folder(root) / ".gitignore", "*\n")
        write_atomically(folder(root) / f"{self.plan_id}.json", self.model_dump_json(indent=1) + "\n")


def folder(root: Path) -> Path:
    return root / ".dex" / "plans"


def new_plan(intent: str, changes: list[Change], decisions: list[Json]) -> Plan:
    """The same changes always get the same id."""
    digest = hashlib.sha256("".join(change.model_dump_json() for change in changes).encode()).hexdigest()
    return Plan(
        format="dex-plan",
        format_version=1,
        plan_id=f"p{digest[:10]}",
        intent=intent,
        created_at=datetime.now(UTC),
        changes=changes,
        decisions=decisions,
    )


def read_plan(root: Path, plan_id: str) -> Plan:
    path = folder(root) / f"{plan_id}.json"
    if not re.fullmatch(r"[\w-]+", plan_id) or not path.is_file():
        raise DexError("request", f"There is no plan `{plan_id}`. `dex transform plans` lists them.")
    try:
        return Plan.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        how = "is from a newer dex" if first["loc"] == ("format_version",) else "is damaged, or is from another tool"
        raise DexError("prerequisite", f"The plan `{plan_id}` {how}. Plan again.") from None


def read_plans(root: Path) -> tuple[list[Plan], list[str]]:
    """The plans, newest first, and a message for each file that is not one."""
    plans, problems = [], []
    for path in sorted(folder(root).glob("*.json")):
        try:
            plans.append(read_plan(root, path.stem))
        except DexError as error:
            problems.append(str(error))
    return sorted(plans, key=lambda plan: plan.created_at, reverse=True), problems
