import pytest

from conformance.running.options import Options
from mockserver.server import Server
from mockserver.settings import KeyEntry, Settings
from tests.playing import results_of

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
