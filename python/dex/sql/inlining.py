"""Putting a function's body in the place of each call to it."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from dex.sql.functions import LIKE_POSTGRES, Function
from dex.sql.lexing import CLOSING, OPENING, Word, closing, spliced, split, text_at, words_of, written
from dex.sql.tree import Unknown

# A function that was created with no schema is found in these.
DEFAULT_SCHEMAS = ("main", "temp", "public", "pg_temp")
DEEPEST_CALL = 20
NAMING = (":=", "=>")
CLAUSES = ("select", "from", "group by", "order by", "partition by", "window")


class Inliner:
    def __init__(self, functions: Sequence[Function], dialect: str) -> None:
        self.functions = functions
        self.dialect = dialect

    def inline(self, sql: str, depth: int = 0) -> str:
        if depth > DEEPEST_CALL:
            raise Unknown("a function of its sql_header calls itself")
        return spliced(sql, self._calls(sql, depth)) if self.functions else sql

    def _calls(self, sql: str, depth: int) -> Iterator[tuple[int, int, str]]:
        words = words_of(sql, self.dialect)
        names = {function.name[-1] for function in self.functions}
        last = -1
        for index, word in enumerate(words):
            is_call = text_at(words, index + 1) == "(" and text_at(words, index - 1) not in ("as", "with")
            if index <= last or not is_call or word.name.rpartition(".")[2] not in names:
                continue
            first, last = index, closing(words, index + 1)
            while text_at(words, first - 1) == ".":
                first -= 2
            name = tuple(".".join(one.name for one in words[first : index + 1 : 2]).split("."))
            function, arguments = self._bind(name, sql, split(words[index + 2 : last], ","))
            text = self._expansion(function, [self.inline(one, depth) for one in arguments], depth)
            if alias := self._implied_alias(function, sql, words, first, last):
                text += f" as {self._quoted(alias)}"
            yield words[first].start, words[last].end, text

    def _bind(self, name: tuple[str, ...], sql: str, given: list[list[Word]]) -> tuple[Function, list[str]]:
        """The one function that a call can mean, and the text of each of its arguments."""
        by_name = {one[0].name: written(sql, one[2:]) for one in given if text_at(one, 1) in NAMING}
        by_position = [written(sql, one) for one in given if text_at(one, 1) not in NAMING]
        fitting = []
        for function in self.functions:
            later = function.parameters[len(by_position) :]
            rest = [by_name.get(one.name, one.default) for one in later]
            takes_all = len(by_position) <= len(function.parameters) and by_name.keys() <= {one.name for one in later}
            if is_same_name(name, function.name) and takes_all and all(rest):
                fitting.append((function, [*by_position, *filter(None, rest)]))
        if len(fitting) != 1:
            raise Unknown(f"dex cannot tell which function of its sql_header a call to {'.'.join(name)} means")
        return fitting[0]

    def _expansion(self, function: Function, arguments: list[str], depth: int) -> str:
        values = [cast(text, one.type) for text, one in zip(arguments, function.parameters, strict=True)]
        body = self.inline(function.body, depth + 1)
        reads_a_table = {"select", "from"} <= {word.text for word in words_of(body, self.dialect)}
        if function.gives_table:
            return f"({self._substituted(function, body, values)})"
        if reads_a_table and values:
            text = self._with_arguments_apart(function, body, values)
        else:
            text = self._substituted(function, body, values)
        if function.is_strict and values:
            text = f"case when {' or '.join(f'{one} is null' for one in values)} then null else {text} end"
        return cast(text, function.returns)

    def _with_arguments_apart(self, function: Function, body: str, values: list[str]) -> str:
        """Inside the body, a column in an argument could be taken for a column of the body's own tables."""
        words = {word.text for value in values for word in words_of(value, self.dialect)}
        if words & {"over", "count"}:
            raise Unknown(f"it passes a count or a window to {function.name[-1]}, which reads a table")
        names = [self._quoted(one.name or f"dex_{number}") for number, one in enumerate(function.parameters)]
        row = self._quoted(function.name[-1])
        # Outside DuckDB, a column of the body's tables wins over a parameter of its name, as it does over an outer one.
        references = [f"{row}.{name}" for name in names]
        body = self._substituted(function, body, references, by_name=self.dialect == "duckdb")
        items = ", ".join(f"{value} as {name}" for value, name in zip(values, names, strict=True))
        return f"(select {body} from (select {items}) as {row})"

    def _substituted(self, function: Function, body: str, values: list[str], by_name: bool = True) -> str:
        words = words_of(body, self.dialect)
        named = {one.name: value for one, value in zip(function.parameters, values, strict=True) if one.name}
        numbered = {str(number): value for number, value in enumerate(values, start=1)}
        replacements = []
        for index, word in enumerate(words):
            if text_at(words, index - 1) == "$" and word.text in numbered:
                replacements.append((words[index - 1].start, word.end, numbered[word.text]))
            elif not by_name or word.name not in named:
                continue
            elif text_at(words, index - 1) == "." and words[index - 2].name == function.name[-1]:
                replacements.append((words[index - 2].start, word.end, named[word.name]))
            elif stands_for_a_value(words, index):
                replacements.append((word.start, word.end, named[word.name]))
        return spliced(body, replacements)

    def _implied_alias(self, function: Function, sql: str, words: list[Word], first: int, last: int) -> str | None:
        """A select item with no alias is named after the call."""
        is_whole_item = text_at(words, first - 1) in ("select", "distinct", ",")
        is_whole_item &= text_at(words, last + 1) in (",", "from", ")", "union", "")
        if not is_whole_item or clause_around(words, first) != "select":
            return None
        if self.dialect in LIKE_POSTGRES:
            return function.name[-1]
        return written(sql, words[first : last + 1]) if self.dialect == "duckdb" else None

    def _quoted(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.dialect)


def is_same_name(called: tuple[str, ...], defined: tuple[str, ...]) -> bool:
    """By schema and name."""

    def short(name: tuple[str, ...]) -> tuple[str, ...]:
        return name[-1:] if len(name) > 1 and name[-2] in DEFAULT_SCHEMAS else name[-2:]

    return short(called) == short(defined)


def cast(value: str, type: str | None) -> str:
    return f"cast({value} as {type})" if type else f"({value})"


def stands_for_a_value(words: list[Word], index: int) -> bool:
    """As opposed to a member, an alias, a type, a function, a label, or the unit of an interval or of an extract."""
    before, after = text_at(words, index - 1), text_at(words, index + 1)
    is_unit = (index > 0 and words[index - 1].is_literal) or (text_at(words, index - 2), before) == ("extract", "(")
    is_struct_key = after == ":" and before in ("{", ",")
    return not (before in (".", "as", "::") or after in ("(", *NAMING) or is_unit or is_struct_key)


def clause_around(words: list[Word], index: int) -> str | None:
    """The keyword of the list that a word stands in; None directly inside brackets."""
    depth = 0
    for word in reversed(words[:index]):
        depth += (word.text in CLOSING) - (word.text in OPENING)
        if depth < 0:
            return None
        if depth == 0 and (keyword := " ".join(word.text.split())) in CLAUSES:
            return keyword
    return None
