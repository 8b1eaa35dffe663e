"""The mutation score: of all small changes to a correct exchange, how many does the judge notice?

python benchmarks/mutation.py
"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.correct_samples import CORRECT, recordings
from benchmarks.mutation_allowed import reason
from benchmarks.mutation_operators import mutants, place, pointers
from benchmarks.sample import Sample, ledger
from wetcheck import har
from wetcheck.judge.judgement import Judgement
from wetcheck.judge.values import parse_or_none

# The profile that the reference server is run under, and the judge's groups that it requires.
_SERVED = {"wetware": ("wire", "wetware"), "vendors": ("wire", "metered")}


@dataclass
class Score:
    exchanges: int = 0
    must: int = 0
    should: int = 0
    # The judge sees no fault, but the text, calls or finish are no longer what the operator submitted.
    reply: int = 0
    allowed: Counter[str] = field(default_factory=Counter)
    survivors: Counter[str] = field(default_factory=Counter)

    @property
    def caught(self) -> int:
        return self.must + self.should + self.reply

    @property
    def wrong(self) -> int:
        return self.caught + self.survivors.total()


def score(samples: Iterable[Sample], share: float = 1.0, seed: int = 0) -> Score:
    """Tries the given share of each sample's mutants."""
    total, rng = Score(), random.Random(seed)
    for sample in samples:
        total.exchanges += 1
        exchange, original = sample.exchange(), sample.judgement()
        if original.breaches:
            raise ValueError(f"an exchange of the corpus is not correct: {original.breaches[0]}")
        for mutant in mutants(sample):
            if rng.random() >= share:
                continue
            changed = mutant.make()
            if changed.exchange() == exchange:
                continue
            judgement, name = changed.judgement(), f"{original.api} {mutant.change} {mutant.place}"
            if any(ledger()[breach.requirement][1] == "must" for breach in judgement.breaches):
                total.must += 1
            elif judgement.breaches:
                total.should += 1
            elif _submitted(judgement) != _submitted(original):
                total.reply += 1
            elif why := reason(name):
                total.allowed[why] += 1
            else:
                total.survivors[name] += 1
    return total


def _submitted(judgement: Judgement) -> object:
    reply = judgement.reply
    calls = [
        (call.namespace, call.name, call.input, parse_or_none((call.arguments or "").encode())) for call in reply.calls
    ]
    return reply.text, calls, reply.finish


def distinct(samples: Iterable[Sample]) -> list[Sample]:
    """The smallest exchange of each structure."""
    by_structure: dict[object, Sample] = {}
    for sample in sorted(samples, key=lambda each: len(each.bytes()) + len(str(each.request))):
        places = {place(sample, pointer) for pointer in pointers(sample.body)}
        # What a caller puts in its schemas is no structure of the API.
        by_structure.setdefault((sample.status, *sorted(each for each in places if "/tools/*/" not in each)), sample)
    return list(by_structure.values())


def served(profile: str) -> list[Sample]:
    """What the reference server answers to the whole catalog."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--profile", profile, "--via", "http", "--har", "--out", folder]
        run = subprocess.run([sys.executable, "-m", "wetcheck", "run", *options], stdout=subprocess.DEVNULL)
        # A failed scenario leaves the exchanges well formed, which `score` checks for itself.
        if run.returncode > 1:
            run.check_returncode()
        exchanges = har.read(Path(folder, "exchanges.har"))
    samples = [
        Sample.of(exchange, _SERVED[profile])
        for exchange in exchanges
        if exchange.response.body and (exchange.request.method == "GET" or parse_or_none(exchange.request.body))
    ]
    return distinct(sample for sample in samples if sample.judgement().api)


def scores() -> dict[str, Score]:
    corpus = {"written from the documents": list(CORRECT.values())}
    corpus |= {f"reference server, {profile}": served(profile) for profile in _SERVED}
    corpus |= {"recorded from OpenAI": distinct(recordings())}
    return {name: score(samples) for name, samples in corpus.items() if samples}


def main() -> int:
    found = scores()
    print(f"{'corpus':30}", *(f"{title:>9}" for title in ("exchanges", "must", "should", "reply", "allowed", "missed")))
    for name, each in found.items():
        counts = each.exchanges, each.must, each.should, each.reply, each.allowed.total(), each.survivors.total()
        print(f"{name:30}", *(f"{count:9,}" for count in counts))
    for title, member in (("Allowed", "allowed"), ("Missed", "survivors")):
        tally = sum((getattr(each, member) for each in found.values()), Counter[str]())
        if tally:
            print(f"\n{title}:", *(f"{count:7,}  {name}" for name, count in sorted(tally.items())), sep="\n")
    caught, wrong = sum(each.caught for each in found.values()), sum(each.wrong for each in found.values())
    print(f"\nMutation score: {caught:,} of {wrong:,} ({caught * 1000 // wrong / 10}%)")
    return int(caught < wrong)


if __name__ == "__main__":
    sys.exit(main())
