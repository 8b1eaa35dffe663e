"""Measures wetcheck beside its peers, and prints Markdown tables. docs/performance.md gives the method."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

ROWS = {
    "server": ("speed_server", "throughput"),
    "waiting": ("speed_server", "waiting"),
    "costly": ("speed_features", "costly_schema"),
    "features": ("speed_features", "measure"),
    "proxy": ("speed_proxy", "measure"),
    "harness": ("speed_harness", "measure"),
    "client": ("speed_client", "measure"),
    "start": ("speed_start", "measure"),
    "commands": ("speed_commands", "measure"),
    "scripts": ("speed_scripts", "measure"),
    "store": ("speed_store", "measure"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", metavar="ROW", nargs="*", help=f"{', '.join(ROWS)}. Default: all.")
    parser.add_argument("--seconds", type=int, default=1, help="of each round in the row `server`. Default: 1.")
    options = parser.parse_args()
    names = options.rows or list(ROWS)
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(ROWS)}")
    for name in names:
        module, function = ROWS[name]
        with tempfile.TemporaryDirectory() as folder:
            getattr(import_module(f"benchmarks.{module}"), function)(
                Path(folder), *[options.seconds] * (name == "server")
            )
