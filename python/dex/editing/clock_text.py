"""Telling the passing of time from an edit, in text that Jinja made from the clock or from the run's id."""

import re
from datetime import UTC, datetime, timedelta

RUN_ID = re.compile(r"[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){4}[0-9a-f]{8}")
DATE = r"20\d\d[-_/]?[01]\d[-_/]?[0-3]\d"
TIME_OF_DAY = r"[ T_-]?[0-2]\d[:_-]?[0-5]\d(?:[:_-]?[0-5]\d)?"
EPOCH = r"[12]\d{9}(?:\d{3}){0,2}"
MOMENT = re.compile(rf"(?<!\d)(?:(?P<calendar>{DATE}(?:{TIME_OF_DAY})?)|(?P<epoch>{EPOCH}))(?:\.\d+)?(?!\d)")
TIME_DIGITS = len("YYYYMMDDhhmmss")
EPOCH_DIGITS = 10
# A date, or a time cut to the hour or the day, jumps by up to this much when its unit ends.
LARGEST_JUMP = timedelta(days=1)


def differs_only_by_clock(before: str, after: str, elapsed: timedelta) -> bool:
    """Whether the texts are the same but for run ids, and for moments that moved on as far as `elapsed` explains."""
    before, after = RUN_ID.sub("", before), RUN_ID.sub("", after)
    if MOMENT.sub("<moment>", before) != MOMENT.sub("<moment>", after):
        return False
    pairs = zip(MOMENT.finditer(before), MOMENT.finditer(after), strict=False)
    return all(old[0] == new[0] or moved_with_clock(old, new, elapsed) for old, new in pairs)


def moved_with_clock(old: re.Match[str], new: re.Match[str], elapsed: timedelta) -> bool:
    try:
        moved = time_of(new) - time_of(old)
    except ValueError:
        return False
    return timedelta(0) <= moved <= elapsed + LARGEST_JUMP


def time_of(moment: re.Match[str]) -> datetime:
    if moment["epoch"]:
        return datetime.fromtimestamp(int(moment["epoch"][:EPOCH_DIGITS]), UTC)
    digits = re.sub(r"\D", "", moment["calendar"]).ljust(TIME_DIGITS, "0")
    return datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC)


def without_volatile_parts(sql: str) -> str:
    """SQL without what differs between two compilations in one command: run ids, and times finer than a day."""

    def day_of(moment: re.Match[str]) -> str:
        try:
            return time_of(moment).date().isoformat()
        except ValueError:
            return moment[0]

    return MOMENT.sub(day_of, RUN_ID.sub("", sql))
