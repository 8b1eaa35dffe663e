"""Measures the servers and judges the recordings again, and renders: `python reports/rebuild.py [SERVER...]`."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import recorded
import servers

from wetcheck import results
from wetcheck.catalog import profile
from wetcheck.catalog.clients import CLIENTS
from wetcheck.outcome import stored
from wetcheck.report.causes import causes

FOLDER = Path(__file__).resolve().parent
TITLES = {
    "reference": "Reference server",
    "ollama": "Ollama {version}",
    "llama.cpp": "llama.cpp {version}",
    "transformers": "transformers serve {version}",
    "litellm": "LiteLLM {version} to Chat Completions",
    "litellm-responses": "LiteLLM {version} to Responses",
    "litellm-messages": "LiteLLM {version} to Messages",
    "litellm-ollama": "LiteLLM {version} to Ollama's API",
    "portkey": "Portkey {version}",
    "claude-code-router": "claude-code-router {version}",
}
WITH_CLIENTS = ("ollama", "llama.cpp", "litellm")
RECORDED = {f"{provider}-recorded": provider for provider in recorded.PROVIDERS}
_HOSTED = '--api-key "$API_KEY" --model "$MODEL"'
_EMBEDDING = '--embedding-model "$EMBEDDING_MODEL"'
NOT_MEASURED = {
    "anthropic-compat": f"https://api.anthropic.com/v1 {_HOSTED} {_EMBEDDING}",
    "vllm": f"http://127.0.0.1:8000/v1 {_HOSTED} {_EMBEDDING}",
    "lm-studio": f'http://127.0.0.1:1234/v1 --model "$MODEL" {_EMBEDDING}',
    "gemini": f"https://generativelanguage.googleapis.com/v1beta/openai {_HOSTED} {_EMBEDDING}",
}


def wetcheck(*arguments: str | Path) -> int:
    return subprocess.run([sys.executable, "-m", "wetcheck", *arguments]).returncode


def measure(name: str) -> None:
    with tempfile.TemporaryDirectory() as out:
        if name == "reference":
            status = wetcheck("run", "--via", "http", "--name", TITLES[name], "--out", out)
        else:
            with servers.SERVERS[name](servers.free_port()) as server:
                # A model gets one thread, so many requests at once would only wait for each other.
                pace = ["--concurrency=4", "--timeout=180"] if "model" in server.options else ["--timeout=40"]
                pace += ["--client=all"] * (name in WITH_CLIENTS)
                status = wetcheck(
                    "run", *server.options, *pace, "--name", TITLES[name].format(version=server.version), "--out", out
                )
        if status not in (0, 1):
            sys.exit(f"{name} could not be judged, so its report stays as it was")
        written = results.write(trimmed(stored.read(Path(out))), FOLDER / name)
        written.write_text(without_local_paths(written.read_text(encoding="utf-8")), encoding="utf-8")


def judge_recordings() -> None:
    if (traffic := recorded.folder()) is None:
        print("WETCHECK_SHARED is not set, so the reports on recorded traffic stay as they were")
        return
    for name, provider in RECORDED.items():
        try:
            results.write(recorded.report(traffic, provider), FOLDER / name)
        except OSError as error:
            sys.exit(f"{error.filename}: {error.strerror}")


def without_local_paths(text: str) -> str:
    """A server's stack trace names files on the machine that measured it. Only each file's own name stays."""
    cache = (FOLDER.parent / ".cache").resolve()  # it may be a link
    roots = "|".join(re.escape(str(root)) for root in (cache, FOLDER.parent, sys.base_prefix, Path.home()))
    return re.sub(rf"(?:{roots})/[\w./@-]*?([\w-]+\.(?:py|js)|(?![\w./@-]))", r"…/\1", text)


def trimmed(run: results.Results) -> results.Results:
    """Keeps the exchanges of each cause's clearest case, and of the cases that are about their own finding."""
    names = {finding.cause for case in run.cases for finding in case.findings}
    clearest = {id(cause.case) for name in names for cause in causes(run, name.__eq__)}
    for case in run.cases:
        is_about_it = any(finding.requirement in case.covers for finding in case.findings)
        if id(case) not in clearest and not is_about_it and case.outcome != "unsupported":
            case.evidence = []
        # A coding agent's prompt is not ours to publish.
        for exchange in case.evidence if case.via in CLIENTS and CLIENTS[case.via].is_agent else ():
            exchange.request_body, exchange.reproduce = "", f"wetcheck run --client {case.via} -k {case.scenario} ..."
            exchange.response_body, exchange.events = exchange.response_body * (exchange.status >= 400), []
    return run


def render() -> None:
    absent = [
        f"--not-measured={profile.load(name).title}=wetcheck run --profile {name} --base-url {options}"
        for name, options in NOT_MEASURED.items()
    ]
    measured = [FOLDER / name for name in (*TITLES, *RECORDED)]
    for form, file in (("html", "matrix.html"), ("markdown", "matrix.md"), ("portability", "portability.md")):
        if wetcheck("report", *measured, *absent, "--format", form, "--out", FOLDER / file):
            sys.exit(f"Could not write {file}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SERVER", help=f"{', '.join(TITLES)}, recorded; default: all")
    parser.add_argument("--render-only", action="store_true", help="measure nothing")
    arguments = parser.parse_args()
    for unknown in set(arguments.names) - {*TITLES, "recorded"}:
        parser.error(f"no server named {unknown}")
    for name in [] if arguments.render_only else arguments.names or [*TITLES, "recorded"]:
        if name == "recorded":
            judge_recordings()
        else:
            measure(name)
    render()


if __name__ == "__main__":
    main()
