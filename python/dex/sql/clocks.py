"""The calls that read the warehouse's clock. It reads words only, so it works on SQL that sqlglot cannot parse."""

import re
from collections.abc import Iterator, Mapping

from dex.sql.lexing import Word, spliced, text_at, words_of
from dex.sql.tree import Unknown

# These need no brackets: in any dialect, and in those where the name is not free for a column.
KEYWORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
KEYWORDS_OF = {
    "bigquery": {"current_datetime"},
    "redshift": {"sysdate"},
    "oracle": {"sysdate", "systimestamp"},
    "exasol": {"sysdate", "systimestamp"},
}
# These may take a precision or a time zone.
FUNCTIONS = KEYWORDS | {
    *("now", "now64", "today", "yesterday", "curdate", "curtime", "current_datetime", "timeofday"),
    *("getdate", "getutcdate", "sysdate", "systimestamp", "sysdatetime", "sysutcdatetime", "sysdatetimeoffset"),
    *("get_current_time", "get_current_timestamp", "current_localtime", "current_localtimestamp"),
    *("transaction_timestamp", "statement_timestamp", "clock_timestamp", "utc_timestamp", "utc_date", "utc_time"),
}
# With an argument, this converts it.
WITHOUT_ARGUMENTS = {"unix_timestamp"}
MAY_READ_CLOCK = re.compile(rf"(?i)\b({'|'.join(sorted(FUNCTIONS | WITHOUT_ARGUMENTS))})\b")
SYSTEM_SCHEMA = "pg_catalog"


def clock_calls(sql: str, dialect: str) -> set[str]:
    """Each distinct call, as it is written."""
    return {sql[start:end] for start, end in clock_spans(sql, dialect)}


def with_clocks(sql: str, dialect: str, literals: Mapping[str, str]) -> str:
    """`literals` are by the texts that `clock_calls` gives. A call that has none stays."""
    spans = [(start, end) for start, end in clock_spans(sql, dialect) if sql[start:end] in literals]
    return spliced(sql, [(start, end, literals[sql[start:end]]) for start, end in spans])


def clock_spans(sql: str, dialect: str) -> Iterator[tuple[int, int]]:
    if not MAY_READ_CLOCK.search(sql):
        return
    try:
        words = words_of(sql, dialect)
    except Unknown:
        return
    for index in range(len(words)):
        last = last_word_of_call(words, index, dialect)
        if last is None:
            continue
        if text_at(words, index - 1) not in (".", "as"):
            yield words[index].start, words[last].end
        elif text_at(words, index - 2) == SYSTEM_SCHEMA:
            yield words[index - 2].start, words[last].end


def last_word_of_call(words: list[Word], index: int, dialect: str) -> int | None:
    name, following = words[index].text, text_at(words, index + 1)
    if following != "(":
        is_keyword = name in KEYWORDS or name in KEYWORDS_OF.get(dialect, ())
        return index if is_keyword and following not in (".", ":=", "=>") else None
    if name not in FUNCTIONS and name not in WITHOUT_ARGUMENTS:
        return None
    last = index + 2
    while name in FUNCTIONS and last < len(words) and (words[last].is_literal or words[last].text == ","):
        last += 1
    return last if text_at(words, last) == ")" else None
