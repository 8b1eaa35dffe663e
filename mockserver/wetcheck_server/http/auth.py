"""Who is calling, and which models they may use."""

from collections.abc import Mapping

from wetcheck_server.errors import ApiError
from wetcheck_server.keys import ANONYMOUS, Key, Keys
from wetcheck_server.persona import Persona
from wetcheck_server.wire_format import WireFormat


def bearer(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def identify(headers: Mapping[str, str], wire_format: WireFormat, persona: Persona, keys: Keys | None) -> Key:
    """If `keys` is None, the server asks for no key."""
    if keys is None:
        return ANONYMOUS
    secret = bearer(headers)
    if wire_format.key_header:
        check_one_credential(headers, wire_format.key_header, persona)
        secret = headers.get(wire_format.key_header, secret)
    if (secret or wire_format.key_optional) and (key := keys.find(secret or "")):
        return key
    check_key(None, secret)
    return ANONYMOUS


def require_key_header(headers: Mapping[str, str], wire_format: WireFormat) -> None:
    if wire_format.key_header and wire_format.key_header not in headers:
        check_key(None, None)


def check_one_credential(headers: Mapping[str, str], key_header: str, persona: Persona) -> None:
    if key_header in headers and "Authorization" in headers and not persona.has("both_credentials"):
        raise ApiError(401, f"Send either {key_header} or Authorization, not both.", "invalid_api_key")


def check_key(key: Key | None, secret: str | None) -> None:
    if key is None:
        message = "The API key is not valid." if secret else "No API key was given."
        raise ApiError(401, message, "invalid_api_key", headers={"WWW-Authenticate": "Bearer"})
