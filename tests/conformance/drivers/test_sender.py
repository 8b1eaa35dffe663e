import asyncio
import contextlib
import os

import pytest
from aiohttp import test_utils, web

from wetcheck.drivers.connecting import UnreachableError, proxy_for
from wetcheck.drivers.sender import Sender
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Request


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"ALL_PROXY": "http://all.test"}, "https://api.test", "http://all.test"),
        ({"ALL_PROXY": "http://all.test", "HTTPS_PROXY": "http://own.test"}, "https://api.test", "http://own.test"),
        ({"HTTPS_PROXY": "http://own.test"}, "http://api.test", None),
        ({"HTTP_PROXY": "own.test:3128"}, "http://api.test", "http://own.test:3128"),
        ({"ALL_PROXY": "http://all.test", "NO_PROXY": "other.test, .test"}, "https://api.test", None),
        ({"ALL_PROXY": "http://all.test", "NO_PROXY": "api.test:8000"}, "http://api.test:8000", None),
        ({"ALL_PROXY": "http://all.test", "NO_PROXY": "fd00::1"}, "http://[fd00::1]:8000", None),
        ({"ALL_PROXY": "socks5://all.test"}, "http://localhost:8000", None),
        ({"ALL_PROXY": "http://all.test"}, "http://127.0.0.2", None),
        ({"ALL_PROXY": "http://all.test"}, "http://[::1]:8000", None),
    ],
)
def test_the_environment_chooses_the_proxy(monkeypatch, variables, url, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(url) == proxy


def test_a_socks_proxy_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://all.test")
    with pytest.raises(UnreachableError, match="SOCKS proxies are not supported"):
        proxy_for("https://api.test")


async def test_an_exchange_records_when_each_piece_came():
    trace = Trace()

    async def in_two_steps(request):
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(b"one")
        while trace.so_far.body != b"one":
            await asyncio.sleep(0.005)
        await asyncio.sleep(0.05)
        await response.write(b"two!")
        return response

    async with test_utils.RawTestServer(in_two_steps) as server:
        url = str(server.make_url("/"))
        async with contextlib.aclosing(Sender(url, 30, 30)) as sender:
            await sender.send(Request("GET", url, {}, b""), trace)
    first, second = trace.exchange.response.pieces
    assert (first.end, second.end) == (3, 7)
    assert 0 < trace.response.head_seconds <= first.seconds < second.seconds - 0.04 < trace.seconds
