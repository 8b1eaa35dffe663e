"""The judge's records of Open Responses. Where it applies, they come before those of the vendors."""

from msgspec.structs import replace

from wetcheck.judge.formats.open_responses.body import read_body, read_compaction
from wetcheck.judge.formats.open_responses.stream import read_stream, read_turn
from wetcheck.judge.formats.responses.record import RESPONSES
from wetcheck.judge.wire_format import WireFormat

OPEN_RESPONSES = (
    replace(RESPONSES, read_body=read_body, read_stream=read_stream),
    replace(RESPONSES, routes=(("GET", "/responses"),), read_stream=read_turn, is_websocket=True),
    WireFormat(api="responses", routes=(("POST", "/responses/compact"),), vendor="openai", read_body=read_compaction),
)
