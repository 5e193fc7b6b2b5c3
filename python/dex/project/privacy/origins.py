"""Where a relation's values may have come from: its SQL today, and the SQL that last built it."""

import re
from functools import cached_property
from typing import NamedTuple

from dex.project.derivations import Derivations
from dex.project.privacy.builds import Builds
from dex.sql.analysis import Analysis

# Loaders write to these as often as dbt does.
DEFAULT_SCHEMAS = ("main", "public", "default")
MODEL_NAME = re.compile(r"(?i)(stg|int|dim|fct|mart)_")


class Recipe(NamedTuple):
    """One SELECT that may have filled a relation."""

    parents: set[str]
    analysis: Analysis


class Doubt(NamedTuple):
    """Columns that cannot be traced to their origins, and what to tell the user."""

    columns: list[str]
    reason: str


class Origins:
    def __init__(self, derivations: Derivations) -> None:
        self._derivations = derivations
        self._relations = derivations.relations
        self._builds = Builds(derivations.session)
        self._earlier: dict[str, list[Recipe]] = {}

    def is_planned(self, key: str) -> bool:
        """Whether it stands for what a model's file would build, rather than for what the warehouse holds."""
        return "select" in self._relations[key] or "type" not in self._relations[key]

    def keeps_rows(self, key: str) -> bool:
        """Whether it can hold values that its present SQL would not give."""
        return not self.is_planned(key) and not self._relations[key].get("definition")

    def parents(self, key: str) -> set[str]:
        return self._derivations.parents(key).union(*(one.parents for one in self._earlier_recipes(key)))

    def recipes(self, keys: set[str]) -> dict[str, list[Recipe]]:
        derivations = self._derivations
        found = {key: list(self._earlier_recipes(key)) for key in sorted(keys)}
        for key, analysis in derivations.analyses(set(filter(derivations.is_derived, keys))).items():
            found[key].append(Recipe(derivations.parents(key), analysis))
        return found

    def pivoting_sql(self, key: str) -> list[str]:
        """The SQL of a relation, present and earlier, if it pivots or reads what a pivot has named."""
        present = [self._derivations.model_sql(key)] if key in self._derivations.nodes else []
        texts = present + self._earlier_selects(key)
        is_below = any(self._relations[parent].get("withheld_columns") for parent in self.parents(key))
        return texts if is_below or any("pivot" in sql.lower() for sql in texts) else []

    def doubt(self, key: str) -> Doubt | None:
        """The columns of a table that dbt seems to have built, from SQL that is nowhere to be read."""
        if not self.keeps_rows(key) or self._builds.select(key):
            return None
        relation, node = self._relations[key], self._derivations.nodes.get(key)
        name, columns = relation["identifier"], list(relation["columns"])
        if not node:
            reason = f"No model builds {name}, so dex cannot tell what it holds. If it is raw, declare it as a source."
            return Doubt(columns, reason) if self._is_left_behind(key) else None
        if node.resource_type != "model" or relation["type"] == "view":
            return None
        reason = f"{name} is older than its model's file, so dex cannot tell what it holds. Build it again."
        if self._builds.predates(node.original_file_path):
            return Doubt(columns, reason)
        return Doubt(extra, reason) if (extra := self._columns_not_selected(key)) else None

    def _columns_not_selected(self, key: str) -> list[str]:
        words = set(re.findall(r"\w+", self._derivations.model_sql(key).lower()))
        unnamed = [name for name in self._relations[key]["columns"] if name.lower() not in words]
        analysis = self._derivations.analyses({key})[key] if unnamed else {}
        selected = {name.lower() for name in analysis.get("columns", unnamed)}
        return [name for name in unnamed if name.lower() not in selected]

    def _is_left_behind(self, key: str) -> bool:
        session, relation = self._derivations.session, self._relations[key]
        if session.project.is_made_up or key in self._claimed:
            return False
        schema, target = relation["schema"].lower(), session.adapter.config.credentials.schema.lower()
        is_for_models = schema in self._schemas_of("model") or schema == target or schema.startswith(f"{target}_")
        is_for_raw_data = schema in self._schemas_of("source") or schema in DEFAULT_SCHEMAS
        return is_for_models and (not is_for_raw_data or bool(MODEL_NAME.match(relation["name"])))

    @cached_property
    def _claimed(self) -> set[str]:
        return {identifier.lower() for identifier in self._derivations.survey["claims"]}

    def _schemas_of(self, kind: str) -> set[str]:
        nodes = self._derivations.survey["nodes"].values()
        return {node["raw"]["schema"].lower() for node in nodes if node["kind"] == kind}

    def _earlier_selects(self, key: str) -> list[str]:
        """The SELECT that built a table, unless that is its model's present one."""
        built = self._builds.select(key) if self.keeps_rows(key) else None
        if not built or (key in self._derivations.nodes and bare(built) == bare(self._derivations.model_sql(key))):
            return []
        return [built]

    def _earlier_recipes(self, key: str) -> list[Recipe]:
        if key not in self._earlier:
            derivations, relation = self._derivations, self._relations[key]
            self._earlier[key] = [
                Recipe(derivations.read_by(sql, relation) - {key}, derivations.analyse_sql(sql, relation))
                for sql in self._earlier_selects(key)
            ]
        return self._earlier[key]


def bare(sql: str) -> str:
    """SQL without its layout, or the brackets that dbt puts around it."""
    return " ".join(sql.split()).strip("(); ")
