"""An edit that fails changes nothing, so a legal variation could pass by being no variation at all."""

import pytest

from tests.mockserver.calls import body, tool
from wetcheck_server.faults.library.variations import FAULTS
from wetcheck_server.ids import IdSource

CALLS = [{"name": "double", "arguments": {"value": number}} for number in (1, 2)]
USAGE = {"input": 100, "output": 9, "cached": 50, "cache_written": 10}


@pytest.mark.parametrize("name", FAULTS)
async def test_a_variation_changes_the_bytes(start, name):
    api, bodies = FAULTS[name].applies_to.apis[-1], []
    sent = body(
        api, stream=True, tools=[tool(api)], **({"stream_options": {"include_usage": True}} if api == "chat" else {})
    )
    for faults in ([], [name]):
        running = await start(ids=IdSource(1, lambda: 0), persona="vendors")
        caller, shown = await running.waiting(api, sent)
        delivery = {"faults": faults, "error_after": 8 if "failed" in name else None}
        await running.reply(shown, text="Un café.", calls=CALLS, usage=USAGE, delivery=delivery)
        bodies.append(((await caller).content, (await caller).headers.get("content-encoding")))
    assert bodies[0] != bodies[1]
