import errno
import os
import stat

import pytest

from wetcheck_io.files import replace_file


def test_a_new_file_gets_utf8_and_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    replace_file(path := tmp_path / ("n" * 255), "é\n")
    assert path.read_bytes() == b"\xc3\xa9\n"
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o755])
def test_a_file_keeps_its_mode(tmp_path, mode):
    (path := tmp_path / "file").write_text("a longer text")
    path.chmod(mode)
    replace_file(path, b"new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)
    assert list(tmp_path.iterdir()) == [path]


def test_a_symlink_is_followed_even_if_its_target_is_missing(tmp_path):
    (link := tmp_path / "link").symlink_to("target")
    for text in ("first", "second"):
        replace_file(link, text)
        assert link.is_symlink()
        assert (tmp_path / "target").read_text() == text


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, step, error):
    def fail(*arguments):
        raise error

    (path := tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(type(error)):
        replace_file(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["missing/file", "."])
def test_an_error_names_the_path_that_was_given(tmp_path, name):
    with pytest.raises((FileNotFoundError, IsADirectoryError)) as raised:
        replace_file(tmp_path / name, "new")
    assert raised.value.filename == str(tmp_path / name)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        replace_file(path, "text")
        assert reader.read() == b"text"
    assert path.is_fifo()


def test_a_file_that_the_shell_opened_keeps_what_it_holds(tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    with log.open("a") as opened:
        replace_file(tmp_path / f"/dev/fd/{opened.fileno()}", "after\n")
    assert log.read_text() == "before\nafter\n"
