"""Finding one text's words in another: compiled SQL in its file, or in a unit test's copy of it."""

import bisect
import re
from difflib import SequenceMatcher

JINJA = r"\{\{.*?\}\}|\{%.*?%\}"
COMMENT = r"--[^\n]*|/\*.*?\*/"
WORD = r"""'(?:[^']|'')*'|"[^"]*"|\w+|[<>!=]+|\S"""


class Tokens:
    """In a `template`, each Jinja tag is one token."""

    def __init__(self, text: str, template: bool = False) -> None:
        pattern = rf"\{{#.*?#\}}|{COMMENT}|({JINJA}|{WORD})" if template else rf"{COMMENT}|({WORD})"
        found = [one for one in re.finditer(pattern, text, re.DOTALL) if one[1]]
        self.text = text
        self.words = [one[1] for one in found]
        self.starts = [one.start() for one in found]

    def at(self, position: int) -> int:
        return max(bisect.bisect_right(self.starts, position) - 1, 0)

    def find(self, pattern: str, start: int, step: int) -> int:
        """The nearest token that matches, going from `start` by `step`; else `start`."""
        indexes = range(start, len(self.words) if step > 0 else -1, step)
        return next((index for index in indexes if re.fullmatch(pattern, self.words[index], re.IGNORECASE)), start)


def aligned(one: Tokens, other: Tokens) -> dict[int, int]:
    """The index in `other` of each token of `one` that it also has."""
    # On long texts, difflib stays quick only by not starting a match at a common token.
    matcher = SequenceMatcher(None, one.words, other.words, autojunk=len(other.words) > 3000)
    return {a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size)}
