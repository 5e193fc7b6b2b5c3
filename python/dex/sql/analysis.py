"""What a model's SQL says, as plain data that can be cached and handed to a macro."""

from typing import Any, TypedDict

from sqlglot import exp

from dex.sql import rows
from dex.sql.aggregates import Exposure, exposed_aggregates, row_count_of
from dex.sql.carried import carried
from dex.sql.join_census import WrittenJoin, names_of, written_joins
from dex.sql.join_counts import Counts, counts_sql, misses_sql, repeats_sql
from dex.sql.join_keys import has_only_some_keys, is_by_period, is_generated, is_on_own_id, telling_columns
from dex.sql.joins import Join
from dex.sql.row_flow import RowFlow, row_flow
from dex.sql.tree import Field, Origin, Tree, Unknown, copies, named, origins, upstream


class Analysis(TypedDict, total=False):
    """Either `unknown`, with the reason, or all of the rest."""

    unknown: str
    unfinished: bool  # with `unknown`, that a read which compiling needs did not run
    missing: str  # with `unknown`, the column that its inputs lack
    columns: dict[str, list[Origin]]  # for each output, the stored columns that it is computed from
    carries: dict[str, list[Origin]]  # of those, the ones whose values can be read back from it
    copies: dict[str, Origin]  # the outputs that are one stored column, unchanged
    controls: list[Origin]  # stored columns that decide which rows there are
    sifts: list[Origin]  # of those, the ones that can remove every row
    reads: list[Origin]  # stored columns that the SQL names
    driving_parent: str | None
    filters: list[str]
    grain: list[str] | None
    row_flow: RowFlow
    joins: list[dict[str, Any]]  # the measurable joins that match rows on a condition
    other_joins: list[dict[str, Any]]  # every other join in the SQL


def analyse(tree: Tree, built_columns: list[str] | None) -> Analysis:
    """`built_columns`, the model's columns in the warehouse, name what a star over an open source gives."""
    outputs = list(tree.root.fields)
    if tree.root.open:
        if built_columns is None:
            source = tree.root.open[0]
            raise Unknown(
                f"it selects * from {rows.driving_relation(source) or source.alias}, whose columns are not known"
            )
        outputs = [Field(name, tree.root.guess(name)) for name in built_columns]
    written = written_joins(tree)
    exposures = list(exposed_aggregates(tree, [one.parts for one in written if one.parts]))
    joins = [describe(tree, one, outputs, exposures) | dependencies(one, written) for one in written]
    mentioned = [copies(one)[-1] for fields in tree.bindings.values() for one in fields]
    return {
        "columns": {one.name: origins([one]) for one in outputs},
        "carries": {one.name: sorted(carried(tree, [one])) for one in outputs},
        "copies": {one.name: origin for one in outputs if (origin := copies(one)[-1].origin)},
        "controls": origins(one for query in tree.root.walk() for one in query.controls),
        "sifts": origins(rows.sifting_fields(tree)),
        "reads": sorted({one.origin for one in mentioned if one.origin}),
        "driving_parent": rows.driving_relation(tree.root),
        "filters": rows.filters(tree),
        "grain": rows.grain(tree),
        "row_flow": row_flow(tree),
        "joins": [one for one in joins if one.get("shape") == "match"],
        "other_joins": [one for one in joins if one.get("shape") != "match"],
    }


