"""Times scripts and the mock: `python benchmarks/scripts.py [RULES]`. Times are the process's CPU time."""

import http.client
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from wetcheck import MockServer


def milliseconds(work: Callable[[], object], times: int) -> float:
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) * 1000 / times


def one_test() -> None:
    with MockServer() as mock:
        mock.when("hello").reply("Hi.")


def with_rules(count: int, others: str) -> None:
    """The last rule is exact and is the one asked for. Those before it test the user message with `others`."""
    rule = "  - when: {{user: {{{}: question {} of many}}}}\n    reply: answer {}\n"
    text = "".join(
        rule.format(others if number < count else "equals", number, number) for number in range(1, count + 1)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "script.yaml")
        path.write_text("rules:\n" + text)
        mock = MockServer(environment=False)
        loading = milliseconds(lambda: mock.load(path), 1)
    with mock:
        connection = http.client.HTTPConnection(mock.url.removeprefix("http://"))

        def ask(user: str, expected: str) -> None:
            body = json.dumps({"model": "moses", "messages": [{"role": "user", "content": user}]})
            headers = {"Authorization": "Bearer any", "Content-Type": "application/json"}
            connection.request("POST", "/v1/chat/completions", body, headers)
            assert expected in connection.getresponse().read().decode()

        exact = milliseconds(lambda: ask(f"question {count} of many", f'"answer {count}"'), 1000)
        unmatched = milliseconds(lambda: ask("something else", "script_error"), 3)
        mock.clear_requests()
    print(f"{count:>7} {others:<9} load {loading:7.0f} ms   exact match {exact:.2f} ms   no match {unmatched:.0f} ms")


if __name__ == "__main__":
    one_test()
    print(f"start, one rule and stop: {milliseconds(one_test, 300):.2f} ms")
    with_rules(1, "equals")
    for kind in ("equals", "contains", "regex"):
        with_rules(int(sys.argv[1]) if sys.argv[1:] else 10_000, kind)
