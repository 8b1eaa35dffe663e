import pytest

from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY = "sk-live-52e4b6d8830f7c1f09aa"
TOKEN = "control-77c05d1e"


@pytest.fixture
def judged():
    """Judges a persona by a profile, in this process, on the stories whose id starts with `only`."""

    async def run(persona, profile, only=""):
        async with Server(Settings(persona=persona, keys=(KeyEntry(KEY),), control_token=TOKEN)) as server:
            options = Options(
                base_url=server.url,
                api_key=KEY,
                model="moses",
                embedding_model="moses",
                profile=profile,
                control_token=TOKEN,
                via=("http",),
                allow_pull=True,
            )
            return await results_of(options, only)

    return run
