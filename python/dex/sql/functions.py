"""Reading a CREATE FUNCTION or CREATE MACRO whose body is SQL."""

import re
from dataclasses import dataclass

from dex.sql.lexing import Word, closing, split, text_at, words_of, written
from dex.sql.tree import Unknown

CREATE = re.compile(r"create (or replace )?(?P<temporary>temp |temporary )?(function|macro) (if not exists )?")
LONGEST_OPENING = len(["create", "or", "replace", "temporary", "function", "if", "not", "exists"])
TEMPORARY_SCHEMAS = ("temp", "pg_temp")
ANY_TYPE = re.compile(r"(?i)any(\s+type|element|array|nonarray|enum|compatible\w*)")
# Where a parameter may have no name, these begin a type of several words.
LONG_TYPE = re.compile(r"(double precision|(character|bit) varying|time(stamp)? with|\w+ [(\[.])")
# Words that say how PostgreSQL may plan a call, and change no result.
HINTS = re.compile(
    r"\b(language '?sql'?|immutable|stable|volatile|(not )?leakproof|parallel \w+|cost \d+|called on null input"
    r"|security invoker)(?!\S)"
)
STRICT = re.compile(r"\b(strict|returns null on null input)\b")
AFTER_RETURN_TYPE = {
    *("as", "language", "immutable", "stable", "volatile", "strict", "returns", "return", "called", "parallel"),
    *("cost", "security", "leakproof", "not", "set", "begin", "options", "deterministic"),
}
# In these the body is a string, and a type's length or scale is ignored.
LIKE_POSTGRES = ("postgres", "redshift")


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str | None
    default: str | None


@dataclass(frozen=True)
class Function:
    """`body` is an expression, or a SELECT if it `gives_table`. A strict function gives null for any null argument."""

    name: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    body: str
    returns: str | None = None
    is_strict: bool = False
    gives_table: bool = False


@dataclass(frozen=True)
class Definition:
    """A statement that creates a function. `rest` is its words from the parameters on."""

    name: tuple[str, ...]
    is_temporary: bool
    rest: list[Word]


def definition_in(statement: list[Word]) -> Definition | None:
    opening = CREATE.match("".join(f"{word.text} " for word in statement[:LONGEST_OPENING]))
    bracket = next((index for index, word in enumerate(statement) if word.text == "("), None)
    if not opening or bracket is None:
        return None
    name = tuple(word.name for word in statement[len(opening[0].split()) : bracket] if word.text != ".")
    if not name:
        return None
    is_in_temporary_schema = len(name) > 1 and name[0] in TEMPORARY_SCHEMAS
    return Definition(name, bool(opening["temporary"]) or is_in_temporary_schema, statement[bracket:])


class FunctionReader:
    """Raises `Unknown` for a function that is more than one SQL expression."""

    def __init__(self, header: str, definition: Definition, dialect: str) -> None:
        self.header = header
        self.definition = definition
        self.dialect = dialect

    def overloads(self) -> list[Function]:
        """DuckDB can define several at once: `f(a) as a, (a, b) as a + b`."""
        rest = self.definition.rest
        parts = split(rest, ",")
        if self.dialect == "duckdb" and all(starts_an_overload(part) for part in parts):
            return [self._function(part) for part in parts]
        return [self._function(rest)]

    def _function(self, words: list[Word]) -> Function:
        end = closing(words, 0)
        parameters = tuple(self._parameter(part) for part in split(words[1:end], ","))
        rest = words[end + 1 :]
        returns = None
        if text_at(rest, 0) == "returns":
            stop = next((index for index in range(1, len(rest)) if rest[index].text in AFTER_RETURN_TYPE), len(rest))
            returns, rest = self._type(rest[1:stop]), rest[stop:]
        start = next((index for index, word in enumerate(rest) if word.text in ("as", "return")), len(rest))
        options, body = rest[:start], rest[start + 1 :]
        if not body:
            raise self._not_plain()
        gives_table = body[0].text == "table"
        text = written(self.header, body[1:] if gives_table else body)
        if self.dialect in LIKE_POSTGRES and rest[start].text == "as":
            options, text = [*options, *body[1:]], self._expression_of(body[0].value)
        elif self.dialect == "bigquery" and body[0].text == "(":
            text = written(self.header, body[: closing(body, 0) + 1])
        elif self.dialect not in ("duckdb", *LIKE_POSTGRES):
            raise self._not_plain()
        stated = " ".join(word.text for word in options)
        if HINTS.sub("", STRICT.sub("", stated)).strip():
            raise self._not_plain()
        return Function(self.definition.name, parameters, text, returns, bool(STRICT.search(stated)), gives_table)

    def _expression_of(self, body: str) -> str:
        """The value of a body's one SELECT, which is that of its first row."""
        statements = split(words_of(body, self.dialect), ";")
        if len(statements) != 1 or statements[0][0].text not in ("select", "with"):
            raise self._not_plain()
        [words] = statements
        clauses = ("from", "where", "union", "limit", "as", "distinct", "order by")
        if words[0].text == "select" and all(len(split(words, clause)) == 1 for clause in clauses):
            return written(body, words[1:])
        return f"(select * from ({written(body, words)}) as dex_result limit 1)"

    def _parameter(self, words: list[Word]) -> Parameter:
        if words[0].text in ("out", "inout", "variadic"):
            raise self._not_plain()
        words = words[1:] if words[0].text == "in" else words
        stop = next((index for index, word in enumerate(words) if word.text in (":=", "=", "default")), len(words))
        declared, default = words[:stop], written(self.header, words[stop + 1 :]) or None
        is_only_a_type = len(declared) == 1 or LONG_TYPE.match(" ".join(word.text for word in declared))
        if not declared or (self.dialect in LIKE_POSTGRES and is_only_a_type):
            return Parameter("", self._type(declared), default)
        return Parameter(declared[0].name, self._type(declared[1:]), default)

    def _type(self, words: list[Word]) -> str | None:
        """None where any type will do."""
        text = written(self.header, words)
        if text_at(words, 0) in ("table", "setof", "record", "void", "trigger") or "%" in text:
            raise self._not_plain()
        if not text or ANY_TYPE.fullmatch(text):
            return None
        if self.dialect not in LIKE_POSTGRES:
            return text
        text = re.sub(r"\s*\([\d\s,]*\)", "", text) if words[0].text != "float" else text
        # A cast to a bare `char` would keep one character.
        return "bpchar" if text.lower() in ("char", "character") else text

    def _not_plain(self) -> Unknown:
        return Unknown(f"its sql_header creates {self.definition.name[-1]}, which is not one SQL expression")


def starts_an_overload(words: list[Word]) -> bool:
    return words[0].text == "(" and text_at(words, closing(words, 0) + 1) == "as"
