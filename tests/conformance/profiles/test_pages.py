import asyncio
import re
import shlex
import sys

import pytest
from aiohttp import ClientSession, web
from aiohttp.test_utils import RawTestServer

from tests.pages import blocks
from wetcheck.outcome import stored


async def start(command, folder, *extra):
    words = shlex.split(command.replace("\\\n", " "))
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", *words, *extra, cwd=folder, stdout=asyncio.subprocess.PIPE
    )


async def test_the_dry_run_lists_requests_under_the_providers_prefix(tmp_path):
    process = await start(blocks("docs/providers.md", "sh")[0], tmp_path)
    output, _ = await process.communicate()
    assert process.returncode == 0
    assert b"POST https://api.groq.com/openai/v1/chat/completions" in output
    assert b"Nothing was sent" in output


@pytest.mark.parametrize(
    ("inbound", "outbound", "broken"),
    [
        (b"", b"", set()),
        (b"hello", b"", {"operator.sees-request"}),
        (b"", b"person", {"operator.reply-delivered"}),
    ],
)
async def test_what_a_gateway_loses_in_either_direction_is_found(tmp_path, inbound, outbound, broken):
    serve, _, run = blocks("docs/tutorials/test-a-gateway.md", "sh")
    upstream = await start(serve.replace("8080", "0"), tmp_path)

    async def gateway(request):
        body, headers = (await request.read()).replace(inbound, b""), {"Authorization": "Bearer key"}
        async with session.request(request.method, url + request.path, data=body, headers=headers) as got:
            reply = (await got.read()).replace(outbound, b"")
        return web.Response(status=got.status, body=reply, content_type=got.content_type)

    try:
        url = re.search(r"http://[\d.]+:\d+", (await upstream.stdout.readline()).decode())[0]
        async with ClientSession() as session, RawTestServer(gateway) as front:
            run = run.replace("http://127.0.0.1:8080", url).replace("http://127.0.0.1:4000", str(front.make_url("")))
            process = await start(run, tmp_path, "--via", "http", "-k", "endpoints/chat")
            await process.communicate()
    finally:
        upstream.terminate()
        await upstream.wait()
    (case,) = stored.read(tmp_path / "wetcheck-results").cases
    assert {finding.requirement for finding in case.findings} == broken
    assert process.returncode == (1 if broken else 0)
