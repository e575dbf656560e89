"""Tables as the page receives them: a list of values for each column."""

from collections.abc import Iterable
from math import isnan
from typing import Any, TypeAlias

import numpy as np

from extensa.kg._base.arrays import Floats

JsonTable: TypeAlias = dict[str, list[Any]]

#: Texts are cut to these many characters. Names never are.
LABEL_LENGTH = 160
DESCRIPTION_LENGTH = 80
REASON_LENGTH = 400


class Numbering:
    """Numbers indices as they are first met, so that a page lists only those that it mentions."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def __call__(self, indices: Iterable[int]) -> list[int]:
        """Give each index its number."""
        return [self._numbers.setdefault(index, len(self._numbers)) for index in indices]

    @property
    def indices(self) -> list[int]:
        """Those met so far, in the order of their numbers."""
        return list(self._numbers)


def rounded(values: Floats) -> Floats:
    """Round to the four places that the result's files have."""
    return values.astype(np.float64).round(4)


def shares(values: Floats) -> list[float | None]:
    """Give rounded numbers for JSON, with ``None`` for NaN."""
    return [None if isnan(value) else value for value in rounded(values).tolist()]


def clip(text: str, length: int = LABEL_LENGTH) -> str:
    """Cut a text that is too long, and mark the cut.

    >>> clip("Ada Lovelace", 8)
    'Ada Lov…'
    """
    return text if len(text) <= length else text[: length - 1] + "…"
