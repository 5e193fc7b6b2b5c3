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

    def line(self, index: int) -> int:
        return self.text.count("\n", 0, self.starts[index]) + 1


def aligned(one: Tokens, other: Tokens) -> dict[int, int]:
    """The index in `other` of each token of `one` that it also has."""
    # On long texts, difflib stays quick only by not starting a match at a common token.
    matcher = SequenceMatcher(None, one.words, other.words, autojunk=len(other.words) > 3000)
    return {a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size)}


class SourceMap:
    """Where each token of a model's compiled SQL came from in its file."""

    def __init__(self, compiled: Tokens, source: str) -> None:
        self.compiled, self.source = compiled, Tokens(source, template=True)
        self.known = aligned(compiled, self.source)
        self.looped, depth = [], 0
        for index, word in enumerate(self.source.words):
            depth += bool(re.match(r"\{%[-+]?\s*for\b", word)) - bool(re.match(r"\{%[-+]?\s*endfor\b", word))
            self.looped += [index] if depth else []

    def origin(self, index: int) -> tuple[int, str | None]:
        """The token's line, and the macro called there if the token came from one."""
        if (found := self.known.get(index, self._in_loop(index))) is not None:
            return self.source.line(found), None
        words = self.source.words
        low = max((there for here, there in self.known.items() if here < index), default=0)
        high = min((there for here, there in self.known.items() if here > index), default=len(words) - 1)
        tags = [one for one in [*range(low, high + 1), *self.looped] if "{{" in words[one]]
        for tag in tags:
            if call := re.search(r"(?<![\w.])(?!(?:ref|source|config|var|env_var)\b)([\w.]+)\s*\(", words[tag]):
                return self.source.line(tag), call[1]
        others = [tag for tag in tags if not re.search(r"\b(ref|source|config)\s*\(", words[tag])]
        return self.source.line(others[0] if others else low), None

    def _in_loop(self, index: int) -> int | None:
        """Only one round of a loop can be aligned. In the others, a token is known by its neighbours."""

        def likeness(there: int) -> int:
            pairs = [(index + step, there + step) for step in (-2, -1, 1, 2)]
            return sum(self.compiled.words[a : a + 1] == self.source.words[b : b + 1] for a, b in pairs)

        alike = [there for there in self.looped if self.source.words[there] == self.compiled.words[index]]
        return max(filter(likeness, alike), key=likeness, default=None)
