"""Rows of results, for a loop, a notebook, pandas, a terminal or a file."""

from __future__ import annotations

import json
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from html import escape
from io import StringIO
from itertools import chain
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError, require_extra
from extensa.kg._base.escaping import terminal_cell, terminal_json, tsv_cell

if TYPE_CHECKING:
    import pandas

Row = TypeVar("Row", bound=tuple[Any, ...])

_CHUNK = 50_000
_PREVIEW = 30
_PLACES = 4
#: On a terminal, a longer cell overflows its column and does not widen it.
_WIDEST = 48
_LABEL = "_label"


@dataclass(frozen=True, eq=False)
class Categorical:
    """A column of repeated text, which holds ``values[index]`` for each index."""

    values: Sequence[str]
    indices: Ints

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, which: slice) -> Categorical:
        return Categorical(self.values, self.indices[which])

    def tolist(self) -> list[str]:
        """Give the text of each row."""
        return [self.values[index] for index in self.indices.tolist()]


Column: TypeAlias = Sequence[Any] | NDArray[Any] | Categorical


class Table(Sequence[Row]):
    """A sequence of named tuples, stored by column.

    A field ``class_`` is the column ``class``. A field ``x_label`` is shown in place of ``x`` to
    people, and beside it in files. Floats have four decimal places, and ``None`` is an empty cell.

    >>> table = Table.from_columns({"entity": ["ex:ada"], "degree": np.array([0.93118])})
    >>> table[0].degree, table["entity"]
    (0.9312, ['ex:ada'])
    >>> table
    entity  degree
    ex:ada  0.9312

    :param row_type: a ``NamedTuple`` class.
    :param columns: the values of each of its fields.
    """

    _hidden: frozenset[str] = frozenset()
    _has_labels = True

    def __init__(self, row_type: type[Row], /, **columns: Column) -> None:
        self._row_type: Any = row_type
        fields = cast("Any", row_type)._fields
        self._data = {field.removesuffix("_"): columns[field] for field in fields}

    @classmethod
    def from_rows(cls, row_type: type[Row], rows: Iterable[Row]) -> Table[Row]:
        """Build from named tuples."""
        fields = cast("Any", row_type)._fields
        columns = list(zip(*rows, strict=True)) or [()] * len(fields)
        return cls(row_type, **dict(zip(fields, columns, strict=True)))

    @staticmethod
    def from_columns(columns: Mapping[str, Column], *, labels: bool = True) -> Table[Any]:
        """Build from columns whose names are known only at run time.

        :param labels: whether a column ``x_label`` stands for ``x``. Not so if a user named them.
        """
        fields = ["class_" if name == "class" else name for name in columns]
        row_type = namedtuple("Row", fields, rename=True)  # type: ignore[misc]
        table: Table[Any] = Table.__new__(Table)
        table._row_type, table._data, table._has_labels = row_type, dict(columns), labels
        return table

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self._data)

    def __len__(self) -> int:
        return min(map(len, self._data.values()), default=0)

    def __iter__(self) -> Iterator[Row]:
        for chunk in self._chunks():
            yield from map(self._row_type, *map(_values, chunk._data.values()))

    @overload
    def __getitem__(self, which: int) -> Row: ...
    @overload
    def __getitem__(self, which: slice) -> Table[Row]: ...
    @overload
    def __getitem__(self, which: str) -> list[Any]: ...
    def __getitem__(self, which: int | slice | str) -> Row | Table[Row] | list[Any]:
        """Give a row by position, some rows by a slice, or a column by name."""
        if isinstance(which, str):
            return _values(self._data[which])
        if isinstance(which, slice):
            part = copy(self)
            part._data = {name: column[which] for name, column in self._data.items()}
            return part
        position = range(len(self))[which]
        return next(iter(self[position : position + 1]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table | list) and list(self) == list(other)

    def __repr__(self) -> str:
        text = StringIO()
        self[:_PREVIEW].write(text)
        return (text.getvalue() + self._rest()).rstrip("\n")

    def _repr_html_(self) -> str:
        shown = self[:_PREVIEW]._shown()
        head = "".join(f"<th>{escape(name)}</th>" for name in shown)
        cells = [_texts(column, escape) for column in shown.values()]
        body = "".join(
            f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in zip(*cells, strict=True)
        )
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{self._rest()}"

    def select(self, *names: str) -> Table[Any]:
        """Keep some columns, each with its labels.

        :param names: the columns, in the order wanted.
        """
        suffixes = ("", _LABEL) if self._has_labels else ("",)
        wanted = (name + suffix for name in names for suffix in suffixes)
        columns = {name: self._data[name] for name in wanted if name in self._data}
        return self.from_columns(columns, labels=self._has_labels)

    def hiding(self, *names: str) -> Table[Row]:
        """Leave some columns out of what people are shown. Rows and files keep them."""
        table = copy(self)
        table._hidden = frozenset(names)
        return table

    def to_dicts(self) -> list[dict[str, Any]]:
        """Give each row as a dictionary by column name."""
        return [dict(zip(self._data, row, strict=True)) for row in self]

    def to_pandas(self) -> pandas.DataFrame:
        """Give a data frame. This needs the ``pandas`` extra."""
        require_extra("pandas", extra="pandas", purpose="A data frame")
        import pandas

        return pandas.DataFrame({name: self[name] for name in self._data})

    def write(self, stream: TextIO, format: str = "table") -> None:
        """Write the rows, a chunk at a time.

        :param stream: a text file, or ``sys.stdout``.
        :param format: an aligned ``table``, ``tsv`` with a header, or ``json``.
        :raises InputError: if there is no such format.
        """
        writers = {"table": self._aligned, "tsv": self._tsv, "json": self._json}
        if format not in writers:
            raise InputError(f"There is no format {format!r}. Choose {', '.join(writers)}.")
        stream.writelines(writers[format]())

    def _chunks(self) -> Iterator[Table[Row]]:
        return (self[start : start + _CHUNK] for start in range(0, len(self), _CHUNK))

    def _rest(self) -> str:
        return f"... {len(self):,} rows in all" if len(self) > _PREVIEW else ""

    def _shown(self) -> dict[str, Column]:
        labels = {name + _LABEL for name in self._data} if self._has_labels else set()
        return {
            name: self._data.get(name + _LABEL, column) if labels else column
            for name, column in self._data.items()
            if name not in labels | self._hidden
        }

    def _aligned(self) -> Iterator[str]:
        from rich.cells import cell_len

        def pad(text: str, width: int, right: bool) -> str:
            space = " " * (width - (len(text) if text.isascii() else cell_len(text)))
            return space + text if right else text + space

        layout = {}
        for name, column in self[:_CHUNK]._shown().items():
            texts = set(_texts(column, terminal_cell))
            if texts != {""}:
                width = min(max(map(cell_len, texts | {name})), _WIDEST)
                is_numeric = any(isinstance(x, int | float) for x in _values(column[:_PREVIEW]))
                layout[name] = width, is_numeric
        yield "  ".join(pad(name, *shape) for name, shape in layout.items()).rstrip() + "\n"
        for chunk in self._chunks():
            cells = [
                [pad(text, *layout.get(name, (0, False))) for text in _texts(column, terminal_cell)]
                for name, column in chunk._shown().items()
                if name in layout or len(self) > _CHUNK
            ]
            yield "".join("  ".join(row).rstrip() + "\n" for row in zip(*cells, strict=True))

    def _tsv(self) -> Iterator[str]:
        yield "\t".join(map(tsv_cell, self._data)) + "\n"
        for chunk in self._chunks():
            cells = [_texts(column, tsv_cell) for column in chunk._data.values()]
            if len(cells) == 1:  # Readers skip a blank line.
                cells = [[cell or '""' for cell in cells[0]]]
            yield "\n".join(map("\t".join, zip(*cells, strict=True))) + "\n"

    def _json(self) -> Iterator[str]:
        encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
        rows = chain.from_iterable(chunk.to_dicts() for chunk in self._chunks())
        yield "["
        for position, row in enumerate(rows):
            yield (",\n" if position else "\n") + terminal_json(encode(row))
        yield "\n]\n" if self else "]\n"


def decimals(degrees: Floats) -> list[str]:
    """Write numbers with four decimal places.

    >>> decimals(np.array([0.93118, 1.0]))
    ['0.9312', '1.0000']
    """
    if not np.all((degrees >= 0) & (degrees <= 1)) or len(degrees) < 10**_PLACES:
        return [f"{degree:.{_PLACES}f}" for degree in _values(degrees)]
    steps = np.rint(degrees.astype(np.float64) * 10**_PLACES).astype(np.intp)
    texts: list[str] = _all_decimals()[steps].tolist()
    return texts


@cache
def _all_decimals() -> NDArray[np.object_]:
    steps = 10**_PLACES
    return np.array([f"{step / steps:.{_PLACES}f}" for step in range(steps + 1)], object)


def _values(column: Column) -> list[Any]:
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        column = column.astype(np.float64).round(_PLACES)
    return column.tolist() if isinstance(column, np.ndarray | Categorical) else list(column)


def _texts(column: Column, quote: Callable[[str], str]) -> list[str]:
    if isinstance(column, Categorical):
        distinct, indices = np.unique(column.indices, return_inverse=True)
        texts = np.array([quote(column.values[index]) for index in distinct.tolist()], object)
        return list(texts[indices].tolist())
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        return decimals(column)
    return [
        f"{value:.{_PLACES}f}" if isinstance(value, float) else quote(str(value))
        for value in ("" if value is None else value for value in _values(column))
    ]
