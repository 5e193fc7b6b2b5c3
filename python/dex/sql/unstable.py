"""The output columns that two runs over the same rows would fill differently."""

import re
from collections.abc import Collection

from sqlglot import exp

from dex.sql.tree import Field, Origin, Tree, upstream

# Functions of the clock or of chance, as sqlglot writes them in any dialect.
VOLATILE_CALL = re.compile(
    r"\b(current_(date|time|user|role)\w*|localtime\w*|sysdate|systimestamp)\b"
    r"|\b(now\w*|today|getdate|rand|random|\w*uuid(v\d|_string|_generate_v[14])?|newid|nextval)\s*\(\s*(\d*|'.*')\s*\)"
    r"|\b\w+_timestamp\s*\(\s*\)",
    re.IGNORECASE,
)
# Aggregates whose result follows the order in which rows happen to be read.
ORDER_DEPENDENT = (exp.GroupConcat, exp.ArrayAgg, exp.AnyValue)


def unstable_outputs(tree: Tree, run_marks: Collection[str], unstable_inputs: Collection[Origin]) -> list[str]:
    """Their names in lower case. `run_marks` are texts that only this run would write into a literal."""

    def is_unstable(field: Field) -> bool:
        if field.origin in unstable_inputs:
            return True
        return field.expression is not None and varies(tree, field.expression, run_marks)

    return [output.name.lower() for output in tree.root.fields if any(map(is_unstable, upstream([output])))]


def varies(tree: Tree, expression: exp.Expr, run_marks: Collection[str]) -> bool:
    for node in expression.walk(prune=lambda inner: isinstance(inner, exp.Query)):
        if isinstance(node, exp.Literal) and any(mark in node.name for mark in run_marks):
            return True
        if isinstance(node, ORDER_DEPENDENT) and not expression.find(exp.Order):
            return True
        if isinstance(node, exp.Func | exp.Column) and VOLATILE_CALL.fullmatch(tree.text(node)):
            return True
    return False
