"""Checks token counts against each other, the reply and the request."""

from wetcheck.judge.answer import Answer
from wetcheck.judge.breach_log import NOTHING, BreachLog, Words
from wetcheck.judge.parsed_request import ParsedRequest
from wetcheck.judge.values import Json, as_object


def check_openai(
    document: Json, names: tuple[str, str], turns: list[Answer], request: ParsedRequest, log: BreachLog
) -> None:
    """`names` are those of the input and output counts."""
    if (usage := document.get("usage")) is None:
        if not any(answer.finish for answer in turns):
            return
        if "usage" not in document:
            log.add("wetware.usage.null", "the usage is not null", "/usage", None, NOTHING)
        if request.api != "chat" or not request.stream:
            log.add("usage.reported", "the reply has no usage", "/usage")
        elif as_object(request.body.get("stream_options")).get("include_usage") is True:
            log.add("params.include-usage", "no chunk has the usage that was asked for", "/usage")
        return
    log.add("wetware.usage.null", "the reply reports a usage", "/usage", None, usage)
    sent, made = (usage.get(name) for name in names)
    if sent is not None and made is not None:
        total = usage.get("total_tokens")
        log.same("usage.total", "the total is not input plus output", "/usage/total_tokens", sent + made, total)
    for name, part in zip(names, ("cached_tokens", "reasoning_tokens"), strict=True):
        count, whole = as_object(usage.get(f"{name}_details")).get(part), usage.get(name)
        if isinstance(count, int) and whole is not None and count > whole:
            where = f"/usage/{name}_details/{part}"
            log.add("usage.plausible", f"{part} exceeds {name}", where, Words(f"at most {whole}"), count)
    check_counts(sent, made, turns, request, log)


def check_counts(
    sent: int | None,
    made: int | None,
    turns: list[Answer],
    request: ParsedRequest,
    log: BreachLog,
    where: str = "/usage",
) -> None:
    if sent == 0 and any(answer.finish for answer in turns):
        log.add("usage.plausible", "the usage counts no input", where, Words("more than 0"), 0)
    if made == 0 and any(answer.text or answer.calls for answer in turns):
        log.add("usage.plausible", "the usage counts no output", where, Words("more than 0"), 0)
    # Hosted tools and rejected predictions are counted, and lie outside the limit.
    if made is None or not turns or request.token_limit is None or turns[0].other or request.body.get("prediction"):
        return
    requirement, limit = request.token_limit
    if made > limit * len(turns):
        log.add(requirement, "the output exceeds its token limit", where, Words(f"at most {limit * len(turns)}"), made)
    elif made == limit and len(turns) == 1 and turns[0].finish == "stop":
        log.add(
            "params.cut-off",
            "the reply used up its token limit, and claims to have ended normally",
            where,
            got=Words(f"{limit} of {limit} tokens"),
        )


def check_marked_approximate(headers: dict[str, str], log: BreachLog) -> None:
    name = "x-wetware-token-counting"
    if (got := headers.get(name, "")).lower() != "approximate":
        message = "token counts are not marked as approximate"
        log.add("wetware.usage.approximate", message, f"header {name}", "approximate", got or Words("no header"))
