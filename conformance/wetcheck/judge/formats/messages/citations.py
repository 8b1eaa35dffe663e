"""Anthropic's citations."""

from wetcheck.judge.breach_log import BreachLog
from wetcheck.judge.shape import COUNT, STRING, is_misnamed, kinds, nullable
from wetcheck.judge.values import Json, as_object, as_objects, as_text
from wetcheck.judge.wire_format import ParsedRequest

_IN_DOCUMENT = {"cited_text": STRING, "document_index": COUNT, "document_title~": nullable(STRING)}
_KINDS = {
    "char_location": {**_IN_DOCUMENT, "start_char_index": COUNT, "end_char_index": COUNT},
    "page_location": {**_IN_DOCUMENT, "start_page_number": COUNT, "end_page_number": COUNT},
    "content_block_location": {**_IN_DOCUMENT, "start_block_index": COUNT, "end_block_index": COUNT},
    "search_result_location": {
        **dict.fromkeys(("cited_text", "source"), STRING),
        **dict.fromkeys(("search_result_index", "start_block_index", "end_block_index"), COUNT),
    },
    "web_search_result_location": {"cited_text": STRING, "url": STRING, "encrypted_index": STRING},
}
CITATION = kinds(_KINDS)


def check(content: list[Json], request: ParsedRequest, log: BreachLog) -> None:
    cited = {
        f"/content/{place}/citations/{number}": citation
        for place, block in enumerate(content)
        if block.get("type") == "text"
        for number, citation in enumerate(block.get("citations") or [])
    }
    if not cited or not request.body:
        return
    blocks = [block for entry in as_objects(request.body.get("messages")) for block in as_objects(entry.get("content"))]
    # Documents in the results of tools are counted too, in a way that the documentation does not give.
    is_fetched = any(block.get("type") == "web_fetch_tool_result" for block in content)
    if is_fetched or any(block.get("type", "") not in ("text", "image", "document") for block in blocks):
        return
    sources = [as_object(block.get("source")) for block in blocks if block.get("type") == "document"]
    for where, citation in cited.items():
        is_misnamed(citation, _KINDS, where, log)
        numbers = [citation.get(name) for name in ("document_index", "start_char_index", "end_char_index")]
        if citation.get("type") == "char_location" and None not in numbers and "cited_text" in citation:
            index, start, end = (int(number or 0) for number in numbers)
            source = sources[index] if index < len(sources) else {}
            if source.get("type") in ("file", "url"):
                continue  # the request does not hold its text
            passage = as_text(source.get("data"))[start:end]
            message = "cited_text is not what the document has at that place"
            log.same("messages.citation", message, where, passage.strip(), citation["cited_text"].strip())
