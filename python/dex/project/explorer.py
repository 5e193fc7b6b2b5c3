"""One look at a warehouse: its catalog, and profiles that come from the cache or from a scan."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from dex.base.cache import read_cache
from dex.base.location import Project
from dex.cost.estimates import Line, priced
from dex.cost.gate import admit
from dex.dbt_bridge.session import Session, open_session
from dex.envelope import Envelope, Json
from dex.operations.baseline import keep_gitignore
from dex.operations.calls import fetch_rows, job_options, open_profile, publish_profiles
from dex.operations.jobs import run_job
from dex.operations.pricing import stage_lines
from dex.operations.survey import Survey
from dex.project.privacy import Flags, is_cleared, is_private

# The cache is saved after about this much work, which is all that an interruption can lose.
RELATIONS_PER_SAVE, ROWS_PER_SAVE = 50, 20_000_000


class Explorer:
    def __init__(self, session: Session, objects: Sequence[str]) -> None:
        self.session, self.project = session, session.project
        self.cache = read_cache(self.project.root)
        self.counts: Counter[str] = Counter()
        config = self.project.config
        session.connect()
        memory = session.warehouse.memory_sql
        credentials = session.adapter.config.credentials
        if memory and "memory_limit" not in (credentials.settings or {}) | (credentials.config_options or {}):
            fetch_rows(session, memory % f"'{config.duckdb.memory_limit}'")

        options = job_options(self.project, objects, (), scan=True) | {
            "allowed": config.allowed_schemas(session.connector)
        }
        self.job = open_profile(session, options)
        self.survey: Survey = self.job["surveys"][0]
        self.relations: dict[str, Json] = self.survey["relations"]
        selected, excluded = self.survey["selected"], self.survey["excluded"]
        self.in_scope = [one for one in self.relations if (selected is None or one in selected) and one not in excluded]
        self.flags = Flags(session, self.survey)
        self.derivations = self.flags.derivations

    def may_scan(self, identifiers: Sequence[str], statements: Sequence[str] = (), refresh: bool = False) -> bool:
        """Asks the gate about profiling these relations, and then running these statements."""

        def lines() -> Iterator[Line]:
            fresh = [one for one in identifiers if self._is_fresh(one) and not refresh]
            stale = [one for one in identifiers if one not in fresh]
            for stage, some in (("list_row_counts", fresh), ("list_column_statistics", stale)):
                yield from stage_lines(self.session, self.survey | {"selected": dict.fromkeys(some)}, [stage])
            yield from self.flags.screening_lines(identifiers)
            yield from (priced(self.session, f"(statement {n})", sql) for n, sql in enumerate(statements, 1))

        return admit(self.session, "query" if statements else "profile", lines)

    def with_upstream(self, keys: Iterable[str]) -> list[str]:
        """The identifiers of these relations and of all that they are made from, since a flag may start there."""
        found = self.flags.upstream(keys)
        identifiers = [self.derivations.relations[key]["identifier"] for key in sorted(found)]
        return [one for one in identifiers if one in self.relations and one not in self.survey["excluded"]]

    def envelope(self, data: Json) -> Envelope:
        return Envelope(
            **self.session.call("envelope", survey=self.survey, data=data | {"suppressed": self.survey["suppressed"]})
        )

    def ask_to_scan(self) -> Envelope:
        envelope = self.envelope({"offer": self.job["offer"]})
        envelope.status = "needs_confirmation"
        return envelope

    def run(self, stages: list[str], identifiers: Sequence[str]) -> None:
        self.survey |= {"selected": dict.fromkeys(identifiers), "stages": stages}
        run_job(self.session, self.job, after=self.flags.after_stage)

    def profile(self, identifiers: Sequence[str], refresh: bool = False) -> list[str]:
        """Brings these relations' profiles up to date in the cache, and returns the ones that it scanned."""
        stages = self.survey["stages"]
        self.flags.settle(identifiers)
        self._forget_withheld_names()
        self._forget_dropped()
        self.flags.screen(identifiers)
        fresh = [] if refresh else [one for one in identifiers if self._is_fresh(one)]
        self.run(["list_view_columns", "list_row_counts"], fresh)
        reused = {one for one in fresh if self._still_fits(one)}
        stale = [one for one in identifiers if one not in reused]
        self.counts["cache_hit"] += len(reused)

        for group in self._groups(stale):
            self.run(stages, group)
            datasets = publish_profiles(self.session, self.survey)
            self.cache.datasets |= {one["identifier"]: one for one in datasets}
            self.counts["profiled"] += len(datasets)
            self.save()
        self.flags.settle(identifiers)
        self.survey["stages"] = stages
        self.save()
        return stale

    def save(self) -> None:
        """A flag may have reached a column since it was profiled, and its range then has to go."""
        if self._has_new_flags():
            self.flags.settle(self.cache.datasets.keys() & self.relations.keys())
        self._forget_withheld_names()
        for identifier, dataset in self.cache.datasets.items():
            live = self.relations.get(identifier, {}).get("columns", {})
            for column in dataset["columns"]:
                column["pii"] = live.get(column["name"], {}).get("pii", column["pii"])
                column["cleared"] = is_cleared(self.project.config, identifier, column["name"])
                if column["pii"] and not column["cleared"]:
                    column["min_value"] = column["max_value"] = None
        keep_gitignore(self.session)
        self.cache.save()

    def published(self, identifier: str) -> Json:
        dataset, hidden = self.cache.datasets[identifier], {"min_value": None, "max_value": None}
        columns = [
            column | ({"pii": None} if column["cleared"] else {}) | (hidden if self.project.options.values_free else {})
            for column in dataset["columns"]
        ]
        return dataset | {"columns": columns, "rank_score": self.relations[identifier]["rank_score"]}

    def private_columns(self) -> dict[tuple[str, str], str]:
        return {
            (identifier.lower(), name.lower()): column["pii"]["category"]
            for identifier, relation in self.relations.items()
            for name, column in relation["columns"].items()
            if is_private(column)
        }

    def _has_new_flags(self) -> bool:
        return any(
            is_private(self.relations[identifier]["columns"].get(column["name"], {})) and not is_private(column)
            for identifier, dataset in self.cache.datasets.items()
            if identifier in self.relations
            for column in dataset["columns"]
        )

    def _forget_withheld_names(self) -> None:
        """Drops each profile that lists a column whose name has turned out to be a cell value."""
        for identifier, dataset in list(self.cache.datasets.items()):
            relation = self.relations.get(identifier, {})
            names = {column["name"] for column in dataset["columns"]}
            if relation.get("withheld_columns") and not names <= relation["columns"].keys():
                del self.cache.datasets[identifier]

    def _forget_dropped(self) -> None:
        allowed = [name.lower() for name in self.project.config.allowed_schemas(self.session.connector)]
        gone = [one for one in self.cache.datasets if one not in self.relations]
        for identifier in gone:
            if not allowed or any(f".{schema}." in identifier.lower() for schema in allowed):
                del self.cache.datasets[identifier]
                self.counts["dropped"] += 1
        self.cache.relationships = [
            edge
            for edge in self.cache.relationships
            if {edge["from_dataset"], edge["to_dataset"]} <= self.cache.datasets.keys()
        ]

    def _is_fresh(self, identifier: str) -> bool:
        if not (dataset := self.cache.datasets.get(identifier)):
            return False
        age = datetime.now(UTC) - datetime.fromisoformat(dataset["profiled_at"])
        return 0 <= age.total_seconds() < self.project.config.profile_freshness_hours * 3600

    def _still_fits(self, identifier: str) -> bool:
        dataset, relation = self.cache.datasets[identifier], self.relations[identifier]
        stored = [(one["name"], one["data_type"], bool(one.get("cleared"))) for one in dataset["columns"]]
        live = [(name, one["type"], bool(one.get("cleared"))) for name, one in relation["columns"].items()]
        if stored != live or dataset["row_count"] != relation["rows"]:
            return False
        # A column that has lost its flag is owed a range.
        return all(relation["columns"][one["name"]].get("pii") for one in dataset["columns"] if one["pii"])

    def _groups(self, identifiers: list[str]) -> Iterator[list[str]]:
        group, rows = list[str](), 0
        for identifier in identifiers:
            group.append(identifier)
            rows += self.relations[identifier].get("row_estimate") or 0
            if len(group) == RELATIONS_PER_SAVE or rows >= ROWS_PER_SAVE or identifier == identifiers[-1]:
                yield group
                group, rows = [], 0


@contextmanager
def exploring(project: Project, objects: Sequence[str] = ()) -> Iterator[Explorer]:
    with open_session(project) as session:
        yield Explorer(session, objects)
