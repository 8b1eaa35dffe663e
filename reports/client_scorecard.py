"""Judges the clients and writes their scorecard: `python reports/client_scorecard.py [--keep] [CLIENT...]`.

Each failure is tried again by a few lines in `clients/confirm/` that use no adapter. It stops if they disagree.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from wetcheck import results
from wetcheck.catalog import client_cases
from wetcheck.catalog.clients import CLIENTS
from wetcheck.clients import install
from wetcheck.outcome import stored
from wetcheck.scorecard.serving import KEY, mock_server, script
from wetcheck_io.files import replace_file
from wetcheck_io.printable import one_line

FOLDER = Path(__file__).resolve().parent / "clients"
GROUPS = {"requests": "Sends valid requests", "legal": "Reads legal replies", "broken": "Handles broken replies"}
# What a library would say if it told its caller that the reply is not whole.
_TOLD = re.compile(r"length|max_|filter|refusal|=error|failed|=incomplete|interrupted")

HEAD = """# Scorecard of the clients

What [`wetcheck client`](../../docs/clients.md#judging-a-client) finds. `python reports/client_scorecard.py` writes this
page. A cell gives the cases passed, of those that the client can do.

"""
FAILURES = """
## Failures

Each was tried again without an adapter. The last column is what the few lines in [confirm/](confirm) printed. A library
fails `client.reports.cut` if it returns a part of a reply and neither raises nor marks it as failed or incomplete. Its
caller may still notice that the finish reason is missing.

"""


def measure(name: str) -> None:
    with tempfile.TemporaryDirectory() as out:
        status = subprocess.run([sys.executable, "-m", "wetcheck", "client", name, "--out", out]).returncode
        if status not in (0, 1):
            sys.exit(f"{name} could not be judged")
        run = stored.read(Path(out))
    for case in run.cases:
        case.evidence = []  # an agent's prompt is not ours to publish, and each case can be run again
    results.write(run, FOLDER / name)


def confirm(name: str, case: client_cases.ClientCase, requirement: str) -> str:
    """Runs the client's few lines with the case's tools and API as arguments, and gives what they show."""
    source = next((FOLDER / "confirm").glob(f"{name}.*")).read_text(encoding="utf-8")
    runtime, adapter = install.command(name)
    words = [runtime, "--input-type=module", "-e"] if CLIENTS[name].needs_node else [runtime, "-c"]
    tools = json.dumps(case.entry.tools)
    mock = mock_server().start()
    script(mock, case.entry)
    with tempfile.TemporaryDirectory() as home:
        environment = mock.environment | {"HOME": home, "OPENAI_API_KEY": KEY}
        folder = Path(adapter).parent if CLIENTS[name].needs_node else home
        done = subprocess.run(
            [*words, source, tools, case.api], cwd=folder, env=environment, capture_output=True, text=True
        )
    sent = [request.body for request in mock.requests if request.body]
    statuses = [request.status for request in mock.requests if request.body]
    mock.stop()
    if requirement == "client.retries.not-refusals":
        agrees, shown = len(sent) > 1 and sent[0] == sent[1], "sends the same request again"
    elif requirement.startswith("client.reads."):
        errors = re.findall(r"^\w+Error.*", done.stderr, re.MULTILINE)
        agrees = statuses == [200] and bool(errors or _TOLD.search(done.stdout))
        shown = f"raises `{one_line(errors[-1].strip(' :'), 70)}`" if errors else f"gives `{done.stdout.strip()}`"
    else:
        agrees = done.returncode == 0 and len(sent) == 1 and not _TOLD.search(done.stdout)
        shown = f"returns, with `{done.stdout.strip()}`"
    if not agrees:
        sys.exit(f"Not confirmed: {case.id(name)}\n{done.stdout}{done.stderr}")
    return shown


def table(heads: list[str], rows: list[list[str]]) -> str:
    return "".join("| " + " | ".join(row) + " |\n" for row in (heads, ["---"] * len(heads), *rows))


def page() -> str:
    scores, failures = [], []
    for name, client in CLIENTS.items():
        run = stored.read(FOLDER / name)
        cases = {case.id(name): case for case in client_cases.expand(client.apis)}
        judged = [[case for case in run.cases if case.topic == group and case.is_judged] for group in GROUPS]
        counts = [f"{sum(case.outcome == 'pass' for case in each)} of {len(each)}" for each in judged]
        scores.append([f"[{run.target.name}]({name}/results.json)", *counts])
        for case, finding in [(each, finding) for each in run.cases for finding in each.findings]:
            shown = confirm(name, cases[case.id], finding.requirement)
            failures.append([name, f"`{case.scenario}`", case.api, f"`{finding.requirement}`", shown])
    heads = ["Client", "Case", "API", "Requirement", "Without an adapter, it"]
    return HEAD + table(["Client", *GROUPS.values()], scores) + FAILURES + table(heads, failures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CLIENT", help="measure only these; default: all")
    parser.add_argument("--keep", action="store_true", help="keep the stored results, and only confirm them")
    arguments = parser.parse_args()
    for name in [] if arguments.keep else arguments.names or CLIENTS:
        measure(name)
    replace_file(FOLDER / "scorecard.md", page())


if __name__ == "__main__":
    main()
