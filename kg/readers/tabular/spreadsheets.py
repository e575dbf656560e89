"""Reading the sheets of a workbook, and pandas or polars data frames."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time
from io import BytesIO
from itertools import chain, islice
from typing import Any, Protocol, runtime_checkable

from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import counted, report
from extensa.kg.readers.document import Document, NotAGraphError
from extensa.kg.readers.options import ReadOptions
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.tabular.cells import Cells, read_cells
from extensa.kg.readers.tabular.header import SAMPLE_ROWS, find_structure

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

#: How pandas and numpy write a missing value.
_MISSING = {"None", "nan", "<NA>", "NaT"}


@runtime_checkable
class Frame(Protocol):
    """A pandas or polars ``DataFrame``."""

    @property
    def columns(self) -> Any:
        """The names of the columns."""

    def to_numpy(self) -> Any:
        """Give the cells."""


def read_workbook(document: Document, builder: QuadBuilder) -> list[Cells]:
    """Read each visible sheet as a table. Those of no known layout are skipped, if others remain.

    :raises InputError: if the file is damaged, or no sheet can be read.
    """
    tables, unknown = [], {}
    for sheet, rows in _sheets(document):
        try:
            tables += _read_rows(f"{document}#{sheet}", rows, builder.options)
        except NotAGraphError as error:
            unknown[sheet] = error
    if unknown and not tables:
        raise next(iter(unknown.values()))
    if unknown:
        report(
            document,
            f"skipped {counted(len(unknown), 'sheet')} of no known layout",
            list(unknown),
            f'To read one, say what it holds: `columns="{document.path.name}#{min(unknown)}:'
            'entity=NAME,class=NAME"`',
        )
    return tables


def read_frame(frame: Any, name: str, options: ReadOptions) -> Cells:
    """Read a data frame. A pandas index counts as a column if it has a name.

    :raises InputError: if it has no rows, or its columns are not known.
    """
    if hasattr(frame, "itertuples"):
        frame = frame.reset_index() if any(frame.index.names) else frame
    rows = frame.itertuples(index=False) if hasattr(frame, "itertuples") else frame.iter_rows()
    # Frames that were read without a header have numbers for names.
    numbered = all(str(each).removeprefix("column_").isdecimal() for each in frame.columns)
    header = [] if numbered else [list(frame.columns)]
    for cells in _read_rows(name, chain(header, rows), options, headed=not numbered):
        return cells
    raise InputError(f"{name} is empty.")


def _sheets(document: Document) -> Iterator[tuple[str, list[list[Any]]]]:
    import python_calamine as calamine

    wanted = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
    problem, remedy = "this workbook cannot be read", "Save its sheets as CSV UTF-8"
    with document.reporting(problem, remedy, calamine.CalamineError):
        book = calamine.load_workbook(BytesIO(document.path.read_bytes()))
        names = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == wanted]
        for name in names:
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges or []
            except calamine.MergedCellsNotSupported:
                sheet, merged = book.get_sheet_by_name(name), []
            rows = sheet.to_python(skip_empty_area=False)
            # A cell that is merged downwards holds for each of its rows.
            for (top, left), (bottom, _) in merged:
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            yield name, rows


def _read_rows(
    name: str, values: Iterable[Iterable[Any]], options: ReadOptions, *, headed: bool = False
) -> list[Cells]:
    rows = enumerate((list(map(_text, row)) for row in values), 1)
    filled = (row for row in rows if any(row[1]))
    if not (sample := list(islice(filled, SAMPLE_ROWS))):
        return []
    table = find_structure(name, sample, options, headed=headed)
    data = (row for row in chain(sample, filled) if row[0] >= table.first_line)
    return [read_cells(table, data, options)]


def _text(value: Any) -> str:
    """Write a cell as it would be in a CSV file, and a list with bars between its items."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) > 0:
        return "|".join(map(_text, sorted(value) if isinstance(value, set) else value))
    if (text := str(value)) in _MISSING:
        return ""
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    return text.removesuffix(".0")
