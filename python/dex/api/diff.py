"""`dex diff`."""

from collections.abc import Sequence

from dex.api.base import Base, names
from dex.base.location import find_warehouse
from dex.envelope import Envelope, Severity


class Diff(Base):
    def diff(
        self,
        a: str,
        b: str,
        *,
        key: Sequence[str] = (),
        tolerance: float | None = None,
        show_rows: bool = False,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """How the model or relation `b` differs from `a`. `tolerance` is the share by which two numbers may differ."""
        from dex.commands.diff.command import diff

        return self._run(find_warehouse, diff, a, b, names(key), tolerance, show_rows, fail_on)
