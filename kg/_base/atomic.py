"""Replacing a file or a folder in one step, so that it is only ever seen whole.

The new content is built in a hidden folder beside its target, under a lock. No library that was
tried swaps two folders atomically, so that is a system call of our own.
"""

import ctypes
import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from extensa.kg._base.errors import InputError

_AT_FDCWD = -100
#: ``RENAME_EXCHANGE`` on Linux, and ``RENAME_SWAP`` on macOS.
_EXCHANGE = 2
_STAGING = ".extensa-partial"


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """Yield a path of the same name to write, which replaces ``path`` if the block succeeds.

    :raises InputError: if the file is write-protected, or is a loop of links.
    """
    target = real_path(path)
    require_writable(target)
    with _staging(target) as staging:
        yield (draft := staging / path.name)
        _flush(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder to fill, which replaces ``path`` if the block succeeds.

    One process at a time is inside the block for a path, and the others wait.
    """
    target = real_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with _staging(target) as staging:
        _finish_swap(target)
        yield staging
        for file in staging.rglob("*"):
            # A file with several names is a link to one that was there before.
            if file.is_file() and not file.is_symlink() and file.stat().st_nlink == 1:
                _flush(file)
        _swap(staging, target)


def current_folder(target: Path) -> Path:
    """Give the folder that holds the target's content, which is another only during a swap."""
    previous = _sibling(target, ".extensa-previous")
    return previous if not target.exists() and previous.is_dir() else target


def real_path(path: Path) -> Path:
    """Follow the symbolic links in a path, which need not exist.

    :raises InputError: if they form a loop.
    """
    try:
        return Path(os.path.realpath(path, strict=True))
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InputError(f"{path} is a loop of symbolic links. Name another place.") from None
        return Path(os.path.realpath(path))


def require_writable(path: Path) -> None:
    """Refuse to replace what is write-protected, although a rename, or root, could.

    :raises InputError: if the path exists and is protected.
    """
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(
            f"{path} is write-protected, so it was not replaced. Name another place, or allow "
            "writing to it."
        )


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """Lock a target and yield an empty folder beside it, having cleared those of killed runs."""
    for leftover in target.parent.glob(f".*{_STAGING}*"):
        abandoned = target.parent / leftover.name[1:].rpartition(_STAGING)[0]
        with suppress(OSError), locked(abandoned, wait=False):
            _remove_tree(leftover)
    with locked(target):
        staging = _new_staging_path(target)
        staging.mkdir()
        try:
            yield staging
        finally:
            _remove_tree(staging)


@contextmanager
def locked(target: Path, *, wait: bool = True) -> Iterator[None]:
    """Keep others from replacing a file or a folder."""
    from filelock import FileLock

    lock = _sibling(target, ".extensa-lock")
    with FileLock(lock, blocking=wait):
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


def _sibling(target: Path, suffix: str) -> Path:
    return target.parent / f".{target.name}{suffix}"


def _new_staging_path(target: Path) -> Path:
    """Give a new name each time, so that a folder which can't be removed blocks no later run."""
    return _sibling(target, f"{_STAGING}-{os.urandom(4).hex()}")


def _remove_tree(folder: Path) -> None:
    """Remove what can be removed, read-only subfolders included.

    The modes of files are left alone, since a file may be linked into the new folder.
    """
    if folder.is_dir() and not folder.is_symlink():
        with suppress(OSError):
            folder.chmod(stat.S_IRWXU)
            for child in folder.iterdir():
                _remove_tree(child)
        shutil.rmtree(folder, ignore_errors=True)


def _flush(path: Path) -> None:
    """Force a file to the disk, which may only then say that it is full."""
    with suppress(PermissionError), path.open("r+b") as file:
        os.fsync(file.fileno())


def _swap(staging: Path, target: Path) -> None:
    if not target.exists():
        staging.rename(target)
        return
    shutil.copymode(target, staging)
    if not _exchange(staging, target):
        target.rename(_sibling(target, ".extensa-previous"))
        try:
            staging.rename(target)
        finally:
            _finish_swap(target)


def _finish_swap(target: Path) -> None:
    """Undo a swap by two renames that stopped half way, or clear up after one that did not."""
    previous = _sibling(target, ".extensa-previous")
    if current_folder(target) == previous:
        previous.rename(target)
    elif previous.exists():
        _remove_tree(previous.rename(_new_staging_path(target)))


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders atomically, if the system and the file system can."""
    if sys.platform == "win32":
        return False
    libc, paths = ctypes.CDLL(None), (os.fsencode(first), os.fsencode(second))
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, paths[0], _AT_FDCWD, paths[1], _EXCHANGE)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(*paths, _EXCHANGE)
