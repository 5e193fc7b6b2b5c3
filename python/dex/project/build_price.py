"""What `dbt build` would cost, node by node."""

import copy
import json
from collections.abc import Iterator

from dex.cost.estimates import Line, price
from dex.dbt_bridge.compat.compiling import set_full_refresh
from dex.dbt_bridge.compiler import ModelCompiler
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session

ROW_COUNTS = "(row counts)"
# How many times over a verification reads what was built.
VERIFY_PASSES = 2


def build_lines(session: Session, selection: list[str], full_refresh: bool, verify: bool) -> Iterator[Line]:
    listed = session.invoke("ls", *selection, "--output", "json", "--output-keys", "unique_id").result or []
    ids = [json.loads(line)["unique_id"] for line in listed]
    pricer = Pricer(session)
    nodes = [session.manifest.nodes[id] for id in ids if id in session.manifest.nodes]
    nodes = [one for one in nodes if one.resource_type != "analysis" and one.config.materialized != "ephemeral"]
    for node in nodes:
        yield pricer.line(node, full_refresh)
    if verify:
        reads = [pricer.read(one) for one in nodes if one.resource_type in ("model", "snapshot", "seed")]
        yield Line(ROW_COUNTS, VERIFY_PASSES * sum(reads))


class Pricer:
    def __init__(self, session: Session) -> None:
        self.session, self.compiler = session, ModelCompiler(session)
        self._reads: dict[str, float] = {}

    def line(self, node: Node, full_refresh: bool) -> Line:
        if node.config.materialized == "view" and self.compiler.checksum(node) is None:
            # A view costs nothing to make, but its Jinja may read rows. Compiling shows those reads to the gate.
            self.compiler.compile(node)
        if node.resource_type == "seed" or node.config.materialized == "view":
            return Line(node.name, self.session.warehouse.overhead)
        if getattr(node, "language", None) == "python" and self.session.warehouse.submits_python_jobs:
            return Line(node.name, None)
        is_increment = node.config.materialized == "incremental" and not full_refresh and not node.config.full_refresh
        amount = self._own(node, whole=full_refresh)
        if amount is None:
            return Line(node.name, self._inputs(node), upper_bound=True)
        # A batch's filter is added only as it runs.
        return Line(node.name, amount, upper_bound=is_increment and node.config.incremental_strategy == "microbatch")

    def select(self, node: Node) -> float:
        """Running all of a model's SELECT. The node is untouched."""
        return self._own(copy.deepcopy(node), whole=True) or self._inputs(node)

    def read(self, node: Node) -> float:
        """Reading all of a relation, or all that it would be built from."""
        if node.unique_id not in self._reads:
            whole = price(self.session, f"select * from {node.relation_name}") if node.relation_name else None
            self._reads[node.unique_id] = self._inputs(node) if whole is None else whole
        return self._reads[node.unique_id]

    def _own(self, node: Node, whole: bool) -> float | None:
        """Unless `whole`, dbt compiles an incremental model that exists to what its next run would read."""
        if getattr(node, "language", None) != "sql":
            return None
        if whole and node.config.materialized == "incremental" and node.config.full_refresh is None:
            set_full_refresh(node, True)
        sql = self.compiler.compile(node)
        return price(self.session, sql) if isinstance(sql, str) else None

    def _inputs(self, node: Node) -> float:
        manifest = self.session.manifest
        parents = [manifest.nodes.get(id) or manifest.sources.get(id) for id in getattr(node, "depends_on_nodes", [])]
        return sum(self.read(one) for one in parents if one) or self.session.warehouse.overhead
