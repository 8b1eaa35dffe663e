"""The changes that leave an exchange correct, each with the reason."""

import re

# A reason, then patterns over "API CHANGE PLACE". Each must match the whole of it.
_ALLOWED = {
    "A name, id, time or wording that the server chooses, and says once": [
        r"\w+ alter \S*/(id|call_id|created|created_at|completed_at|model|name|digest|size|function/index)",
        r"\w+ alter \S*/error(/message|/type)?",
        r"\w+ (alter|empty|null) /error/(code|param)",
        r"\w+ (alter|empty) \S*/(owned_by|display_name|system_fingerprint|service_tier|digest|request_id)",
        r"ollama (alter|empty) chunk/status",
    ],
    "A count or a number that only the model knows": [
        r"\w+ alter \S*(_tokens|_count|_duration)",
        r"chat (alter|negate) \S*/logprob",
        r"chat (drop|swap) \S*/top_logprobs/\*",
        r"embeddings (drop|repeat) /data/\*/embedding/\*",
        r"(embeddings|ollama) (alter|negate|swap) /(data/\*/embedding/\*|embeddings/\*(/\*)?)",
    ],
    "What the model thinks, and which passages it cites": [
        r"messages (alter|empty) \S*/(thinking|signature)",
        r"messages (drop|repeat|swap) (/content/\*|content_block_delta) (thinking|thinking_delta|signature_delta)",
        r"ollama (alter|drop|empty|null) \S*/thinking",
        r"messages (drop|null|empty|repeat) \S*/citations(/\*)?",
        r"messages (drop|repeat|swap) content_block_delta citations_delta",
        r"messages alter \S*/end_char_index",  # onto the space after the passage
        r"responses \w+ /output/\*/summary\S*",
        r"responses (drop|swap) /output/\* reasoning",
    ],
    "Which models there are, and what Ollama says about them": [
        r"(models|ollama) (drop|empty|swap) /(data|models)(/\*)?",
        r"models alter /has_more",
        r"ollama (drop|null|empty|alter|repeat|swap) \S*/(details|capabilities)\S*",
        r"ollama (drop|null|empty|alter) \S*/(template|modelfile|context_length|size_vram|total|completed)",
        r"ollama empty /model_info",
    ],
    "A member that the documents make optional, or let be null": [
        r"responses (drop|null) \S*/(item|output/\*)/status",
        r"responses (drop|null) \S*/(usage|metadata|temperature|top_p|background|completed_at|max_output_tokens|store)",
        r"responses (drop|null) \S*/(previous_response_id|truncation|strict|logprobs)",
        r"responses (drop|null|empty) \S*/(text|text/format|reasoning|reasoning/effort|reasoning/summary)",
        r"chat (drop|null) \S*/(usage|service_tier|system_fingerprint|annotations|bytes|logprobs/refusal)",
        r"chat (drop|null|empty) \S*(_tokens_details\S*|/logprobs|/logprobs/content)",
        r"messages (drop|null) \S*/(cache_creation|cache_(creation|read)_input_tokens|content_block/signature)",
        r"ollama (drop|null|empty) \S*(_duration|/modified_at|/digest|/tool_calls/\*/(id|function/index))",
        r"\w+ (drop|null) /request_id",
    ],
    "What OpenAI's own recorded replies do": [
        r"responses (drop|null) response.function_call_arguments.done/name",
        r"responses swap \S*/tools/\*",
    ],
    "A piece of a stream that holds nothing": [
        r"chat (drop|null) chunk/choices/\*/delta/(content|refusal|tool_calls/\*/function/arguments)",
        r"messages (drop|empty) content_block_delta( input_json_delta|/delta/partial_json)",
    ],
    "A setting that the request left to the server": [
        r"responses alter \S*/(temperature|parallel_tool_calls|strict|store)",
        r"responses repeat \S*/tools/\*",
    ],
    "An event or item that may come any number of times, or in either order": [
        r"responses (drop|repeat) response.in_progress",
        r"responses swap response.output_item.done",
        r"chat swap chunk",
        r"responses swap \S*\.delta",
        r"(responses|messages) swap /(output|content)/\*",
        r"messages repeat message_delta",
        r"ollama (drop|repeat|swap) chunk",
    ],
}
_PATTERNS = {reason: re.compile(f"(?:{'|'.join(patterns)})(?: .*)?") for reason, patterns in _ALLOWED.items()}


def reason(mutant: str) -> str | None:
    return next((reason for reason, pattern in _PATTERNS.items() if pattern.fullmatch(mutant)), None)
