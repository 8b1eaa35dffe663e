"""The target of a run, and a first look at it, so that one wrong setting gives one message."""

import asyncio
import itertools
import time
from dataclasses import dataclass, field

from conformance.catalog.language import Json
from conformance.catalog.profile import Profile
from conformance.catalog.stories import INFERENCE
from conformance.drivers.outgoing import compose
from conformance.drivers.wire import Tap, UnreachableError, Wire
from conformance.exchange import Api
from conformance.judge import judge
from conformance.running.matching import at, parsed
from conformance.running.pacing import BUSY, Pacer
from wetcheck.printable import one_line

# The key of Wetware's quick start. It also serves where a server wants no key and an SDK insists on one.
EXAMPLE_KEY = "sk-live-example"
WRONG_KEY = "wrong-0000000000000000"
_MODELS_TRIED = 8
# What a proxy answers when the server behind it is down.
_DOWN = (502, 504)


@dataclass
class Target:
    root: str
    key: str = field(repr=False)
    other_key: str | None = field(repr=False)
    model: str
    embedding_model: str | None = None
    hidden_model: str | None = None  # listed for the key, and not for the other key
    listed: list[str] = field(default_factory=list)

    def credential(self, which: str) -> str | None:
        return {"valid": self.key, "other": self.other_key, "wrong": WRONG_KEY, "none": None}[which]

    @property
    def lists_model(self) -> bool:
        return self.model in self.listed or f"{self.model}:latest" in self.listed

    @property
    def lacks_model(self) -> str:
        return f"the target has no model `{self.model}`; it lists {one_line(', '.join(self.listed), 200)}"

    @property
    def words(self) -> dict[str, str | None]:
        """The values of a scenario's placeholders."""
        return {
            "model": self.model,
            "embedding_model": self.embedding_model,
            "hidden_model": self.hidden_model,
            "key": self.key,
            # An id with a slash is the one that servers fail to route.
            "listed_model": max(self.listed, key=lambda name: "/" in name, default=self.model),
        }


async def look(target: Target, wire: Wire, profile: Profile, patience: float) -> None:
    """Raises UnreachableError unless an API answers and takes the key. Fills in the models. Pages nobody."""

    async def ask(api: Api, send: Json, key: str | None) -> Tap:
        tap = Tap()
        outgoing = compose(api, {"model": "", "history": []} | send, False, key, profile)
        await wire.send(outgoing.request(target.root, profile), tap)
        return tap

    api: Api = next((api for api in profile.apis if api in INFERENCE), "models")
    pacer, began = Pacer(1, patience), time.monotonic()
    for tries in itertools.count(1):
        empty, models = await asyncio.gather(
            ask(api, {"raw": "{}"} if api in INFERENCE else {}, target.key), ask("models", {}, target.key)
        )
        retry_after = models.response.headers.get("retry-after")
        if models.response.status not in BUSY or not await pacer.waited(retry_after, tries, began):
            break
    if profile.human and models.response.status == 401:
        empty = models  # A target may look at the body before the key. Wetware's list needs the same key.
    if problem := _problem(empty, models):
        raise UnreachableError(f"{empty.exchange.request.url} {problem}")
    target.listed = _ids(models)
    chat_models = [name for name in target.listed if not _embeds(name)]
    target.model = target.model or next(iter(chat_models or target.listed), "")
    target.embedding_model = target.embedding_model or next(filter(_embeds, target.listed), None)
    if not target.model:
        raise UnreachableError(f"{target.root} lists no model; name one with --model")
    if profile.human and target.listed and not target.lists_model:
        retrieved = await ask("models", {"path": f"/v1/models/{target.model}"}, target.key)
        if retrieved.response.status in (400, 403, 404, 422):
            raise UnreachableError(target.lacks_model)
    if target.other_key and not profile.gap("endpoint.models"):
        others = await ask("models", {}, target.other_key)
        if others.response.status in (401, 403):
            raise UnreachableError(f"{target.root} refused the key given with --other-api-key")
        hidden = [name for name in target.listed if name not in _ids(others)] if others.response.status == 200 else []
        target.hidden_model = next(iter(hidden), None)
        # A list that wrongly shows everything would otherwise switch off the very cases that could tell.
        for name in [] if hidden else target.listed[:_MODELS_TRIED]:
            retrieved = await ask("models", {"path": f"/v1/models/{name}"}, target.other_key)
            if name != target.model and retrieved.response.status in (403, 404):
                target.hidden_model = name


def _problem(empty: Tap, models: Tap) -> str:
    response = empty.response
    if response.status in (401, 403):
        return f"refused the API key ({response.status}); give a valid one with --api-key"
    if 300 <= response.status < 400:
        return f"redirects to {one_line(response.headers.get('location', 'nowhere'))}; redirects are not followed"
    if response.status < 300 and "html" in response.headers.get("content-type", ""):
        return f"answers with an HTML page and status {response.status}, so it is not the API; check --base-url"
    if empty.trouble and (response.ending != "cut" or models.trouble):
        return f"cannot be judged: {empty.trouble}"
    if response.status in (404, 405) and models.response.status in (404, 405):
        return f"answers {response.status}, and so does the list of models; check --base-url"
    if response.status in (*BUSY, *_DOWN) and models.response.status in (*BUSY, *_DOWN):
        error = judge(empty.exchange).reply.error
        said = one_line(error.message if error else "", 200)
        return f"stays busy or down ({response.status}: {said}), and so does the list of models"
    return ""


def _ids(models: Tap) -> list[str]:
    listed = at(parsed(models.response.body), "/data")
    ids = [at(model, "/id") for model in listed] if isinstance(listed, list) else []
    return [name for name in ids if isinstance(name, str) and name and name.isprintable()]


def _embeds(model: str) -> bool:
    return "embed" in model.lower() or "minilm" in model.lower()
