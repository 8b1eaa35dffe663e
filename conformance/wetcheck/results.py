"""`results.json`: the one file that a run writes and every renderer reads."""

from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from wetcheck_io.files import replace_file

VERSION = 2

Level = Literal["must", "should", "assumed"]
Outcome = Literal["pass", "fail", "warn", "unsupported", "inconclusive", "blocked", "skipped", "error"]
Verdict = Literal["conforms", "fails", "unjudged"]
# What a user loses, worst first. A level decides the exit status, and a harm decides what is shown first.
Harm = Literal["exposes", "corrupts", "breaks", "lax", "cosmetic"]
HARMS: tuple[Harm, ...] = get_args(Harm)
HARM_MEANINGS: dict[Harm, str] = {
    "exposes": "Someone gets what is not theirs.",
    "corrupts": "The caller gets a wrong or partial result, and cannot tell.",
    "breaks": "A valid request is refused, or a client crashes, hangs or cannot retry.",
    "lax": "An invalid request is served, so the caller's mistake goes unnoticed.",
    "cosmetic": "It differs from the documents, and no known client minds.",
}
# The things that people do with an API. They are the rows of a report. Each client has a row of its own.
Capability = Literal[
    "text",
    "streaming",
    "tools",
    "streamed-tools",
    "parallel-tools",
    "forced-choice",
    "structured-output",
    "images",
    "thinking",
    "token-limits",
    "usage",
    "errors",
    "long-prompts",
    "stored-responses",
    "compaction",
    "websocket",
    "options",
    "availability",
    "models",
    "embeddings",
    "client",
]

EXIT_STATUS: dict[Verdict, int] = {"conforms": 0, "fails": 1, "unjudged": 3}


class Finding(Struct, omit_defaults=True):
    requirement: str
    level: Level
    message: str
    harm: Harm
    where: str = ""
    exchange: int = 0  # index into the case's evidence
    event: int | None = None  # counted from 1, over that exchange's events
    required: str | None = None
    got: str | None = None
    # Why it does not count: the provider documents the gap, or the baseline lists it.
    excused: Literal["unsupported", "baseline"] | None = None
    cause: str = ""  # the fault that it shows, such as "chat.shape [chat] /created"
    follows: bool = False  # it is only a consequence of that fault, which another finding names

    def is_required(self, embedded: bool) -> bool:
        """Our own embedded server must also meet the `assumed` requirements, which are our own choices."""
        return self.level == "must" or (self.level == "assumed" and embedded)


class Evidence(Struct, omit_defaults=True):
    """One exchange, with keys removed and long bodies clipped."""

    method: str
    path: str
    request_headers: dict[str, str]
    request_body: str
    status: int
    response_headers: dict[str, str]
    reproduce: str  # a shell command, with variables such as $BASE_URL and $API_KEY
    response_body: str = ""  # empty for a stream
    events: list[str] = []  # a stream's frames as they came; a clipped one keeps its place
    upstream: "Evidence | None" = None  # through a gateway: what its upstream got and sent


class CaseResult(Struct, omit_defaults=True):
    id: str  # "streaming/function-call [responses, stream, openai]"
    api: str
    via: str
    outcome: Outcome
    findings: list[Finding]
    scenario: str = ""  # "streaming/function-call"; the topic stands before the first slash
    stream: bool = False
    covers: list[str] = []
    location: str = ""  # "scenarios/streaming.yaml:41"
    note: str = ""  # why it was skipped, inconclusive, unsupported or an error; or that it did better than documented
    seconds: float = 0.0
    evidence: list[Evidence] = []
    capability: Capability | Literal[""] = ""
    incidental: bool = False  # it can pass although its capability does not work
    tokens: int = 0  # in and out, as the target counted them

    @property
    def topic(self) -> str:
        return (self.scenario or self.api).partition("/")[0]

    @property
    def is_judged(self) -> bool:
        return self.outcome in ("pass", "warn", "fail", "unsupported")

    def evidence_of(self, finding: Finding) -> Evidence | None:
        return self.evidence[finding.exchange] if 0 <= finding.exchange < len(self.evidence) else None


class Requirement(Struct, omit_defaults=True):
    level: Level
    text: str
    source: str
    unsupported: str = ""  # where the provider documents that it lacks this
    unjudged: str = ""  # why this run could not judge it
    effect: str = ""  # what goes wrong for a user if it is broken
    harm: Harm | None = None  # of breaking it in the usual way, which `effect` describes


class Target(Struct, omit_defaults=True):
    name: str  # a label for reports, such as "Ollama 0.24.0"
    profile: str
    embedded: bool = False  # our own server playing a persona, which does not measure the real provider
    base_url: str = ""
    model: str = ""
    operator: str = ""
    recorded: str = ""  # whose recordings these are, and of when, if we did not measure the target ourselves


class Results(Struct, kw_only=True):
    version: int = VERSION
    verdict: Verdict
    reasons: list[str] = []  # why the verdict is not `conforms`, where the cases alone do not show it
    complete: bool = True
    selection: str = ""  # which part of the catalog a partial run played
    target: Target
    started: str  # ISO 8601, UTC
    seconds: float
    versions: dict[str, str] = {}  # of wetcheck, Python and the SDKs
    requirements: dict[str, Requirement] = {}
    cases: list[CaseResult]


def write(results: Results, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "results.json"
    replace_file(path, _encoded(results))
    return path


def _encoded(results: Results) -> bytes:
    """One JSON document with each case and each requirement on its own line, so that two runs can be diffed."""
    fields: dict[str, object] = msgspec.structs.asdict(results)
    encode = msgspec.json.encode
    requirements = (encode(name) + b":" + encode(each) for name, each in results.requirements.items())
    fields["requirements"] = msgspec.Raw(b"{\n" + b",\n".join(requirements) + b"\n}")
    fields["cases"] = msgspec.Raw(b"[\n" + b",\n".join(map(encode, results.cases)) + b"\n]")
    return encode(fields) + b"\n"
