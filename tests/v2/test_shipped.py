"""The macros that users call from their own models, built by v2."""

import json
from decimal import Decimal

NAMES = "{% macro generate_schema_name(name, node) %}{{ dex.generate_schema_name(name, node) }}{% endmacro %}"
MONEY = "select {{ dex.cents_to_dollars('1000 + 99') }} as a, {{ dex.cents_to_dollars('-9007199254740993') }} as b"


def test_they_build_the_same_rows_in_the_same_schemas(sandbox, twins_of):
    project = sandbox("shipped").install()
    twins = twins_of(project)
    project.write("macros/names.sql", NAMES)
    project.write("models/documents.sql", """select 7 as id, cast('{"a.b": 1, "c": [2]}' as json) as value""")
    project.write("models/entries.sql", "{{ dex.unpivot_json_object(ref('documents'), 'value', passthrough=['id']) }}")
    project.write("models/money.sql", "{{ config(schema='finance') }} " + MONEY)
    project.write_profile(prod={})
    twins.v2("run")
    assert project.sql("select * from analytics.entries order by key") == [(7, "a.b", "1"), (7, "c", "[2]")]
    assert project.sql("select * from finance_dev.money") == [(Decimal("10.99"), Decimal("-90071992547409.93"))]

    twins.v2("run", "--target", "prod", "--vars", json.dumps({"dex": {"schema_naming": "prod_only"}}))
    assert project.sql("select a from analytics_finance.money") == [(Decimal("10.99"),)]
