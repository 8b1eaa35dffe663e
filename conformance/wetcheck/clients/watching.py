"""Has an adapter do one job through a proxy of its own, which shows what was on the wire."""

import asyncio
from typing import NamedTuple

from msgspec.structs import replace

from wetcheck.clients.adapter import Adapter
from wetcheck.clients.protocol import Ended, Job
from wetcheck.proxy.copies import Copy
from wetcheck.proxy.forwarding import Proxy
from wetcheck.proxy.upstream import Upstream

# Some clients try again for minutes, and a target can keep an agent calling tools. Each request may cost money.
MAX_REQUESTS = 10
MAX_FAILED_REQUESTS = 4
# Seconds to wait for the end of a response that the client has stopped reading.
_SETTLE_SECONDS = 0.3


class Watched(NamedTuple):
    ended: Ended
    copies: list[Copy]  # of its POST requests. Some clients also look whether the server is there.


async def watch(adapter: Adapter, job: Job, upstream: Upstream, seconds: float) -> Watched:
    """The job's `base_url` is only what follows the proxy's address."""
    copies: list[Copy] = []
    too_many = asyncio.get_running_loop().create_future()

    def keep(copy: Copy) -> None:
        if copy.exchange.request.method == "POST":
            copies.append(copy)
        failed = sum(each.exchange.response.status != 200 for each in copies)
        if (len(copies) >= MAX_REQUESTS or failed >= MAX_FAILED_REQUESTS) and not too_many.done():
            too_many.set_result(None)

    proxy = Proxy(upstream, keep, passes_redirects=False)
    async with proxy.listening() as url:
        doing = asyncio.create_task(
            adapter.do(replace(job, base_url=url + job.base_url), seconds, lambda: bool(copies))
        )
        try:
            await asyncio.wait([doing, too_many], return_when=asyncio.FIRST_COMPLETED)
        finally:
            doing.cancel()
            await asyncio.wait([doing])
        await proxy.settled(_SETTLE_SECONDS)
    if doing.cancelled():
        return Watched(Ended("no result", f"it was still trying after {len(copies)} requests"), copies)
    return Watched(doing.result(), copies)
