"""One look at a warehouse: its catalog, and profiles that come from the cache or from a scan."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from dex.base.cache import read_cache
from dex.base.location import Project
from dex.cost.estimates import Line, priced
from dex.cost.gate import admit
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Json
from dex.operations.baseline import keep_gitignore
from dex.operations.calls import job_options, publish_profiles
from dex.operations.explore import Choice, Coverage, explore_envelope, open_exploration
from dex.operations.jobs import run_job
from dex.operations.memory import limit_memory
from dex.operations.pricing import stage_lines
from dex.operations.session import open_session
from dex.operations.survey import Column, Survey
from dex.project.privacy import Flags, is_cleared, is_private
from dex.project.privacy.rules import private_flag

# The cache is saved after about this much work, which is all that an interruption can lose.
RELATIONS_PER_SAVE = 50
ROWS_PER_SAVE = 20_000_000


@dataclass
class Tally:
    """The identifiers of the profiles that this command scanned for, took from the cache, and dropped from it."""

    profiled: set[str] = field(default_factory=set)
    reused: set[str] = field(default_factory=set)
    dropped: set[str] = field(default_factory=set)


class Explorer:
    def __init__(
        self, session: Session, objects: Sequence[str], choose: Choice | None = None, named: Sequence[str] = ()
    ) -> None:
        """`named` are relations whose databases are read too, although the project may not use them."""
        self.session = session
        self.project = session.project
        self.cache = read_cache(self.project.root)
        self.tally = Tally()
        session.connect()
        limit_memory(session)

        options = job_options(self.project, objects, (), scan=True)
        options["allowed"] = self.project.config.allowed_schemas(session.connector)
        options["named"] = list(named)
        self.job = open_exploration(session, options, choose)
        self.survey: Survey = self.job["surveys"][0]
        self.relations = self.survey["relations"]
        selected, excluded = self.survey["selected"], self.survey["excluded"]
        self.in_scope = [one for one in self.relations if (selected is None or one in selected) and one not in excluded]
        self.flags = Flags(session, self.survey)
        self.derivations = self.flags.derivations

    def may_scan(self, identifiers: Sequence[str], statements: Sequence[str] = (), refresh: bool = False) -> bool:
        """Asks the gate about profiling these relations, and then running these statements."""

        def lines() -> Iterator[Line]:
            yield from self.profile_lines(identifiers, refresh)
            yield from (priced(self.session, f"(statement {n})", sql) for n, sql in enumerate(statements, 1))

        return admit(self.session, "query" if statements else "profile", lines)

    def profile_lines(self, identifiers: Sequence[str], refresh: bool = False) -> Iterator[Line]:
        """The price of `profile`."""
        fresh = [one for one in identifiers if self._is_fresh(one) and not refresh]
        stale = [one for one in identifiers if one not in fresh]
        for stage, some in (("list_row_counts", fresh), ("list_column_statistics", stale)):
            yield from stage_lines(self.session, self.survey | {"selected": dict.fromkeys(some)}, [stage])
        yield from self.flags.screening_lines(identifiers)

    def with_upstream(self, keys: Iterable[str]) -> list[str]:
        """The identifiers of these relations and of all that they are made from, since a flag may start there."""
        found = self.flags.upstream(keys)
        identifiers = [self.derivations.relations[key]["identifier"] for key in sorted(found)]
        return [one for one in identifiers if one in self.relations and one not in self.survey["excluded"]]

    def envelope(self, data: Mapping[str, object], covered: Coverage | None = None) -> Envelope:
        return explore_envelope(self.session, self.survey, data, covered)

    def coverage(self) -> Coverage:
        """How many relations in scope have a profile that this command took, or found still to fit."""
        current = self.tally.profiled | self.tally.reused
        checked = [one for one in self.in_scope if one in current and not self.relations[one]["unreadable"]]
        return {"checked": len(checked), "total": len(self.in_scope)}

    def ask_to_scan(self) -> Envelope:
        envelope = self.envelope({"offer": self.job["offer"]})
        envelope.status = "needs_confirmation"
        return envelope

    def run(self, stages: list[str], identifiers: Sequence[str]) -> None:
        self.survey["selected"] = dict.fromkeys(identifiers)
        self.survey["stages"] = stages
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
        self.tally.reused |= reused

        for group in self._groups(stale):
            self.run(stages, group)
            datasets = publish_profiles(self.session, self.survey)
            self.cache.datasets |= {one["identifier"]: one for one in datasets}
            self.tally.profiled |= {one["identifier"] for one in datasets}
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
            live = self._live_columns(identifier)
            for column in dataset["columns"]:
                if column["name"] in live:
                    column["pii"] = live[column["name"]].get("pii", column["pii"])
                column["cleared"] = is_cleared(self.project.config, identifier, column["name"])
                if column["pii"] and not column["cleared"]:
                    column["min_value"] = column["max_value"] = None
        keep_gitignore(self.session)
        self.cache.save()

    def published(self, identifier: str) -> Json:
        """A cached profile as a command shows it."""
        dataset = self.cache.datasets[identifier]
        columns = [dict(column) for column in dataset["columns"]]
        for column in columns:
            if column["cleared"]:
                column["pii"] = None
            if self.project.options.values_free:
                column["min_value"] = column["max_value"] = None
        return dataset | {"columns": columns, "rank_score": self.relations[identifier]["rank_score"]}

    def private_columns(self) -> dict[tuple[str, str], str]:
        """The category of each column whose values are withheld, by its relation and name in lower case."""
        return {
            (identifier.lower(), name.lower()): flag["category"]
            for identifier, relation in self.relations.items()
            for name, column in relation["columns"].items()
            if (flag := private_flag(column))
        }

    def _live_columns(self, identifier: str) -> dict[str, Column]:
        return self.relations[identifier]["columns"] if identifier in self.relations else {}

    def _has_new_flags(self) -> bool:
        for identifier, dataset in self.cache.datasets.items():
            private = {name for name, column in self._live_columns(identifier).items() if is_private(column)}
            if any(column["name"] in private and not is_private(column) for column in dataset["columns"]):
                return True
        return False

    def _forget_withheld_names(self) -> None:
        """Drops each profile that lists a column whose name has turned out to be a cell value."""
        for identifier, dataset in list(self.cache.datasets.items()):
            relation = self.relations.get(identifier)
            names = {column["name"] for column in dataset["columns"]}
            if relation and relation.get("withheld_columns") and not names <= relation["columns"].keys():
                del self.cache.datasets[identifier]

    def _forget_dropped(self) -> None:
        allowed = [name.lower() for name in self.project.config.allowed_schemas(self.session.connector)]
        gone = [one for one in self.cache.datasets if one not in self.relations]
        for identifier in gone:
            if not allowed or any(f".{schema}." in identifier.lower() for schema in allowed):
                del self.cache.datasets[identifier]
                self.tally.dropped.add(identifier)
        self.cache.relationships = [
            edge
            for edge in self.cache.relationships
            if {edge["from_dataset"], edge["to_dataset"]} <= self.cache.datasets.keys()
        ]

    def _is_fresh(self, identifier: str) -> bool:
        if not (dataset := self.cache.datasets.get(identifier)):
            return False
        age = datetime.now(UTC) - datetime.fromisoformat(dataset["profiled_at"])
        return 0 <= age / timedelta(hours=1) < self.project.config.profile_freshness_hours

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
def exploring(project: Project, objects: Sequence[str] = (), choose: Choice | None = None) -> Iterator[Explorer]:
    with open_session(project) as session:
        yield Explorer(session, objects, choose)
