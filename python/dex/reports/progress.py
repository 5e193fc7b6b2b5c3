"""Progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from dex.base.location import Progress

SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    """A spinner on a terminal. In a log, a line now and then, so that short commands print none."""
    if sys.stderr.isatty():
        with Console(stderr=True).status("Starting") as status:
            yield lambda message: status.update(Text(message))
        return

    last = time.monotonic()

    def log(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"dex: {message}", file=sys.stderr, flush=True)

    yield log
