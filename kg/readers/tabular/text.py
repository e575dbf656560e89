"""Splitting a text file into rows and cells.

The separator is chosen here because ``csv.Sniffer`` fails on a title row, and CleverCSV on lists
between bars in a tab-separated cell.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from extensa.kg.readers.document import Document, NotAGraphError
from extensa.kg.readers.long_literals import MAX_STRING
from extensa.kg.readers.options import ReadOptions, for_table
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.tabular.cells import Cells, read_cells
from extensa.kg.readers.tabular.header import SAMPLE_ROWS, TYPE_PROPERTY, find_structure
from extensa.kg.readers.tabular.layouts import LAYOUTS
from extensa.kg.readers.tabular.structure import Row, extent, is_comment

#: A whole cell between tabs, quoted as a spreadsheet quotes it.
_QUOTED_CELL = re.compile(r'(?<![^\t\n]) *"((?:[^"]|"")*+)" *(?![^\t\n])')
#: How many lines with quotes are looked at to tell whose they are. It bounds the memory.
_QUOTED_LINES = 100_000
_NAMED_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " "}
_FULL_STOP = re.compile(r"[ \t]?\.\s*$")


def read_table(document: Document, builder: QuadBuilder) -> list[Cells]:
    """Read the cells of a text file.

    :raises InputError: if its columns are not those of a graph, or a row does not fit them.
    """
    options = builder.options
    with document.text(options.encoding, None) as stream:
        lines = list(islice(stream, SAMPLE_ROWS))
    if any("\0" in line[:4] for line in lines[:3]):
        raise document.error(
            1, "this is binary data or UTF-16. Save it as UTF-8 text", NotAGraphError
        )
    stopped = _end_in_full_stops(lines)

    def without_stops(lines: Iterable[str]) -> Iterable[str]:
        return (_FULL_STOP.sub("\n", line) for line in lines) if stopped else lines

    limit = csv.field_size_limit(MAX_STRING)
    try:
        lines = list(without_stops(lines))
        dialect = _dialect(document, lines, options)
        if not (sample := _sample(lines, *dialect)):
            return []
        table = find_structure(str(document), sample, options)
        with document.text(options.encoding, None) as stream:
            above = table.first_line - 1
            reader = _split(without_stops(islice(stream, above, None)), *dialect)
            return [read_cells(table, _numbered(document, reader, above), options)]
    finally:
        csv.field_size_limit(limit)


def _end_in_full_stops(lines: Sequence[str]) -> bool:
    """Whether each row below the first ends as a triple does in N-Triples, not as a sentence."""
    rows = [line.strip() for line in lines if line.strip() and not is_comment(line)]
    stopped = [row for row in rows if row.endswith(".")]
    if not stopped or stopped not in (rows, rows[1:]):
        return False
    relations = (cell for row in stopped for cell in row.split("\t")[1:2])
    is_apart = all(row.endswith((" .", "\t.", ">.")) for row in stopped)
    return is_apart or any(map(TYPE_PROPERTY.fullmatch, relations))


def _split(lines: Iterable[str], separator: str, quoted: bool) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )


def _numbered(document: Document, reader: Any, above: int) -> Iterator[Row]:
    line = above
    try:
        for cells in reader:
            yield (line := above + reader.line_num), cells
    except csv.Error as error:
        raise document.error(
            line + 1,
            f"the row cannot be split ({error}). Close its quote, or double a quote that belongs "
            "to a name",
        ) from error


def _sample(lines: Sequence[str], separator: str, quoted: bool) -> list[Row]:
    """Give the rows that hold anything, with their lines. Faults are left to the full reading."""
    rows, reader = [], _split(lines, separator, quoted)
    while (line := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            cells = lines[line].split(separator)
        rows.append((line + 1, [cell.strip() for cell in cells]))
    return [row for row in rows if any(row[1])]


def _dialect(document: Document, lines: Sequence[str], options: ReadOptions) -> tuple[str, bool]:
    """Give the separator, and whether quotes enclose cells."""
    given = for_table(options.delimiter, str(document))
    separator = _NAMED_SEPARATORS.get(given[-1], given[-1]) if given else _separator(lines)
    if len(separator) != 1 or separator in '"\r\n':
        raise document.error(None, f"'{separator}' is no delimiter. Give one character, or tab")
    if separator != "\t":
        return separator, True
    text = "".join(lines)
    if text[:1] != '"' and any(each.unquoted and each.fits(text) for each in LAYOUTS.values()):
        return separator, False
    with document.text(options.encoding, None) as stream:
        return separator, _tabs_are_quoted(stream)


def _separator(lines: Sequence[str]) -> str:
    """Choose the separator that splits the most rows alike. Tabs seldom occur by chance."""
    if lines and (stated := re.fullmatch(r'"?sep=(.)"?\n?', lines[0])):
        return stated[1]

    def rows_alike(separator: str) -> int:
        rows = [cells for _, cells in _sample(lines, separator, separator != "\t")]
        rows = [cells for cells in rows if sum(map(bool, cells)) > 1 and not is_comment(cells)]
        if separator == " " and not any(TYPE_PROPERTY.fullmatch(cells[1]) for cells in rows):
            return 0
        alike = [*Counter(map(len, rows)).values(), *Counter(map(extent, rows)).values()]
        return max(alike, default=0) * (2 if separator == "\t" else 1)

    return max("\t;,| ", key=rows_alike)


def _tabs_are_quoted(lines: Iterable[str]) -> bool:
    """Whether quotes between tabs are a spreadsheet's, rather than part of the names.

    A spreadsheet leaves no quote bare, and quotes either every cell or those that need it. Quotes
    around both a tab and a line break are taken for two bare ones, in different rows.
    """
    rows = (
        line for line in lines if '"' in line and ("\t" in line.rstrip() or line[0] not in "#!")
    )
    text = "".join(islice(rows, _QUOTED_LINES))
    parts = _QUOTED_CELL.split(text)
    outside, cells = "".join(parts[::2]), parts[1::2]
    if not cells or '"' in outside or any("\t" in cell and "\n" in cell for cell in cells):
        return False
    has_whole_row = not all(map(str.strip, outside.removesuffix("\n").split("\n")))
    has_break = any("\t" in cell or "\n" in cell for cell in cells)
    return has_whole_row or has_break or all('"' in cell or "," in cell for cell in cells)
