"""Whatever could be called in a release can still be called in the same way."""

import pytest

import dex
from tests.release import surface


def test_commands_and_flags(release):
    assert surface.breaks(release.read("commands.json"), surface.commands()) == []


def test_operations_and_shipped_macros(release):
    released = release.read("macros.json")
    now = {name: surface.macro_parameters(macro) for name, macro in surface.macros().items() if name in released}
    assert surface.breaks(released, now) == []


def test_the_python_api(release):
    assert surface.breaks(release.read("python_api.json"), surface.python_api()) == []
    assert dex.DexError("guard", "Refused.").reason == "guard"


def test_mcp_tools(release):
    assert surface.breaks(release.read("mcp_tools.json"), surface.mcp_tools()) == []


def signature(function):
    return {"call": surface.python_parameters(function)}


@pytest.mark.parametrize(
    ("later", "problems"),
    [
        (lambda a, b=1, c=2, *, scan=True, more=None: None, []),
        (lambda a=0, b=1, scan=True: None, []),
        (lambda a, b=1: None, ["scan is gone"]),
        (lambda a, c=1, *, scan=True: None, ["b is gone"]),
        (lambda a, c=2, b=1, *, scan=True: None, ["b has moved"]),
        (lambda a, *, b=1, scan=True: None, ["b has moved"]),
        (lambda a, b=2, *, scan=True: None, ["b has another default"]),
        (lambda a, b=1, *, c, scan=True: None, ["c is now required"]),
        (lambda a, b, *, scan=True: None, ["b has another default", "b is now required"]),
    ],
)
def test_only_an_addition_passes(later, problems):
    released = signature(lambda a, b=1, *, scan=True: None)
    assert surface.breaks(released, signature(later)) == [f"call: {one}" for one in problems]


@pytest.mark.parametrize(
    ("change", "problems"),
    [
        ({"choices": ["text", "json", "html"]}, []),
        ({"choices": ["text"]}, ["has fewer choices"]),
        ({"repeats": False}, ["no longer repeats"]),
        ({"types": ["switch"]}, ["takes another type"]),
    ],
)
def test_a_flag_may_only_widen(change, problems):
    flag = {"choices": ["text", "json"], "repeats": True, "types": ["value"]}
    found = surface.breaks({"dex": {"--format": flag}}, {"dex": {"--format": flag | change}})
    assert found == [f"dex: --format {one}" for one in problems]


def test_a_renamed_command_breaks():
    assert surface.breaks({"dex check": {}}, {"dex inspect": {}}) == ["dex check is gone"]
