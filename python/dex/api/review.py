"""`dex review`."""

from dex.api.base import Base
from dex.base.location import find_project
from dex.envelope import Envelope, Severity


class Review(Base):
    def review(
        self,
        base: str | None = None,
        *,
        days: int | None = None,
        use_built: bool = False,
        show_rows: bool = False,
        fail_on: Severity | None = None,
    ) -> Envelope:
        """Says what the working tree does to the numbers, against where it left `base` or the main branch."""
        from dex.commands.review.command import review

        return self._run(
            find_project, review, base, days=days, use_built=use_built, show_rows=show_rows, fail_on=fail_on
        )
