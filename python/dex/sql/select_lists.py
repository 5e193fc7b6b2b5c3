"""Adding an item to a select list, or taking one out, in a template's own text and layout."""

import re

Span = tuple[int, int]

COMMENTS = r"--[^\r\n]*|/\*.*?\*/|\{#.*?#\}"
OPAQUE = r"\{\{.*?\}\}|\{%.*?%\}|'[^']*'|\"[^\"]*\""
OPENING = ("(", "[", "{")
CLOSING = (")", "]", "}")
INDENT = "    "

BEFORE_AN_ITEM = re.compile(r"(?i)[(),\[\]{}]|(?<!\.)\bselect\b")
NEXT_CLAUSE = (
    r"from|where|having|qualify|limit|union|intersect|(?:group|order)\s+by|window\s+\w+\s+as"
    r"|except(?=\s+(?:all|distinct|select)\b|\s*\(\s*select\b)"
)
# The group `operator` is a keyword that belongs to the item, so it does not end the list.
AFTER_AN_ITEM = re.compile(rf"(?i)[(),;\[\]{{}}]|(?P<operator>\bdistinct\s+from\b)|(?<!\.)\b(?:{NEXT_CLAUSE})\b")
DISTINCT_ON = re.compile(r"(?i)\s*distinct\s+on\s*\(")
OTHER_MODIFIERS = re.compile(r"(?i)(?:\s*\b(?:distinct|all|top\s+\d+|as\s+struct|as\s+value)\b)*")


def masked(text: str) -> str:
    """The text with comments blanked, and strings and Jinja filled with `_`."""

    def mask(found: re.Match[str]) -> str:
        is_comment = found[1] is not None
        return re.sub(r"[^\r\n]", " ", found[0]) if is_comment else "_" * len(found[0])

    return re.sub(f"({COMMENTS})|{OPAQUE}", mask, text, flags=re.DOTALL)


def item_span(text: str, position: int) -> Span:
    """The select item around a position that is outside any of the item's brackets."""
    code = masked(text)
    start, end = _item_start(code, position), _item_end(code, position)
    inside = code[start:end]
    return end - len(inside.lstrip()), start + len(inside.rstrip())


def with_item(text: str, end: int, item: str) -> str:
    """Adds an item to the list that ends at the FROM at `end`."""
    code = masked(text[:end]).rstrip()
    list_end = len(code)
    comma = "" if code.endswith(",") else ","
    line_break = re.search(r"\r?\n", text[list_end:end])
    if not line_break:
        return f"{text[:list_end]}{comma} {item}{text[list_end:]}"

    # The new item gets a line of its own, laid out as the one on which the last item starts.
    line_end = list_end + line_break.start()
    last_item_start, _ = item_span(text, len(code.rstrip(",")) - 1)
    line = code[code.rfind("\n", 0, last_item_start) + 1 :]
    new_line = line_break[0] + line[: len(line) - len(line.lstrip(" \t"))]
    if line.lstrip().startswith(","):
        return f"{text[:line_end]}{new_line}, {item}{text[line_end:]}"
    if re.match(r"(?i)\s*select\b", line):
        new_line += INDENT
    return text[:list_end] + comma + text[list_end:line_end] + new_line + item + text[line_end:]


def without_item(text: str, position: int) -> str:
    """Takes out the item around a position, with one comma, and its line if nothing else is on it."""
    start, end = item_span(text, position)
    code = masked(text)
    before, after = text[:start], text[end:]
    if comma_on_this_line := re.match(r"[ \t]*,[ \t]*", code[end:]):
        after = after[comma_on_this_line.end() :]
    elif code[:start].rstrip().endswith(","):
        comma = len(code[:start].rstrip()) - 1
        before = before[:comma] + before[comma + 1 :]
        if rest_of_line := re.match(r"[ \t]*(?=\r?\n)", code[end:]):
            after = after[rest_of_line.end() :]
        if not _ends_in_an_empty_line(before):
            before = before.rstrip(" \t")
    elif comma_on_a_later_line := re.match(r"\s*,[ \t]*", code[end:]):
        after = after[comma_on_a_later_line.end() :]
    if _ends_in_an_empty_line(before) and re.match(r"[ \t]*\r?\n", after):
        return before.rstrip(" \t") + after.partition("\n")[2]
    return before + after


def _ends_in_an_empty_line(text: str) -> bool:
    return text.rstrip(" \t").endswith("\n")


def _item_start(code: str, position: int) -> int:
    depth = 0
    for mark in reversed(list(BEFORE_AN_ITEM.finditer(code, 0, position))):
        if mark[0] in CLOSING:
            depth += 1
        elif depth:
            depth -= mark[0] in OPENING
        elif mark[0].lower() == "select":
            return _after_modifiers(code, mark.end())
        else:
            return mark.end()
    return 0


def _item_end(code: str, position: int) -> int:
    depth = 0
    for mark in AFTER_AN_ITEM.finditer(code, position + 1):
        if mark[0] in OPENING:
            depth += 1
        elif depth:
            depth -= mark[0] in CLOSING
        elif not mark["operator"]:
            return mark.start()
    return len(code)


def _after_modifiers(code: str, position: int) -> int:
    """Skips what stands between SELECT and its first item, such as `distinct on (a, b)`."""
    if distinct_on := DISTINCT_ON.match(code, position):
        depth = 1
        for index in range(distinct_on.end(), len(code)):
            depth += (code[index] == "(") - (code[index] == ")")
            if not depth:
                return index + 1
    modifiers = OTHER_MODIFIERS.match(code, position)
    return modifiers.end() if modifiers else position
