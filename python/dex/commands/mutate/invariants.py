"""Data tests for what a model's SQL and declarations say must hold. None holds a value from the warehouse."""

from collections.abc import Iterator

from sqlglot import exp

from dex.commands.mutate.proposal import DataTest, GenericTest, SingularTest, name_for
from dex.commands.mutate.subjects import Model
from dex.dbt_bridge.session import Session
from dex.editing.draft import as_text
from dex.editing.model_yaml import has_dbt_utils
from dex.operations.mutation import OutputColumn
from dex.operations.survey import Survey
from dex.project.graph import reference, relation_key
from dex.sql.analysis import analyse
from dex.sql.names import is_plain, sql_name, unquoted
from dex.sql.rows import steps
from dex.sql.tree import Tree, copies, named


class Invariants:
    """Each is only a candidate until it has passed on the model."""

    def __init__(self, session: Session, survey: Survey, model: Model, tree: Tree) -> None:
        self.session = session
        self.model = model
        self.tree = tree
        self.declared = survey["declared"]
        self.columns = model.subject["baseline"]["columns"]
        self.analysis = analyse(tree, list(self.columns))
        self.scratch = model.subject["scratch"]
        self.has_utils = has_dbt_utils(session.manifest)
        stored = [session.manifest.expect(id) for id, node in survey["nodes"].items() if node["identifier"]]
        self.stored = {relation_key(node): node for node in stored}

    def __iter__(self) -> Iterator[DataTest]:
        yield from self._unique()
        yield from self._row_count()
        for column in self.columns.values():
            yield from self._not_null(column)
            yield from self._accepted_values(column)
            yield from self._relationships(column)
            yield from self._calendar(column)

    def _generic(
        self, rule: str, test: str, column: str | None, arguments: dict[str, object] | None, sql: str
    ) -> DataTest:
        return GenericTest(name_for(self.model.subject["name"], rule), test, sql, column, arguments)

    def _singular(self, rule: str, text: str, sql: str) -> DataTest:
        return SingularTest(name_for(self.model.subject["name"], rule), "singular", sql, text)

    def _unique(self) -> Iterator[DataTest]:
        parent = self.stored.get(self.analysis["driving_parent"] or "")
        carried = {origin: name for name, origin in self.analysis["copies"].items()}
        inherited = [
            [carried.get((relation_key(parent), unquoted(name).lower()), "") for name in grain["columns"]]
            for grain in self.declared["grains"]
            if parent and grain["node"] == parent.unique_id
        ]
        own = [[name] for name, column in self.columns.items() if column["is_own_key"]]
        for names in [self.analysis["grain"] or [], *inherited, *own]:
            if not names or not set(names) <= self.columns.keys():
                continue
            keys, rule = ", ".join(map(sql_name, names)), f"has_one_row_per_{'_and_'.join(names)}"
            tail = f"\ngroup by {keys}\nhaving count(*) > 1\n"
            sql = f"select {keys} from {self.scratch}{tail}"
            if len(names) == 1:
                yield self._generic(rule, "unique", names[0], None, sql)
            elif self.has_utils:
                arguments: dict[str, object] = {"combination_of_columns": as_text(list(map(sql_name, names)))}
                yield self._generic(rule, "dbt_utils.unique_combination_of_columns", None, arguments, sql)
            else:
                text = f"select {as_text(keys)}\nfrom {{{{ {reference(self.model.node)} }}}}{as_text(tail)}"
                yield self._singular(rule, text, sql)

    def _row_count(self) -> Iterator[DataTest]:
        analysis, parent = self.analysis, self.stored.get(self.analysis["driving_parent"] or "")
        keeps_all = all(join["kind"] == "left" for join in analysis["joins"] if join["on_spine"])
        if not parent or not keeps_all or analysis["grain"] is not None or is_filtered(self.tree):
            return
        text = (
            "select model.n as model_rows, parent.n as parent_rows\n"
            "from (select count(*) as n from {}) as model\n"
            "cross join (select count(*) as n from {}) as parent\n"
            "where model.n <> parent.n\n"
        )
        rule, sql = f"keeps_every_row_of_{parent.name}", text.format(self.scratch, parent.relation_name)
        if self.has_utils:
            yield self._generic(rule, "dbt_utils.equal_rowcount", None, {"compare_model": reference(parent)}, sql)
        else:
            yield self._singular(
                rule, text.format(*(f"{{{{ {reference(one)} }}}}" for one in (self.model.node, parent))), sql
            )

    def _not_null(self, column: OutputColumn) -> Iterator[DataTest]:
        """A column from the optional side of a join may be null, even if it is not today."""
        name = column["name"]
        optional = any(name in join["feeds"] for join in self.analysis["joins"] if join["kind"] != "inner")
        value = self._expression(name)
        has_else = isinstance(value, exp.Case) and value.args.get("default")
        has_default = isinstance(value, exp.Coalesce) or has_else
        makes_nulls = isinstance(value, exp.Case) or (value and value.find(exp.Nullif, exp.Lag, exp.Lead))
        if has_default or not (optional or makes_nulls):
            sql = f"select 1 as one from {self.scratch} where {column['sql']} is null"
            yield self._generic(f"{name}_is_never_null", "not_null", name, None, sql)

    def _accepted_values(self, column: OutputColumn) -> Iterator[DataTest]:
        if not isinstance(case := self._expression(column["name"]), exp.Case):
            return
        results = [*(one.args["true"] for one in case.args["ifs"]), case.args.get("default") or exp.null()]
        values = list(dict.fromkeys(one for one in results if not isinstance(one, exp.Null)))
        if values and all(one.is_string and "'" not in one.name for one in values):
            listed = ", ".join(map(self.tree.text, values))
            sql = f"select 1 as one from {self.scratch} where {column['sql']} not in ({listed})"
            arguments: dict[str, object] = {"values": [as_text(one.name) for one in values]}
            yield self._generic(f"{column['name']}_is_a_known_value", "accepted_values", column["name"], arguments, sql)

    def _relationships(self, column: OutputColumn) -> Iterator[DataTest]:
        """To the parent that the project declares for the column, or for the column that it copies."""
        name = column["name"]
        relation, stored_as = self.analysis["copies"].get(name, ("", ""))
        places = {(self.model.node.unique_id, name.lower())}
        places |= {(self.stored[relation].unique_id, stored_as)} if relation in self.stored else set()
        targets = [
            (join["parent"], join["parent_columns"][0])
            for join in self.declared["joins"]
            if (join["child"], str(join["columns"][0]).lower()) in places
        ]
        targets += [
            (grain["node"], grain["columns"][0])
            for grain in self.declared["grains"]
            if len(grain["columns"]) == 1 and (grain["node"], str(grain["columns"][0]).lower()) in places
        ]
        for id, key in targets:
            parent = self.session.manifest.expect(id)
            if parent is not self.model.node and parent.relation_name and getattr(parent, "access", "") != "private":
                keys = f"select {key} from {parent.relation_name} where {key} is not null"
                sql = f"select 1 as one from {self.scratch} where {column['sql']} not in ({keys})"
                arguments: dict[str, object] = {"to": reference(parent), "field": as_text(key)}
                yield self._generic(f"{name}_is_in_{parent.name}", "relationships", name, arguments, sql)

    def _calendar(self, column: OutputColumn) -> Iterator[DataTest]:
        """A model that makes its days from nothing has each one once, with no gap."""
        day = column["name"]
        if self.tree.relations or column["family"] not in ("date", "timestamp") or not is_plain(day):
            return
        text = (
            "select count(*) as days\nfrom {}\nhaving count(*) < 2\n"
            f"    or count(distinct {day}) <> count(*)\n    or {{}} + 1 <> count(*)\n"
        )
        written = text.format(
            f"{{{{ {reference(self.model.node)} }}}}", f"{{{{ dbt.datediff('min({day})', 'max({day})', 'day') }}}}"
        )
        yield self._singular(f"has_every_{day}_once", written, text.format(self.scratch, column["days_spanned"]))

    def _expression(self, name: str) -> exp.Expr | None:
        return next((copies(one)[-1].expression for one in named(self.tree.root.fields, name)), None)


def is_filtered(tree: Tree) -> bool:
    spine = [step.query for step in steps(tree) if step.on_spine]
    return any(one.node.args.get(key) for one in spine for key in ("where", "having", "qualify", "limit", "expression"))
