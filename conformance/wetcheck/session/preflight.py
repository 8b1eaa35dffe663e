"""Tries the target before any case, so that a wrong setting gives one message and not hundreds of failures."""

import re
from dataclasses import dataclass

from wetcheck.drivers.connecting import UnreachableError
from wetcheck.drivers.trace import Trace
from wetcheck.judge import judge
from wetcheck.session.probe import BUSY_OR_DOWN, Probe, ProbeResponses, count_request, for_models, listed_models
from wetcheck_io.printable import one_line

MODELS_TRIED = 8
_OTHER_OWNERS = re.compile(rb'"owned_by": ?"(openai|anthropic|vendors|library|ollama|llama|vllm)')


@dataclass
class Preflight:
    """None of its requests can reach an operator."""

    probe: Probe
    profile_was_chosen: bool = True

    def __post_init__(self) -> None:
        self.target, self.profile = self.probe.target, self.probe.profile

    async def check(self) -> ProbeResponses:
        """Raises UnreachableError unless an API answers and takes the key. Fills in the target's models."""
        responses = empty, models = await self.probe.send()
        if self.profile.human and models.response.status == 401:
            empty = models  # A target may look at the body before the key. Wetware's list needs the same key.
        if not self.profile_was_chosen and await self._is_another_kind_of_server(responses):
            raise UnreachableError(
                f"{self.target.root} does not look like Wetware, which a run with no profile judges. For any "
                "OpenAI- or Anthropic-compatible server, use: wetcheck run --profile compatible --base-url URL. "
                "If it is Wetware, add --profile wetware"
            )
        if problem := _problem(empty, models) or _tells_nothing_apart(responses):
            raise UnreachableError(f"{empty.exchange.request.url} {problem}")
        self.target.listed = listed_models(models)
        await self._choose_models()
        if self.target.other_key and not self.profile.gap("endpoint.models"):
            self.target.hidden_model = await self._hidden_model()
        return responses

    async def _is_another_kind_of_server(self, responses: ProbeResponses) -> bool:
        """A faulty Wetware must still be judged, so any one sign of it is enough."""
        if (_problem(*responses) and not responses.has_list) or _tells_nothing_apart(responses):
            return False
        listing = responses.models.response.body.lower()
        has_its_model = self.profile.model in listed_models(responses.models) and not _OTHER_OWNERS.search(listing)
        if has_its_model or b"wetware" in listing:
            return False
        counted = (await self.probe.ask(count_request(self.target, self.profile))).response
        return not any("wetware" in name for name in counted.headers) and counted.status not in (401, *BUSY_OR_DOWN)

    async def _choose_models(self) -> None:
        target = self.target
        target.model = target.model or target.first_chat_model
        target.embedding_model = target.embedding_model or target.first_embedding_model
        if not target.model:
            raise UnreachableError(f"{target.root} lists no model; name one with --model")
        is_doubtful = self.profile.human and target.listed and not target.lists_model
        if is_doubtful and await self._retrieve(target.model, target.key) in (400, 403, 404, 422):
            raise UnreachableError(target.lacks_model)

    async def _hidden_model(self) -> str | None:
        target = self.target
        others = await self.probe.ask(for_models(target, self.profile, target.other_key))
        if others.response.status in (401, 403):
            raise UnreachableError(f"{target.root} refused the key given with --other-api-key")
        visible = set(listed_models(others) if others.response.status == 200 else target.listed)
        if hidden := [name for name in target.listed if name not in visible]:
            return hidden[0]
        # The list may wrongly show every model to the other key. Ask for each, so that cases can find this.
        for name in target.listed[:MODELS_TRIED]:
            if name != target.model and await self._retrieve(name, target.other_key) in (403, 404):
                return name
        return None

    async def _retrieve(self, model: str, key: str | None) -> int:
        return (await self.probe.ask(for_models(self.target, self.profile, key, model))).response.status


def _problem(empty: Trace, models: Trace) -> str:
    response = empty.response
    if response.status in (401, 403):
        return f"refused the API key ({response.status}); give a valid one with --api-key"
    if 300 <= response.status < 400:
        return f"redirects to {one_line(response.headers.get('location', 'nowhere'))}; redirects are not followed"
    if response.status < 300 and "html" in response.headers.get("content-type", ""):
        return f"answers with an HTML page and status {response.status}, so it is not the API; check --base-url"
    if empty.problem and (response.ending != "cut" or models.problem):
        return f"cannot be judged: {empty.problem}"
    if response.status in (404, 405) and models.response.status in (404, 405):
        return f"answers {response.status}, and so does the list of models; check --base-url"
    if response.status in BUSY_OR_DOWN and models.response.status in BUSY_OR_DOWN:
        return f"stays busy or down ({_said(empty)}), and so does the list of models"
    return ""


def _tells_nothing_apart(responses: ProbeResponses) -> str:
    if responses.has_list or responses.empty.response.status != responses.models.response.status:
        return ""
    return f"answers an invalid request and the list of models alike ({_said(responses.empty)}), so it cannot be judged"


def _said(trace: Trace) -> str:
    error = judge(trace.exchange).reply.error
    return f"{trace.response.status}: {one_line(error.message if error else '', 200)}".removesuffix(": ")
