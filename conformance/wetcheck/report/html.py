"""One HTML file that needs no network.

What works, the verdicts and the causes are plain HTML. The cases and their evidence travel as JSON, and the page's
script draws only those in view.
"""

import hashlib
import re
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby

import jinja2

from wetcheck.report import difference, page_data, portability, summary, works
from wetcheck.report.causes import Cause, causes, fault, grouped
from wetcheck.report.explanation import reach
from wetcheck.report.summary import NotMeasured
from wetcheck.results import HARMS, Results
from wetcheck_io.printable import printable

_PAGE = files(__package__) / "page"
_SCRIPTS = ("data.js", "evidence.js", "cases.js", "address.js")

# A fault, with the cause that it is in each run that has it. The keys are the runs' columns.
Shared = dict[int, Cause]


def render(results: Sequence[Results], not_measured: Sequence[NotMeasured] = (), *, only_changes: bool = False) -> str:
    changes = difference.changes(*results) if only_changes else {}
    found = [causes(run) for run in results]
    tables = list(map(works.table, results, found))
    groups = _changed(changes) if only_changes else _grouped(found)
    faults = [shared for group in groups.values() for shared in group]
    numbers = {cause: number for number, shared in enumerate(faults) for cause in shared.values()}
    measured = portability.measure(results, not_measured)
    script = _script()
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_visible
    )
    places = works.layout(tables) if len(results) == 1 else works.matrix_layout(tables)
    titles = summary.titles(results)
    titles = [f"{age}: {title}" for age, title in zip(("Old", "New"), titles, strict=True)] if only_changes else titles
    return environment.from_string((_PAGE / "report.html").read_text(encoding="utf-8")).render(
        runs=results,
        titles=titles,
        not_measured=not_measured,
        rows=[list(row) for _, row in groupby(places, lambda place: (place.row, len(results) > 1 and place.is_native))],
        apis=list(dict.fromkeys(place.api for place in places if place.api)),
        tables=tables,
        not_shown=works.Cell(),
        groups=groups,
        numbers=numbers,
        harms=HARMS,
        changes=difference.in_words(changes, *results) if only_changes else "",
        portability=measured if any(each.is_measured for row in measured.rows for each in row.endpoints) else None,
        legend=portability.LEGEND,
        summary=summary,
        reach=reach,
        data=page_data.encoded(results, titles, faults),
        style=(_PAGE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _script() -> str:
    """The modules as one, because a single file cannot import. Each comes after those that it uses."""
    modules = "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    return re.sub(r"^import [^;]*;\n|^export ", "", modules, flags=re.MULTILINE)


def _changed(changes: difference.Changes) -> dict[str, list[Shared]]:
    return {kind: [{int(kind == difference.NEW): cause} for cause in found] for kind, found in changes.items() if found}


def _grouped(found: Sequence[Sequence[Cause]]) -> dict[str, list[Shared]]:
    columns = {cause: column for column, of_run in enumerate(found) for cause in of_run}
    groups = {}
    for heading, group in grouped(sorted(columns, key=lambda cause: cause.rank)).items():
        faults: dict[object, Shared] = {}
        for cause in group:
            faults.setdefault(fault(cause.finding), {})[columns[cause]] = cause
        groups[heading] = list(faults.values())
    return groups


def _visible(value: object) -> object:
    return printable(value) if type(value) is str else value
