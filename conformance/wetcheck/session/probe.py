"""Two requests that show whether the target is there, takes the key, and tells a good request from a bad one.

They cost no tokens, and neither can reach an operator.
"""

import asyncio
import itertools
import time
from dataclasses import dataclass
from typing import NamedTuple

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.checks.attempt import BUSY
from wetcheck.checks.matching import at, parsed
from wetcheck.drivers.outgoing import compose
from wetcheck.drivers.sender import Sender
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Api, Request
from wetcheck.judge import judge
from wetcheck.judge.formats import INFERENCE
from wetcheck.planning.target import Target
from wetcheck.play.pacing import Pacer
from wetcheck.play.symptoms import kind_of_response

# With 502 and 504, a proxy says that the server behind it is down.
BUSY_OR_DOWN = (*BUSY, 502, 504)


class ProbeResponses(NamedTuple):
    empty: Trace  # to an inference request with an empty body
    models: Trace  # to a request for the list of models

    @property
    def has_list(self) -> bool:
        response = self.models.response
        return response.status == 200 and isinstance(at(parsed(response.body), "/data"), list)


@dataclass
class Probe:
    target: Target
    sender: Sender
    profile: Profile
    pacer: Pacer

    async def send(self, first: ProbeResponses | None = None) -> ProbeResponses:
        """Waits while the target is busy. Some targets always answer the empty request so, which `first` shows."""
        heeds_empty = first is not None and first.empty.response.status not in BUSY
        both = requests(self.target, self.profile)
        return ProbeResponses(*await self._ask_while_busy(both, heeded_from=0 if heeds_empty else 1))

    async def ask_until_free(self, request: Request) -> Trace:
        return (await self._ask_while_busy([request]))[0]

    async def _ask_while_busy(self, batch: list[Request], heeded_from: int = 0) -> list[Trace]:
        """A busy response to a request before the index `heeded_from` is taken as it is."""
        began = time.monotonic()
        for tries in itertools.count(1):
            async with self.pacer.slot(takes_capacity=False):
                traces = await asyncio.gather(*map(self.ask, batch))
            busy = next((each.response for each in traces[heeded_from:] if each.response.status in BUSY), None)
            if not busy and tries > 1:
                self.pacer.note_success()
            if not busy or not await self.pacer.back_off(busy.headers, tries, began):
                break
        return traces

    async def ask(self, request: Request) -> Trace:
        trace = Trace()
        await self.sender.send(request, trace)
        return trace


def requests(target: Target, profile: Profile) -> list[Request]:
    api: Api = next((api for api in profile.apis if api in INFERENCE), "models")
    empty = _request(api, {"raw": "{}"} if api in INFERENCE else {}, target.key, target, profile)
    return [empty, for_models(target, profile, target.key)]


def for_models(target: Target, profile: Profile, key: str | None, model: str = "") -> Request:
    """The request for the list of models, or for one `model`."""
    return _request("models", {"path": f"/v1/models/{model}"} if model else {}, key, target, profile)


def count_request(target: Target, profile: Profile) -> Request:
    """Wetware names itself in the reply, and needs no operator for it."""
    send = {"model": target.model, "history": [{"user": "hello"}]}
    return _request("count_tokens", send, target.key, target, profile)


def listed_models(models: Trace) -> list[str]:
    listed = at(parsed(models.response.body), "/data")
    ids = [at(model, "/id") for model in listed] if isinstance(listed, list) else []
    return [name for name in ids if isinstance(name, str) and name and name.isprintable()]


def change(first: ProbeResponses, now: ProbeResponses) -> str:
    """What the target does differently from the start of the run. Empty if nothing."""
    compared = [("the list of models", _kind_of_list(first), _kind_of_list(now))]
    if first.empty.response.status not in BUSY:
        compared.append(("an empty request", _kind(first.empty), _kind(now.empty)))
    return "; ".join(f"{what} now gets {got}, and got {before}" for what, before, got in compared if got != before)


def _kind_of_list(responses: ProbeResponses) -> str:
    return "200" if responses.has_list else _kind(responses.models)


def _kind(trace: Trace) -> str:
    return kind_of_response(trace.response, judge(trace.exchange).reply)


def _request(api: Api, send: Json, key: str | None, target: Target, profile: Profile) -> Request:
    return compose(api, {"model": "", "history": []} | send, False, key, profile).request(target.root, profile)
