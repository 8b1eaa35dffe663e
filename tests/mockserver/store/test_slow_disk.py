"""What happens while a commit waits for the disk."""

import asyncio
import threading

import pytest

from wetcheck_server.operators.auto import TO_PERSON
from wetcheck_server.runtime.pending import Gone
from wetcheck_server.store import search
from wetcheck_server.turn import Reply


class Disk:
    """Holds each commit until `free` is set."""

    def __init__(self, server):
        self.free, self.commits = threading.Event(), 0
        server.store.writer.database.set_trace_callback(self._see)

    def _see(self, statement):
        if statement == "COMMIT":
            self.commits += 1
            self.free.wait(60)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


def outcomes(server):
    return [row["outcome"] for row in search.page(server.store.folder)[0]]


async def test_replies_wait_for_the_disk_together_while_the_server_goes_on(durable):
    async with durable() as server:
        disk, automatic, asked = Disk(server), server.operator, []

        class Counting:
            def answer(self, turn):
                asked.append(turn)
                return automatic.answer(turn)

        server.operator = Counting()
        calls = [asyncio.create_task(server.post()) for _ in range(32)]
        await until(lambda: len(asked) == 32)
        assert (await server.post(model="nobody"))[0] == 404
        assert not any(call.done() for call in calls)
        disk.free.set()
        assert {status for status, _ in await asyncio.gather(*calls)} == {200}
        assert (outcomes(server), disk.commits <= 2) == (["answered"] * 32, True)


@pytest.mark.parametrize("meanwhile", ["deadline", "hang-up"])
async def test_a_reply_on_its_way_to_the_disk_is_the_only_outcome(durable, meanwhile):
    async with durable() as server:
        server.operator, events, once = TO_PERSON, [], {"Idempotency-Key": "once"}
        server.pending.set_online("Ada")
        server.pending.subscribe(lambda event, waiting: events.append(event))
        call = asyncio.create_task(server.post(headers=once))
        await until(lambda: server.pending.waiting)
        [request_id], disk = server.pending.waiting, Disk(server)
        stored = server.pending.submit(request_id, Reply("In time."))
        with pytest.raises(Gone):
            server.pending.submit(request_id, Reply("Second."))
        call.cancel() if meanwhile == "hang-up" else next(iter(server.timeouts)).reschedule(0)
        await until(lambda: not server.timeouts)
        if meanwhile == "hang-up":
            call = asyncio.create_task(server.post(headers=once))
            await until(lambda: server.timeouts)
        disk.free.set()
        assert await stored is None
        assert "In time." in (await call)[1]
        assert (events, outcomes(server)) == (["arrived", "answered"], ["answered"])


async def test_a_request_that_the_disk_cannot_hold_fails_alone(durable):
    async with durable() as server:
        server.store.writer.database.execute("PRAGMA max_page_count = 1")
        disk, first = Disk(server), asyncio.create_task(server.post())
        await until(lambda: disk.commits)
        others = asyncio.gather(server.post("long " * 10_000), server.post())
        await until(lambda: server.store.writer._queue.qsize() == 2)
        disk.free.set()
        assert [status for status, _ in [await first, *await others]] == [200, 507, 200]
