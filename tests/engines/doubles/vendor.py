"""What any cloud warehouse does around a statement: grants, sessions with a time limit, and cancelling."""

import re
import threading
from dataclasses import dataclass, field

LONGEST_WAIT_SECONDS = 60


class ByDesign(Exception):
    """A refusal that is no fault of the statement."""


@dataclass
class Link:
    """One session. `limit` is in seconds."""

    tag: str | None = None
    limit: float | None = None
    is_open: bool = True
    is_read_only: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)


@dataclass
class Scan:
    sql: str
    tag: str | None
    limit: float | None


class Vendor:
    """A test may set `denied`, tables that cannot be read, and `endless`, a pattern for statements that never end."""

    def __init__(self):
        self.sent, self.refused, self.links, self.scans = [], [], [], []
        self.reset()

    def reset(self):
        """Forgets the rules that a test has set."""
        self.denied, self.endless = set(), None

    def link(self, **settings):
        self.links.append(Link(**settings))
        return self.links[-1]

    def scan(self, link, sql, tables):
        """Called for each statement that reads rows."""
        if denied := self.denied.intersection(tables):
            raise ByDesign(f"permission denied for relation {min(denied)}")
        if tables:
            self.scans.append(Scan(sql, link.tag, link.limit))
        if self.endless and re.search(self.endless, sql):
            link.cancelled.clear()
            was_cancelled = link.cancelled.wait(min(link.limit or LONGEST_WAIT_SECONDS, LONGEST_WAIT_SECONDS))
            assert was_cancelled or (link.limit and link.limit < LONGEST_WAIT_SECONDS), "Nothing stopped it."
            raise ByDesign("The statement was cancelled.")
