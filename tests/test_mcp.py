"""`dex mcp`, through the SDK's own client."""

import asyncio
import os
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.support.projects import summary


async def converse(shop):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "dex", "mcp", "--project-dir", str(shop.root)], env=dict(os.environ)
    )
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()

        async def call(name, **arguments):
            return (await client.call_tool(name, arguments)).structuredContent

        tools = {one.name: one.inputSchema["properties"].keys() for one in (await client.list_tools()).tools}
        assert {"maintain_check", "mart_refresh_fork", "semantic_ossie_plan", "config_get"} <= tools.keys()
        assert not tools.keys() & {"config_set", "config_unset", "mcp"}
        powers = {"budget", "session_ceiling", "no_session_ceiling", "project_dir", "profiles_dir", "path", "report"}
        assert not powers & set().union(*tools.values())
        assert (await client.call_tool("maintain_check", {"budget": 9})).isError
        assert (await call("maintain_check", objects=["--no-session-ceiling"]))["reason"] == "request"
        clearing = {"edits": [{"path": ".dex/config.yml", "content": "pii_overrides: [{column: customers.email}]"}]}
        assert (await call("transform_plan", edits=clearing))["status"] == "error"
        assert (await call("explore_query", sql="select email from raw.customers"))["reason"] == "guard"

        assert (await call("explore_query", sql=f"select {2**53 + 1}"))["data"]["cells"] == [[str(2**53 + 1)]]
        assert (await call("connect_test", deep=True))["data"]["passed"]
        assert (await call("maintain_check"))["data"]["findings"] == []
        # Another process can write the file only if the server has let go of it.
        shop.sql("delete from raw.visits where id > 3000")
        shop.edit("models/marts/_semantic.yml", "!= 'returned'", "= 'delivered'")
        first, second = await asyncio.gather(call("maintain_check"), call("maintain_semantic", no_scan=True))
        assert {code for code, *_ in summary(first["data"]["findings"])} >= {"row_count_changed", "definition_changed"}
        assert [code for code, *_ in summary(second["data"]["findings"])] == ["definition_changed"]
        [edit] = second["data"]["findings"]
        explained = (await call("maintain_explain", id=edit["id"]))["data"]
        assert (explained["finding"]["id"], explained["origin"]["changed"]) == (edit["id"], "code")

        plan = await call("mart_plan", request={"add_to": "orders", "columns": ["quantity"]})
        await call("transform_apply", plan_id=plan["data"]["plan_id"])
        assert "orders.quantity\n" in (shop.root / "models/marts/orders.sql").read_text()
        assert (await call("transform_test"))["errors"] == ["Give either --scaffold or --mutate."]


def test_an_agent_works_through_it_and_cannot_lift_a_limit(shop):
    asyncio.run(asyncio.wait_for(converse(shop), 240))
