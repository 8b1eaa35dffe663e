"""What a gateway may do to say a request in other words is no fault."""

import json

from tests.fronts import in_front_of
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck_server.server import Server
from wetcheck_server.settings import EXAMPLE_KEY, Settings


async def test_asking_for_json_through_a_forced_tool_shows_nothing():
    async def through_a_tool(request, forward):
        body = json.loads(await request.read() or "{}")
        if not body.pop("response_format", None):
            return await forward()
        tool = {"type": "function", "function": {"name": "json", "parameters": {"type": "object"}}}
        return await forward(json.dumps(body | {"tools": [tool], "tool_choice": "required"}).encode())

    async with (
        Server(Settings(persona="vendors", control_token="token")) as upstream,
        in_front_of(upstream.url, through_a_tool) as url,
    ):
        control = {"control_url": upstream.url, "control_token": "token"}
        options = Options(base_url=url, api_key=EXAMPLE_KEY, profile="gateway", via=("http",), **control)
        run = await results_of(options, "fields/response-format/schema")
    assert {(case.outcome, "a tool of its own" in case.note) for case in run.cases} == {("inconclusive", True)}
