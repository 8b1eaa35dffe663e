"""Everything about a run that is decided before a request is sent."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import get_args

from wetcheck.catalog import cases, files, job_cases
from wetcheck.catalog import profile as profiles
from wetcheck.catalog.cases import Case
from wetcheck.catalog.clients import CLIENTS
from wetcheck.catalog.drivers import DRIVERS, RAW
from wetcheck.drivers.additions import Additions
from wetcheck.exchange import Api
from wetcheck.judge.formats import INFERENCE
from wetcheck.operators import adapter
from wetcheck.operators.control import ControlOperator
from wetcheck.operators.human import HumanOperator
from wetcheck.outcome import baseline
from wetcheck.outcome.baseline import Baseline
from wetcheck.outcome.grading import Grader
from wetcheck.outcome.redaction import Redactor
from wetcheck.planning import headers
from wetcheck.planning.options import Options
from wetcheck.planning.typed import checked_url, chosen_words, with_clean_keys
from wetcheck_io.errors import InputError

MODES = ("control", "model", "offline", "none", "human")
# Seconds to wait for a response's head, and then for its end.
_TIMEOUTS = {"control": (20, 10), "offline": (20, 10), "none": (20, 10), "model": (60, 20), "human": (900, 900)}
_ADAPTER_TIMEOUTS = (60, 30)
_BUSY_SECONDS = 30
_PROMPT_TOKENS, _PROMPT_SIZES = 16_000, range(1_000, 2_000_001)


class Plan:
    """Raises InputError for wrong usage."""

    def __init__(self, options: Options) -> None:
        self.options = options = with_clean_keys(options)
        self.embedded = options.base_url is None
        self.profile = profiles.load(options.profile_name)
        self.catalog = files.load(options.scenarios)
        url, query = checked_url("--base-url", options.base_url) if options.base_url is not None else ("", "")
        self.root = url.removesuffix(self.profile.prefix)
        self.additions = Additions(headers.read(options.header, self.profile.headers), query, bool(options.api_key))
        if self.embedded and options.header and self.additions.replace_the_key:
            raise InputError("a key in --header needs a target of your own; give its URL with --base-url")
        # The control API may lie behind the same front as the target.
        self.control_url, self.control_additions = self.root, self.additions
        if options.control_url:
            self.control_url, control_query = checked_url("--control-url", options.control_url)
            self.control_additions = self.additions if self.control_url == self.root else Additions({}, control_query)
        self.mode = self._mode()
        self.adapter = self._adapter()
        self.limits = (self.profile.reference_limits if self.embedded else {}) | self.profile.limits
        self.prompt_tokens = self._prompt_tokens()
        self.known_failures = baseline.read(Path(options.baseline)) if options.baseline else Baseline()
        replaced = options.write_baseline
        self.replaced_failures = baseline.read_if_there(Path(replaced)) if replaced else Baseline()
        self.chosen_apis = chosen_words("--api", options.api, get_args(Api))
        via = chosen_words("--via", options.via, (*DRIVERS, "all"))
        self.named_drivers = () if "all" in via else via
        self.redactor = Redactor([options.api_key, options.other_api_key, options.control_token, *self.added_secrets])
        self._via = DRIVERS if "all" in via else via
        clients = chosen_words("--client", options.client, (*CLIENTS, "all"))
        self.jobs = job_cases.expand(CLIENTS if "all" in clients else clients, self.profile, self.chosen_apis)
        for name in set(clients) - {"all", *(case.via for case in self.jobs)}:
            raise InputError(f"--client {name} speaks only {', '.join(CLIENTS[name].apis)}, which this run leaves out")
        if self.known_failures.failures:
            self.known_failures = self.known_failures.for_run(self.cases, had_every_driver=self.embedded and not via)
        self.grader = Grader(self.profile, self.catalog.ledger, self.embedded, self.known_failures)

    @cached_property
    def added_secrets(self) -> list[str]:
        """Without values such as "anthropic", which are words of every report and could not be hidden."""
        if not (values := [*self.additions.secrets, *self.control_additions.secrets]):
            return []
        own_words = " ".join([*self.catalog.ledger, *self.catalog.scenarios, *profiles.names(), *DRIVERS, *CLIENTS])
        own_words += " wetcheck application/json text/event-stream"
        return [value for value in values if value.lower() not in own_words]

    @cached_property
    def cases(self) -> list[Case]:
        return self._expand(self.chosen_apis, self._via) + self.jobs

    def _expand(self, apis: Collection[str], via: Collection[str]) -> list[Case]:
        expanded = cases.expand(self.catalog, self.profile, apis, via)
        # An operator submits a reply whole, so only a model has a pace.
        return [case for case in expanded if case.scenario.entry.experiment != "pace" or not self.scripted]

    @cached_property
    def narrowed_by(self) -> str:
        """The options that leave a part of the catalog out. Raw HTTP can send all that is not about an SDK itself."""
        chosen = {"--api": self.chosen_apis, "--via": () if RAW in self._via else self.named_drivers}
        if not any(chosen.values()):
            return ""
        played = {(case.scenario.id, case.api, case.stream) for case in self.cases}
        whole = self._expand((), [RAW])
        if all((case.scenario.id, case.api, case.stream) in played for case in whole):
            return ""
        return " ".join(f"{flag} {','.join(values)}" for flag, values in chosen.items() if values)

    @property
    def scripted(self) -> bool:
        return self.adapter is not None

    @property
    def may_reach_a_person(self) -> bool:
        return self.profile.human or self.mode not in ("control", "model")

    @property
    def concurrency(self) -> int:
        return 1 if self.mode == "human" else self.options.concurrency

    @property
    def timeouts(self) -> tuple[float, float]:
        given = self.options.timeout
        return (given, given) if given else _TIMEOUTS.get(self.mode, _ADAPTER_TIMEOUTS)

    @property
    def busy_seconds(self) -> float:
        return self.options.timeout or _BUSY_SECONDS

    @property
    def why_cannot_conform(self) -> str:
        """A reason if the run judges no reply and the user did not choose that. Otherwise empty."""
        if self.mode == "none" and not self.options.operator:
            return "no reply was judged; say who answers with --operator, or choose --operator none"
        return ""

    def can(self, method: str) -> bool:
        return self.adapter is not None and adapter.defines(self.adapter, method)

    def why_skipped(self, case: Case) -> str:
        """Why this run cannot play the case; empty if it can."""
        scenario, entry = case.scenario, case.scenario.entry
        if scenario.job and self.mode == "offline":
            return "a client needs somebody to answer it (--operator offline)"
        if case.left_out:
            return case.left_out
        if self.profile.discover and self.profile.gap(f"endpoint.{case.api}"):
            return "" if scenario.covers[0] == f"endpoint.{case.api}" else f"the server does not offer {case.api}"
        if scenario.needs_upstream and self.mode != "control":
            return "it needs the reference server as the gateway's upstream (--operator control)"
        if entry.experiment == "long-prompt" and not self.prompt_tokens:
            return "it sends a long prompt (--prompt-tokens 0)"
        if entry.experiment and self.mode in ("offline", "human"):
            return f"it needs several replies from a model or a program (--operator {self.mode})"
        if entry.pulls and not (self.embedded or self.options.allow_pull):
            return "it makes the target download a model (--allow-pull)"
        keys = {round_.send.get("key") for round_ in scenario.rounds}
        if "other" in keys and not (self.embedded or self.options.other_api_key):
            return "it needs a second key (--other-api-key)"
        may_be_keyless = not (self.embedded or self.options.api_key or self.profile.human)
        if may_be_keyless and keys & {"wrong", "none"}:
            return "a server that was started with no key checks none (--api-key)"
        if keys - {None, "valid"} and self.additions.carry_a_credential(self.options.api_key):
            return "it needs another key, and a header or the URL carries a credential in every request"
        if entry.given:
            states = [entry.given, *filter(None, (round_.given for round_ in scenario.rounds))]
            return next(filter(None, (self._why_not_given(state, case) for state in states)), "")
        if self.mode == "none":
            if any(round_.wants_operator(round_.api or case.api) for round_ in scenario.rounds):
                return "it would reach the operator (--operator none)"
            is_promised = self.profile.level(self.catalog.ledger[scenario.covers[0]]) == "must"
            if scenario.twin and case.api in INFERENCE and not is_promised:
                return "a conforming target may pass it to the operator (--operator none)"
        if self.mode == "model" and scenario.needs_script:
            return "it needs an operator who does as told (--operator model)"
        return ""

    def _why_not_given(self, given: str, case: Case) -> str:
        if self.mode == "offline" and given == "offline" and not any(round_.lift for round_ in case.scenario.rounds):
            return ""
        needed = {"offline": "set_online", "lease-expired": "let_lease_expire"}.get(given, "configure")
        stated = {
            "short-deadline": "deadline" in self.limits,
            "full": "capacity" in self.limits and self.mode != "human",
            "one-slot": self.limits.get("capacity") == 1,
        }
        if self.can(needed) or (self.scripted and stated.get(given)):
            return ""
        return f"it needs the state `{given}`, which this operator cannot bring about (--operator {self.mode})"

    def _prompt_tokens(self) -> int:
        given = self.options.prompt_tokens
        size = self.limits.get("prompt_tokens", _PROMPT_TOKENS) if given is None else given
        if size and size not in _PROMPT_SIZES:
            name = "the profile's limit `prompt_tokens`" if given is None else "--prompt-tokens"
            raise InputError(f"{name} must be from {_PROMPT_SIZES[0]:,} to {_PROMPT_SIZES[-1]:,}, not {size:,}")
        return size

    def _mode(self) -> str:
        options = self.options
        if self.embedded and options.control_url:
            raise InputError("--control-url needs --base-url")
        if options.operator and ":" in options.operator:
            return options.operator
        controlled = self.embedded or options.control_url or options.control_token
        mode = options.operator or ("control" if controlled else "none" if self.profile.human else "model")
        mode = chosen_words("--operator", (mode,), (*MODES, "module:Class"))[0]
        if mode == "control" and not (self.embedded or options.control_token):
            raise InputError("--operator control needs --control-token")
        if mode == "human" and self.embedded:
            raise InputError("--operator human needs --base-url")
        return mode

    def _adapter(self) -> type[adapter.Operator] | None:
        if ":" in self.mode:
            return adapter.load(self.mode)
        bundled: dict[str, type[adapter.Operator]] = {"control": ControlOperator, "human": HumanOperator}
        return bundled.get(self.mode)
