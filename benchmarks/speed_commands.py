"""The commands that read a user's files, each whole, on a usual input and on ten times that."""

from functools import partial
from pathlib import Path

from benchmarks.speed_programs import WETCHECK, run
from benchmarks.speed_tables import growth
from wetcheck.outcome import stored

CASES_IN_A_SCENARIO = 6
HEAD = """
requirements:
  - {id: shop.lookup, level: must, source: The shop's manual, text: A named choice gives that one call.}
tools:
  - name: find_order
    parameters: {type: object, properties: {number: {type: integer}}, required: [number]}
scenarios:
"""
SCENARIO = """
  - id: order-NUMBER
    covers: [shop.lookup]
    send: {user: "Where is order NUMBER?", tools: [find_order], tool_choice: {name: find_order}}
    operator: [{calls: [{name: find_order, arguments: {number: NUMBER}}]}]
    expect: {finish: calls}
"""


def _times(folder: Path, cases: int) -> dict[str, float]:
    scenarios = [SCENARIO.replace("NUMBER", str(number)) for number in range(cases // CASES_IN_A_SCENARIO)]
    (folder / "shop.yaml").write_text(HEAD + "".join(scenarios))
    own = "--scenarios shop.yaml --via http"
    jobs = {
        "`list cases`, with the bundled catalog too": f"list cases {own}",
        "`run --har --all-evidence`": f"run {own} -k shop --har --all-evidence --out ran",
        "`judge`, on that HAR file": "judge ran/exchanges.har --out judged",
        "`report`, as HTML": "report ran --out report.html",
        "`report`, as Markdown": "report ran --out report.md",
        "`report --diff`": "report ran ran --diff --out difference.md",
    }
    times = {job: run([*WETCHECK, *arguments.split()], folder).seconds for job, arguments in jobs.items()}
    assert sum(case.outcome == "pass" for case in stored.read(folder / "ran").cases) == cases
    assert sum(case.outcome == "pass" for case in stored.read(folder / "judged").cases) >= cases
    return times


def measure(folder: Path) -> None:
    _times(folder, CASES_IN_A_SCENARIO)  # writes the bytecode
    growth("Commands", 600, "cases", partial(_times, folder))
