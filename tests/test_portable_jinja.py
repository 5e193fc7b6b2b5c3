"""Spellings that dbt v2's Jinja refuses, or reads otherwise than Python's. These tests only read files.

tests/v2/ runs the macros on v2, but cannot reach every line.
"""

import re
from pathlib import Path

import jinja2
import pytest
from jinja2 import nodes

MACROS = Path(__file__).resolve().parents[1] / "macros"
JINJA = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
# What only the dex command or dex_mutate reaches, and so only dbt 1.x.
ONLY_ON_V1 = ("command/", "mutate/", "jobs/mutate.sql", "api/mutate.sql", "project/native_layers.sql")
BOTH_WAYS = "engine/versions.sql"
DICT_METHODS = {"values", "items", "keys", "get", "pop", "update", "copy"}


def is_method(node, *names):
    return isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr) and node.node.attr in names


def is_filter(node, *names):
    return isinstance(node, nodes.Filter) and node.name in names


def keywords(node):
    return {keyword.key for keyword in node.kwargs}


def literal_text(node):
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else ""


def pattern_of(node, *functions):
    """The regular expression that a call of one of these functions spells out, without its escapes and classes."""
    pattern = literal_text(node.args[0]) if is_method(node, *functions) and node.args else ""
    return re.sub(r"\[[^]]*\]", "", re.sub(r"\\.", "", pattern))


def has_bare_alternatives(pattern):
    while (flatter := re.sub(r"\([^()]*\)", "", pattern)) != pattern:
        pattern = flatter
    return "|" in pattern


def grows_its_own_list(node):
    if not (isinstance(node, nodes.For) and isinstance(node.iter, nodes.Name)):
        return False
    additions = [call for call in node.find_all(nodes.Call) if is_method(call, "append", "extend")]
    return any(call.node.node == node.iter for call in additions)


def formats_by_name(node):
    if not isinstance(node, nodes.Mod):
        return False
    is_dict_call = isinstance(node.right, nodes.Call) and node.right.node == nodes.Name("dict", "load")
    return is_dict_call or isinstance(node.right, nodes.Dict) or "%(" in literal_text(node.left)


def formats_in_another_notation(node):
    template = node.left if isinstance(node, nodes.Mod) else node.node if is_filter(node, "format") else None
    return bool(re.search(r"%[\d.]*[egx*]", literal_text(template)))


def slices_from_the_end(node):
    ends = [node.start, node.stop] if isinstance(node, nodes.Slice) else []
    return any(isinstance(end, nodes.Neg) and end.node != nodes.Const(1) for end in ends)


# What to write instead: (the test of a node, an example that it must catch)
RULES = {
    "a < b and b < c": (lambda node: isinstance(node, nodes.Compare) and len(node.ops) > 1, "a < b < c"),
    "setdefault(key, none)": (lambda node: is_method(node, "setdefault") and len(node.args) == 1, "a.setdefault(b)"),
    "update(dict(zip(...)))": (
        lambda node: (
            is_method(node, "update")
            and any(isinstance(one, nodes.Call) and one.node == nodes.Name("zip", "load") for one in node.args)
        ),
        "a.update(zip(b, c))",
    ),
    "update(dict(...))": (lambda node: is_method(node, "update") and bool(node.kwargs), "a.update(b, c=1)"),
    "map(attribute=...) first": (
        lambda node: (
            (is_filter(node, "sum", "join", "min", "max") and "attribute" in keywords(node))
            or (is_filter(node, "sum") and bool(node.args))
        ),
        "a | sum('b')",
    ),
    "dex.highest_first": (lambda node: is_filter(node, "sort") and "reverse" in keywords(node), "a | sort(reverse=1)"),
    "dex.wrapped": (lambda node: is_filter(node, "wordwrap"), "a | wordwrap"),
    "dex.with_commas": (lambda node: is_method(node, "format"), "'{:,}'.format(a)"),
    "dex.filled": (formats_by_name, "a % {'b': c}"),
    "dex.significant_text": (formats_in_another_notation, "'%.3g' | format(a)"),
    "dex.is_list": (
        lambda node: isinstance(node, nodes.Test) and getattr(node.node, "attr", "") == "append",
        "a.append is defined",
    ),
    "dex.texts_after, or re.split": (lambda node: is_method(node, "finditer"), "re.finditer(a, b)"),
    "dex.opening_match": (lambda node: has_bare_alternatives(pattern_of(node, "match")), "re.match('a|b', c)"),
    "dex.whole_match": (lambda node: has_bare_alternatives(pattern_of(node, "fullmatch")), "re.fullmatch('a|b', c)"),
    "dex.groups_of_each": (
        lambda node: len(re.findall(r"\((?!\?)", pattern_of(node, "findall"))) > 1,
        "re.findall('(a)(b)', c)",
    ),
    "time | string": (lambda node: is_method(node, "isoformat") and bool(node.args), "a.isoformat(' ')"),
    "a position from the start": (slices_from_the_end, "a[-2:]"),
    "a name that no method of a dict has": (
        lambda node: isinstance(node, nodes.NSRef) and node.attr in DICT_METHODS,
        "{% set a.values = 1 %}",
    ),
    "dex.positions": (grows_its_own_list, "{% for a in b %}{% do b.append(a) %}{% endfor %}"),
}


def advice_for(source):
    """(line, what to write instead) for each spelling to avoid."""
    every_node = JINJA.parse(source).find_all(nodes.Node)
    return [(node.lineno, advice) for node in every_node for advice, (test, _) in RULES.items() if test(node)]


@pytest.mark.parametrize("advice", RULES)
def test_a_rule_catches_its_example(advice):
    example = RULES[advice][1]
    assert advice_for(example if example.startswith("{%") else "{{ " + example + " }}") == [(1, advice)]


def test_the_macros_avoid_them():
    sources = {path.relative_to(MACROS).as_posix(): path.read_text(encoding="utf-8") for path in MACROS.rglob("*.sql")}
    found = [
        f"macros/{name}:{line}: write {advice}"
        for name, source in sources.items()
        if not name.startswith(ONLY_ON_V1) and name != BOTH_WAYS
        for line, advice in advice_for(source)
    ]
    assert found == []


def test_one_file_asks_which_dbt_it_is():
    asking = [
        path for path in MACROS.rglob("*.sql") if re.search("on_v2|dbt_version", path.read_text(encoding="utf-8"))
    ]
    assert asking == [MACROS / BOTH_WAYS]
