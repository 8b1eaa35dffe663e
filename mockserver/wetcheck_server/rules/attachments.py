"""Rules on the files that OpenAI's APIs take. Nothing is fetched or opened."""

from wetcheck_server.errors import invalid
from wetcheck_server.turn import Document, Turn

_RECORDINGS = (".mp3", ".wav", ".m4a", ".ogg", ".flac", ".aac", ".mp4", ".mov", ".webm", ".avi")


def file(turn: Turn, source: str | None, name: str | None) -> Document:
    """`source` is a data URL, base64, an http URL or the id of an uploaded file."""
    data, media_type = source or "", "application/pdf"
    if data.startswith("data:"):
        head, _, data = data.partition(",")
        media_type = head.removeprefix("data:").partition(";")[0].lower()
    path = data.partition("?")[0] if data.startswith(("http://", "https://")) else name or ""
    is_recording = media_type.startswith(("audio/", "video/")) or path.lower().endswith(_RECORDINGS)
    if is_recording and turn.persona.has("strict_history"):
        raise invalid("Audio and video cannot be sent as a file.", turn.format.conversation_field, "unsupported_file")
    return Document(media_type, data, name)
