"""Adding an item to a select list, or taking one out, in a template's own text and layout."""

import re

Span = tuple[int, int]

COMMENTS = r"--[^\r\n]*|/\*.*?\*/|\{#.*?#\}"
OPAQUE = r"\{\{.*?\}\}|\{%.*?%\}|'[^']*'|\"[^\"]*\""


def masked(text: str) -> str:
    """The text with comments blanked, and strings and Jinja filled with `_`."""
    return re.sub(
        f"({COMMENTS})|{OPAQUE}",
        lambda one: re.sub(r"[^\r\n]" if one[1] else "(?s).", " " if one[1] else "_", one[0]),
        text,
        flags=re.DOTALL,
    )


def with_item(text: str, end: int, item: str) -> str:
    """Adds an item to the list that ends at the FROM at `end`."""
    head = text[:end]
    code = masked(head).rstrip()
    line_start, line_end = code.rfind("\n") + 1, len(code) + len(re.split(r"\r?\n", head[len(code) :])[0])
    comma = "" if code.endswith(",") else ","
    if line_end == len(head):
        return f"{head[: len(code)]}{comma} {item}{text[len(code) :]}"
    first = item_span(text, len(code.rstrip(",")) - 1)[0]
    line = code[min(line_start, code.rfind("\n", 0, first) + 1) :]
    start = ("\r\n" if "\r\n" in head else "\n") + re.match(r"[ \t]*", line).group()  # type: ignore[union-attr]
    if line.lstrip().startswith(","):
        return f"{head[:line_end]}{start}, {item}{text[line_end:]}"
    start += "    " if re.match(r"(?i)\s*select\b", line) else ""
    return head[: len(code)] + comma + head[len(code) : line_end] + start + item + text[line_end:]


def item_span(text: str, position: int) -> Span:
    """The select item around a position that is outside any of the item's brackets."""
    code = masked(text)
    marks = list(re.finditer(r"(?i)[(),\[\]{}]|\bselect(\s+(distinct|all)\b)?|\bdistinct\s+from\b|\bfrom\b|\Z", code))

    def bound(some: list[re.Match[str]], deeper: str, shallower: str) -> re.Match[str] | None:
        depth = 0
        for one in some:
            if not one[0] or (not depth and one[0][0] not in deeper + "dD"):
                return one
            depth += (one[0] in deeper) - (one[0] in shallower)
        return None

    left = bound([one for one in reversed(marks) if one.end() <= position and one[0]], ")]}", "([{")
    right = bound([one for one in marks if one.start() > position], "([{", ")]}")
    start, end = left.end() if left else 0, right.start() if right else len(code)
    inside = code[start:end]
    return start + len(inside) - len(inside.lstrip()), start + len(inside.rstrip())


def without_item(text: str, position: int) -> str:
    """Takes out the item around a position, with one comma, and its line if nothing else is on it."""
    start, end = item_span(text, position)
    code = masked(text)
    before, after = text[:start], text[end:]
    if comma := re.match(r"[ \t]*,[ \t]*", code[end:]):
        after = after[comma.end() :]
    elif code[:start].rstrip().endswith(","):
        at = len(code[:start].rstrip()) - 1
        before = before[:at] + before[at + 1 :]
        after = after[len(re.split(r"[^ \t]", code[end:])[0]) :] if re.match(r"[ \t]*\r?\n", code[end:]) else after
        before = before if before.rstrip(" \t").endswith("\n") else before.rstrip(" \t")
    elif comma := re.match(r"\s*,[ \t]*", code[end:]):
        after = after[comma.end() :]
    if re.match(r"[ \t]*\r?\n", after) and before.rstrip(" \t").endswith("\n"):
        return before.rstrip(" \t") + after.partition("\n")[2]
    return before + after
