"""Finds out what a server offers, for a profile that promises nothing. Its requests are invalid on purpose."""

import asyncio
import re
from dataclasses import dataclass

from wetcheck.catalog.profile import Claim, Profile
from wetcheck.drivers.connecting import UnreachableError
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.drivers.outgoing import compose
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Api, Request
from wetcheck.judge.formats import FORMATS, INFERENCE
from wetcheck.planning.target import WRONG_KEY, Target
from wetcheck.session.probe import BUSY_OR_DOWN, Probe, for_models, listed_models
from wetcheck_io.printable import one_line

_NO_SUCH_PATH = "/v1/wetcheck-no-such-path"
_REFUSES_KEY = (401, 403)
_LACKS_ENDPOINT = re.compile(
    r"\b(endpoint|route|api)\b.{0,60}\b(not (supported|implemented|enabled)|unsupported)", re.I
)
_LISTED_NAMES = 5


def invalid_request(api: Api, target: Target, profile: Profile, key: str | None, path: str = "") -> Request:
    """It names a model, because a server may look that up first and answer 404. A lax server may answer it."""
    body = {"model": target.model, "messages": False, "input": False, "max_tokens": 1, "max_output_tokens": 1}
    send = {"model": "", "history": [], "path": path or DIALECTS[api].path, "body": body}
    return compose(api, send, False, key, profile).request(target.root, profile)


def most_requests(target: Target, profile: Profile) -> list[Request]:
    """For a dry run."""
    apis = [api for api in profile.apis if api != "models"]
    tried = [invalid_request(api, target, profile, target.key, path) for api in apis for path in ("", _NO_SUCH_PATH)]
    keys = [invalid_request(api, target, profile, key) for api in apis if api in INFERENCE for key in (WRONG_KEY, None)]
    return [*[for_models(target, profile, target.key)] * 2, *tried] * 2 + keys * 2


@dataclass
class Discovery:
    """Narrows the probe's profile to what the target offers. Raises UnreachableError if that is nothing."""

    probe: Probe
    has_key: bool
    keys_can_be_tried: bool = True  # not if a header or the URL carries a credential in every request

    def __post_init__(self) -> None:
        self._target, self._profile = self.probe.target, self.probe.profile
        self._obstacle = ""  # a redirect or a broken response

    async def narrow_profile(self) -> list[Api]:
        """Gives the APIs that the target serves."""
        profile, first_prefix = self._profile, self._profile.prefix
        # Some base URLs end in another version than /v1, and then the endpoints lie right below them.
        for profile.prefix in dict.fromkeys([first_prefix, ""]):
            if not set(served := await self._served()).isdisjoint(INFERENCE):
                break
        else:
            raise UnreachableError(
                f"{self._target.root} serves none of {', '.join(INFERENCE)}, with or without {first_prefix}"
                f"{self._obstacle}; check --base-url"
            )
        for api in profile.apis:
            if api not in served:
                profile.unsupported[f"endpoint.{api}"] = _found("The server does not offer it.")
        # The probe tries the first API.
        profile.apis.sort(key=lambda api: api not in served)
        if all(FORMATS[api].vendor != "openai" for api in served):
            profile.native = "anthropic"
        return served

    async def summary(self, served: list[Api]) -> str:
        """Also finds out whether keys are checked, which takes the model that the preflight chose."""
        target, lacking = self._target, [api for api in self._profile.apis if api not in served]
        if not self.keys_can_be_tried:
            keys = "Whether it checks keys is not tried, because a header or the URL carries one."
        elif await self._checks_keys([api for api in served if api in INFERENCE]):
            keys = "It checks keys."
        else:
            keys = "It checks no key, so anyone who can reach it can use it."
            self._profile.unsupported["auth.*"] = _found("The server checks no key.")
        names = ", ".join(target.listed[:_LISTED_NAMES]) + ", …" * (len(target.listed) > _LISTED_NAMES)
        return one_line(
            f"The server offers {', '.join(served)}{f''' (not {', '.join(lacking)})''' if lacking else ''}. "
            f"It lists {names or 'no model'}, and {target.model} is judged. {keys}",
            1000,
        )

    async def _served(self) -> list[Api]:
        target, profile = self._target, self._profile
        for profile.native in ("openai", "anthropic"):
            if listed := listed_models(await self._ask(for_models(target, profile, target.key))):
                break
        else:
            profile.native = "openai"
        named, target.listed = target.model, listed
        target.model = named or target.first_chat_model or "wetcheck"
        apis = [api for api in profile.apis if api != "models"]
        answers = await asyncio.gather(*map(self._try, apis))
        target.model = named
        if None in answers and not any(answers):
            advice = "give a valid one with --api-key" if self.has_key else "give one with --api-key"
            raise UnreachableError(f"{target.root} refused the API key; {advice}")
        offered = {api for api, answer in zip(apis, answers, strict=True) if answer}
        return [api for api in profile.apis if api in offered or (api == "models" and listed)]

    async def _try(self, api: Api) -> bool | None:
        """Whether the target has the endpoint. None if it refuses the key there as on any other path."""
        target, profile = self._target, self._profile
        real = await self._ask(invalid_request(api, target, profile, target.key))
        status, said = real.response.status, _said(real)
        if status in (405, 501) or 300 <= status < 400 or _LACKS_ENDPOINT.search(said):
            return False
        made_up = await self._ask(invalid_request(api, target, profile, target.key, _NO_SUCH_PATH))
        if status in _REFUSES_KEY and (made_up.response.status == status or api != "messages"):
            return None
        if status == 404 and made_up.response.status == 404:
            return "model" in said.lower() and "model" not in _said(made_up).lower()
        # Some servers answer a path that they lack with 200, 400 or 500.
        return (status, said) != (made_up.response.status, _said(made_up))

    async def _checks_keys(self, apis: list[Api]) -> bool:
        """Whether any API answers a bad key otherwise than the right one. The cases then hold each API to it."""
        target, profile = self._target, self._profile
        for api in apis:
            usual = await self._ask(invalid_request(api, target, profile, target.key))
            for key in (WRONG_KEY, None):
                answer = await self._ask(invalid_request(api, target, profile, key))
                if answer.response.status != usual.response.status:
                    return True
        return False

    async def _ask(self, request: Request) -> Trace:
        """A passing error must not be taken for an endpoint that is missing."""
        trace = await self.probe.ask_until_free(request)
        if trace.response.ending == "timeout" or trace.response.status in BUSY_OR_DOWN:
            cause = trace.problem or f"it stays busy or down ({trace.response.status})"
            raise UnreachableError(f"cannot find out whether the target offers {request.url}: {cause}")
        place = trace.response.headers.get("location") if 300 <= trace.response.status < 400 else None
        if obstacle := f"it redirects to {place.partition('?')[0]}" if place else trace.problem:
            self._obstacle = self._obstacle or f" ({one_line(obstacle, 2000)})"
        return trace


def _said(trace: Trace) -> str:
    """The body, without the paths and ids that differ between any two requests."""
    text = trace.response.body[:2000].decode(errors="replace")
    return re.sub(r"\\?/[\w/.\\-]+|\b(?=[\w-]*\d)[\w-]{8,}", "", text)


def _found(text: str) -> Claim:
    return Claim(source="A request before the run", basis="measured", text=text)
