"""Keeps servers and the proxy under mixed load, and exits with 1 on a fault: python benchmarks/soak.py

Memory must stay flat, no slot or socket may leak, each caller must get the right status, nothing may be logged, and
SIGTERM must give every waiting caller a 503. `--plant` puts a leak into the servers, to show that it is found.
It needs Linux and psutil.
"""

import argparse
import asyncio
import json
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import aiohttp
import psutil
import soak_load as load

from wetcheck_server.server import Server
from wetcheck_server.settings import Settings

CAPACITY = 48
DEADLINE = 15
MEMORY_CAP = 2 * 2**30
GROWTH_MIB = 2
TOKEN = "soak-control-token"
VENDORS = ["--persona", "vendors", "--script"]
PROXIED = "the proxy, before vendors"
# Each server's options, and its callers.
SERVERS = {
    "wetware, control seat": ([], load.CALLERS),
    "vendors, script": ([*VENDORS, "script.yaml"], load.VENDOR_CALLERS),
    "wetware, script, data folder": (["--script", "script.yaml", "--data-dir", "data"], load.CALLERS),
    "vendors, recording": ([*VENDORS, "recorder.yaml"], load.RECORDED_CALLERS),
    PROXIED: ([*VENDORS, "script.yaml"], load.VENDOR_CALLERS),
}
# At their usual sizes these take longer than the soak to settle, as small entries replace those that filled them.
SMALL_STORES = (
    "from wetcheck_server.http import control; control.MAX_LOG_BYTES = 2**20;"
    "from wetcheck_server.apis import storage; storage.MAX_BYTES = 2**21"
)
PLANTS = {
    "memory": "from wetcheck_server.script.journal import Journal; kept = [];"
    "Journal.add = lambda self, visit: kept.append(visit)",
    "slot": "import itertools; from wetcheck_server.runtime.availability import Availability as A; release = A.release;"
    "n = itertools.count(); A.release = lambda self, model: next(n) % 100 == 0 or release(self, model)",
}


