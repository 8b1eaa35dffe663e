"""Makes sure that a rule's named fault will act. One that did nothing would let a test of error handling pass."""

import re

from wetcheck_server.script.format import InvalidRule
from wetcheck_server.turn import Turn

_FORMS = {"stream": "a stream", "body": "a reply that is not streamed", "error": "an error response"}


def check_rule(name: str) -> None:
    from wetcheck_server.faults import kinds, named

    if isinstance(named([name])[0], kinds.Accepting | kinds.Refusing | kinds.ChangingRequest):
        raise InvalidRule(f"the fault `{name}` acts before a rule is chosen; use `wetcheck serve --fault`", "faults")


def check_request(name: str, turn: Turn, fails: bool) -> None:
    """Raises ValueError. `fails` says that the rule sends an error, which is a response unless it is in a stream."""
    from wetcheck_server.faults import LIBRARY

    applies_to = LIBRARY[name.strip().lower()].applies_to
    forms = ("reply", "stream") if turn.stream else ("error",) if fails else ("reply", "body")
    if turn.api not in applies_to.apis:
        apis = ", ".join(applies_to.apis)
        raise ValueError(f"the fault `{name}` is for {apis}, and this request is for {turn.api}; add `api` to `when`")
    if applies_to.form not in forms:
        raise ValueError(f"the fault `{name}` needs {_FORMS.get(applies_to.form, 'a reply')}, and this is not one")
    if not re.search(applies_to.request.encode(), turn.body, re.DOTALL):
        raise ValueError(f"the fault `{name}` needs a request that matches {applies_to.request}")
