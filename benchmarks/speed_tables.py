"""Prints Markdown tables, a row at a time."""

import time
from collections.abc import Callable, Mapping
from statistics import median


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.{3 if seconds >= 0.01 else 2}g} ms"


def timed(job: Callable[[], object], times: int = 21) -> float:
    """The median in seconds. A job returns False for a wrong result."""

    def once() -> float:
        start = time.perf_counter()
        assert job() is not False
        return time.perf_counter() - start

    return median(once() for _ in range(times))


def growth(title: str, usual: int, unit: str, measure: Callable[[int], Mapping[str, float]]) -> None:
    """Each job's time at a usual size and at ten times that."""
    heading(title, "Job", f"{usual:,} {unit}", f"{usual * 10:,} {unit}", "Growth", "Goal")
    small, large = measure(usual), measure(usual * 10)
    for job in small:
        row(job, duration(small[job]), duration(large[job]), f"{large[job] / small[job]:.1f}x", "10x at most")
