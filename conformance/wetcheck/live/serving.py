"""The proxy's own process. It never waits for the judge: a copy goes into a pipe, or is counted as left out."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable

import msgspec

from wetcheck.proxy.copies import Copy
from wetcheck.proxy.forwarding import Proxy
from wetcheck.proxy.upstream import Upstream

MAX_BACKLOG_BYTES = 64 * 1024 * 1024
_SETTLE_SECONDS = 1


class _Pipe:
    """Each message is its length in four bytes, and then the upstream's query, a copy, or the count of those that were
    left out. The query may hold a key, so it is not in the judge's command line.
    """

    def __init__(self, writer: asyncio.StreamWriter, query: str) -> None:
        self._writer, self._left_out = writer, 0
        self._write(query)

    def send(self, copy: Copy) -> None:
        if self._writer.transport.get_write_buffer_size() > MAX_BACKLOG_BYTES:
            self._left_out += 1
        else:
            self._write(copy)

    def close(self) -> None:
        self._write(self._left_out)
        self._writer.close()

    def _write(self, message: Copy | int | str) -> None:
        if not self._writer.is_closing():
            data = msgspec.msgpack.encode(message)
            self._writer.write(len(data).to_bytes(4) + data)


async def serve(
    upstream: Upstream, listener: socket.socket, judge_arguments: list[str], announce: Callable[[str], None]
) -> int:
    """Runs until a signal comes, and gives the judge's exit status. Traffic passes even if the judge has died."""
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    # In its own session the judge gets no Ctrl-C. It writes the results when its input ends, even if we are killed.
    command = [sys.executable, "-P", "-m", "wetcheck.live.judging", *judge_arguments]
    judge = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.PIPE, start_new_session=True)
    assert judge.stdin
    pipe = _Pipe(judge.stdin, upstream.additions.query)
    proxy = Proxy(upstream, pipe.send)
    async with proxy.listening(listener) as url:
        announce(url)
        await stopping.wait()
        await proxy.settled(_SETTLE_SECONDS)
    pipe.close()
    status = await judge.wait()
    return status if status >= 0 else 3
