"""The commands that read a user's files, each whole, on a usual input and on ten times that."""

from functools import partial
from itertools import chain, count, islice
from pathlib import Path

from msgspec.structs import replace

from benchmarks.speed_programs import WETCHECK, run
from benchmarks.speed_tables import growth
from wetcheck import results
from wetcheck.commands.report import FILE_NAMES
from wetcheck.outcome import stored

REAL_RESULTS = Path(__file__).parent.parent / "reports" / "ollama"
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
    }
    times = {job: run([*WETCHECK, *arguments.split()], folder).seconds for job, arguments in jobs.items()}
    assert sum(case.outcome == "pass" for case in stored.read(folder / "ran").cases) == cases
    assert sum(case.outcome == "pass" for case in stored.read(folder / "judged").cases) >= cases
    return times


def _report_times(folder: Path, cases: int) -> dict[str, float]:
    """On a real server's results, with their findings. Each further copy of a case gets another scenario's name."""
    real = stored.read(REAL_RESULTS)
    copies = (
        replace(case, id=f"{prefix}{case.id}", scenario=f"{prefix}{case.scenario}")
        for prefix in chain([""], (f"copy{number}-" for number in count(1)))
        for case in real.cases
    )
    results.write(replace(real, cases=list(islice(copies, cases))), folder / "real")
    jobs = {f"`--format {form}`": ["--format", form] for form in FILE_NAMES} | {"`--diff`": ["real", "--diff"]}
    return {job: run([*WETCHECK, "report", "real", *arguments], folder).seconds for job, arguments in jobs.items()}


def measure(folder: Path) -> None:
    _times(folder, CASES_IN_A_SCENARIO)  # writes the bytecode
    growth("Commands", 600, "cases", partial(_times, folder))
    _report_times(folder, 1)
    growth("`wetcheck report`", 700, "cases", partial(_report_times, folder))
