"""The shared flags, and reading a method's arguments."""

import math
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Concatenate, ParamSpec

from dex.base.config import CONFIG_PATH, unknown_keys
from dex.base.files import read_mapping
from dex.base.location import (
    Options,
    Progress,
    Project,
    silent,
)
from dex.editing.payload import Edit, Payload, read_payload
from dex.envelope import Envelope, Json
from dex.errors import DexError

StrPath = str | PathLike[str]
P = ParamSpec("P")


class Base:
    def __init__(
        self,
        project_dir: StrPath | None = None,
        *,
        repo_root: StrPath | None = None,
        profiles_dir: StrPath | None = None,
        target: str | None = None,
        vars: Mapping[str, object] | None = None,
        connector: str | None = None,
        path: StrPath | None = None,
        scope: Sequence[str] = (),
        confirm: bool = False,
        budget: float | None = None,
        session_ceiling: float | None = None,
        no_session_ceiling: bool = False,
        values_free: bool = False,
        illustrate: bool = False,
        progress: Progress = silent,
        allow_incomplete: bool = False,
    ) -> None:
        if not all(one is None or 0 <= one < math.inf for one in (budget, session_ceiling)):
            raise DexError("request", "A budget or a ceiling must be a number, zero or more.")
        if session_ceiling is not None and no_session_ceiling:
            raise DexError("request", "Give either --session-ceiling or --no-session-ceiling.")
        self._options = Options(
            project_dir=absolute(project_dir),
            repo_root=absolute(repo_root),
            profiles_dir=absolute(profiles_dir),
            target=target,
            vars=vars or {},
            connector=connector,
            path=absolute(path),
            scope=names(scope),
            confirm=confirm,
            budget=budget,
            session_ceiling=session_ceiling,
            no_session_ceiling=no_session_ceiling,
            values_free=values_free,
            illustrate=illustrate,
            progress=progress,
            allow_incomplete=allow_incomplete,
        )

    def _run(
        self,
        find: Callable[[Options], Project],
        command: Callable[Concatenate[Project, P], Envelope],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Envelope:
        project = find(self._options)
        envelope = command(project, *args, **kwargs)
        project.cost_summary.add_to(envelope)
        envelope.set_gate(None, self._options.allow_incomplete)
        envelope.warnings += [
            f"{CONFIG_PATH}: {note}" for note in unknown_keys(read_mapping(project.config_dir / CONFIG_PATH))
        ]
        return envelope


def edits_of(payload: str | Json | None) -> list[Edit]:
    given = Payload() if payload is None else read_payload(payload)
    if given.declarations:
        raise DexError("request", "Only `dex transform plan` takes declarations.")
    return given.edits


def absolute(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path).expanduser().resolve()


def texts(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def names(given: Sequence[str]) -> list[str]:
    """The names in a list or in one string, each of which may be separated by commas."""
    return [name.strip() for text in texts(given) for name in text.split(",") if name.strip()]
