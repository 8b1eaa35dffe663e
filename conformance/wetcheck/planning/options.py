"""The options of a run, stated once for `wetcheck run`, `pytest --wetcheck` and the environment.

Every pytest start imports this module, so it imports nothing heavy.
"""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from wetcheck.catalog.clients import CLIENTS
from wetcheck.catalog.drivers import DRIVERS


def _option(metavar: str, text: str, default: Any = None, kind: type = str) -> Any:
    return field(
        default=default, repr=metavar not in ("KEY", "TOKEN", "HEADER"), metadata={"spec": (metavar, text, kind)}
    )


@dataclass(frozen=True)
class Options:
    base_url: str | None = _option("URL", "The target's root or /v1 URL. Without it, the embedded server is judged.")
    api_key: str | None = _option("KEY", "The target's API key.")
    model: str | None = _option("NAME", "The model to call. Default: the profile's, or the first listed.")
    header: tuple[str, ...] = _option("HEADER", "'Name: value', for every request. Repeatable.", (), tuple)
    profile: str | None = _option("NAME|FILE", "What the target must do, such as compatible. Default: wetware.")
    operator: str | None = _option("MODE", "Who answers: control, model, offline, none, human or module:Class.")
    control_url: str | None = _option("URL", "The root of the `wetcheck serve` whose operator we play.")
    control_token: str | None = _option("TOKEN", "Its control token.")
    other_api_key: str | None = _option("KEY", "A second key that sees fewer models.")
    embedding_model: str | None = _option("NAME", "The model for embeddings.")
    api: tuple[str, ...] = _option("API", "Only this API: chat, responses, messages, ... Repeatable.", (), tuple)
    via: tuple[str, ...] = _option("DRIVER", f"{', '.join(DRIVERS)} or all. Repeatable.", (), tuple)
    client: tuple[str, ...] = _option("NAME", f"Also run {', '.join(CLIENTS)} or all. Repeatable.", (), tuple)
    scenarios: tuple[str, ...] = _option("PATH", "A file or folder of your own scenarios. Repeatable.", (), tuple)
    baseline: str | None = _option("FILE", "Known failures. A new failure fails the run, and so does a stale entry.")
    write_baseline: str | None = _option("FILE", "Write this run's failures as a baseline.")
    out: str = _option("DIR", "Where the results go. Default: wetcheck-results.", "wetcheck-results")
    name: str | None = _option("LABEL", "The target's name in reports.")
    concurrency: int = _option("N", "Cases in flight at once. Default: 32.", 32, int)
    timeout: float | None = _option("SECONDS", "How long to wait for a response, or for a busy target.", None, float)
    prompt_tokens: int | None = _option("N", "The size of the long prompts; 0 sends none. Default: 16000.", None, int)
    har: bool = _option("", "Also write every exchange to exchanges.har, with the keys removed.", False, bool)
    all_evidence: bool = _option("", "Keep the exchanges of passing cases in results.json too.", False, bool)
    allow_pull: bool = _option("", "Let scenarios make the target download a model.", False, bool)
    dry_run: bool = _option("", "List the requests, and send nothing.", False, bool)

    @property
    def profile_name(self) -> str:
        return self.profile or "wetware"


class Spec(NamedTuple):
    name: str
    flag: str
    variable: str
    metavar: str
    text: str
    kind: type

    @property
    def separator(self) -> str:
        """Between the values in its variable. A header's value may hold a comma."""
        return "\n" if self.name == "header" else ","


SPECS = [
    Spec(each.name, each.name.replace("_", "-"), f"WETCHECK_{each.name.upper()}", *each.metadata["spec"])
    for each in fields(Options)
]
