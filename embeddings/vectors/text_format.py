"""Word vectors in text: word2vec's and GloVe's lines, and tables as R and pandas save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Self

import numpy as np

from extensa.kg._base.errors import InputError

#: This many lines go to numpy's parser at once.
_BATCH_LINES = 2048
#: ``None`` stands for any spaces and tabs. Where two fit equally well, the first is taken.
_SEPARATORS = (None, b";", b",")
#: Brackets come with a vector that was saved as a list in one cell.
_NUMBER = re.compile(rb'"?\[?[-+]?(\d+([.,]\d*)?|\.\d+|nan|inf)(e[-+]?\d+)?]?"?', re.I)
_FRACTION = re.compile(rb'"?[-+]?\d*[.,]\d+(e[-+]?\d+)?"?', re.I)
#: The name of a column of components, such as ``V1``, ``0`` or ``dim_0``.
_NUMBERED = re.compile(rb'"?\D*(\d{1,9})"?')
#: "plot 7" and "Web 2.0" are tokens. One that ends like this has swallowed part of its vector.
_ENDS_IN_COMPONENT = re.compile(rb"\s(-\d[\d.e-]*|0\.\d+|\d\.\d{3}[\de-]*)$")
#: A table quotes a word for the space in it. Any other quotation marks belong to the word.
_QUOTED_PHRASE = re.compile(rb'"([^"]+ [^"]+)"')


@dataclass(frozen=True)
class TextFormat:
    """How the lines of a file are laid out.

    :param dimensions: how many numbers end each line.
    :param separator: what stands between them, or ``None`` for any spaces and tabs.
    :param header: whether the first line names the columns.
    :param delimiter: that of a table, whose words may be quoted and may follow a row number.
    """

    dimensions: int
    separator: bytes | None = None
    header: bool = False
    delimiter: str = ""

    @classmethod
    def detect(cls, lines: Sequence[bytes]) -> Self:
        """Take the separator under which most of a file's first lines end in the most numbers."""
        lines = [line for line in lines if line.strip()]

        def usual_width(separator: bytes | None) -> int:
            widths = Counter(count_components(line, separator) for line in lines[1:] or lines)
            return max(sorted(widths), key=widths.__getitem__, default=0)

        separator = max(_SEPARATORS, key=usual_width)
        width = usual_width(separator)
        if len(lines) < 2 or not width:
            return cls(width, separator, delimiter=(separator or b"").decode())
        first, second = (_fields(line, separator) for line in lines[:2])
        numbered = _numbered_columns(first)
        delimiter = separator.decode() if separator else "\t" if b"\t" in lines[0] else " "
        if count_components(lines[0], separator) < width:
            fits = width <= len(first) or second[-1].endswith(b']"')
            header = fits and not any(map(_FRACTION.fullmatch, first))
        else:  # "word,1,2" could be a row as well, and "word 1 2" is likelier to be one.
            header = numbered > 1 and any(map(_FRACTION.fullmatch, second))
            header &= delimiter != " " or (numbered > 2 and first[-numbered].strip(b'"') == b"0")
        if header and numbered > 1:  # A column of numeric identifiers is no component.
            width = min(width, numbered)
        is_table = header or separator or all(line.startswith(b'"') for line in lines)
        return cls(width, separator, header, delimiter if is_table else "")

    def rows(
        self, lines: Iterable[tuple[int, bytes]], path: Path
    ) -> Iterator[tuple[list[bytes], bytes]]:
        """Parse numbered lines, in batches of words with the bytes of their float32 vectors.

        :raises InputError: at the first line that is not a word and a vector.
        """
        filled = islice((each for each in lines if each[1].strip()), self.header, None)
        # Decimal commas become points, unless the comma is the separator.
        plain = bytes.maketrans(b",;", b"  " if self.separator == b"," else b". ")
        while batch := list(islice(filled, _BATCH_LINES)):
            words, values = [], []
            for number, line in batch:
                # A word may itself be a space, in which case the split leaves only the numbers.
                start, *components = (b"." + line).rsplit(self.separator, self.dimensions)
                word = self._word(start[1:]) if len(components) == self.dimensions else None
                if word is None:
                    raise self._bad_line(path, number)
                words.append(word)
                values.append(line[len(start) - 1 :].translate(plain, b'"[]'))
            try:
                block = np.loadtxt(values, "<f4", comments=None, ndmin=2)
                yield words, block.reshape(len(words), self.dimensions).tobytes()
            except ValueError as error:
                bad = (
                    number
                    for number, line in batch
                    if count_components(b"." + line, self.separator) < self.dimensions
                )
                raise self._bad_line(path, next(bad, batch[0][0])) from error

    def _word(self, start: bytes) -> bytes | None:
        """Give the word in what comes before a vector, if that is all that it holds."""
        if not self.delimiter:
            quoted = _QUOTED_PHRASE.fullmatch(start := start.strip())
            return quoted[1] if quoted else None if _ENDS_IN_COMPONENT.search(start) else start
        text = start.decode("latin-1")  # which keeps every byte
        try:
            *before, word = next(csv.reader([text], delimiter=self.delimiter)) or [""]
        except csv.Error:
            return None
        return word.strip(" ").encode("latin-1") if "".join(before or "0").isdigit() else None

    def _bad_line(self, path: Path, number: int) -> InputError:
        return InputError(
            f"{path}, line {number}: expected a word and {self.dimensions} numbers. "
            "Correct or remove the line, or copy the file again if it was cut short."
        )


def count_components(line: bytes, separator: bytes | None = None) -> int:
    """Count the numbers that end a line, leaving one field for the word.

    >>> count_components(b"Web 2.0 0.5 -1"), count_components(b"7;0,5;-1", b";")
    (3, 2)
    """
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(_fields(line, separator)[1:])))


def are_components(words: Sequence[str]) -> bool:
    """Tell whether the words of a file are fractions, as when a matrix was saved without any."""
    return all(_FRACTION.fullmatch(word.encode()) for word in words)


def _fields(line: bytes, separator: bytes | None) -> list[bytes]:
    return [field.strip() for field in line.split(separator)]


def _numbered_columns(names: Sequence[bytes]) -> int:
    """Count the last columns, if they are numbered in order from 0 or 1."""
    matches = takewhile(bool, map(_NUMBERED.fullmatch, reversed(names)))
    numbers = [int(match[1]) for match in matches if match]
    count = sum(1 for _ in takewhile(lambda at: at[1] == numbers[0] - at[0], enumerate(numbers)))
    return count if count and numbers[count - 1] <= 1 else 0
