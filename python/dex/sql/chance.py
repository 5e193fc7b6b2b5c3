"""What chance decides in a statement: some of its values, or which rows it has."""

import re
from collections.abc import Collection, Iterable

from sqlglot import exp

from dex.sql.fingerprints import ExpressionHasher
from dex.sql.tree import Field, Origin, Query, Tree, named, upstream

RANDOM_FUNCTIONS = (
    r"rand(om|n|32|64|str|canonical|uniform|normal)?|random_(normal|uuid|string)|normal_rand|gen_random_(uuid|bytes)"
    r"|uuid(_?v[47]|_string|_generate_v(1|1mc|4))?|generate_?uuid(v[47])?|newid|nextval|(array_)?shuffle|array_sample"
)
RANDOM_CALL = re.compile(rf"(?i)({RANDOM_FUNCTIONS})\s*\(")
MAY_BE_RANDOM = re.compile(rf"(?i)\b(({RANDOM_FUNCTIONS})\s*\(|(table)?sample\b)")
# The clauses that choose rows, and those that do once there is a limit or a DISTINCT ON.
CHOOSING = ("where", "having", "qualify", "group", "distinct", "joins", "limit", "offset")
CUTTING = ("limit", "offset", "distinct")


def may_be_random(sql: str) -> bool:
    """False proves that the statement itself leaves nothing to chance."""
    return MAY_BE_RANDOM.search(sql) is not None


def random_outputs(tree: Tree, random_inputs: Collection[Origin]) -> list[str]:
    """The names, in lower case, of the outputs that are computed from chance or from these stored columns."""
    return [output.name.lower() for output in tree.root.fields if is_random([output], random_inputs)]


def has_random_rows(tree: Tree, random_inputs: Collection[Origin]) -> bool:
    """Whether two runs over the same rows may keep, match or group different ones."""
    if any(not sample.args.get("seed") for sample in tree.root.node.root().find_all(exp.TableSample)):
        return True
    return any(chooses_at_random(query, random_inputs) for query in tree.root.walk())


def same_expression(before: Tree, after: Tree, name: str) -> bool:
    """Whether both compute this output by the same expressions from the same stored columns."""
    old, new = (ExpressionHasher(tree).values(named(tree.root.fields, name)) for tree in (before, after))
    return bool(old) and old == new


def chooses_at_random(query: Query, random_inputs: Collection[Origin]) -> bool:
    node = query.node
    is_cut = any(node.args.get(clause) for clause in CUTTING)
    keys = (*CHOOSING, "order") if is_cut else CHOOSING
    clauses = [child for child in node.iter_expressions() if child.arg_key in keys]
    if any(calls_chance(clause) for clause in clauses):
        return True
    # The order of a set operation is not among its controls.
    is_cut_union = is_cut and isinstance(node, exp.SetOperation) and node.args.get("order")
    ordering = [one for key in node.args["order"].expressions for one in ordered_by(query, key)] if is_cut_union else []
    return is_random([*query.controls, *ordering], random_inputs)


def ordered_by(query: Query, key: exp.Expr) -> list[Field]:
    return named(query.fields, key.this.name) or query.fields


def is_random(fields: Iterable[Field], random_inputs: Collection[Origin]) -> bool:
    for field in upstream(fields):
        if field.origin in random_inputs:
            return True
        if field.expression is not None and calls_chance(field.expression, in_subqueries=True):
            return True
        is_from_a_function = field.source and not (field.source.query or field.source.relation)
        if field.source and is_from_a_function and calls_chance(field.source.node):
            return True
    return False


def calls_chance(expression: exp.Expr, in_subqueries: bool = False) -> bool:
    nodes = expression.walk(prune=lambda node: isinstance(node, exp.Query) and not in_subqueries)
    return any(is_random_call(node) for node in nodes)


def is_random_call(node: exp.Expr) -> bool:
    if isinstance(node, exp.Uuid):
        # Given a namespace and a name, it is a hash.
        return not node.args.get("name")
    if isinstance(node, exp.Anonymous):
        return RANDOM_CALL.match(f"{node.name}(") is not None
    return isinstance(node, exp.Func) and RANDOM_CALL.match(f"{node.sql_name()}(") is not None
