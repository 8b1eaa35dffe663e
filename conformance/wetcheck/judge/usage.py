"""Checks token counts against each other, the reply and the request."""

from wetcheck.judge.answer import Answer
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description
from wetcheck.judge.values import Json, as_object
from wetcheck.judge.wire_format import ParsedRequest


def check_openai(
    document: Json, names: tuple[str, str], answers: list[Answer], request: ParsedRequest, log: BreachLog
) -> None:
    """`names` are those of the input and output counts."""
    if (usage := document.get("usage")) is None:
        if not any(answer.finish for answer in answers):
            return
        if "usage" not in document:
            log.add("wetware.usage.null", "the usage is not null", "/usage", None, NOTHING)
        if request.usage == "always":
            log.add("usage.reported", "the reply has no usage", "/usage")
        elif request.usage == "requested":
            log.add("params.include-usage", "no chunk has the usage that was asked for", "/usage")
        return
    log.add("wetware.usage.null", "the reply reports a usage", "/usage", None, usage)
    inputs, outputs = (usage.get(name) for name in names)
    if inputs is not None and outputs is not None:
        total = usage.get("total_tokens")
        log.same("usage.total", "the total is not input plus output", "/usage/total_tokens", inputs + outputs, total)
    for name, part in zip(names, ("cached_tokens", "reasoning_tokens"), strict=True):
        count, whole = as_object(usage.get(f"{name}_details")).get(part), usage.get(name)
        if isinstance(count, int) and whole is not None and count > whole:
            where = f"/usage/{name}_details/{part}"
            log.add("usage.plausible", f"{part} exceeds {name}", where, Description(f"at most {whole}"), count)
    check_counts(inputs, outputs, answers, request, log)


def check_counts(
    inputs: int | None,
    outputs: int | None,
    answers: list[Answer],
    request: ParsedRequest,
    log: BreachLog,
    where: str = "/usage",
) -> None:
    if inputs == 0 and any(answer.finish for answer in answers):
        log.add("usage.plausible", "the usage counts no input", where, Description("more than 0"), 0)
    if outputs == 0 and any(answer.text or answer.calls for answer in answers):
        log.add("usage.plausible", "the usage counts no output", where, Description("more than 0"), 0)
    # Hosted tools and rejected predictions are counted, and lie outside the limit.
    if (
        outputs is None
        or not answers
        or request.token_limit is None
        or answers[0].other
        or request.body.get("prediction")
    ):
        return
    requirement, limit = request.token_limit
    if outputs > limit * len(answers):
        log.add(
            requirement,
            "the output exceeds its token limit",
            where,
            Description(f"at most {limit * len(answers)}"),
            outputs,
        )
    elif outputs == limit and len(answers) == 1 and answers[0].finish == "stop":
        log.add(
            "params.cut-off",
            "the reply used up its token limit, and claims to have ended normally",
            where,
            got=Description(f"{limit} of {limit} tokens"),
        )


def check_marked_approximate(headers: dict[str, str], log: BreachLog) -> None:
    name = "x-wetware-token-counting"
    if (got := headers.get(name, "")).lower() != "approximate":
        message = "token counts are not marked as approximate"
        log.add("wetware.usage.approximate", message, f"header {name}", "approximate", got or Description("no header"))
