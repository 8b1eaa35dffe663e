"""What each API can express. A gateway is not blamed for what its upstream's or its caller's API has no place for."""

from msgspec import Struct


class Abilities(Struct, frozen=True, kw_only=True):
    streams_by_default: bool = False
    demands_token_limit: bool = False
    highest_temperature: float = 2
    has_later_instructions: bool = True  # after the conversation has begun
    has_call_ids: bool = True
    has_files: bool = True
    has_attachments_in_results: bool = True
    has_thinking: bool = True  # in a field that the vendor documents, and that another API's thinking fits
    has_error_codes: bool = False
    error_type_follows_status: bool = False


_BY_API = {
    "chat": Abilities(has_attachments_in_results=False, has_thinking=False, has_error_codes=True),
    "responses": Abilities(has_error_codes=True),
    "messages": Abilities(
        demands_token_limit=True, highest_temperature=1, has_later_instructions=False, error_type_follows_status=True
    ),
    "ollama": Abilities(
        streams_by_default=True,
        has_call_ids=False,
        has_files=False,
        has_attachments_in_results=False,
        has_thinking=False,
    ),
}


def of(api: str | None) -> Abilities:
    """A gateway may also use an upstream's older endpoints, such as Completions."""
    return _BY_API.get(api or "", Abilities())
