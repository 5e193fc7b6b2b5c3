"""Files as people really save them."""

import json

import pytest
import yaml

from dex import DexError

REQUEST = {"name": "sales", "grain": ["status"], "columns": [{"name": "n", "expr": "count(*)", "description": "Café"}]}


def test_a_request_means_the_same_however_it_was_saved(shop):
    block = yaml.safe_dump(REQUEST, allow_unicode=True)
    diffs = []
    for text in (
        json.dumps(REQUEST, indent="\t"),
        "\ufeff" + block.replace("\n", "\r\n"),
        f"---\n# A note.\n{block}".rstrip(),
    ):
        (shop.root / "request").write_bytes(text.encode())
        diffs.append(json.loads(shop.cli("mart", "plan", "--request-file", "request").stdout)["diffs"])
    assert diffs[0] == diffs[1] == diffs[2] != []
    (shop.root / "request").write_bytes(block.encode("utf-16"))
    assert "Save it as UTF-8" in shop.cli("mart", "plan", "--request-file", "request").stdout


def test_a_seed_that_dbt_would_misread_is_refused(shop):
    def plan(text):
        return shop.dex.plan("Rates", {"edits": [{"path": "seeds/rates.csv", "content": text}]})

    for text, cause in [
        ("id;email\n1;a\n", "';' between its names"),
        ("id\temail\n1\ta\n", "between its names"),
        ("Rates,\nid,email\n1,a\n", "no title above it"),
        ("# Exported today\nid,email\n1,a\n", "no title above it"),
    ]:
        with pytest.raises(DexError, match=cause):
            plan(text)
    assert plan('\ufeffid,rate\r\n1,"2,5"\r\n').data["plan_id"]
