"""The files in a folder, a zip archive or a tar archive."""

import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from extensa.kg._base.errors import InputError
from extensa.kg.readers.document import Document

#: How many entries an archive may have.
MAX_ENTRIES = 100_000
#: Past its first 100 MB, an archive may unpack to this many times its size.
MAX_EXPANSION = 200
_FREE_EXPANSION = 100_000_000

#: The extensions of the archives that are looked for in a folder, less that of any compression.
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")

#: What operating systems, editors and publishers leave beside the data.
_NOT_DATA = re.compile(
    r"(?i)\.|~\$|__MACOSX$|(readme|licen[cs]e|copying|changelog|notice)(\.\w+)?$|catalog-v\d+\.xml$"
)
#: The members that show a zip file to be a workbook.
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}

#: An entry's name, its size and, if it is a plain file, a function that opens it.
_Entry = tuple[str, int, Callable[[], IO[bytes] | None] | None]


def list_folder(folder: Path) -> list[Path]:
    """Give the files in and under a folder, sorted, less hidden files, notices and results."""

    def fail(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read ({error.strerror}).") from error

    paths = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        is_result = "manifest.json" in names and "store" in folders
        folders[:] = [name for name in folders if not is_result and not _NOT_DATA.match(name)]
        paths += [Path(parent, name) for name in names if not (is_result or _NOT_DATA.match(name))]
    return sorted(filter(Path.is_file, paths))


def is_archive(document: Document) -> bool:
    """Whether a file is a tar archive, or a zip archive other than a workbook.

    :raises InputError: if it is a zip file of either kind that is damaged or passes a limit.
    """
    if not document.start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return document.start[257:263] in (b"ustar\0", b"ustar ")
    with _entries(document) as entries:
        return _WORKBOOK_PARTS.isdisjoint([name for name, _, _ in entries])


def unpack(document: Document, folder: Path) -> None:
    """Copy an archive's plain files into an empty folder. Links and devices are left out.

    :raises InputError: if it is damaged, passes a limit, or names a place outside the folder.
    """
    with _entries(document) as entries:
        for name, _, open_entry in entries:
            parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
            if ".." in parts or Path(*parts).drive:
                raise document.error(
                    None, f"the entry '{name}' lies outside the archive. Remove it"
                )
            if open_entry and (source := open_entry()):
                target = folder.joinpath(*parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)


@contextmanager
def _entries(document: Document) -> Iterator[Iterator[_Entry]]:
    """Open an archive, and give its entries up to the limits."""
    # zipfile raises RuntimeError for a password or a method of compression that it lacks.
    errors = zipfile.BadZipFile, tarfile.TarError, RuntimeError, ValueError
    remedy = "Check that it is whole, or unpack it yourself"
    with document.reporting("cannot be unpacked", remedy, *errors):
        if document.start.startswith(b"PK") and document.start[257:262] != b"ustar":
            with zipfile.ZipFile(document.path) as zipped:
                yield _limited(document, (_zip_entry(zipped, each) for each in zipped.infolist()))
        else:
            with document.open("rb") as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
                yield _limited(document, (_tar_entry(tar, each) for each in tar))


def _zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Entry:
    return info.filename, info.file_size, None if info.is_dir() else partial(archive.open, info)


def _tar_entry(archive: tarfile.TarFile, info: tarfile.TarInfo) -> _Entry:
    return info.name, info.size, partial(archive.extractfile, info) if info.isfile() else None


def _limited(document: Document, entries: Iterator[_Entry]) -> Iterator[_Entry]:
    """Stop before an entry that would pass a limit. No entry gives more than its stated size."""
    room = _FREE_EXPANSION + MAX_EXPANSION * document.path.stat().st_size
    for number, entry in enumerate(entries, 1):
        room -= entry[1]
        if room < 0 or number > MAX_ENTRIES:
            raise document.error(
                None,
                f"this passes the limit of {MAX_ENTRIES:,} entries, or of {MAX_EXPANSION} times "
                "its size when unpacked. Unpack it yourself",
            )
        yield entry