class Soak:
    def __init__(self, name, folder, options):
        self.name, self.folder, self.options = name, folder, options
        self.flags, self.callers = SERVERS[name]
        self.proxy = None
        self.faults, self.outcomes, self.memory = Counter(), Counter(), []

    async def run(self):
        program = f"{SMALL_STORES}\n{PLANTS.get(self.options.plant, '')}\nfrom wetcheck.cli import main; main()"
        command = ["serve", "--port", "0", "--api-key", load.KEY, "--control-token", TOKEN, "--until-stdin-closes"]
        command += ["--capacity", str(CAPACITY), "--deadline", str(DEADLINE), *self.flags]
        with tempfile.TemporaryFile() as log:
            self.server = await asyncio.create_subprocess_exec(
                sys.executable, "-c", program, *command, cwd=self.folder, stdin=-1, stdout=-1, stderr=log
            )
            try:
                async with asyncio.timeout(self.options.seconds + 300):
                    await self._soak(log)
            except (TimeoutError, OSError, EOFError, psutil.Error) as error:
                self.faults[f"the server stalled or died: {error!r}"] += 1
            finally:
                for process in filter(None, (self.server, self.proxy)):
                    with suppress(ProcessLookupError):
                        process.kill()
            log.seek(0)
            if logged := log.read():
                self.faults[f"it logged, ending with:\n{logged[-2000:].decode(errors='replace')}"] += 1

    async def _soak(self, log):
        process = psutil.Process(self.server.pid)
        process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        self.port = int(re.search(rb":(\d+)\n", await self.server.stdout.readline())[1])
        if self.name == PROXIED:
            process = await self._start_proxy(log)
        seated = asyncio.Event()
        operator = None if self.flags else asyncio.create_task(self._operate(seated))
        if operator:
            await seated.wait()
        await self._fill_bounded_stores()
        sockets = len(process.net_connections())
        await self._load(process)
        await asyncio.sleep(2)
        if (now := len(process.net_connections())) > sockets + 2:  # the operator's own may come and go
            self.faults[f"{now - sockets} sockets leaked"] += 1
        # The lowest reading of a span leaves out what is merely in flight.
        quarter = len(self.memory) // 4
        self.early, self.late = min(self.memory[quarter : 2 * quarter]), min(self.memory[-quarter:])
        if self.late - self.early > GROWTH_MIB:
            self.faults[f"memory grew by {self.late - self.early:.1f} MiB"] += 1
        await self._fill_and_stop()
        if operator:
            operator.cancel()
        if self.proxy:
            self.proxy.terminate()
            said, _ = await self.proxy.communicate()
            if self.proxy.returncode:
                self.faults[f"the proxy exited with {self.proxy.returncode}:\n{said.decode()[:3000]}"] += 1

    async def _start_proxy(self, log):
        """From now on the callers come through it, and its memory and sockets are the ones that are watched."""
        command = ["proxy", "--port", "0", "--profile", "vendors", "--upstream", f"http://127.0.0.1:{self.port}"]
        self.proxy = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "wetcheck", *command, cwd=self.folder, stdout=-1, stderr=log
        )
        self.port = int(re.search(rb":(\d+) for", await self.proxy.stdout.readline())[1])
        return psutil.Process(self.proxy.pid)

    async def _fill_bounded_stores(self):
        """Replays, the control log and the caches grow up to their limits, and that is no leak."""
        fillers = [load.replayed] * 2 if load.replayed in self.callers else [load.bulky_replayable, load.new_tool]
        for caller in fillers:
            for _ in range(70):
                await asyncio.gather(*(self._call(caller) for _ in range(10)))

    async def _load(self, process):
        callers, weights = list(self.callers), [share for share, _ in self.callers.values()]
        judges = process.children() if self.proxy else []
        end, underway = time.monotonic() + self.options.seconds, set()
        while time.monotonic() < end:
            if len(underway) < CAPACITY - 8:
                underway.add(task := asyncio.create_task(self._call(*random.choices(callers, weights))))
                task.add_done_callback(underway.discard)
            # Less the pages of files, which the system takes back when it likes. The proxy's judge is its child.
            memories = [each.memory_info() for each in (process, *judges)]
            self.memory.append(sum(memory.rss - memory.shared for memory in memories) / 2**20)
            await asyncio.sleep(1 / self.options.rate)
        await asyncio.gather(*underway)

    async def _call(self, caller):
        try:
            outcome = await asyncio.wait_for(caller(self.port), 4 * DEADLINE)
        except (OSError, EOFError, aiohttp.ClientError) as error:
            outcome = type(error).__name__
        self.outcomes[outcome] += 1
        if outcome not in self.callers[caller][1]:
            self.faults[f"{caller.__name__} got {outcome}"] += 1

    async def _fill_and_stop(self):
        """One caller more than there are slots: only that one may be turned away."""
        callers = [asyncio.create_task(load.past_the_deadline(self.port)) for _ in range(CAPACITY + 1)]
        await asyncio.wait(callers, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.sleep(1)
        self.server.terminate()
        statuses = Counter(await asyncio.gather(*callers))
        if statuses != {429: 1, 503: CAPACITY}:
            self.faults[f"{CAPACITY + 1} callers for {CAPACITY} slots, and then SIGTERM, gave {dict(statuses)}"] += 1
        if code := await self.server.wait():
            self.faults[f"it exited with {code}"] += 1

    async def _operate(self, seated):
        headers, cursor = {"Authorization": f"Bearer {TOKEN}"}, 0
        async with aiohttp.ClientSession(f"http://127.0.0.1:{self.port}", headers=headers) as control:

            async def call(method, path, **details):
                async with control.request(method, f"/control/{path}", **details) as response:
                    return await response.json()

            with suppress(aiohttp.ClientError):  # the server has stopped
                await call("PUT", "presence", json={"online": True, "lease": 86_400})
                seated.set()
                while news := await call("GET", "requests", params={"after": cursor, "wait": 5}):
                    cursor = news["cursor"]
                    for shown in news["requests"]:
                        if shown["messages"][-1]["text"] != "forever":
                            calls = {"calls": [{"name": "f", "arguments": {"n": 1}}]}
                            reply = calls if shown["tools"] else {"text": "Hello."}
                            await call("POST", f"requests/{shown['id']}/reply", json=reply)

    def report(self):
        print(f"{'FAIL' if self.faults else 'ok'} {self.name}: {self.outcomes.total()} requests {dict(self.outcomes)}")
        if hasattr(self, "late"):
            print(f"  MiB: {self.early:.1f} early, {self.late:.1f} late, {max(self.memory):.1f} at most")
        for fault, count in self.faults.items():
            print(f"  {fault} ({count}x)")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", type=float, default=20, help="requests a second, for each server")
    parser.add_argument("--plant", choices=PLANTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        async with Server(Settings(persona="vendors", port=0)) as upstream:
            os.environ["SOAK_KEY"] = load.KEY
            record = {"upstream": upstream.url, "file": "recorded.yaml", "key_env": "SOAK_KEY", "replay_only": False}
            Path(folder, "script.yaml").write_text(f"{load.SCRIPT}otherwise: auto\n")
            Path(folder, "recorder.yaml").write_text(f"{load.SCRIPT}record: {json.dumps(record)}\n")
            soaks = [Soak(name, folder, options) for name in SERVERS]
            await asyncio.gather(*(soak.run() for soak in soaks))
    for soak in soaks:
        soak.report()
    return int(any(soak.faults for soak in soaks))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
