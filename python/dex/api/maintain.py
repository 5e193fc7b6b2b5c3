"""`dex demo` and `dex maintain`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dex.api.base import Base, StrPath, names
from dex.base.location import (
    find_project,
    find_watched,
)
from dex.envelope import Envelope, Severity
from dex.project.earlier import Earlier, read_earlier

# A result, as dex returned it, as parsed JSON, as a file's path, or as that file's content.
Result = Envelope | Mapping[str, object] | StrPath | bytes


def earlier_run(since: Result | None, command: str) -> Earlier | None:
    if since is None:
        return None
    return read_earlier(since if isinstance(since, Envelope | Mapping | bytes) else Path(since).expanduser(), command)


class Maintain(Base):
    def demo(self, directory: StrPath, *, fail_on: Severity | None = None, healthy: bool = False) -> Envelope:
        """Builds a small project in a new folder, plants drift in it unless it is to stay `healthy`, and checks it."""
        from dex.commands.maintain.demo import run_demo

        return run_demo(Path(directory), self._options, fail_on, healthy=healthy)

    def snapshot(
        self, objects: Sequence[str] = (), *, exclude: Sequence[str] = (), project_only: bool = False, scan: bool = True
    ) -> Envelope:
        """Writes the baseline. With `objects`, accepts the present state of only those."""
        from dex.commands.maintain.snapshot import snapshot

        return self._run(
            find_watched, snapshot, names(objects), exclude=names(exclude), project_only=project_only, scan=scan
        )

    def check(
        self,
        objects: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        axes: Sequence[str] = (),
        scan: bool = True,
        fail_on: Severity | None = None,
        explain: bool = False,
        since: Result | None = None,
        recent: bool = False,
    ) -> Envelope:
        """Reports what changed since the baseline, on `axes` or on all five. `explain` adds each fault's cause.

        With `since`, an earlier check's result or its file, findings are marked new, ongoing or resolved.
        With `recent`, only the newest weeks of a large table are read.
        """
        earlier = earlier_run(since, "check")
        from dex.commands.maintain.check import check

        return self._run(
            find_watched,
            check,
            names(objects),
            exclude=names(exclude),
            axes=names(axes),
            scan=scan,
            fail_on=fail_on,
            explain=explain,
            earlier=earlier,
            recent=recent,
        )

    def explain(self, id: str | None = None, *, base: str | None = None) -> Envelope:
        """Says when the finding `id` began, which rows have it and where it comes from. With no `id`, the worst.

        `base` says that the finding is a review's, against that ref.
        """
        from dex.commands.maintain.explanation.command import explain
        from dex.commands.review.command import review

        return self._run(find_watched, explain, id, base=base, review=review)

    def verify(
        self,
        objects: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        scan: bool = True,
        fail_on: Severity | None = None,
        since: Result | None = None,
    ) -> Envelope:
        """Reports what is wrong with the project now, with no baseline. `since` is as for `check`."""
        earlier = earlier_run(since, "verify")
        from dex.commands.maintain.verify import verify

        return self._run(
            find_project,
            verify,
            names(objects),
            exclude=names(exclude),
            scan=scan,
            fail_on=fail_on,
            earlier=earlier,
        )

    def accept(
        self,
        ids: Sequence[str] = (),
        *,
        all: bool = False,
        reason: str = "",
        only: Sequence[str] = (),
        prune: bool = False,
        strict: bool = False,
    ) -> Envelope:
        """Plans to live with the findings `ids`, or with `all`, of check, verify and lint, or of `only` some of them.

        With `prune`, the plan removes the acceptances that are stale. `strict` is lint's.
        """
        from dex.commands.maintain.accept import Acceptance, accept

        return self._run(find_project, accept, Acceptance(names(ids), all, reason, names(only), prune, strict))

    def reconcile(self, axes: Sequence[str] = ()) -> Envelope:
        """Checks for drift, and proposes one plan."""
        from dex.commands.maintain.reconcile.command import reconcile

        return self._run(find_watched, reconcile, names(axes))
