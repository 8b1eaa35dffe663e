import asyncio
import json

import pytest
import yaml
from msgspec import Raw

from tests.mockserver.conftest import Fixed
from wetcheck_server import persona
from wetcheck_server.console import live
from wetcheck_server.console.skeletons import skeletons
from wetcheck_server.turn import Reply, Tool


async def waiting_call(visitor):
    call = asyncio.create_task(visitor.call_model())
    return call, f"requests/{(await visitor.hear('arrived'))['request']['id']}"


async def test_a_model_is_online_only_while_a_connection_holds_a_live_lease(visitor):
    await visitor.sign_in()
    assert (await visitor.call_model())[0] == 503
    await visitor.go_online(lease=0.01)
    await asyncio.sleep(0.02)
    assert (await visitor.call_model())[0] == 503
    await visitor.ask("PUT", f"seats/{visitor.seat}", {"online": True, "models": ["another"]})
    assert (await visitor.call_model())[0] == 503


async def test_the_server_reminds_the_page_to_renew(visitor, monkeypatch):
    monkeypatch.setattr(live, "RENEW_SECONDS", 0.05)
    await visitor.go_online()
    assert await visitor.hear("renew") == {"type": "renew"}


async def test_of_replies_sent_together_exactly_one_is_taken(visitor):
    await visitor.go_online()
    call, path = await waiting_call(visitor)
    replies = await asyncio.gather(*(visitor.ask("POST", f"{path}/reply", {"text": str(n)}) for n in range(6)))
    statuses = [reply.status for reply in replies]
    assert sorted(statuses) == [200] + [404] * 5
    assert (await call)[1]["choices"][0]["message"]["content"] == str(statuses.index(200))


async def test_a_reply_that_a_full_disk_cannot_hold_is_not_acknowledged_and_can_be_sent_again(visitor, served):
    await visitor.go_online()
    call, path = await waiting_call(visitor)
    reply = {"text": "long " * 10_000}
    served.store.writer.database.execute("PRAGMA max_page_count = 1")
    refused = await visitor.ask("POST", f"{path}/reply", reply)
    assert refused.status == 507
    assert "disk is full" in refused.content_json["error"]["message"]
    assert not call.done()
    assert served.store.history.exchange(1)["outcome"] == "waiting"
    served.store.writer.database.execute("PRAGMA max_page_count = 1000000")
    assert (await visitor.ask("POST", f"{path}/reply", reply)).status == 200
    assert (await call)[1]["choices"][0]["message"]["content"] == reply["text"]


async def test_the_deadline_is_announced_and_an_unanswered_exchange_makes_no_rule(visitor, served):
    served.availability.deadline = 0.01
    await visitor.go_online()
    assert (await visitor.call_model())[0] == 504
    assert (await visitor.hear("ended"))["outcome"] == "expired"
    assert (await visitor.ask("GET", "history/1/rule")).status == 409


@pytest.mark.parametrize(
    ("reply", "written"),
    [
        (Reply(refusal="No."), {"refusal": "No."}),
        (Reply("Once", thinking="Hm.", finish="length"), {"thinking": "Hm.", "text": "Once", "finish": "length"}),
    ],
)
async def test_a_rule_from_the_history_keeps_the_whole_reply(visitor, served, reply, written):
    served.persona = persona.load("openai")
    served.operator = Fixed(reply)
    assert (await visitor.call_model())[0] == 200
    await visitor.sign_in()
    script = (await visitor.ask("GET", "history/1/rule")).content_json["yaml"]
    assert yaml.safe_load(script)["rules"][0]["reply"] == written


async def test_stopping_the_server_ends_callers_and_live_connections(visitor, served):
    await visitor.go_online()
    call, _ = await waiting_call(visitor)
    await served.close()
    assert (await call)[0] == 503
    assert served.store.history.exchange(1)["outcome"] == "stopped"
    async with asyncio.timeout(60):
        async for _ in visitor.socket:
            pass
    assert visitor.socket.closed


def test_skeletons_keep_numbers_exact_and_offer_the_optional_properties():
    schema = b'{"properties": {"id": {"const": 18446744073709551617}, "note": {"enum": ["x"]}}, "required": ["id"]}'
    made = skeletons(Tool("function", "f", parameters=Raw(schema)))
    assert json.loads(made["required"]) == {"id": 2**64 + 1}
    assert json.loads(made["all"]) == {"id": 2**64 + 1, "note": "x"}
    assert skeletons(Tool("function", "f")) == {"required": "{}", "all": "{}"}
