"""Our own server, scripted for one job of a client at a time."""

from dataclasses import dataclass
from typing import Any

from wetcheck.catalog.client_cases import Entry, Whole
from wetcheck.clients.adapter import Adapter
from wetcheck.clients.protocol import Job
from wetcheck.clients.watching import Watched, watch
from wetcheck.mock.faulty import FaultyServer
from wetcheck.proxy.upstream import Upstream

KEY, MODEL = "sk-wetcheck-example", "moses"
AFTER_CALLS = "Done."


def mock_server(persona: str = "vendors") -> FaultyServer:
    """Without its `with` block, which would raise for a request that no rule answers."""
    return FaultyServer(persona=persona, environment=False, keys=[{"key": KEY}])


@dataclass(frozen=True)
class Answer:
    """A script's reply function. An agent goes on after a call, and has its own names for the job's tools."""

    whole: Whole
    content: dict[str, Any] | None = None  # replaces parts of the reply

    def __call__(self, request: Any) -> dict[str, Any]:
        if request.results:
            return {"text": AFTER_CALLS}
        calls = [{"arguments": call.arguments, **_as_offered(call.name, request.tools)} for call in self.whole.calls]
        text = {"text": self.whole.text} if self.whole.text else {}
        return text | {"calls": calls} | (self.content or {})


def _as_offered(name: str, offered: list[str]) -> dict[str, str]:
    namespace, _, name = next((each for each in offered if each.endswith(name)), name).rpartition(".")
    return {"name": name, "namespace": namespace} if namespace else {"name": name}


def script(mock: FaultyServer, entry: Entry) -> None:
    """The first request gets what the case is about, and any later one the whole reply."""
    options: Any = dict(entry.first)
    answer = Answer(entry.reply, options.pop("reply", None))
    is_error = "error" in options and "error_after" not in options
    mock.start_over(options.pop("faults", ()) if is_error else ())
    if is_error:
        mock.load({"rules": [{**options, "times": 1}]})
    else:
        mock.reply(answer, times=1, **options)
    mock.reply(Answer(entry.reply))


class _BehindPrefix(Upstream):
    """Serves the API only under a path, as a gateway does."""

    def __init__(self, url: str, prefix: str) -> None:
        super().__init__(url)
        self._own_prefix = prefix

    def path(self, asked: str) -> str:
        is_inside = asked.startswith(f"{self._own_prefix}/")
        return asked.removeprefix(self._own_prefix) if is_inside else "/outside-the-base-url"


async def watch_job(adapter: Adapter, job: Job, mock: FaultyServer, seconds: float) -> Watched:
    return await watch(adapter, job, _BehindPrefix(mock.url, job.base_url), seconds)
