"""Errors of the wrong shape or status."""

from dataclasses import replace

from wetcheck_server.encoded import SSE
from wetcheck_server.faults.editable import EditableResponse, Event
from wetcheck_server.faults.edits import Edit, change, header, instead, put, remove, status, whole
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault

ANY, OPENAI, MESSAGES = (
    AppliesTo(form="error"),
    AppliesTo(("chat", "responses"), "error"),
    AppliesTo(("messages",), "error"),
)
WETWARE = replace(ANY, persona="wetware")
NO_CHOICES = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1740830400, "model": "m", "choices": None}


def _on(old_status: int, *edits: Edit) -> Edit:
    def edit(response: EditableResponse) -> None:
        if response.encoded.status == old_status:
            for inner in edits:
                inner(response)

    return edit


def _as_a_stream(response: EditableResponse) -> None:
    name = None if response.exchange.api == "chat" else "error"
    response.events = [Event(event.data, name) for event in response.events]
    response.encoded.status, response.encoded.streamed = 200, True
    header("Content-Type", SSE)(response)


def _as_text(body: bytes, content_type: str) -> Edit:
    return lambda response: instead(response.encoded.status, body, content_type)(response)


FAULTS: dict[str, LibraryFault] = {
    "error-stack-trace": Editing(
        ANY, "An error is a stack trace.", put("/error/message", "Traceback (most recent call last):\n  ...")
    ),
    "error-unwrapped": Editing(OPENAI, "An error's fields are at the top level.", whole(lambda e: e.get("error", e))),
    "error-html-page": Editing(ANY, "An error is a proxy's page.", _as_text(b"<h1>Try later</h1>", "text/html")),
    "error-empty-body": Editing(ANY, "An error has no body.", _as_text(b"", "text/plain")),
    "error-in-a-list": Editing(ANY, "The error is wrapped in a list.", whole(lambda body: [body])),
    "error-string": Editing(ANY, "`error` is a string.", put("/error", "Bad request.")),
    "error-string-for-choice": Editing(
        replace(OPENAI, request="tool_choice"), "A refused `tool_choice` gets a string.", put("/error", "Bad choice.")
    ),
    "error-no-message": Editing(ANY, "An error has no message.", remove("/error/message")),
    "error-code-number": Editing(OPENAI, "`code` is a number.", change("/error", lambda error: error | {"code": 400})),
    "error-openai-envelope": Editing(MESSAGES, "Messages errors have OpenAI's envelope.", remove("/type")),
    "error-foreign-type": Editing(MESSAGES, "A Messages error has an unknown type.", put("/error/type", "BadRequest")),
    "error-status-200": Editing(ANY, "Errors come with status 200.", status(200)),
    "error-inside-stream": Editing(
        replace(ANY, request=r'"stream": ?true'), "A bad request is refused inside a stream.", _on(400, _as_a_stream)
    ),
    "error-500-for-schema": Editing(
        replace(ANY, request='"(parameters|input_schema)"'), "An unusable tool gets 500.", _on(400, status(500))
    ),
    "error-500-for-json": Editing(
        replace(ANY, request=r"[^}\s]\s*\Z"), "A body that is cut short gets 500.", _on(400, status(500))
    ),
    "error-500-for-max-tokens": Editing(
        replace(MESSAGES, request=r'\A(?=.*"messages")(?!.*"max_tokens")'),
        "A missing `max_tokens` gets 500 and an exception's text.",
        _on(400, status(500), put("/error/type", "api_error"), put("/error/message", "KeyError: 'max_tokens'")),
    ),
    "error-500-for-key": Editing(
        ANY, "A bad key gets a plain-text 500.", _on(401, instead(500, b"Internal Server Error", "text/plain"))
    ),
    "error-unknown-path-200": Editing(
        AppliesTo(("unknown",), "error"), "An unknown path gets 200.", instead(200, {"message": "Unexpected endpoint."})
    ),
    "error-busy-as-200": Editing(WETWARE, "A 429 becomes 200 with null choices.", _on(429, instead(200, NO_CHOICES))),
    "error-busy-as-503": Editing(WETWARE, "A 429 becomes 503.", _on(429, status(503))),
    "error-offline-as-500": Editing(WETWARE, "A 503 becomes 500.", _on(503, status(500))),
    "error-offline-wrong-code": Editing(WETWARE, "A 503 has another code.", _on(503, put("/error/code", "overloaded"))),
    "error-deadline-as-page": Editing(
        WETWARE,
        "The deadline brings a proxy's page.",
        _on(504, instead(504, b"<h1>Gateway Time-out</h1>", "text/html")),
    ),
    "error-tells-of-operator": Editing(
        WETWARE,
        "A 503 tells when the operator was last seen.",
        _on(503, change("/error/message", "{} The operator was last seen at 14:02, in Firefox.".format)),
    ),
}
