"""One request to a `wetcheck serve` and its response so far, as the control API shows them."""

import zlib
from typing import Literal

from msgspec import Struct

from wetcheck.exchange import Exchange, Request, Response


class Transcript(Struct):
    api: str
    state: Literal["waiting", "sending", "held", "complete", "dropped", "caller-left"]
    request: Request
    response: Response
    refusal: str | None = None  # why the server refused the request, if it did

    def __post_init__(self) -> None:
        if self.response.headers.get("content-encoding") == "gzip":
            self.response.body = zlib.decompressobj(wbits=31).decompress(self.response.body)

    @property
    def exchange(self) -> Exchange:
        return Exchange(self.request, self.response)
