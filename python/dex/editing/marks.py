"""Which mention in a file each word of the compiled SQL came from, found by compiling with the mentions marked."""

import re
from dataclasses import dataclass, field

from dex.editing.compiled_project import CompiledProject, Statement
from dex.editing.files import File, words
from dex.project.graph import path_of
from dex.sql.select_lists import Span

MARK = re.compile(r"_dexmark(\d+)_")
NOT_SQL = ("ref", "source", "config", "env_var", "doc")


@dataclass
class Marks:
    """`sources` maps an offset in the SQL to a span of the file. A `steering` mention changes what Jinja writes."""

    sources: dict[int, Span] = field(default_factory=dict)
    steering: list[Span] = field(default_factory=list)


def file_of(reading: CompiledProject, statement: Statement) -> File:
    return reading.files.get(path_of(statement.node), statement.node.package_name)


def mentions(file: File, word: str, within: Span) -> list[Span]:
    """Where SQL or a Jinja string spells the word, apart from the strings that name something else."""
    template = file.passages[0].template if file.path.endswith((".sql", ".py")) else None
    if not template:
        return []
    others = {span for call in template.calls if call.name in NOT_SQL for _, span in call.strings}
    others |= {call.arguments[0].span for call in template.calls if call.name == "var" and call.arguments}
    spans = words(word, file.text, [*template.text, *(span for span in template.strings if span not in others)])
    return [span for span in spans if within[0] <= span[0] < within[1]]


def code_span(file: File, code: str) -> Span:
    start = file.text.find(code)
    return (start, start + len(code)) if start >= 0 else (0, 0)


def marks_of(reading: CompiledProject, statement: Statement, word: str) -> Marks:
    file = file_of(reading, statement)
    start, end = code_span(file, statement.node.raw_code)
    spans = mentions(file, word, (start, end))

    def traced(chosen: list[Span]) -> dict[int, Span] | None:
        code = file.text[start:end]
        for number, (_, stop) in reversed(list(enumerate(chosen))):
            code = f"{code[: stop - start]}_dexmark{number}_{code[stop - start :]}"
        sql = reading.compiler.render(statement.node, code, statement.is_increment)
        if not isinstance(sql, str) or MARK.sub("", sql) != statement.sql:
            return None
        return {len(MARK.sub("", sql[: one.start()])) - len(word): chosen[int(one[1])] for one in MARK.finditer(sql)}

    if (together := traced(spans) if spans else {}) is not None:
        return Marks(together)
    marks = Marks()
    for span in spans:
        alone = traced([span])
        marks.sources |= alone or {}
        marks.steering += [span] if alone is None else []
    return marks
