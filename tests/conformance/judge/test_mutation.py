"""A seeded part of the mutation score. `python benchmarks/mutation.py` runs the whole."""

import pytest

from benchmarks import mutation
from benchmarks.correct_samples import CORRECT, recordings
from wetcheck.judge.breach_log import BreachLog


def test_no_mutant_of_a_written_exchange_survives():
    score = mutation.score(CORRECT.values(), share=0.3, seed=1)
    assert score.survivors == {}
    assert score.must > 1000


def test_no_mutant_of_a_recorded_exchange_survives():
    samples = recordings() or pytest.skip("WETCHECK_SHARED is not set")
    assert mutation.score(mutation.distinct(samples[::10]), share=0.1, seed=1).survivors == {}


def test_the_score_falls_when_the_judge_stops_comparing(monkeypatch):
    monkeypatch.setattr(BreachLog, "same", lambda *arguments: None)
    assert mutation.score([CORRECT["responses-calls-stream"]], share=0.5).survivors
