import jinja2
import pytest
import sqlglot
from sqlglot import exp

from dex.editing.source_map import Generated, SourceMap, Written

MODEL = """{{ config(materialized='table') }}
select
    {% if false %} id, {% else %} id as key, {% endif %}
    {{- cents('amount') }} as dollars,
    {% for kind in ['a', 'b'] -%}
    sum(case when kind = '{{ kind }}' then qty end) as {{ kind }}_qty,
    {% endfor %}
    round((price + 1) * 2) as "Gross"
from {{ ref('orders') }}
"""


def render(code):
    macros = {"config": lambda **_: "", "ref": lambda name: f"main.{name}", "cents": lambda name: f" {name} / 100"}
    return jinja2.Template(code).render(macros)


@pytest.mark.parametrize("renderer", [render, None], ids=["marked", "aligned"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_piece_is_found_in_the_file_or_put_down_to_its_jinja(renderer, newline):
    text = MODEL.replace("\n", newline)
    source_map = SourceMap(text, render(text), renderer)
    select = sqlglot.parse_one(source_map.sql, "duckdb")
    key, dollars, first, second, gross = select.expressions

    def spelt(node):
        start, end = source_map.span(node).span
        return text[start:end]

    assert spelt(key) == "id as key"
    assert spelt(gross) == 'round((price + 1) * 2) as "Gross"'
    assert spelt(gross.find(exp.Mul)) == "(price + 1) * 2"
    assert source_map.span(dollars.this) == Generated(4, "cents")
    assert source_map.span(select.find(exp.Table)).macro is None
    qty = text.index("qty end")
    for item in (first, second):
        assert source_map.span(item.find(exp.If).args["true"]) == Written((qty, qty + 3), 6, in_loop=True)


def test_a_word_is_followed_through_a_macros_argument():
    source_map = SourceMap(MODEL, render(MODEL), render)
    start = MODEL.index("amount")
    assert source_map.mentions("amount").sources == {source_map.sql.index("amount"): (start, start + 6)}
