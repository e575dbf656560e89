"""A decisions file that is kept up to date while a curator works."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from extensa.curation.decisions import Decisions
from extensa.curation.files import Entry, checked_entry, read_entries, to_text
from extensa.curation.statements import Statement
from extensa.kg._base.atomic import locked, real_path, replacing_file
from extensa.storage.layout import MANIFEST, STORE


class WorkingFile:
    """The decisions on one result: those in a file, and those that the run was given.

    The file notes the result for which it was last written. From then on it holds the run's
    decisions too, so one that it lacks has been taken back. A file that can't be read is never
    written.

    :param result: what tells the result from any other.
    :param honoured: the decisions that the run was given.
    """

    def __init__(self, path: Path, result: str, honoured: Decisions) -> None:
        self.path, self._result, self._honoured = path, result, honoured
        self._entries = honoured.to_entries()
        self._stamp: tuple[int, ...] | None = None

    def entries(self) -> dict[Statement, Entry]:
        """Give the decisions as they stand.

        :raises InputError: if the file is not a sound decisions file.
        """
        if (stamp := self._current_stamp()) != self._stamp:
            listed = read_entries(self.path) if stamp else {}
            self._entries = listed if self._is_ours() else self._honoured.to_entries() | listed
            self._stamp = stamp
        return self._entries

    def change(self, changes: Iterable[object]) -> None:
        """Write entries into the file. One whose decision is ``None`` takes a decision back.

        :raises InputError: if an entry is invalid, or the file is unsound or write-protected.
        """
        with _between_runs(self.path), replacing_file(self.path) as draft:
            entries = dict(self.entries())
            for number, change in enumerate(changes, 1):
                match change:
                    case {"decision": None, **names}:
                        taken_back = names | {"decision": "reject"}
                        entries.pop(checked_entry(taken_back, f"Change {number}")[0], None)
                    case _:
                        statement, entry = checked_entry(change, f"Change {number}")
                        entries[statement] = {key: entry[key] for key in entry if key != "stated"}
            draft.write_text(to_text(entries.values(), result=self._result), encoding="utf-8")
            stamp = _stamp(draft)
        self._entries, self._stamp = entries, stamp

    def _current_stamp(self) -> tuple[int, ...] | None:
        return _stamp(self.path) if self.path.exists() else None

    def _is_ours(self) -> bool:
        with suppress(OSError, ValueError):
            return bool(json.loads(self.path.read_bytes()).get("result") == self._result)
        return False


@contextmanager
def _between_runs(path: Path) -> Iterator[None]:
    """Hold the lock of the result folder that a file lies in, if any.

    A run that replaces the folder carries the file over before the swap, and would miss a later
    change. Where no lock can be made, no run can replace the folder either.
    """
    with ExitStack() as stack:
        for folder in real_path(path).parents:
            with suppress(OSError):
                if (folder / MANIFEST).exists() and (folder / STORE).is_dir():
                    stack.enter_context(locked(folder))
        yield


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
