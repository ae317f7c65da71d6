"""Reading and replacing the text files that a study stores."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path


def read_stored(path: Path) -> bytes:
    """A stored file's bytes as they were written, even if Git has given it Windows line ends."""
    content = path.read_bytes()
    return content.replace(b"\r\n", b"\n") if b"\r" in content else content  # far quicker


def sync_file(descriptor: int) -> None:
    """Return once what was written to an open file would survive a power cut."""
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache: see fsync(2)
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:  # a network disk has only fsync
            if error.errno not in (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL):
                raise
    os.fsync(descriptor)


def sync_name(path: Path) -> None:
    """Make a new file's name, and its folder's, survive a power cut. Syncing the file does not.

    Windows cannot open a folder, and some network disks refuse to sync one.
    """
    if sys.platform != "win32":
        for folder in path.absolute().parents[:2]:
            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


def write_stored(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, and return once it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            sync_file(file.fileno())
        draft.replace(path)
        sync_name(path)
    finally:
        draft.unlink(missing_ok=True)
