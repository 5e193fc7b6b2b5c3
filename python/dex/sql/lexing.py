"""SQL as the words of its dialect, for edits that leave every other byte as it is."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlglot
from sqlglot import TokenType

from dex.sql.tree import Unknown

OPENING = ("(", "[", "{")
CLOSING = (")", "]", "}")


@dataclass(frozen=True)
class Word:
    """`text` is as written, quotes and all, in lower case. `value` is what the quotes hold."""

    text: str
    value: str
    kind: TokenType
    start: int
    end: int

    @property
    def is_string(self) -> bool:
        return self.kind.name.endswith("STRING")

    @property
    def is_literal(self) -> bool:
        return self.is_string or self.kind == TokenType.NUMBER

    @property
    def name(self) -> str:
        """What it would be called if it were a name."""
        return "" if self.is_literal else self.value.lower()


def words_of(sql: str, dialect: str) -> list[Word]:
    """Comments are left out."""
    try:
        tokens = sqlglot.tokenize(sql, dialect)
    except sqlglot.errors.TokenError:
        raise Unknown("a quote or a comment in its SQL is never closed") from None
    return [
        Word(sql[one.start : one.end + 1].lower(), one.text, one.token_type, one.start, one.end + 1) for one in tokens
    ]


def text_at(words: list[Word], index: int) -> str:
    """Empty beyond either end."""
    return words[index].text if 0 <= index < len(words) else ""


def written(sql: str, words: list[Word]) -> str:
    return sql[words[0].start : words[-1].end] if words else ""


def closing(words: list[Word], opening: int) -> int:
    """The index of the bracket that closes the one at `opening`."""
    depth = 0
    for index in range(opening, len(words)):
        depth += (words[index].text in OPENING) - (words[index].text in CLOSING)
        if depth == 0:
            return index
    raise Unknown("a bracket in its SQL is never closed")


def split(words: list[Word], separator: str) -> list[list[Word]]:
    """The parts between the separators that stand outside all brackets. None is empty."""
    parts: list[list[Word]] = [[]]
    depth = 0
    for word in words:
        depth += (word.text in OPENING) - (word.text in CLOSING)
        if word.text == separator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(word)
    return [part for part in parts if part]


def spliced(sql: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """Each is a start, an end and the new text. They come in order, and do not overlap."""
    pieces, position = [], 0
    for start, end, text in replacements:
        pieces += [sql[position:start], text]
        position = end
    return "".join([*pieces, sql[position:]])
