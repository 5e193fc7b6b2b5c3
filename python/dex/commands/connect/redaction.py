"""A warehouse's message, without whatever says whose warehouse it is."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from dex.dbt_bridge.failures import one_line
from dex.dbt_bridge.session import Session

LONGEST_MESSAGE = 400
# dbt's query comment, and all from where a message goes on to quote the statement or the server's stack.
LEFT_OUT = re.compile(r"\s?/\*.*?(\*/|$)|\s(LINE \d+:|== SQL|JVM stacktrace:|Stack trace|In scope\b).*")
# What a server may name that the profile does not, such as a default role or a service account.
SHAPES = {
    "address": r"\b\w+://\S+",
    "email": r"[\w.+-]+@[\w-]+(\.[\w-]+)+",
    "ip": r"\b\d{1,3}(\.\d{1,3}){3}\b",
    "ipv6": r"(?<![\w:])(([0-9a-f]{1,4}:){7}|[0-9a-f:]*::[0-9a-f:]*)[0-9a-f]{1,4}(?![\w:])",
    "path": r"(?<![\w>])(/|[A-Z]:\\)[^\s'\"`/\\]+[/\\][^\s'\"`]*",
}
NAMED_PRINCIPAL = re.compile(
    r"""\b((?i:role|user|principal|account|warehouse):? )(['"`][^'"`]+['"`]|[A-Z][A-Z\d_]+\b)"""
)


def redacted(session: Session, message: str) -> str:
    settings = vars(session.adapter.config.credentials) | {"project": session.project.root}
    return without_names(message, settings)


def without_names(message: str, settings: Mapping[str, object]) -> str:
    """Each text among a profile's `settings` gives way to its key, as in `<host>`."""
    keys = {one_line(text).lower(): key for key, value in settings.items() for text in texts_in(value) if text.strip()}
    # In one pass and the longest first, so that no name is half replaced, and no replacement is replaced.
    names = "|".join(map(re.escape, sorted(keys, key=len, reverse=True)))
    shapes = [f"(?P<{kind}>{pattern})" for kind, pattern in SHAPES.items()]
    pattern = "|".join([*shapes, rf"(?<![^\W_])(?!dex_)(?:{names})(?![^\W_])"] if keys else shapes)

    def placeholder(found: re.Match[str]) -> str:
        return f"<{found.lastgroup or keys.get(found[0].lower(), 'name')}>"

    text = re.sub(pattern, placeholder, LEFT_OUT.sub("", one_line(message)), flags=re.IGNORECASE)
    text = NAMED_PRINCIPAL.sub(r"\1<name>", text)
    return text if len(text) <= LONGEST_MESSAGE else f"{text[:LONGEST_MESSAGE]}…"


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, Mapping):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from texts_in(inner)
