"""What the user adds to every request: headers, and the query of the base URL.

They join a request only as it leaves, so no exchange that we keep holds them.
"""

import re
from dataclasses import dataclass, field

from yarl import URL

CREDENTIAL_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_PUBLIC_PARAMETERS = ("api-version", "beta")


@dataclass(frozen=True)
class Additions:
    headers: dict[str, str] = field(default_factory=dict, repr=False)  # names in lower case
    query: str = field(default="", repr=False)  # encoded, without its "?"
    has_api_key: bool = True

    @property
    def replace_the_key(self) -> bool:
        """Without --api-key, a request holds a made-up key, which the target might prefer to the one in a header."""
        return not self.has_api_key and not self.headers.keys().isdisjoint(CREDENTIAL_HEADERS)

    @property
    def replaced_headers(self) -> set[str]:
        return {*self.headers, *(CREDENTIAL_HEADERS if self.replace_the_key else ())}

    def remaining(self, headers: dict[str, str]) -> dict[str, str]:
        """Those of a request's own headers that are still sent."""
        replaced = self.replaced_headers
        return {name: value for name, value in headers.items() if name not in replaced} if replaced else headers

    def url(self, url: str) -> str:
        return f"{url}{'&' if '?' in url else '?'}{self.query}" if self.query else url

    @property
    def secrets(self) -> list[str]:
        parameters = URL.build(query_string=self.query, encoded=True).query.items()
        values = [*self.headers.values(), *(value for name, value in parameters if name not in _PUBLIC_PARAMETERS)]
        # A target may echo the token of "Bearer TOKEN", or the value of one cookie, alone.
        return [*values, *(part for value in values for part in re.findall(r"[ =]([^ =;,]+)=*(?:[;,]|$)", value))]

    def carry_a_credential(self, key: str | None) -> bool:
        """If so, a request with a wrong key would still be let in."""
        return not self.headers.keys().isdisjoint(CREDENTIAL_HEADERS) or any(
            key and key in each for each in self.secrets
        )

    @property
    def header_variables(self) -> dict[str, str]:
        """For each header, the shell variable that stands for its value in a command that we print."""
        return {name: "$HEADER_" + re.sub(r"\W", "_", name).upper() for name in self.headers}


NO_ADDITIONS = Additions()
