"""Which columns of a survey hold personal data."""

import copy
from collections.abc import Iterable, Iterator
from functools import cached_property

from dex.cost.estimates import Line, priced
from dex.dbt_bridge.session import Session
from dex.operations import privacy
from dex.operations.explore import read_names, read_view_definitions
from dex.operations.jobs import run_job
from dex.operations.reuse import KEPT_PROBES
from dex.operations.survey import Finding, Flag, Survey
from dex.project.derivations import Derivations
from dex.project.privacy.memory import StoredFlags, place_of
from dex.project.privacy.origins import Origins
from dex.project.privacy.rules import UNKNOWN_LINEAGE, UNTRACED, guess, is_cleared, is_guess, private_flag
from dex.sql.analysis import Analysis
from dex.sql.tree import Origin


class Flags:
    """Sets `pii` and `cleared` on a survey's columns, whatever the survey selects or excludes."""

    def __init__(self, session: Session, survey: Survey) -> None:
        self.session, self.survey = session, survey
        self.derivations = Derivations(session, survey)
        self._relations = self.derivations.relations
        self._origins = Origins(self.derivations)
        self._named: set[str] = set()
        self._screened: set[str] = set()
        self._settled: set[str] = set()
        self._doubts: dict[str, str] = {}

    @cached_property
    def _stored(self) -> StoredFlags:
        return StoredFlags(self.session)

    def upstream(self, identifiers: Iterable[str]) -> set[str]:
        """The keys of these relations, and of all whose values may have reached them."""
        queue = list({one.lower() for one in identifiers})
        for key in queue:
            queue += self._origins.parents(key) - set(queue)
        return set(queue)

    def settle(self, identifiers: Iterable[str]) -> None:
        """Flags these relations and those above them from all that is known. It scans nothing."""
        within = self.upstream(identifiers)
        if not self._settled and not self._is_of_the_warehouse:
            privacy.withhold_value_names(self.session, self.survey["relations"])
        self._settled |= within
        self._flag_own(within)
        for key in within:
            self._flag_untraced(key)
        self._follow_lineage(within)
        privacy.withhold_flagged(self.session, self.survey)
        self._remember(within)

    def screen(self, identifiers: Iterable[str], themselves: bool = False) -> None:
        """Counts personal shapes in the raw tables above these relations that no profile will read.

        With `themselves`, those of them that are raw tables are read too.
        """
        wanted = list(identifiers)
        screening = self._screening(wanted, themselves)
        if not screening["relations"]:
            return
        run_job(self.session, {"options": {}, "surveys": [screening]})
        privacy.flag_measured(self.session, screening)
        for identifier, relation in screening["relations"].items():
            self._screened.add(identifier.lower())
            for name, column in relation["columns"].items():
                self._relations[identifier.lower()]["columns"][name]["pii"] = column.get("pii")
        self.settle(wanted)

    def screening_lines(self, identifiers: Iterable[str], themselves: bool = False) -> Iterator[Line]:
        """The price of `screen`."""
        screening = self._screening(list(identifiers), themselves)
        for identifier, sql in privacy.screening_statements(self.session, screening):
            yield priced(self.session, identifier, sql)

    def after_stage(self, survey: Survey, stage: str) -> None:
        """For `run_job`: passes flags by shape downstream, before any category or range is kept."""
        if survey is self.survey and stage == "list_column_statistics":
            privacy.flag_measured(self.session, survey)
            self.settle(self._settled)

    def flag_among(self, origins: Iterable[Origin]) -> Flag | None:
        """The flag of the first of these stored columns that has one."""
        known = [(key, name) for key, name in origins if key in self._relations]
        if unsettled := {key for key, _ in known} - self._settled:
            self.settle(unsettled)
        private = self._private({key for key, _ in known})
        return next((private[one] for one in known if one in private), None)

    def doubts(self, identifiers: Iterable[str]) -> list[str]:
        """Why tables at or above these relations count as flagged throughout, and what to do about it."""
        return [self._doubts[key] for key in sorted(self.upstream(identifiers) & self._doubts.keys())]

    def _flag_own(self, keys: set[str]) -> None:
        """Flags that need no lineage: by declaration, by name, and from earlier commands."""
        fresh = keys - self._named
        self._named |= fresh
        for key in keys:
            for name, column in self._relations[key]["columns"].items():
                column["cleared"] = is_cleared(self.session.project.config, key, name) or None
        if fresh:
            privacy.flag_by_name(self.session, self.survey, [self._relations[key] for key in fresh])
        for key in fresh:
            keeps_rows = self._origins.keeps_rows(key)
            for name, column in self._relations[key]["columns"].items():
                inherited = self._stored.inherited_flag(place_of(key, name)) if keeps_rows else None
                column["pii"] = column.get("pii") or self._stored.own_flag(place_of(key, name)) or inherited

    def _flag_untraced(self, key: str) -> None:
        """A table whose making is unknown may hold any personal data that the warehouse has."""
        unseen = [name for name in self._relations[key]["columns"] if place_of(key, name) not in self._stored.traced]
        if key in self._doubts or not unseen or not (doubt := self._origins.doubt(key)):
            return
        if not self._warehouse_has_personal_data:
            return
        self._doubts[key] = doubt.reason
        [names] = read_names(self.session, [self._relations[key]])
        for name in set(doubt.columns) & set(unseen):
            column = self._relations[key]["columns"][name]
            if not column.get("pii") and names["columns"][name]["could_be_personal"]:
                column["pii"] = guess(UNTRACED, key)

    @cached_property
    def _warehouse_has_personal_data(self) -> bool:
        self._flag_own(set(self._relations))
        return any(not is_guess(flag) for flag in self._private(self._relations).values())

    def _follow_lineage(self, within: set[str]) -> None:
        """Flags each column that carries a flagged one's values. Below SQL that is unknown, any column may."""
        changed = within
        while changed:
            flagged = {key for key, _ in self._private(changed)}
            readers = {key for key in within if self._origins.parents(key) & flagged}
            self._withhold_pivoted_names(readers)
            changed = set()
            for key, recipes in self._origins.recipes(readers).items():
                for parents, analysis in recipes:
                    if self._inherit(key, self._private(parents), analysis):
                        changed.add(key)

    def _withhold_pivoted_names(self, keys: set[str]) -> None:
        """The macros judge a pivot by the project's text. This adds flags by shape, and SQL that has since gone."""
        for key in sorted(keys):
            if not (texts := self._origins.pivoting_sql(key)):
                continue
            parents = self._origins.parents(key)
            privacy.withhold_traced_pivot(
                self.session,
                relation=self._relations[key],
                inputs={parent: self._relations[parent] for parent in parents},
                sql="\n".join(texts),
                flagged=[name for _, name in self._private(parents)],
            )
            if self._relations[key].get("withheld_columns"):
                self.derivations.refresh_columns(key)

    def _inherit(self, key: str, private: dict[Origin, Flag], analysis: Analysis) -> bool:
        """Passes on the flags of a relation's inputs, and says whether any of its columns got one."""
        carries = {name.lower(): origins for name, origins in analysis.get("carries", {}).items()}
        changed = False
        for name, column in self._relations[key]["columns"].items():
            if name.lower() in carries:
                origins = [(one[0], one[1]) for one in carries[name.lower()]]
                flags = [private[one] | {"from": ".".join(one)} for one in origins if one in private]
            else:
                flags = [guess(UNKNOWN_LINEAGE, parent) for parent, _ in list(private)[:1]]
            for flag in flags:
                self._stored.add(place_of(key, name), flag)
                current = column.get("pii")
                if not current or (is_guess(current) and not is_guess(flag)):
                    column["pii"], changed = flag, True
        return changed

    def _private(self, keys: Iterable[str]) -> dict[Origin, Flag]:
        return {
            (key, name.lower()): flag
            for key in sorted(keys)
            for name, column in self._relations[key]["columns"].items()
            if (flag := private_flag(column))
        }

    @cached_property
    def _is_of_the_warehouse(self) -> bool:
        """False where the survey describes models as their files, or a plan, would make them."""
        return not self.session.edits and not any(map(self._origins.is_planned, self._relations))

    def _remember(self, keys: set[str]) -> None:
        if not self._is_of_the_warehouse:
            return
        stored = self._stored
        for key in keys:
            if self._relations[key].get("withheld_columns"):
                stored.keep_only(key, self._relations[key]["columns"])
            is_traced = key in self.derivations.nodes and key not in self._doubts
            for name, column in self._relations[key]["columns"].items():
                flag = column.get("pii")
                stored.add(place_of(key, name), flag)
                if is_traced and not (flag and is_guess(flag)):
                    stored.traced.add(place_of(key, name))
        if stored.has_news:
            # They may hold the range of a column that had no flag when it was measured.
            (self.session.cache / KEPT_PROBES).unlink(missing_ok=True)
        stored.save()

    def _screening(self, identifiers: list[str], themselves: bool = False) -> Survey:
        """A survey of its own, over copies, so that nothing but flags comes back from it."""
        profiled = set() if themselves else {one.lower() for one in identifiers}
        above = self.upstream(identifiers) - profiled - self._screened
        self._flag_own(above)
        relations = {
            self._relations[key]["identifier"]: copy.deepcopy(self._relations[key])
            for key in sorted(above)
            if not self._origins.parents(key)
            and not self._relations[key]["columns"].keys() <= self._stored.profiled.get(key, set())
        }
        return self.survey | {
            "relations": relations,
            "selected": None,
            "excluded": {},
            "suppressed": {},
            "stages": ["list_shape_screens"],
        }


def flag_without_a_scan(session: Session, survey: Survey, identifiers: Iterable[str]) -> None:
    Flags(session, survey).settle(identifiers)


def guard_findings(session: Session, survey: Survey, found: Iterable[Finding]) -> bool:
    """Settles the flags of the relations that have findings, and says whether those must be judged again."""
    identifiers = {one["identifier"] for one in found} & survey["relations"].keys()
    if identifiers:
        read_view_definitions(session, survey)
        Flags(session, survey).settle(identifiers)
    return bool(identifiers)
