"""Count spaces: how often each word occurs near each context, weighted by PPMI."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from scipy.sparse import csr_array

from extensa.embeddings.text import lexicon
from extensa.embeddings.text.corpus import Corpus
from extensa.embeddings.text.grammar import USES, word_uses
from extensa.embeddings.text.tokenizer import GAP, WINDOW, Text, Trait
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.atomic import replacing_file
from extensa.kg._base.errors import InputError
from extensa.kg._base.sparse import unit_rows
from extensa.kg._base.tensor_store import TensorStore, save_tensors

#: The commonest words serve as contexts, as many as in Herbelot's background space.
CONTEXTS = 4000
#: This many common words get a vector.
WORDS = 30_000

_FORMAT = "extensa space 1"
#: This many tokens are counted at once, which bounds memory.
_STRIDE = 1 << 20
#: A word is a noun if this share of its uses end a phrase that a determiner starts.
_NOUN_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Space:
    """A bag-of-words space over lemmas.

    :param words: lemmas, commonest first. The first few are also the contexts, in the same order.
    :param counts: word × context, how often the context is within five content words.
    :param uses: word × :data:`~extensa.embeddings.text.grammar.USES`, as counts.
    """

    words: Sequence[str]
    counts: Sparse
    uses: Ints

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        """Build from text files or folders, in one pass that keeps four bytes per content word.

        :raises InputError: if a file cannot be read, or there are no words.
        """
        return cls.from_texts(Text.stream(corpus))

    @classmethod
    def from_texts(cls, texts: Iterable[Text]) -> Self:
        """Build from texts that share a vocabulary. Names fill a window but are not counted."""
        sequences, spellings = [], [""]
        uses = np.zeros((0, len(USES)), np.int32)
        for text in texts:
            spellings = text.vocabulary.spellings
            content = np.flatnonzero(text.has(Trait.CONTENT))
            sequences.append(np.where(text.in_name, GAP, text.lemmas)[content])
            if len(uses) < len(spellings):
                uses = np.pad(uses, ((0, len(spellings)), (0, 0)))
            for column, used in zip(uses.T, word_uses(text), strict=True):
                np.add.at(column, text.lemmas[used], np.int32(1))
        seen = np.flatnonzero(uses[1:, 0]) + 1
        if not len(seen):
            raise InputError("The text has no words to count. Check that it is plain English text.")
        kept = seen[np.argsort(-uses[seen, 0], kind="stable")][:WORDS]
        rank = np.full(len(spellings), -1, np.int32)
        rank[kept] = np.arange(len(kept))
        sequence = rank.take(np.concatenate(sequences))
        counts = count_windows(sequence, sequence, (len(kept), min(CONTEXTS, len(kept))))
        return cls([spellings[word] for word in kept], counts, uses[kept])

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open what :meth:`save` wrote.

        :raises InputError: if the file is anything else.
        """
        try:
            tensors = TensorStore(Path(path))
            header = tensors["header"]
            if isinstance(header, np.ndarray):  # Version 0.2.0 did not mark it as JSON.
                header = json.loads(header.tobytes())
            if header["format"] != _FORMAT:
                raise ValueError(header["format"])
            words = header["words"]
            parts = tensors["counts"], tensors["columns"], tensors["starts"]
            counts = csr_array(parts, shape=(len(words), header["contexts"]))
            counts.check_format()
            return cls(words, counts, tensors["uses"].reshape(len(words), len(USES)))
        except (InputError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: this is not a saved space, or it is damaged. Build it again from text."
            ) from error

    @classmethod
    def open(cls, source: Corpus) -> Self:
        """Load a saved space, which is known by its content, or else build one from text."""
        paths = [source] if isinstance(source, str | PathLike) else list(source)
        if len(paths) == 1 and is_saved_space(Path(paths[0])):
            return cls.load(paths[0])
        return cls.from_corpus(paths)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the space to one safetensors file."""
        header = {"format": _FORMAT, "contexts": len(self.contexts), "words": list(self.words)}
        counts = self.counts
        parts = {"counts": counts.data, "columns": counts.indices, "starts": counts.indptr}
        with replacing_file(Path(path)) as draft:
            save_tensors({"header": header, "uses": self.uses, **parts}, draft)

    @property
    def contexts(self) -> Sequence[str]:
        """The dimensions of the space."""
        return self.words[: self.counts.shape[1]]

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each word."""
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def base_rates(self) -> Floats:
        """Each context's share of all counts."""
        totals: Floats = np.maximum(self.counts.sum(axis=0), 1.0)
        return totals / float(totals.sum())

    @cached_property
    def is_noun(self) -> Bools:
        """Which words are known nouns, or often end a phrase that a determiner starts."""
        known = np.isin(self.words, list(lexicon.known_nouns()))
        return known | (self.uses[:, USES.index("noun")] >= _NOUN_SHARE * self.uses[:, 0])

    def row(self, word: str) -> int:
        """Find a word, in any inflection or letter case.

        :raises InputError: if the space does not have it.
        """
        for spelling in word, lexicon.lemma(word.lower()):
            if spelling in self.index:
                return self.index[spelling]
        raise InputError(
            f"The background has no word '{word}'. Use a commoner word, or a larger background."
        )

    def vector(self, word: str) -> Floats:
        """Give a word's PPMI vector, of unit length."""
        return self.vectors(np.array([self.row(word)])).toarray().ravel()

    def vectors(self, rows: Ints) -> Sparse:
        """Give the PPMI vectors of some rows, of unit length."""
        return ppmi(self.counts[rows], self.base_rates)


def is_saved_space(path: Path) -> bool:
    """Tell whether a file starts as safetensors do: with the length of a JSON header."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(10)[3:] == b'\0\0\0\0\0{"'


def count_windows(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """Count the pairs of positions at most :data:`WINDOW` apart.

    :param rows: the row of each position. Positions outside the shape, such as -1, count nothing.
    :param columns: the column of each position, likewise.
    """
    height, width = shape
    key: type[np.signedinteger[Any]] = np.int32 if height * width < 2**31 else np.int64
    columns = np.pad(np.where(columns < width, columns, -1), WINDOW, constant_values=-1)
    counts = cast("Sparse", csr_array(shape, dtype=np.int32))
    for start in range(0, len(rows), _STRIDE):
        part = rows[start : start + _STRIDE]
        targets = np.flatnonzero((part >= 0) & (part < height))
        bases = part[targets].astype(key) * width
        pairs = []
        for offset in (*range(WINDOW), *range(WINDOW + 1, 2 * WINDOW + 1)):
            near = columns[start + offset :].take(targets)
            pairs.append((bases + near)[near >= 0])
        cells, times = np.unique(np.concatenate(pairs), return_counts=True)
        starts = np.searchsorted(cells, np.arange(height + 1, dtype=key) * width).astype(key)
        counts = counts + csr_array(
            (times.astype(np.int32), cells % max(width, 1), starts), shape=shape
        )
    return counts


def ppmi(counts: Sparse, base_rates: Floats) -> Sparse:
    """Weight counts by max(0, log(P(context | row) / P(context))), and scale rows to unit length.

    >>> ppmi(csr_array([[3, 1]]), np.array([0.5, 0.5])).toarray()
    array([[1., 0.]], dtype=float32)
    """
    weights = counts.astype(np.float32)
    lengths = np.diff(weights.indptr)
    expected = np.repeat(weights.sum(axis=1), lengths) * base_rates[weights.indices]
    weights.data = np.log(np.maximum(weights.data / expected, 1), dtype=np.float32)
    return unit_rows(weights)
