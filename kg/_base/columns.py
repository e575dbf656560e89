"""Rows that are kept as parallel arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from extensa.kg._base.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Columns:
    """A dataclass whose array fields are selected and joined together. Its other fields stay.

    >>> @dataclass(frozen=True)
    ... class Votes(Columns):
    ...     counts: np.ndarray
    ...     year: int
    >>> Votes.concatenate([Votes(np.array([4, 7]), 1999), Votes(np.array([9]), 1999)])[1:]
    Votes(counts=array([7, 9]), year=1999)
    """

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join one or more parts."""
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in parts[0].arrays
        }
        return replace(parts[0], **joined)

    def __len__(self) -> int:
        return len(next(iter(self.arrays.values())))

    def __getitem__(self, which: Bools | Ints | slice) -> Self:
        if isinstance(which, slice):
            return replace(self, **{name: array[which] for name, array in self.arrays.items()})
        # A mask is searched once for all columns, and take copies rows faster than indexing does.
        rows = np.flatnonzero(which) if np.asarray(which).dtype == bool else which
        return replace(self, **{name: array.take(rows, 0) for name, array in self.arrays.items()})

    @property
    def arrays(self) -> dict[str, Any]:
        """The columns, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
