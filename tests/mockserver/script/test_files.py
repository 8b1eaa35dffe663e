import re
from pathlib import Path

import pytest

from tests.mockserver.script.asking import said
from wetcheck_io.errors import InputError
from wetcheck_server.script import loading


@pytest.mark.parametrize(
    ("rule", "line", "cause"),
    [
        ("when: {usr: a}\n    reply: b", 3, "did you mean `user`"),
        ("when: {user: a}", 3, "has no `reply`"),
        ("reply: a\n    error: 500", 4, "add `error_after`"),
        ("reply: a\n    template: b", 4, "not both"),
        ("reply: {text: a, json: {}}", 3, "not both"),
        ("reply: {}", 3, "empty"),
        ("reply: a\n    when:\n      user: {regex: '(?=a)'}", 5, "bad regular expression"),
        ("reply: a\n    when:\n      user: {regex: '\\pL{100}'}", 5, "instructions"),
        ("reply: a\n    when:\n      user: {regex: a, contains: b}", 5, "one of"),
        ("reply: a\n    when:\n      user: []", 5, "tests nothing"),
        ("reply: a\n    times: 0", 4, ">= 1"),
        ("reply: a\n    delay: 500ms", 4, "`delay`"),
        ("reply: a\n    stall: 3", 4, "needs `stall_after`"),
        ("reply: a\n    faults: [chat-no-don]", 4, "chat-no-done"),
        ("error: 200", 3, ">= 400"),
        ("error: ofline", 3, "offline"),
        ('error: {status: 500, headers: {a: "b\\r\\nc: d"}}', 3, "printable"),
        ("error: {status: 500, headers: {Content-Length: 1}}", 3, "frames the body"),
        ("template: '{{ usr }}'", 3, "did you mean `user`"),
    ],
)
def test_an_error_is_reported_with_its_file_and_line(tmp_path, rule, line, cause):
    path = tmp_path / "s.yaml"
    path.write_text(f"rules:\n  - reply: fine\n  - {rule}\n")
    with pytest.raises(InputError, match=rf"s\.yaml:{line}: .*{re.escape(cause)}"):
        loading.from_file(path)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("version: 2\n", "needs a newer wetcheck"),
        ("otherwise: console\n", "needs `wetcheck serve --console`"),
        ("otherwise: auto\nrecord: {upstream: 'http://127.0.0.1', file: a}\n", "keep one"),
        ("record: {upstream: 'localhost:1', file: a}\n", "http://"),
        ("record: {upstream: 'http://me:pw@127.0.0.1', file: a}\n", "no credentials"),
        (Path("no-such-script.yaml"), "no-such-script.yaml: No such file"),
    ],
)
def test_a_script_that_cannot_work_is_refused(mock, script, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        mock.load(script)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(mock, tmp_path, encoding):
    text = "Rules:\n\n  - When: {User: blåbær}\n    Reply: |\n      one\n      two\nOtherwise: Auto\n"
    (tmp_path / "s.yaml").write_text(text, encoding=encoding, newline="\r\n")
    mock.load(tmp_path / "s.yaml")
    assert said(mock, "blåbær") == "one\ntwo\n"
    assert "automatic operator" in said(mock, "other")


def test_an_error_in_python_names_the_line_that_made_it(mock):
    with pytest.raises(InputError, match=r"test_files\.py:\d+: .*`sytem`"):
        mock.when(sytem="a").reply("b")
