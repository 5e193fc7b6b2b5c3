"""Resolving every name in a SELECT to the stored columns behind it."""

import logging
import re

from sqlglot import exp

from dex.sql.catalog import Catalog
from dex.sql.parsing import only_statement
from dex.sql.scope import Scope, everything, star_of, without_excluded
from dex.sql.tree import Field, MissingColumn, Query, Source, Tree, Unknown, named, pivot_clauses

logging.getLogger("sqlglot").setLevel(logging.ERROR)

QUERIES = (exp.Select, exp.SetOperation)
NOT_COLUMNS = re.compile(r"(?i)current_\w+|(session_)?user|localtime(stamp)?|sysdate|rowid|ctid|xmin")


def resolve(sql: str | exp.Expr, dialect: str, catalog: Catalog) -> Tree:
    statement = only_statement(sql, dialect) if isinstance(sql, str) else sql
    resolver = Resolver(catalog)
    try:
        root = resolver.query(statement, {}, None)
    except RecursionError:
        raise Unknown("its SQL is nested too deeply") from None
    return Tree(root, dialect, resolver.bindings, resolver.relations)


class Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.bindings: dict[int, list[Field]] = {}
        self.relations: set[str] = set()

    def query(self, node: exp.Expr, ctes: dict[str, Query], outer: Scope | None) -> Query:
        if with_ := node.args.get("with_"):
            ctes = dict(ctes)
            for cte in with_.expressions:
                self.define(cte, bool(with_.args.get("recursive")), ctes, outer)
        if isinstance(node, exp.Subquery):
            return self.query(node.this, ctes, outer)
        scope = Scope(Query(node), ctes, outer)
        if isinstance(node, exp.Select):
            self.select(node, scope)
        elif isinstance(node, exp.SetOperation):
            self.set_operation(node, scope)
        elif isinstance(node, exp.Values | exp.Pivot):
            self.add_source(node, None, scope)
            scope.query.fields, scope.query.open = scope.star(exp.Star())
        else:
            raise Unknown(f"it holds a {node.key.upper()} where dex expects a SELECT")
        return scope.query

    def define(self, cte: exp.CTE, recursive: bool, ctes: dict[str, Query], outer: Scope | None) -> None:
        name, body = cte.alias.lower(), cte.this.unnest()
        itself = None
        if recursive and isinstance(body, exp.SetOperation):
            itself = ctes[name] = relabelled(self.query(body.this, ctes, outer), cte.alias_column_names)
            itself.is_earlier_rounds = True
        query = self.query(cte.this, ctes, outer)
        ctes[name] = relabelled(query, cte.alias_column_names) if cte.alias_column_names else query
        for early, late in zip(itself.fields if itself else [], query.fields, strict=False):
            early.inputs.append(late)

    def set_operation(self, node: exp.SetOperation, scope: Scope) -> None:
        query = scope.query
        # A long UNION ALL is a deep tree, so it is unrolled rather than entered.
        operands, left = [node.expression], node.this
        while same_operation(left, node):
            operands.append(left.expression)
            left = left.this
        query.branches = [self.query(one, scope.ctes, scope.outer) for one in [left, *reversed(operands)]]
        if any(branch.open for branch in query.branches):
            raise Unknown("a set operation in it has columns whose names dex cannot list")
        for number, branch in enumerate(query.branches):
            if not node.args.get("by_name") and len(branch.fields) != len(query.branches[0].fields):
                raise Unknown("the sides of a set operation in it have different numbers of columns")
            for position, one in enumerate(branch.fields):
                same = named(query.fields, one.name) if node.args.get("by_name") else query.fields[position:]
                if number and same:
                    same[0].inputs.append(one)
                else:
                    query.fields.append(Field(one.name, [one]))
        if not isinstance(node, exp.Union) or node.args.get("distinct"):
            query.controls += query.fields

    def select(self, node: exp.Select, scope: Scope) -> None:
        query = scope.query
        if from_ := node.args.get("from_"):
            # Parentheses around the first joins change nothing.
            while (
                isinstance(from_.this, exp.Subquery)
                and not from_.this.alias
                and (first := from_.this.this).args.get("joins")
                and not isinstance(first, QUERIES)
            ):
                node.set("joins", [*first.args.pop("joins"), *(node.args.get("joins") or [])])
                from_.set("this", first)
            self.add_source(from_.this, None, scope)
        for join in node.args.get("joins") or []:
            self.add_join(join, scope)
        for lateral in node.args.get("laterals") or []:
            self.add_source(lateral, None, scope)
        for item in node.expressions:
            self.add_item(item, scope)

        for clause in ("where", "having", "qualify"):
            query.controls += self.bind(node.args.get(clause), scope)
        for window in node.args.get("windows") or []:
            query.controls += self.bind(window, scope)
        if group := node.args.get("group"):
            query.controls += self.bind_keys(list(group.iter_expressions()), scope)
            if group.args.get("all"):
                query.controls += [one for one in query.fields if not aggregates_in(one.expression)]
        distinct = node.args.get("distinct")
        if distinct:
            on = distinct.args.get("on")
            query.controls += self.bind_keys(on.expressions, scope) if on else query.fields
        if order := node.args.get("order"):
            keys = self.bind_keys([one.this for one in order.expressions], scope, outputs_first=True)
            if distinct or node.args.get("limit"):
                query.controls += keys

    def add_join(self, join: exp.Join, scope: Scope) -> None:
        first = first_of_group(join.this)
        if first is None or join.args.get("using") or join.method or join.kind in ("SEMI", "ANTI"):
            self.add_source(join.this, join, scope)
            return
        start = len(scope.query.sources)
        self.add_source(first, None, scope)
        for inner in first.args["joins"]:
            if inner.args.get("using") or inner.method == "NATURAL":
                raise Unknown("it has a USING or NATURAL join inside a nested group of joins")
            self.add_join(inner, scope)
        group = scope.query.sources[start:]
        group[0].join = join
        for source in group:
            source.in_group = True
        # The condition may read any member of the group, so it is bound last.
        scope.query.controls += self.bind(join.args.get("on"), scope) + group[0].arguments

    def add_source(self, node: exp.Expr, join: exp.Join | None, scope: Scope) -> None:
        source = self.source(node, scope)
        source.join = join
        keys = [key.name for key in join.args.get("using") or []] if join else []
        if join and join.method == "NATURAL":
            keys = [one.name for one in source.fields if named(scope.visible, one.name)]
        for key in keys:
            left = named(scope.visible, key) or [one.guess(key) for one in scope.query.sources if one.open]
            right = [source.guess(key)] if source.open else named(source.fields, key)
            if not (left and right):
                raise MissingColumn(exp.column(key))
            source.using.append((left[0], right[0]))
            scope.query.controls += [left[0], right[0]]
            if join and join.side in ("RIGHT", "FULL") and left[0] in scope.visible:
                merged = Field(left[0].name, [left[0], right[0]], source=left[0].source)
                scope.visible[scope.visible.index(left[0])] = merged

        scope.query.sources.append(source)
        if not (join and join.kind in ("SEMI", "ANTI")):
            scope.visible += [one for one in source.fields if all(one is not right for _, right in source.using)]
        if join:
            scope.query.controls += self.bind(join.args.get("on"), scope) + source.arguments

    def source(self, node: exp.Expr, scope: Scope) -> Source:
        inner = node.this if isinstance(node, exp.Lateral) else node
        source = Source(node.alias or (node.name if is_table(node) else ""), node)
        is_cte = is_table(inner) and not inner.text("db") and inner.name.lower() in scope.ctes
        if is_cte or isinstance(inner, exp.Subquery):
            source.query = scope.ctes[inner.name.lower()] if is_cte else self.query(inner, scope.ctes, scope)
            source.open = bool(source.query.open)
            for one in source.query.fields:
                source.add(one.name, [one])
        elif isinstance(inner, exp.Table) and is_table(inner):
            source.relation = self.catalog.key_of(inner)
            self.relations.add(source.relation)
            source.open = source.relation not in self.catalog.columns
            for name in self.catalog.columns.get(source.relation, []):
                source.add(name, [])
        elif isinstance(inner, exp.Pivot):
            source = self.source(inner.this, scope)
        else:
            source.arguments = self.bind(inner, scope)
            source.open = True

        if isinstance(inner, exp.Pivot) or node.args.get("pivots"):
            # Which columns a pivot has depends on the data, and any of them may hold any input.
            scope.query.subqueries += [source.query] if source.query else []
            alias = node.args["pivots"][-1].alias if node.args.get("pivots") else ""
            arguments = everything(source)
            if isinstance(inner, exp.Pivot) and inner.args.get("group") and inner.args.get("using"):
                within = Scope(Query(inner, sources=[source]), scope.ctes, scope.outer, list(source.fields))
                arguments = [one for part in pivot_clauses(inner) for one in self.bind(part, within)]
            return Source(alias or source.alias, node, arguments=arguments, open=True, pivoted=source)
        for position, label in enumerate(node.alias_column_names):
            if position < len(source.fields):
                source.fields[position].name = label
            elif source.relation or source.query:
                raise Unknown("it renames columns whose names dex cannot list")
            else:
                source.add(label, source.arguments)
                source.open = False
        if counter := counter_of(inner):
            source.add(counter, source.arguments)
        return source

    def add_item(self, item: exp.Expr, scope: Scope) -> None:
        fields = scope.query.fields
        value = item.unalias()
        if not isinstance(value, exp.Subquery):
            value = value.unnest()
        if isinstance(value, exp.Star | exp.Column | exp.Dot) and value.is_star:
            self.add_star(value, scope)
            return
        if isinstance(getattr(value, "this", None), exp.Star) and isinstance(value, exp.Binary):
            raise Unknown("it picks columns by a pattern")
        inputs = self.bind(value, scope)
        pattern = next((one for one in value.find_all(exp.Columns) if one.parent_select is scope.query.node), None)
        if pattern and not pattern.args.get("unpack"):
            picked = scope.pattern(pattern)
            others = [one for one in inputs if one not in picked]
            fields += [Field(one.name, [one, *others], None if value is pattern else value) for one in picked]
            return
        is_copy = isinstance(value, exp.Column) and len(inputs) == 1 and inputs[0].name.lower() == value.name.lower()
        name = item.alias or (value.name if isinstance(value, exp.Column) else value.output_name or value.sql())
        fields.append(Field(name, inputs, None if is_copy else value, item=item))

    def add_star(self, node: exp.Expr, scope: Scope) -> None:
        star = star_of(node)
        replaced = {one.alias.lower(): one.this for one in star.args.get("replace") or []}
        renamed = {one.this.name.lower(): one.alias for one in star.args.get("rename") or []}
        for renaming in star.args.get("rename") or []:
            self.bind(renaming.this, scope)
        # Binding a renamed column has made it one of the known fields of its open source.
        fields, open_sources = scope.star(node)
        for excluded in star.args.get("except_") or []:
            self.bind(excluded, scope)
        if open_sources and (replaced or (renamed and len(scope.query.sources) > 1)):
            raise Unknown("it replaces or renames columns whose names dex cannot list")
        for one in without_excluded(fields, node):
            value = replaced.get(one.name.lower())
            inputs = self.bind(value, scope) if value else [one]
            scope.query.fields.append(Field(renamed.get(one.name.lower(), one.name), inputs, value))
        scope.query.open += open_sources

    def bind_keys(self, keys: list[exp.Expr], scope: Scope, outputs_first: bool = False) -> list[Field]:
        """The keys of a GROUP BY, a DISTINCT ON or an ORDER BY, which may be positions or output names."""
        fields = []
        for key in keys:
            outputs = scope.query.fields
            found = outputs[int(key.name) - 1 : int(key.name)] if key.is_int else []
            if outputs_first and isinstance(key, exp.Column) and not key.table:
                found = named(outputs, key.name) or (outputs if key.name.lower() == "all" else [])
            if found:
                self.bindings[id(key)] = found
            fields += found or self.bind(key, scope)
        return fields

    def bind(self, expression: exp.Expr | None, scope: Scope) -> list[Field]:
        """Resolves the names in an expression, and returns the fields that it reads."""
        if expression is None:
            return []
        fields: list[Field] = []
        for node in expression.dfs(prune=lambda node: isinstance(node, (*QUERIES, exp.Column, exp.Columns))):
            if (found := self.meaning(node, scope)) is not None:
                self.bindings[id(node)] = found
                fields += found
            if isinstance(node, QUERIES):
                fields += [one for query in scope.query.subqueries[-1].walk() for one in query.controls]
        return fields

    def meaning(self, node: exp.Expr, scope: Scope) -> list[Field] | None:
        if isinstance(node, QUERIES):
            query = self.query(node, scope.ctes, scope)
            scope.query.subqueries.append(query)
            unnamed = [source.guess("*") for source in query.open]
            return [] if isinstance(node.parent, exp.Exists) else [*query.fields, *unnamed]
        if isinstance(node, exp.Columns):
            return scope.pattern(node)
        if isinstance(node, exp.Star | exp.Column) and node.is_star:
            fields, open_sources = scope.star(node)
            return [] if isinstance(node.parent, exp.Count) else [*fields, *(one.guess("*") for one in open_sources)]
        if isinstance(node, exp.Column):
            found = scope.lookup([part.name for part in node.parts])
            if (
                not found
                and not NOT_COLUMNS.fullmatch(node.name)
                and not node.find_ancestor(exp.Comprehension, exp.Lambda)
            ):
                raise MissingColumn(node)
            return found
        if isinstance(node, exp.PositionalColumn):
            row = [one for source in scope.query.sources for one in everything(source)]
            return row if any(source.open for source in scope.query.sources) else row[int(node.name) - 1 :][:1]
        # sqlglot reads `name.upper()` as a function in a schema, and `f(document -> 'key')` as a lambda.
        if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func) and not node.this.find(exp.Column):
            parts = [part.name for part in node.this.dfs() if isinstance(part, exp.Identifier)]
            return scope.lookup(parts) if parts else None
        if isinstance(node, exp.Lambda):
            return [one for parameter in node.expressions for one in scope.lookup([parameter.name])]
        return None