def describe(tree: Tree, written: WrittenJoin, outputs: list[Field], all_exposures: list[Exposure]) -> dict[str, Any]:
    """A join as macros/verify/joins.sql reads it."""
    join = written.parts
    if not join:
        return {"number": written.number, "names": written.names, "unmeasured": written.unmeasured}
    step, theirs = join.step, set(join.other.fields)
    exposures = [one for one in all_exposures if one.join is join and one.measured]
    unmeasured = [one for one in all_exposures if one.join is join and not one.measured]
    row_count = row_count_of(tree, join)
    nulled = null_without(join, outputs)
    kept_key = [one for one in join.key_fields if one.source is not join.other]
    other_key = [one for one in join.key_fields if one.source is join.other]
    filtered_later = any(theirs & set(rows.filter_fields(tree, query)) for query in step.later)
    return {
        "number": written.number,
        "kind": join.kind,
        "shape": join.shape,
        "as_of": join.is_as_of,
        "names": names_of(join.other.node),
        "relation": rows.driving_relation(join.other),
        "kept_relation": rows.driving_relation(join.kept[0]),
        "condition": " and ".join(tree.text(one) for one in join.on + join.other_filters),
        "keys": [column.name for key in join.keys for column in key.find_all(exp.Column)],
        "on_spine": step.on_spine and join.kind != "right" and rows.driving_source(step.query) in join.kept,
        "folded": not rows.shows_repeats(tree, step),
        "made_distinct": any(
            query.node.args.get("distinct") and theirs & set(upstream(query.fields)) and not rows.is_grouped(query)
            for query in (step.query, *step.later)
        ),
        "filtered_later": filtered_later,
        "by_range": join.by_range,
        "by_period": is_by_period(join),
        "on_own_id": is_on_own_id(join),
        "key": [
            {"kept": key_part(tree, one.ours, kept_key), "other": key_part(tree, one.theirs, other_key)}
            for one in join.equalities
        ],
        "kept_origins": origins(kept_key),
        "other_origins": origins(other_key),
        "bound_origins": [origins(one.fields) for one in join.bounds],
        "kept_generated": all(is_generated(one) for one in join.kept),
        "other_generated": is_generated(join.other),
        "kept_filtered": has_only_some_keys(join),
        "other_filtered": rows.is_filtered(join.other),
        "other_whole": rows.is_whole(join.other) and not join.other_filters,
        "may_be_meant": picks_extremes(tree, join) or has_twin_branch(join),
        "seeks_unmatched": join.kind != "inner" and (filtered_later or any(one.find(exp.Is) for one in join.after)),
        "feeds": [one.name for one in outputs if theirs & set(upstream([one]))],
        "fills": [one.name for one in outputs if one in nulled],
        "aggregates": [
            {
                "sql": tree.text(one.aggregate),
                "side": one.side,
                "additive": one.additive,
                "is_count": isinstance(one.aggregate, exp.Count),
                "inputs": one.inputs,
                "column": next((out.name for out in outputs if one.output in upstream([out])), None),
            }
            for one in exposures
        ],
        "row_count": next((one.name for one in outputs if row_count in upstream([one])), None) if row_count else None,
        "unmeasured_aggregates": [{"sql": tree.text(one.aggregate), "side": one.side} for one in unmeasured],
        "closer_looks": closer_looks(tree, join, outputs),
        **counts_sql(tree, join, exposures),
    }


def null_without(join: Join, outputs: list[Field]) -> set[Field]:
    """The fields that are null when the join finds no match. One that chooses a value needs all its inputs null."""
    nulled = set(join.other.fields)
    waiting = [one for one in reversed(upstream(outputs)) if one.inputs]
    while found := [one for one in waiting if one not in nulled and passes_null_on(one, nulled)]:
        nulled.update(found)
    return nulled


def passes_null_on(one: Field, nulled: set[Field]) -> bool:
    chooses = not one.expression or one.expression.find(exp.Coalesce, exp.Case, exp.If)
    return (all if chooses else any)(earlier in nulled for earlier in one.inputs)


def key_part(tree: Tree, value: exp.Expr, side: list[Field]) -> dict[str, object]:
    """`stored` has the stored columns that the value is made from, if it is a bare column of its `side`'s key."""
    fields = named(side, value.name) if isinstance(value, exp.Column) else []
    return {
        "sql": tree.text(value),
        "name": ", ".join(column.name for column in value.find_all(exp.Column)),
        "stored": origins(fields),
    }


def closer_looks(tree: Tree, join: Join, outputs: list[Field]) -> dict[str, Counts]:
    if join.shape != "match":
        return {}
    looks = {
        "repeats": repeats_sql(tree, join, telling_columns(join, set(upstream(outputs)))),
        "misses": misses_sql(tree, join),
    }
    return {name: look for name, look in looks.items() if look["counts"]}


def dependencies(written: WrittenJoin, all_joins: list[WrittenJoin]) -> dict[str, list[int]]:
    """The numbers of the joins that bring this one's key, and of those that make the rows of its other side."""
    if not (join := written.parts):
        return {}
    key = set(upstream(join.key_fields))
    inside = set(join.other.query.walk()) if join.other.query else set()
    others = {one.number: one.parts for one in all_joins if one.parts and one is not written}
    return {
        "key_from": [number for number, one in others.items() if key & set(one.other.fields)],
        "other_from": [number for number, one in others.items() if one.step.query in inside],
    }


def picks_extremes(tree: Tree, join: Join) -> bool:
    """A join to the same relation's `max` or `min` is a way to write a filter."""
    read = upstream(one for condition in join.on for one in tree.reads(condition))
    extreme = any(one.expression and one.expression.find(exp.Max, exp.Min) for one in read)
    return extreme and rows.driving_relation(join.other) == rows.driving_relation(join.kept[0])


def has_twin_branch(join: Join) -> bool:
    """Another branch of a union may bring back the rows that this join drops."""
    parent = rows.driving_relation(join.step.query)
    return any([rows.driving_relation(one) for one in query.branches].count(parent) > 1 for query in join.step.later)
