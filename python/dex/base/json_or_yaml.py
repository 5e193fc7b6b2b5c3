"""Reading a document that may be written in JSON or in YAML."""

import contextlib
import json
from typing import Any

import yaml

from dex.base.files import yaml_problem
from dex.errors import DexError

MAX_CHARACTERS = 20_000_000


def parse(text: str, name: str = "The payload") -> Any:
    if len(text) > MAX_CHARACTERS:
        raise DexError("request", f"{name} is longer than {MAX_CHARACTERS:,} characters.")
    try:
        # YAML is not quite a superset of JSON: it refuses tabs, and splits an escaped surrogate pair.
        with contextlib.suppress(ValueError):
            return json.loads(text)
        return yaml.safe_load(text)
    except RecursionError:
        raise DexError("request", f"{name} is nested too deeply.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise DexError("request", f"{name} is neither JSON nor YAML: {yaml_problem(error)}.") from None
