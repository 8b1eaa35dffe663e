"""Fuzzes the parsers that we wrote, and exits with 1 on a find: python benchmarks/fuzz.py [PARSER...]

It needs atheris, and so Linux or macOS. A find is saved under .cache/fuzz/. To keep it as a test, move it to
tests/benchmarks/finds/.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, suppress
from io import StringIO
from pathlib import Path
from typing import Any

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))

PACKAGES = ["ai_client", "wetcheck", "wetcheck_io", "wetcheck_server"]

with redirect_stderr(StringIO()), atheris.instrument_imports(include=PACKAGES):
    from benchmarks.fuzz_targets import PARSERS

ODD = [None, True, 0, -1, 1.5, 1e308, 10**30, "", "x", "#", "\ud800", "\0", "a\nb", "{{", [], [[]], {}, [{}], {"": {}}]


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutator(seeds: list[bytes]) -> Callable[[bytes, int, int], bytes]:
    """Most changes of bytes break JSON, so half of the changes swap whole values instead."""
    parts = []
    for seed in seeds:
        with suppress(ValueError):
            parts += [(key, holder[key]) for holder, key in places(json.loads(seed))]

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        dice = random.Random(seed)
        with suppress(ValueError, IndexError, RecursionError):
            if dice.random() < 0.5:
                holder, key = dice.choice(list(places(value := json.loads(data))))
                name, part = dice.choice(parts)
                key = str(name) if isinstance(holder, dict) and dice.random() < 0.5 else key
                holder[key] = dice.choice([part, part, dice.choice(ODD)])
                return json.dumps(value, indent=dice.choice([None, None, None, 0])).encode()[:max_size]
        return atheris.Mutate(data, max_size)

    return mutate


def fuzz(name: str, corpus: str, options: argparse.Namespace) -> None:
    check, seeds = PARSERS[name].check, PARSERS[name].seeds()
    for number, seed in enumerate(seeds):
        check(seed)
        Path(corpus, str(number)).write_bytes(seed)
    options.out.mkdir(parents=True, exist_ok=True)
    flags = [f"-max_total_time={options.seconds}", "-timeout=10", "-rss_limit_mb=2048", "-max_len=16384"]
    flags += [f"-artifact_prefix={options.out}/{name}-", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *flags, corpus], check, custom_mutator=mutator(seeds))
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(PARSERS))
    parser.add_argument("--seconds", type=int, default=45, help="for each parser")
    parser.add_argument("--out", type=Path, default=Path(".cache/fuzz"))
    parser.add_argument("--corpus", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.parsers) - set(PARSERS):
        parser.error(f"no parser is named {min(unknown)}")
    if options.corpus:
        fuzz(options.parsers[0], options.corpus, options)
    failed = False
    for name in options.parsers or PARSERS:
        with tempfile.TemporaryDirectory() as corpus:
            # libFuzzer ends its process, so each parser has one of its own.
            command = [__file__, name, "--corpus", corpus, f"--seconds={options.seconds}", f"--out={options.out}"]
            done = subprocess.run([sys.executable, *command], capture_output=True, text=True, errors="replace")
        runs = done.stderr.partition("number_of_executed_units:")[2].split()[:1] or ["no"]
        print(f"{'FAIL' if done.returncode else 'ok'} {name}: {runs[0]} inputs", flush=True)
        if done.returncode:
            failed = True
            said = [line for line in done.stderr.splitlines() if not line.startswith(("INFO", "stat::"))]
            print(done.stdout, *said[-12:], sep="\n", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
