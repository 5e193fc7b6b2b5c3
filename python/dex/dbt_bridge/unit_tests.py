"""A unit test's SQL, as dbt compiles it."""

from dex.dbt_bridge.compat.compiling import NodeCompiler
from dex.dbt_bridge.compat.compiling import UnitTest as UnitTest
from dex.dbt_bridge.compiler import NotCompiled, moment_of, render_safely
from dex.dbt_bridge.nodes import UnitTestDefinition
from dex.dbt_bridge.session import Session


def compile_unit_test(session: Session, definition: UnitTestDefinition) -> UnitTest | NotCompiled:
    compiler = NodeCompiler(session.adapter.config, session.manifest, moment_of(session))
    compiled: list[UnitTest] = []

    def render() -> str:
        compiled.append(compiler.compile_unit_test(definition))
        return compiled[-1].sql

    outcome = render_safely(session, definition.name, render)
    return outcome if isinstance(outcome, NotCompiled) else compiled[-1]
