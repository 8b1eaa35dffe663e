"""The changes that leave an exchange correct, each with the reason."""

import re

# A reason, then patterns over "API CHANGE PLACE". Each must match the whole of it.
_ALLOWED = {
    "A name, id, time or wording that the server chooses, and says once": [
        r"\w+ alter \S*/(id|call_id|created|created_at|model|name|digest|size)",
        r"\w+ alter \S*/error(/message|/type)?",
        r"\w+ (alter|empty|null) /error/(code|param)",
        r"\w+ (alter|empty) \S*/(owned_by|display_name|system_fingerprint|service_tier|digest|request_id)",
        r"ollama (alter|empty) chunk/status",
    ],
    "A count or a number that only the model knows": [
        r"\w+ alter \S*(_tokens|_count|_duration)",
        r"(embeddings|ollama) (alter|negate|swap) /(data/\*/embedding/\*|embeddings/\*(/\*)?)",
    ],
    "The model's thinking, which no document makes it give or the caller can verify": [
        r"messages (alter|empty) \S*/(thinking|signature)",
        r"messages (drop|repeat|swap) (/content/\*|content_block_delta) (thinking|thinking_delta|signature_delta)",
        r"responses \w+ /output/\*/summary\S*",
        r"responses (drop|swap) /output/\* reasoning",
    ],
    "Which models there are, and what Ollama says about them": [
        r"(models|ollama) (drop|empty|swap) /(data|models)(/\*)?",
        r"models alter /has_more",
        r"ollama (drop|null|empty|alter|repeat) \S*/(details|capabilities)\S*",
    ],
    "A member that the documents make optional, or let be null": [
        r"responses (drop|null) \S*/(item|output/\*)/status",
        r"responses (drop|null) \S*/(usage|metadata|temperature|top_p)",
        r"chat (drop|null) chunk/choices/\*/delta/tool_calls/\*/function/arguments",
    ],
    "A setting that the request left to the server": [
        r"responses alter \S*/temperature",
        r"responses repeat \S*/tools/\*",
    ],
    "An event that may come any number of times, or in either order": [
        r"responses (drop|repeat) response.in_progress",
        r"responses swap response.output_item.done",
        r"chat swap chunk",
        r"messages repeat message_delta",
        r"ollama (drop|repeat) chunk",
    ],
}
_PATTERNS = {reason: re.compile(f"(?:{'|'.join(patterns)})(?: .*)?") for reason, patterns in _ALLOWED.items()}


def reason(mutant: str) -> str | None:
    return next((reason for reason, pattern in _PATTERNS.items() if pattern.fullmatch(mutant)), None)
