"""Scripts of many rules: loading one, and a request with and without a match."""

import gc
import http.client
import json
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.speed_tables import growth, timed
from wetcheck import MockServer

RULE = "  - when: {{user: {{{test}: question {number} of {count} here}}}}\n    reply: answer {number}\n"


def _with_rules(path: Path, count: int, test: str) -> dict[str, float]:
    """The request matches the last rule."""
    path.write_text("rules:\n" + "".join(RULE.format(test=test, number=n, count=count) for n in range(1, count + 1)))
    mock = MockServer(environment=False)
    gc.collect()
    gc.freeze()  # so that the load does not pay for walking what earlier measurements left
    loading = timed(lambda: mock.load(path), 1)  # once, because compiled expressions are cached
    with mock, closing(http.client.HTTPConnection(mock.url.removeprefix("http://"))) as connection:

        def ask(user: str, expected: str) -> bool:
            body = json.dumps({"model": "moses", "messages": [{"role": "user", "content": user}]})
            headers = {"Authorization": "Bearer any", "Content-Type": "application/json"}
            connection.request("POST", "/v1/chat/completions", body, headers)
            return expected in connection.getresponse().read().decode()

        matched = timed(lambda: ask(f"question {count} of {count} here", f'"answer {count}"'))
        unmatched = timed(lambda: ask("something else", "script_error"), 3)
        mock.clear_requests()
    return {f"`{test}`: load": loading, f"`{test}`: match the last": matched, f"`{test}`: match none": unmatched}


def _times(folder: Path, count: int) -> dict[str, float]:
    tables = [_with_rules(folder / "script.yaml", count, test) for test in ("equals", "contains", "regex")]
    return {job: seconds for table in tables for job, seconds in table.items()}


def measure(folder: Path) -> None:
    growth("Scripts", 1000, "rules", partial(_times, folder))
