"""Rules on images. Only headers are read: nothing is decompressed, and no URL is fetched."""

import binascii
import struct

from wetcheck_server.errors import clip, invalid
from wetcheck_server.turn import Image, Turn

MAX_JPEG_SEGMENTS = 10_000
_SIGNATURES = {"image/png": b"\x89PNG\r\n\x1a\n", "image/jpeg": b"\xff\xd8\xff"}
_VENDOR_SIGNATURES = _SIGNATURES | {"image/gif": b"GIF8", "image/webp": b"RIFF"}
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def from_url(turn: Turn, url: str, param: str) -> Image:
    head, marker, data = url.partition(";base64,")
    if marker and head[:5].lower() == "data:":
        return inline(turn, head[5:].partition(";")[0].lower(), data, param)
    check_remote(url, turn.persona.has("remote_images"), param)
    return Image(url=url)


def inline(turn: Turn, media_type: str, data: str, param: str) -> Image:
    known = _VENDOR_SIGNATURES if turn.persona.has("remote_images") else _SIGNATURES
    if known is _VENDOR_SIGNATURES and turn.format.vendor_sniffs_images and media_type.startswith("image/"):
        head = decode(data[:16], param)
        media_type = next((name for name, signature in known.items() if head.startswith(signature)), media_type)
    check_media_type(media_type, known, param)
    if media_type in known:
        check_content(media_type, data, turn.limits.image_pixels, param)
    return Image(media_type, data)


def check_remote(url: str, allowed: bool, param: str) -> None:
    if not (allowed and url.startswith(("http://", "https://"))):
        remote = "an http URL or " if allowed else ""
        raise invalid(f"An image must be {remote}inline base64 data, such as 'data:image/png;base64,...'.", param)


def check_media_type(media_type: str, known: dict[str, bytes], param: str) -> None:
    if media_type not in known:
        message = f"The image type '{clip(media_type)}' is not supported. Supported: {', '.join(known)}."
        raise invalid(message, param, "invalid_image_format")


def check_content(media_type: str, data: str, max_pixels: int, param: str) -> None:
    content = decode(data, param)
    if not content.startswith(_VENDOR_SIGNATURES[media_type]) or not (pixels := _pixels(media_type, content)):
        raise invalid(f"The image data is not a whole {media_type}.", param, "invalid_image")
    if pixels > max_pixels:
        raise invalid(f"The image has more than {max_pixels} pixels.", param, "image_too_large")


def decode(data: str, param: str) -> bytes:
    try:
        return binascii.a2b_base64(data, strict_mode=True)
    except ValueError:
        raise invalid("The data is not valid base64.", param, "invalid_base64") from None


def _pixels(media_type: str, content: bytes) -> int:
    """Zero for a broken image."""
    width = height = 0
    if media_type == "image/png":
        if content[12:16] == b"IHDR" and b"IEND" in content[33:]:
            width, height = struct.unpack_from(">II", content, 16)
    elif media_type == "image/jpeg":
        at = 2
        for _ in range(MAX_JPEG_SEGMENTS):
            if at + 9 > len(content) or content[at] != 0xFF or content[at + 1] in _JPEG_FRAMES:
                break
            at += 1 if content[at + 1] == 0xFF else 2 + int.from_bytes(content[at + 2 : at + 4])
        else:
            return 0
        if at + 9 <= len(content) and content[at] == 0xFF and b"\xff\xd9" in content[at:]:
            height, width = struct.unpack_from(">HH", content, at + 5)
    else:
        return 1
    return width * height
