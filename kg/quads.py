"""The source statements, as a table of terms and rows of indices into it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

import numpy as np
from numpy.typing import ArrayLike

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg.namespaces import RDF, XSD

#: The term that stands for the default graph. Its text is empty.
DEFAULT_GRAPH = 0

_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False)
class Statements:
    """RDF quads exactly as they were read, but for the labels of blank nodes.

    :param terms: each distinct term in canonical N-Triples syntax.
    :param quads: distinct int32 rows of subject, predicate, object and graph.
    :param written: the terms that were minted for the names of a table.
    :param base: the IRI under which those were minted.
    :param schema_only: the subjects that only sources named as schema describe.
    :param ontology_only: those that only such sources and evident ontologies describe.
    """

    terms: list[str]
    quads: Ints
    written: Ints
    base: str
    schema_only: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    ontology_only: Ints = field(default_factory=lambda: np.empty(0, np.int32))

    def __len__(self) -> int:
        return len(self.quads)

    @cached_property
    def is_iri(self) -> Bools:
        """Which terms are IRIs."""
        return np.array([term[:1] == "<" and term[1] != "<" for term in self.terms], bool)

    @cached_property
    def is_literal(self) -> Bools:
        """Which terms are literals."""
        return np.array([term[:1] == '"' for term in self.terms], bool)

    @cached_property
    def is_blank(self) -> Bools:
        """Which terms are blank nodes."""
        return np.array([term[:1] == "_" for term in self.terms], bool)

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    def find(self, iris: Iterable[str]) -> list[int]:
        """Give the terms of those IRIs that occur."""
        found = (self._index.get(f"<{iri}>") for iri in iris)
        return [term for term in found if term is not None]

    def mask(self, *groups: Ints | list[int]) -> Bools:
        """Flag, among all terms, those of the groups."""
        flags = np.zeros(len(self.terms), bool)
        for group in groups:
            flags[group] = True
        return flags

    def in_namespaces(self, terms: Ints, namespaces: Iterable[str]) -> list[int]:
        """Give the distinct terms, of those given, that are IRIs in any of the namespaces."""
        starts = tuple(f"<{namespace}" for namespace in namespaces)
        distinct = np.flatnonzero(self.mask(terms)).tolist()
        return [term for term in distinct if self.terms[term].startswith(starts)]

    def pairs(self, *properties: str) -> Ints:
        """Give the subject and object of each statement with one of the properties."""
        if not (terms := self.find(properties)):
            return self.quads[:0, ::2]
        return self.quads[self.mask(terms)[self.quads[:, 1]]][:, ::2]

    def instances(self, *classes: str) -> Ints:
        """Give the terms whose ``rdf:type`` is one of the classes."""
        members, kinds = self._typings.T
        return np.compress(np.isin(kinds, self.find(classes)), members)

    @cached_property
    def _typings(self) -> Ints:
        return self.pairs(RDF + "type")

    def name(self, term: int) -> str:
        """Give an IRI term's name: the IRI or, if a table named it, the name as written."""
        iri = self.terms[term][1:-1]
        return unquote(iri[len(self.base) :]) if self._is_written[term] else iri

    def names(self, terms: Ints) -> list[str]:
        """Give the :meth:`name` of each of some terms."""
        return list(map(self.name, terms.tolist()))

    @cached_property
    def _is_written(self) -> Bools:
        return self.mask(self.written)

    def nquads(self) -> Iterator[bytes]:
        """Write the statements as N-Quads, in chunks of whole lines."""
        terms = np.array(self.terms, object)
        for start in range(0, len(self), _CHUNK):
            columns = terms[self.quads[start : start + _CHUNK].T].tolist()
            yield (" .\n".join(map(" ".join, zip(*columns, strict=True))) + " .\n").encode()


def literal_term(text: str) -> str:
    """Write a plain string as a term."""
    from pyoxigraph import Literal

    return str(Literal(text))


def literal_parts(term: str) -> tuple[str, str]:
    r"""Give a literal term's text and its language tag, which may be empty.

    >>> literal_parts('"a \\"rose\\""@en-gb')
    ('a "rose"', 'en-gb')
    """
    end = term.rindex('"')
    # Canonical N-Triples uses no escape that JSON lacks.
    text = json.loads(term[: end + 1]) if "\\" in term else term[1:end]
    return text, term[end + 2 :] if term[end + 1 : end + 2] == "@" else ""


def literal_datatype(term: str) -> str:
    """Give the IRI of a literal term's datatype."""
    suffix = term[term.rindex('"') + 1 :]
    return RDF + "langString" if suffix.startswith("@") else suffix[3:-1] or XSD + "string"


def renumber(rows: Ints, *positions: Ints | None) -> Ints:
    """Map each column through its new positions, if it has any, and drop the rows with a -1.

    >>> renumber(np.array([[0, 7], [1, 8], [2, 9]]), np.array([5, -1, 4]), None).tolist()
    [[4, 9], [5, 7]]
    """
    columns = [old if new is None else new[old] for old, new in zip(rows.T, positions, strict=True)]
    kept = np.minimum.reduce(columns) >= 0
    return distinct_rows(np.array([column[kept] for column in columns]).T)


def edit_rows(rows: Ints, add: ArrayLike, remove: ArrayLike) -> Ints:
    """Add rows to rows, and then remove others.

    >>> edit_rows(np.array([[0, 1], [2, 3]]), add=[(1, 1)], remove=[(2, 3)]).tolist()
    [[0, 1], [1, 1]]
    """
    added, removed = (
        np.asarray(each, np.int32).reshape(-1, rows.shape[1]) for each in (add, remove)
    )
    rows = distinct_rows(np.concatenate([rows, added]))
    whole = np.dtype((np.void, rows.itemsize * rows.shape[1]))
    return rows[~np.isin(rows.view(whole).ravel(), removed.copy().view(whole))]


def distinct_rows(rows: Ints) -> Ints:
    """Sort rows of non-negative integers and drop the repeats.

    This is ``np.unique(rows, axis=0)`` as int32, some fifty times as fast wherever a row can be
    packed into one integer.
    """
    if not len(rows):
        return rows.astype(np.int32)
    widths = [int(column.max()).bit_length() for column in rows.T]
    if sum(widths) > 64:
        rows = rows[np.lexsort(rows.T[::-1])]
        return rows[np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)]].astype(np.int32)
    keys = np.zeros(len(rows), np.uint64)
    for column, width in zip(rows.T, widths, strict=True):
        keys <<= np.uint64(width)
        keys |= column.astype(np.uint64)
    keys.sort()
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    result = np.empty((len(keys), len(widths)), np.int32)
    for position, width in reversed(list(enumerate(widths))):
        result[:, position] = keys & np.uint64((1 << width) - 1)
        keys >>= np.uint64(width)
    return result
