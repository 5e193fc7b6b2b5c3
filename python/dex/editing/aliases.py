"""SQL that gives a column another name and changes nothing else, and how the check of a rename takes it off again."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from dex.sql.select_lists import COMMENTS

# What a read of a relation is replaced with, when two statements are compared.
READ = "\1"
STRING = r"'(?:[^']|'')*'"
# A `*` that is all of its query's select list. The query's one relation and its end follow.
LONE_STAR = r"\bselect\s+\*"
QUERY_END = r"\s*(?:\)|\Z)"


@dataclass(frozen=True)
class Wrap:
    """An outer SELECT that renames one column of a model's own."""

    opening: str
    closing: str

    def inner(self, sql: str) -> str | None:
        """The model's own SELECT. None unless the wrap is around all of the SQL."""
        code = without_comments(sql).strip()
        opening, closing = (r"\s+".join(map(re.escape, text.split())) for text in (self.opening, self.closing))
        found = re.fullmatch(f"{opening}(.*){closing}", code, re.DOTALL)
        return found[1] if found else None

    def inner_python(self, code: str) -> str | None:
        """A Python model as it was. There `opening` stands for its `return`, and `closing` is the new one."""
        if code.count(self.opening) != 1 or code.count(self.closing) != 1:
            return None
        return code.replace(self.opening, "return").replace(self.closing, "").strip()


@dataclass(frozen=True)
class ReadBack:
    """How a reader gets a relation with the column under its old name.

    `relation` is what a `ref` of the `model` compiles to, and `items` the select list that gives the old columns.
    `python_call` does the same to a Python model's `dbt.ref(...)`, where the warehouse has a way.
    """

    model: str
    relation: str
    identifier: str
    alias: str
    items: str
    python_call: str | None

    def subquery(self, table: str) -> str:
        return f"(select {self.items} from {table})"

    def reads_in(self, sql: str) -> Iterator[int]:
        """The offset of each mention of the relation, outside comments and strings."""
        found = re.finditer(f"{STRING}|({self._relation_pattern})", without_comments(sql))
        return (one.start() for one in found if one[1])

    def python_reads_in(self, code: str) -> list[int]:
        """Where each `dbt.ref(...)` of the model ends."""
        call = rf"""\bdbt\s*\.\s*ref\s*\([^()]*["']{re.escape(self.model)}["'][^()]*\)"""
        return [one.end() for one in re.finditer(call, code)]

    def marked_before(self, sql: str) -> str:
        """The SQL with each read of the relation marked."""
        for start in reversed(list(self.reads_in(sql))):
            sql = sql[:start] + READ + sql[start + len(self.relation) :]
        return self._plain(sql)

    def marked_after(self, sql: str) -> str:
        """As `marked_before`, for the reads that alias the name back. Any other stays as it is, and so differs."""
        if not self.items.startswith("*"):
            return self._plain(sql.replace(self.subquery(self.relation), READ))
        renaming = re.escape(self.items.removeprefix("*"))
        in_place = rf"(?i)({LONE_STAR}){renaming}(\s+from\s+){self._relation_pattern}(?={QUERY_END})"
        return self._plain(re.sub(in_place, rf"\1\2{READ}", sql))

    def python_marked(self, code: str, is_after: bool) -> str:
        call = self.python_call if is_after and self.python_call else ""
        for end in reversed(self.python_reads_in(code)):
            if code.startswith(call, end):
                code = code[:end] + READ + code[end + len(call) :]
        return code

    @property
    def _relation_pattern(self) -> str:
        return rf"(?<![\w.]){re.escape(self.relation)}(?!\w)"

    def _plain(self, sql: str) -> str:
        """Without what does not change a read: a subquery of all its columns, and the alias that it has anyway."""
        needless = rf"\(select \* from {READ}\)|{READ} as {re.escape(self.alias)}(?!\w)"
        while (shorter := re.sub(needless, READ, sql)) != sql:
            sql = shorter
        # A read of one relation must not pass for that of another.
        return sql.replace(READ, f"<{self.relation}>")


@dataclass
class Aliases:
    """Those that a rename adds, by the id of the node: `wraps` rename the column, and `read_backs` undo that."""

    wraps: Mapping[str, Wrap] = field(default_factory=dict)
    read_backs: Mapping[str, Sequence[ReadBack]] = field(default_factory=dict)


def without_comments(sql: str) -> str:
    """With spaces in their place, so that offsets hold."""

    def blank(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else re.sub(r"[^\r\n]", " ", found[0])

    return re.sub(rf"""({COMMENTS})|{STRING}|"[^"]*\"""", blank, sql, flags=re.DOTALL)