def is_table(node: exp.Expr) -> bool:
    return isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)


def counter_of(node: exp.Expr) -> str | None:
    """The column that WITH ORDINALITY or WITH OFFSET adds. sqlglot takes its name out of the alias's list."""
    offset = node.args.get("offset") if isinstance(node, exp.Unnest) else None
    if isinstance(offset, exp.Expr):
        return offset.name
    return "ordinality" if offset else None


def first_of_group(node: exp.Expr) -> exp.Expr | None:
    """The `b` of `(b join c on …)`, which holds the group's joins; None for anything else."""
    while isinstance(node, exp.Subquery) and not node.alias and not node.args.get("joins"):
        node = node.this
    return node if node.args.get("joins") and not isinstance(node, QUERIES) else None


def same_operation(inner: exp.Expr, outer: exp.SetOperation) -> bool:
    keys = ("distinct", "by_name")
    return type(inner) is type(outer) and all(inner.args.get(key) == outer.args.get(key) for key in keys)


def relabelled(query: Query, labels: list[str]) -> Query:
    """A query that passes on another's rows, under a CTE's column names."""
    if query.open and labels:
        for source in query.open:
            if source.relation or source.query:
                raise Unknown("it renames columns whose names dex cannot list")
        unnamed = [*query.fields, *(source.guess("*") for source in query.open)]
        return Query(exp.Paren(), [Field(label, list(unnamed)) for label in labels], branches=[query])
    names = [*labels, *(one.name for one in query.fields[len(labels) :])]
    fields = [Field(name, [one]) for name, one in zip(names, query.fields, strict=False)]
    return Query(exp.Paren(), fields, branches=[query], open=query.open)


def aggregates_in(expression: exp.Expr | None) -> list[exp.AggFunc]:
    """The aggregates that fold the rows of the expression's own query: not windows, nor those of subqueries."""
    nodes = expression.dfs(prune=lambda node: isinstance(node, (*QUERIES, exp.Window))) if expression else ()
    return [node for node in nodes if isinstance(node, exp.AggFunc)]
