"""An error in a scenario file or a profile is reported with its file, line and cause."""

import pytest

from tests.pages import blocks
from wetcheck.catalog import files, profile
from wetcheck_io.errors import InputError

HEAD = "scenarios:\n  - id: one\n    covers: [text.unicode]\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (HEAD + "    sned: {user: hello}", 4, "unknown key `sned`; did you mean `send`?"),
        (HEAD + "    apis: [chta]", 4, "`chta` is not one of: chat,"),
        (HEAD + "    send:\n      max_tokens: many", 5, "`max_tokens`: Expected `int | null`"),
        (HEAD + "    send: {user: hello\n    stream: true", 5, "not valid YAML"),
        (HEAD + "    stream: true\n    stream: false", 5, "the key `stream` stands twice"),
        ("scenarios:\n  - id: one", 2, "missing required field `covers`"),
        ("scenarios:\n  - id: one\n    covers: [text.unicod]", 2, "did you mean `text.unicode`?"),
        (HEAD + "  - id: one\n    covers: [text.unicode]", 4, "the id `mine/one` is taken by"),
        (HEAD + "    send: {tools: [get_wether]}", 2, "no tool named `get_wether`; did you mean `get_weather`?"),
        (HEAD + "    send: {user: [{image: pgn}]}", 2, "no image named `pgn`"),
        (HEAD + "    refuse:\n      big: {pad_to: request_byte+1}", 5, "did you mean `request_bytes`?"),
        (HEAD + "    send: {user: {$make: text, size: 999999999999}}", 2, "above the limit"),
        (HEAD + "    send: {results: [done]}", 2, "belongs under `then`"),
        (HEAD + "    then: [{given: offline}]", 2, "the scenario needs one"),
        (HEAD + "    operator: [{text: No., refused: true}]", 2, "last submission must be one that is accepted"),
        (HEAD + "    expect: {fields: {model: moses}}", 2, "did you mean `/model`?"),
        (HEAD + "    expect: {text: {$is: {type: text}}}", 2, "`$is` takes a JSON Schema"),
        ("tools: [{name: get_weather}]", 1, "`get_weather` is defined differently in another file"),
        ("requirements:\n  - {id: auth.wrong, level: must, source: Us, text: Again.}", 2, "exists already"),
        ("version: 2\n" + HEAD, 1, "this wetcheck reads version 1"),
    ],
)
def test_an_error_in_a_scenario_file(tmp_path, text, line, cause):
    path = tmp_path / "mine.yaml"
    path.write_text(text)
    with pytest.raises(InputError) as raised:
        files.load([path])
    assert str(raised.value).startswith(f"{path.as_posix()}:{line}: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("extends: wetware\nlimit: {tools: 1}", 2, "did you mean `limits`?"),
        ("extends: wetware\nlimits:\n  tools: 0", 3, "Expected `int` >= 1"),
        ("extends: wetware\nlimits:\n  tool: 9", 3, "tool"),
        ("extends: wetware\nlimits:\n  request_bytes: 1 MiB", 3, "Expected `int`"),
        ("extends: wetware\nlevels:\n  auth.wrnog: off", 3, "did you mean `auth.wrong`?"),
        ("extends: wetware\nlevels:\n  auth.*: never", 3, "`never` is not one of"),
        ("extends: wetware\nrequires: [coer]", 2, "no group named `coer`; did you mean `core`?"),
        ("title: Ours\nextends: wetwear", 2, "did you mean `wetware`?"),
        ("extends: ours.yaml", 1, "the profile extends itself"),
        ("title: Ours", 1, "needs `extends`"),
    ],
)
def test_an_error_in_a_profile(tmp_path, text, line, cause):
    path = tmp_path / "ours.yaml"
    path.write_text(text)
    with pytest.raises(InputError) as raised:
        profile.load(str(path))
    assert str(raised.value).startswith(f"{path}:{line}: ")
    assert cause in str(raised.value)


async def test_the_manuals_scenario_passes_as_windows_saves_it(serve, play, tmp_path):
    path = tmp_path / "shop.yaml"
    path.write_text(blocks("docs/scenarios.md", "yaml")[0], encoding="utf-8-sig", newline="\r\n")
    cases = await play(await serve(), lambda scenario: scenario.id.startswith("shop/"), scenarios=[path])
    assert [case.outcome for case in cases] == ["pass"] * 12


def test_the_manuals_profile_changes_only_what_it_states(tmp_path):
    path = tmp_path / "ours.yaml"
    path.write_text(blocks("docs/scenarios.md", "yaml")[-1], encoding="utf-8-sig", newline="\r\n")
    assert profile.load(str(path)).limits == profile.load("wetware").limits | {"request_bytes": 1 << 20, "capacity": 2}
