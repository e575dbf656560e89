"""A table's cells, with each distinct text stored once, and the conditions that choose rows."""

import hashlib
import json
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import Tally, counted, report
from extensa.kg.readers.options import ReadOptions, for_table
from extensa.kg.readers.tabular.structure import KEY_ROLES, ROW_NAME, Row, Structure, is_comment

#: The index of the empty text.
EMPTY = 0

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum):?")
_CONDITION = re.compile(r"(.+?)\s*(!?)==?\s*(.*)", re.DOTALL)


@dataclass(frozen=True, eq=False, kw_only=True)
class Cells(Structure):
    """A table with its data rows.

    :param rows: the index in ``texts`` of each cell.
    :param lines: the line on which each row ends.
    :param negated: which rows deny what they state.
    """

    texts: list[str]
    rows: Ints
    lines: Ints
    negated: Bools

    def distinct(self, indices: Ints) -> list[str]:
        """Give the texts of some cells, once each, less the empty one."""
        return [self.texts[at] for at in np.flatnonzero(np.bincount(indices.ravel())) if at]

    def sha256(self) -> str:
        """Give a checksum of the content."""
        texts = json.dumps([self.header, self.texts]).encode()
        return hashlib.sha256(texts + self.rows.tobytes()).hexdigest()


def read_cells(table: Structure, rows: Iterable[Row], options: ReadOptions) -> Cells:
    """Read the rows below the header, and keep those that the conditions choose.

    :raises InputError: at a row that does not fit, unless those are to be skipped.
    """
    numbers, cells, lines = _intern(table, rows, skip=options.skip_bad_lines)
    if table.columns("entity") == [ROW_NAME]:
        names = (numbers[f"{table.stem} row {line}"] for line in lines.tolist())
        cells = np.column_stack([cells, np.fromiter(names, np.int32)])
    texts, written = list(numbers), cells[:, : table.width]
    # Tables that were joined end to end repeat their header.
    header = [numbers.get(name, -1) for name in table.header[: table.width]] or -1
    kept = written.any(axis=1) & (written != header).any(axis=1)
    if kept.any() and _is_total(table, texts, cells[last := kept.nonzero()[0][-1]]):
        kept[last] = False
        report(table.name, f"skipped line {lines[last]}, which is a row of totals")

    def meets(by_layout: Sequence[str], given: Sequence[str]) -> list[Bools]:
        known = [text for text in by_layout if table.find(_parts(text)[0]) is not None]
        return [_meets(each, table, texts, cells) for each in known + for_table(given, table.name)]

    any_rows = kept.any()
    kept = np.all([kept, *meets(table.layout.where, options.where)], axis=0)
    if any_rows and not kept.any():
        report(table.name, "no row meets the conditions", options.where)
    negated = np.any([np.zeros_like(kept), *meets(table.layout.negated, options.negated)], axis=0)
    return Cells(
        **vars(table), texts=texts, rows=cells[kept], lines=lines[kept], negated=negated[kept]
    )


def _intern(
    table: Structure, rows: Iterable[Row], *, skip: bool
) -> tuple[dict[str, int], Ints, Ints]:
    """Number the texts, and give their numbers as rows, with the line of each row.

    The mapping numbers any further text that is looked up in it.
    """
    lines, skipped, width = array("i"), Tally(), table.width
    roles = (*KEY_ROLES, "class", "superclass", "relation", "object")
    needed = 1 + max(table.roles[role][0] for role in roles if role in table.roles)

    def fitted() -> Iterator[list[str]]:
        for line, row in rows:
            if len(row) == width:
                yield row
            elif not "".join(row).strip() or (len(row) < width and is_comment(row)):
                continue
            elif len(row) >= needed and not "".join(row[width:]).strip():
                yield (row + [""] * width)[:width]
            else:
                problem = f"line {line}: found {counted(len(row), 'column')} instead of {width}"
                if not skip:
                    raise InputError(
                        f"{table.name}, {problem}. Correct the row, quoting any separator in a "
                        "name, or use `skip_bad_lines=True`."
                    )
                skipped.add(problem)
                continue
            lines.append(line)

    raw: dict[str, int] = defaultdict(count().__next__)
    cells = np.fromiter(map(raw.__getitem__, chain.from_iterable(fitted())), np.int32)
    skipped.report(table.name, "skipped {}", "unreadable row")
    numbers: dict[str, int] = defaultdict(count(1).__next__, {"": EMPTY})
    stripped = np.array([numbers[text.strip("\0\ufeff\u200b").strip()] for text in raw], np.int32)
    return numbers, stripped[cells].reshape(-1, width), np.frombuffer(lines, np.int32)


def _is_total(table: Structure, texts: Sequence[str], row: Ints) -> bool:
    """Whether a row starts with a word such as "Total", and has no class or relation."""
    kinds = table.columns("class", "superclass", "relation")
    return bool(kinds and not row[kinds].any() and _TOTAL.fullmatch(texts[row[row != EMPTY][0]]))


def _parts(condition: str) -> tuple[str, ...]:
    if not (parts := _CONDITION.fullmatch(condition)):
        raise InputError(
            f"'{condition}' is not a condition. Write COLUMN=VALUE or COLUMN!=VALUE, with | "
            "between several values."
        )
    return parts.groups()


def _meets(condition: str, table: Structure, texts: list[str], cells: Ints) -> Bools:
    """Flag the rows whose cell, or an item between its bars, is one of the condition's values."""
    name, unequal, values = _parts(condition)
    pattern = re.escape(values).replace(r"\*", ".*").replace(r"\|", "|")
    fits = re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch
    column = cells[:, table.position(name)]
    has_value = flag_cells(texts, column, lambda text: any(map(fits, text.split("|"))))
    return ~has_value if unequal else has_value


def flag_cells(texts: Sequence[str], column: Ints, test: Callable[[str], object]) -> Bools:
    """Flag the cells of a column whose text passes a test, which is run once for each text."""
    flags, distinct = np.zeros(len(texts), bool), np.flatnonzero(np.bincount(column))
    flags[distinct] = [bool(test(texts[at])) for at in distinct.tolist()]
    return flags[column]
