"""Work that dbt repeats for every command or every node, and whose result is the same each time, or is never read."""

from functools import cache

from dbt.clients import jinja_static
from dbt.context import base
from dbt.contracts.graph.manifest import Manifest
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.clients.system import write_json
from dbt_common.dataclass_schema import dbtClassMixin
from dbt_common.tests import enable_test_caching


def spare_repeated_work():
    # dbt then parses a macro's text once, rather than once for each project.
    enable_test_caching()
    # To name each flag's module in a log line, dbt reads the whole stack, which under pytest is slower than a parse.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")
    base.get_context_modules = cache(base.get_context_modules)
    jinja_static.get_environment = cache(jinja_static.get_environment)
    compile_each_template_once()
    validate_each_document_once()
    # Of manifest.json, dex reads only which dbt wrote it.
    Manifest.write = lambda manifest, path: write_json(path, {"metadata": manifest.metadata.to_dict()})


def compile_each_template_once():
    compile_template, compiled = MacroFuzzEnvironment.compile, {}

    def compile_if_new(environment, *arguments):
        template = (type(environment), environment.code_generator_class, *arguments)
        if template not in compiled:
            compiled[template] = compile_template(environment, *arguments)
        return compiled[template]

    MacroFuzzEnvironment.compile = compile_if_new


def validate_each_document_once():
    validate, passed = dbtClassMixin.validate.__func__, set()

    def validate_if_new(cls, data):
        document = (cls, repr(data))
        if document not in passed:
            validate(cls, data)
            passed.add(document)

    dbtClassMixin.validate = classmethod(validate_if_new)
