"""Read files of word vectors, telling their formats apart by their content."""

from __future__ import annotations

import codecs
import re
import shutil
import struct
from collections.abc import Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING

import numpy as np
from xopen import xopen

from extensa.embeddings.vectors.text_format import TextFormat, are_components, count_components
from extensa.kg._base.arrays import Floats
from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import report
from extensa.kg.readers.document import Document

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

#: The widest vectors that are read. The widest published ones have a few thousand dimensions.
MAX_DIMENSIONS = 65_536

#: The format is told from this much, which holds a line of the widest vectors.
_SAMPLE_BYTES = 32 * MAX_DIMENSIONS
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_FASTTEXT_SIZES = struct.Struct("<8x i 28x i 24x i 20x")
#: The count and the width. "0 1" is pandas' header for two columns.
_HEADER = re.compile(rb"\s*(?!0\s+1\s)(\d{1,18})[ \t]+(\d{1,18})[ \t]*(\r*\n|\r)")
_NOT_ASCII_TEXT = re.compile(rb"[^\t\n\r -~]")
_OTHER_FORMATS = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "this is a pickle, as gensim's save() writes, and opening one can run any code. "
        "If you trust it, load it in gensim and write it with save_word2vec_format()."
    ),
    (b"\x93NUMPY",): (
        "this is a NumPy array, which holds no words. Write the vectors with gensim's "
        "save_word2vec_format()."
    ),
    (b"PK\x03\x04",): "this is a zip archive. Unpack it and name one of the files inside.",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "this is UTF-16 text. Save it as UTF-8.",
}


def load_vectors(path: str | PathLike[str]) -> KeyedVectors:
    """Read word vectors, whatever the file is called and whether or not it is compressed.

    The formats are word2vec's text and binary ones, GloVe's text with no header, fastText's
    ``.vec`` and ``.bin``, and a table with a row per word as R and pandas save it. Tokens in text
    may contain spaces. A wrong count in the header or a repeated token gives a warning.

    :param path: the file.
    :returns: the vectors by word, in the order of the file.
    :raises InputError: if the file is missing, damaged or in another format, such as a pickle.
    """
    path = Path(path)
    reporting = Document(path).reporting("cannot be read", "Check or replace it")
    with reporting, xopen(path, "rb", threads=0) as file:
        sample = file.read(_SAMPLE_BYTES)
        for signatures, remedy in _OTHER_FORMATS.items():
            if sample.startswith(signatures):
                raise InputError(f"{path}: {remedy}")
        text = sample.removeprefix(codecs.BOM_UTF8)
        file.seek(len(sample) - len(text))
        read = _read_fasttext if sample.startswith(_FASTTEXT_MAGIC) else _read_table
        return read(file, text, path)


def _read_fasttext(file: IO[bytes], sample: bytes, path: Path) -> KeyedVectors:
    from gensim.models.fasttext import load_facebook_vectors

    # gensim reads the matrix from the file descriptor, so it needs a copy that is not compressed.
    with TemporaryDirectory() as folder:
        plain = Path(folder) / "model.bin"
        with plain.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        try:
            dimensions, buckets, words = _FASTTEXT_SIZES.unpack_from(sample)
            # gensim never returns from a file that ends within its list of words.
            if plain.stat().st_size < _FASTTEXT_SIZES.size + 4 * dimensions * (buckets + words):
                raise ValueError("the file is smaller than its matrix")
            return load_facebook_vectors(str(plain))
        except (AssertionError, MemoryError, RuntimeError, ValueError, struct.error) as error:
            raise InputError(
                f"{path}: this fastText model is cut short, damaged, supervised or quantised. "
                "Copy it again, or use its .vec file."
            ) from error


def _read_table(file: IO[bytes], sample: bytes, path: Path) -> KeyedVectors:
    header = _HEADER.match(sample)
    layout = TextFormat(int(header[2])) if header else TextFormat.detect(sample.splitlines()[:100])
    dimensions = layout.dimensions
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise InputError(
            f"{path}, line 1: these are not word vectors. Each line should hold a word and 1 to "
            f"{MAX_DIMENSIONS:,} numbers, separated by spaces, tabs, commas or semicolons."
        )
    skipped = file.read(header.end() if header else 0)
    if header and _is_binary(sample[header.end() :], dimensions):
        batches = _binary_rows(file, dimensions, path)
    else:
        lines = chain.from_iterable(map(bytes.splitlines, file))  # which may end in CR alone
        batches = layout.rows(enumerate(lines, len(skipped.splitlines()) + 1), path)

    words: list[str] = []
    numbers = bytearray()  # grows in place, and trusts no count that the header gives
    for keys, block in batches:
        words += [key.decode(errors="replace") for key in keys]
        numbers += block
    if not words:
        raise InputError(f"{path}: there are no vectors in it. Check or replace it.")
    if are_components(words[:100]):
        raise InputError(
            f"{path}: the lines hold numbers and no words. Save the vectors with their row names."
        )
    if header and int(header[1]) != len(words):
        report(path, f"the header promises {int(header[1])} vectors, and {len(words)} were found")
    return _keyed(words, np.frombuffer(numbers, "<f4").reshape(-1, dimensions), path)


def _is_binary(body: bytes, dimensions: int) -> bool:
    if count_components(re.split(rb"[\r\n]", body.lstrip(), maxsplit=1)[0]) >= dimensions:
        return False
    return bool(_NOT_ASCII_TEXT.search(body.partition(b" ")[2][: 4 * dimensions]))


def _binary_rows(
    file: IO[bytes], dimensions: int, path: Path
) -> Iterator[tuple[list[bytes], bytes]]:
    row = re.compile(rb"\n?([^ ]{0,4096}) (.{%d})" % (4 * dimensions), re.S)
    rest, count = b"", 0
    while chunk := file.read(_SAMPLE_BYTES):
        rest += chunk
        rows, position = [], 0
        while match := row.match(rest, position):
            rows.append(match)
            position = match.end()
        rest, count = rest[position:], count + len(rows)
        if not rows:
            break
        yield [match[1] for match in rows], b"".join(match[2] for match in rows)
    if rest.strip():
        raise InputError(
            f"{path}: vector {count + 1} is cut short or damaged. Copy the file again."
        )


def _keyed(words: list[str], table: Floats, path: Path) -> KeyedVectors:
    from gensim.models import KeyedVectors

    broken = np.flatnonzero(~np.isfinite(table.sum(axis=1, dtype=np.float64)))
    if len(broken):
        raise InputError(
            f"{path}: vector {broken[0] + 1}, of {words[broken[0]]!r}, holds a value that is not "
            "a finite number. Correct or remove it."
        )
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word, row)
    if len(rows) < len(words):
        repeat = next(word for row, word in enumerate(words) if rows[word] != row)
        repeats = f"{len(words) - len(rows)} repeated words, such as {repeat!r}"
        report(path, f"{repeats}, keep only their first vector")
        table = table[list(rows.values())]
        rows = {word: row for row, word in enumerate(rows)}
    # Filled directly, since add_vectors() would copy a table of gigabytes twice.
    vectors = KeyedVectors(table.shape[1])
    vectors.vectors, vectors.index_to_key, vectors.key_to_index = table, list(rows), rows
    return vectors
