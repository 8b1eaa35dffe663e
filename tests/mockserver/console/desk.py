"""A console in a thread of the test's own process, behind a relay that can fall silent or end TLS."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
from playwright.sync_api import expect

from tests.mockserver.console.serving import KEY, PASSWORD
from wetcheck_server import console, persona, store
from wetcheck_server.ids import IdSource
from wetcheck_server.operators.auto import TO_PERSON
from wetcheck_server.server import Server
from wetcheck_server.turn import Reply


class Desk:
    """Browsers come in through the relay at `url`. Callers go straight to the `server`."""

    def __init__(self, folder, tls=None):
        self.folder, self.silent = folder, False
        self._loop, self._callers = asyncio.new_event_loop(), ThreadPoolExecutor()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._start())
        self._relay = self._run(asyncio.start_server(self._forward, "127.0.0.1", 0, ssl=tls))
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._relay.sockets[0].getsockname()[1]}"

    def ask(self, text, path="responses", **fields):
        """Starts a call, and returns a future of its response."""
        body = {"model": "moses", **({"input": text} if text else {}), **fields}
        headers = {"Authorization": f"Bearer {KEY}", "anthropic-version": "2023-06-01"}
        url = f"{self.server.url}/v1/{path}"
        return self._callers.submit(httpx.post, url, json=body, headers=headers, timeout=120, verify=False)

    def queue(self, page, *texts, **fields):
        """Starts calls one by one, and returns once the page lists them all and shows a request."""
        calls = []
        for text in texts:
            listed = page.locator("#queue .countdown").count()
            calls.append(self.ask(text, **fields))
            expect(page.locator("#queue .countdown")).to_have_count(listed + 1)
        expect(page.locator("#work section.conversation")).to_be_visible()
        return calls

    def end_first(self, how):
        """Ends the oldest request, as `how` says: answered, declined, expired or abandoned."""

        async def end():
            request_id, waiting = next(iter(self.server.pending.waiting.items()))
            if how == "answered":
                await self.server.pending.submit(request_id, Reply("By Ben.", source="console: Ben"))
            elif how == "declined":
                self.server.pending.decline(request_id, "console: Ben")
            elif how == "expired":
                min(self.server.timeouts, key=asyncio.Timeout.when).reschedule(0)
            else:
                waiting.done.cancel()

        self._run(end())

    def use_persona(self, name):
        self.server.persona = persona.load(name)

    def restart(self):
        self._run(self._stop())
        self._run(self._start())

    def close(self):
        async def close():
            self._relay.close()
            await self._stop()
            for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        self._run(close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._callers.shutdown()

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)

    async def _start(self):
        self.server = Server(operator=TO_PERSON)
        self.server.ids = IdSource(1)
        self.store = store.attach(self.server, self.folder)
        console.attach(self.server, self.store, PASSWORD)
        await self.server.start()

    async def _stop(self):
        await self.server.close()
        self.store.close()

    async def _forward(self, reader, writer):
        async def pump(source, sink):
            with suppress(OSError):
                while data := await source.read(65536):
                    while self.silent:
                        await asyncio.sleep(0.02)
                    sink.write(data)
            sink.close()

        with suppress(OSError, asyncio.CancelledError):
            back, onward = await asyncio.open_connection("127.0.0.1", self.server.url.rpartition(":")[2])
            await asyncio.gather(pump(reader, onward), pump(back, writer))
        writer.close()
