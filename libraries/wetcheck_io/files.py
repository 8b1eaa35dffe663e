"""Writes a file so that a crash or a full disk never leaves half of it."""

import errno
import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

# These name a file that is already open. Replacing it would lose what the shell's `>>` has put there.
OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def replace_file(path: Path, content: bytes | str) -> None:
    """Gives the file this content (text in UTF-8), or raises OSError and leaves the file as it was.

    The file keeps its mode, and a symlink stays a symlink. A device or a pipe is written to directly.
    """
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and (not path.is_file() or str(path.absolute()).startswith(OPEN_FILES)):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        # The user knows this path, and not the temporary one.
        raise OSError(error.errno, error.strerror, str(path)) from None


def append_to_file(path: Path, data: bytes) -> None:
    """Adds to a file, or raises OSError and leaves it as it was. The caller keeps other writers out."""
    with path.open("ab", buffering=0) as file:
        size, rest = file.tell(), memoryview(data)
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(size)
            raise


def _replace(path: Path, data: bytes) -> None:
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:
        mode = None
    if mode is not None and not os.access(path, os.W_OK):  # a rename would ignore that the file is read-only
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    temporary = path.with_name(f".wetcheck-{secrets.token_hex(8)}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
            if mode is not None:
                temporary.chmod(mode)  # the umask may have narrowed it
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    with suppress(OSError):  # makes the rename survive a power cut; not every system can sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
