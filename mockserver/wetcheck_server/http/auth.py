"""Who is calling, and which models they may use."""

from collections.abc import Mapping

from wetcheck_server.apis.envelopes import Family
from wetcheck_server.errors import ApiError
from wetcheck_server.persona import Persona
from wetcheck_server.runtime.memory import Key, Keys

ANONYMOUS = Key("anonymous")


def bearer(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def identify(headers: Mapping[str, str], family: Family, persona: Persona, keys: Keys | None) -> Key:
    """With `keys` of None, as on a local server that was given none, nothing is asked."""
    if keys is None:
        return ANONYMOUS
    secret = bearer(headers)
    if family == "anthropic":
        check_one_credential(headers, persona)
        secret = headers.get("x-api-key", secret)
    # Ollama's clients send no key. That passes only where any key would.
    key = keys.find(secret or "") if secret or family == "ollama" else None
    check_key(key, secret)
    return key or ANONYMOUS


def check_one_credential(headers: Mapping[str, str], persona: Persona) -> None:
    if "x-api-key" in headers and "Authorization" in headers and not persona.has("both_credentials"):
        raise ApiError(401, "Send either x-api-key or Authorization, not both.", "invalid_api_key")


def check_key(key: Key | None, secret: str | None) -> None:
    if key is None:
        message = "The API key is not valid." if secret else "No API key was given."
        raise ApiError(401, message, "invalid_api_key", headers={"WWW-Authenticate": "Bearer"})
