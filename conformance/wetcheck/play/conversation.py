"""Makes each round's request from the scenario and the replies so far."""

from typing import Any

import msgspec

from wetcheck.catalog.cases import Case
from wetcheck.catalog.language import Expect, Json
from wetcheck.catalog.scenarios import Round
from wetcheck.catalog.values import UnstatedLimitError, ValueBuilder
from wetcheck.checks.matching import at
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.drivers.dialects.shared_fields import arguments_text
from wetcheck.drivers.outgoing import Outgoing, compose
from wetcheck.exchange import Api
from wetcheck.judge.judgement import Reply
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import Target
from wetcheck.play import notice
from wetcheck.play.notice import NOTICE

DEFAULT_PROMPT = "Say hello."
DEFAULT_SUBMISSION = {"text": 'Héllo, "wörld" ✓ 你好 🙂\n\tfrom the operator.'}
_WHY_SKIPPED = {
    "embedding_model": "it needs a model for embeddings (--embedding-model)",
    "hidden_model": "it needs a model that only the first key sees (--other-api-key)",
}


class Conversation:
    def __init__(self, case: Case, plan: Plan, target: Target, marker: str, more: Json | None = None) -> None:
        """`more` are further placeholders. Raises UnstatedLimitError if the scenario needs what this run lacks."""
        self._case, self._plan, self._target, self._marker = case, plan, target, marker
        words = {name: value for name, value in target.words.items() if value} | {"marker": marker, "notice": NOTICE}
        words |= more or {}
        self._label = f"[{marker}. {NOTICE}]" if plan.may_reach_a_person else f"[{marker}]"
        self._builder = ValueBuilder(plan.limits, words, plan.catalog.tools, plan.catalog.images)
        self._send: Json = {}
        self._history: list[Json] = []
        self._last: tuple[Api, Reply, Json | None] | None = None
        rounds = case.scenario.rounds
        needs = case.scenario.placeholders | ({"embedding_model"} if DIALECTS[case.api].uses_embedding_model else set())
        if lacking := (needs & _WHY_SKIPPED.keys()) - words.keys():
            raise UnstatedLimitError(_WHY_SKIPPED[min(lacking)])
        # Filled in now: if the profile does not state a limit that is needed, the case is skipped before it sends.
        self._filled = {
            id(round_): (self._builder.send(round_.send), self._builder.fill(round_.submissions)) for round_ in rounds
        }

    def request(self, round_: Round) -> Outgoing:
        api, patch = round_.api or self._case.api, self._filled[id(round_)][0]
        if self._last and "{reply_id}" in str(patch):
            reply_id = str(at(self._last[1].document, "/id"))
            patch = ValueBuilder({}, {"reply_id": reply_id}, {}, {}).fill(patch)
        if not self._send or "history" in patch:
            self._history = self._opening(patch)
        elif "results" in patch or "user" in patch:
            self._history = self._resent(patch.get("resend", "all"), self._continuation(api, patch))
        self._send = self._send | patch
        model = self._target.embedding_model if DIALECTS[api].uses_embedding_model else self._target.model
        # The cap keeps a model cheap. A person costs no tokens, and Wetware documents the field only for Messages.
        profile = self._plan.profile
        is_capped = profile.states_max_tokens or (self._plan.mode == "model" and not profile.human)
        cap = {"max_tokens": profile.max_tokens} if is_capped else {}
        history = [entry if entry.get("api", api) == api else entry | {"native_items": None} for entry in self._history]
        send: Json = {"model": model} | cap | self._send | {"history": history}
        key = self._target.credential(send.get("key", "valid"))
        outgoing = compose(api, send, self._case.stream, key, profile)
        must_stay_exact = any(expect.seen for expect in round_.expects)
        if self._plan.may_reach_a_person and round_.is_inference(api) and not must_stay_exact:
            return notice.added(outgoing, self._marker, self._label)
        return outgoing

    def with_more_tokens(self, outgoing: Outgoing, tokens: int) -> Outgoing:
        send = outgoing.send | {"max_tokens": max(tokens, 2 * outgoing.send["max_tokens"])}
        return compose(outgoing.api, send, self._case.stream, outgoing.key, self._plan.profile)

    def submissions(self, round_: Round) -> list[Json]:
        """The round's submissions in the control API's format, each with its `refused` and `after` if it has them."""
        filled: list[Json] = self._filled[id(round_)][1]
        return [
            each | ({"calls": [_submitted(call) for call in each["calls"]]} if "calls" in each else {})
            for each in filled
        ] or [DEFAULT_SUBMISSION]

    def upstream(self, round_: Round) -> Json:
        """The round's `upstream` block, with its calls in the control API's format."""
        block: Json = self._builder.fill(round_.upstream)
        return block | ({"calls": [_submitted(call) for call in block["calls"]]} if "calls" in block else {})

    def expects(self, round_: Round, api: Api) -> list[Expect]:
        chosen = [expect for expect in round_.expects if not expect.apis or api in expect.apis]
        return [msgspec.convert(_plain(self._builder.fill(expect)), Expect) for expect in chosen]

    def answered(self, api: Api, reply: Reply, library_document: Json | None) -> None:
        self._last = api, reply, library_document

    def _opening(self, send: Json) -> list[Json]:
        entries = list(send.get("history", []))
        user = send.get("user", None if "history" in send else DEFAULT_PROMPT)
        entries += [] if user is None else [{"user": user}]
        visible = [entries, *(send.get(key) for key in ("system", "raw", "body", self._case.api))]
        if (self._plan.scripted or self._plan.may_reach_a_person) and self._marker not in str(visible):
            _add_marker(entries, self._label)
        return entries

    def _resent(self, resend: str, continuation: list[Json]) -> list[Json]:
        """The whole conversation. What the server is to remember stays in it, marked, for the operator must see it."""
        if resend == "all" or not self._last:
            return self._history + continuation
        reply, *new = continuation
        if resend == "output":
            return [{"raw": item} for item in reply["native_items"]] + new
        if resend == "references":
            references = [{"type": "item_reference", "id": item.get("id")} for item in reply["native_items"]]
            return [*self._history, reply | {"native_items": references}, *new]
        return [entry | {"is_stored": True} for entry in (*self._history, reply)] + new

    def _continuation(self, api: Api, patch: Json) -> list[Json]:
        entries: list[Json] = []
        if self._last:
            last_api, reply, library_document = self._last
            if (self._send | patch).get("replay") == "sdk" and library_document:
                as_received = DIALECTS[last_api].replayed_whole(library_document)
            else:
                as_received = DIALECTS[last_api].replayed(reply.document)
            calls = [{k: v for k, v in msgspec.structs.asdict(call).items() if v is not None} for call in reply.calls]
            entries.append(
                {"assistant": reply.text or None, "calls": calls, "native_items": as_received, "api": last_api}
            )
            # A model may make more calls than the scenario has results for.
            if results := patch.get("results"):
                entries += [{"result": results[i % len(results)], "call_id": c.id} for i, c in enumerate(reply.calls)]
        return entries + ([{"user": patch["user"]}] if patch.get("user") is not None else [])


def _add_marker(entries: list[Json], marker: str) -> None:
    for index, entry in enumerate(entries):
        if content := entry.get("user"):
            entries[index] = entry | {
                "user": [*content, marker] if isinstance(content, list) else f"{content} {marker}"
            }
            return


def _submitted(call: Json) -> Json:
    fields: Json = {key: call[key] for key in ("name", "namespace", "input") if key in call}
    return fields if "input" in call and "arguments" not in call else fields | {"arguments": arguments_text(call)}


def _plain(value: Any) -> Any:
    """Plain JSON values. `$make` inserts encoded JSON, which this decodes."""
    return msgspec.json.decode(msgspec.json.encode(value))
