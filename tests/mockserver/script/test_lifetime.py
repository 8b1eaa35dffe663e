"""A mock that is started more than once, or set up in several steps."""

import os

from tests.mockserver.script.asking import post, said
from wetcheck import MockServer


def test_entering_a_mock_that_runs_still_gives_the_environment_back(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the user's own")
    mock = MockServer().start()
    url = mock.url
    with mock:
        assert mock.url == url
    assert os.environ["OPENAI_API_KEY"] == "the user's own"


def test_a_mock_that_was_stopped_serves_slow_replies_again(mock):
    mock.reply("back", delay=0.01)
    mock.stop()
    assert said(mock.start(), "hi") == "back"


def test_a_seed_and_a_clock_hold_together_wherever_each_is_given():
    bodies = set()
    for scripted, given in (({"seed": 7}, {"clock": 9}), ({"clock": 9}, {"seed": 7}), ({"seed": 7, "clock": 9}, {})):
        with MockServer({**scripted, "otherwise": "auto"}, environment=False, **given) as mock:
            bodies.add(post(mock, "hi").raise_for_status().content)
    assert len(bodies) == 1
