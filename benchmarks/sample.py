"""An exchange in a form that is easy to change."""

import json
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import yaml

from wetcheck.exchange import Exchange, Request, Response
from wetcheck.judge import frames, judge

DONE = "data: [DONE]"


@cache
def ledger():
    """The group and the level of each requirement that the judge checks."""
    files = (Path(__file__).parents[1] / "scenarios" / "requirements").glob("*.yaml")
    documents = [yaml.load(file.read_text(encoding="utf-8"), yaml.CSafeLoader) for file in files]
    return {
        entry["id"]: (document["group"], entry["level"])
        for document in documents
        for entry in document["requirements"]
        if entry.get("by") == "judge"
    }


@dataclass(frozen=True)
class Sample:
    """Each change gives a new sample. The body of a stream is a list of events; a string in it is a raw frame."""

    path: str
    request: dict | None
    body: object
    form: str = "json"  # or sse, named (sse with event lines), lines
    status: int = 200
    headers: dict = field(default_factory=dict)
    request_headers: dict = field(default_factory=dict)
    groups: tuple = ("wire", "metered")
    ending: str = "complete"

    @classmethod
    def of(cls, exchange, groups):
        request, response = exchange.request, exchange.response
        stream = frames(response)
        events = [frame if frame == DONE else json.loads(frame[frame.index("{") :]) for frame in stream]
        form = {"e": "named", "d": "sse", "{": "lines"}[stream[0][0]] if stream else "json"
        sent, body = json.loads(request.body or "null"), events or json.loads(response.body)
        return cls(request.url, sent, body, form, response.status, response.headers, request.headers, groups)

    def but(self, **changes):
        return replace(self, **changes)

    def asking(self, **members):
        return self.but(request={**self.request, **members})

    def labelled(self, content_type):
        return self.but(headers={**self.headers, "content-type": content_type})

    def at(self, pointer):
        parent, key = _locate(self.body, pointer)
        return parent[key]

    def edit(self, pointer, change):
        body = deepcopy(self.body)
        change(*_locate(body, pointer))
        return self.but(body=body)

    def set(self, pointer, value):
        return self.edit(pointer, lambda parent, key: parent.__setitem__(key, value))

    def drop(self, pointer):
        return self.edit(pointer, lambda parent, key: parent.pop(key))

    def insert(self, pointer, value):
        return self.edit(pointer, lambda parent, key: parent.insert(key, value))

    def repeat(self, pointer):
        return self.insert(pointer, self.at(pointer))

    def swap(self, pointer):
        """With the next element."""
        return self.edit(pointer, lambda parent, key: parent.insert(key, parent.pop(key + 1)))

    def renumbered(self):
        body = [
            {**event, "sequence_number": number} if isinstance(event, dict) else event
            for number, event in enumerate(self.body)
        ]
        return self.but(body=body)

    def rewritten(self, old, new):
        """With a change to the bytes."""
        assert old in self.bytes()
        return self.but(body=self.bytes().replace(old, new))

    def bytes(self):
        if isinstance(self.body, bytes):
            return self.body
        if self.form == "json":
            return json.dumps(self.body, ensure_ascii=False).encode()
        return "".join(map(self._frame, self.body)).encode()

    def _frame(self, event):
        text = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
        if self.form == "lines":
            return text + "\n"
        if isinstance(event, str):
            return text + "\n\n"
        named = self.form == "named" and isinstance(event, dict) and isinstance(event.get("type"), str)
        return (f"event: {event['type']}\n" if named else "") + f"data: {text}\n\n"

    def exchange(self):
        labels = {"json": "application/json", "lines": "application/x-ndjson"}
        headers = {"content-type": labels.get(self.form, "text/event-stream; charset=utf-8"), **self.headers}
        method, sent = ("GET", b"") if self.request is None else ("POST", json.dumps(self.request).encode())
        url = self.path if "://" in self.path else f"http://target.invalid{self.path}"
        request = Request(method, url, self.request_headers, sent)
        return Exchange(request, Response(self.status, headers, self.bytes(), self.ending))

    def judgement(self):
        """With only the breaches of this sample's groups."""
        judgement = judge(self.exchange(), {"calls": 8})
        judgement.breaches = [each for each in judgement.breaches if ledger()[each.requirement][0] in self.groups]
        return judgement

    def broken(self):
        return [breach.requirement for breach in self.judgement().breaches]


def _locate(body, pointer):
    *steps, last = (int(step) if step.lstrip("-").isdigit() else step for step in pointer.split("/")[1:])
    for step in steps:
        body = body[step]
    return body, last
