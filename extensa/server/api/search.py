"""Finding entities, classes and statements by words in any order, or by their IRI."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from extensa.curation.statements import Statement
from extensa.kg._base.arrays import Bools, Ints
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.lookup import fold
from extensa.report.listings import Listing

#: Later words of a query are ignored, since each costs a pass over all names.
MAX_WORDS = 16


def words_of(query: str) -> list[str]:
    """Split a query into folded words.

    >>> words_of(" Piaf,  Édith")
    ['piaf', 'edith']
    """
    return fold(query.replace(", ", " ")).split()[:MAX_WORDS]


class SearchIndex:
    """The labels, aliases and prefixed names of a graph's entities, or of its classes."""

    def __init__(
        self,
        graph: KnowledgeGraph,
        names: Sequence[str],
        labels: Sequence[str],
        aliases: Sequence[Sequence[str]] | None = None,
    ) -> None:
        self._graph, self._names, self._labels, self._aliases = graph, names, labels, aliases

    def holding(self, word: str) -> Bools:
        """Mark those that have a folded word, or part of one, in any of their texts."""
        return np.strings.find(self._texts, word) >= 0

    def named(self, query: str) -> Bools:
        """Mark the one whose full IRI a query is, with or without angle brackets."""
        marks = np.zeros(len(self._names), bool)
        iri = query.strip().removeprefix("<").removesuffix(">")
        marks[self._by_iri.get(iri, [])] = True
        return marks

    def search(self, query: str) -> Ints:
        """Give all that match a query: whole texts first, then beginnings, then short labels."""
        named, words = self.named(query), words_of(query)
        found = np.flatnonzero(named | np.all([self.holding(word) for word in words], axis=0))
        texts, phrase = self._texts[found], " ".join(words)
        lacks = [np.strings.find(texts, part) < 0 for part in (f"\n{phrase}", f"\n{phrase}\n")]
        return found[np.lexsort((self._lengths[found], *lacks, ~named[found]))]

    @cached_property
    def ranks(self) -> Ints:
        """Where each comes in the order of the labels."""
        return np.argsort(np.argsort(self._texts, kind="stable"))

    @cached_property
    def _by_iri(self) -> dict[str, int]:
        return {self._graph.iri(name): index for index, name in enumerate(self._names)}

    @cached_property
    def _lengths(self) -> Ints:
        return np.fromiter(map(len, self._labels), np.int64)

    @cached_property
    def _texts(self) -> NDArray[np.str_]:
        """Each one's texts, folded, with a line break before and after each."""
        aliases = self._aliases or [()] * len(self._names)
        texts = [
            "\n".join(["", *map(fold, (label, *others, self._graph.compress(name))), ""])
            for name, label, others in zip(self._names, self._labels, aliases, strict=True)
        ]
        return np.array(texts, np.dtypes.StringDType())


class ListingIndex:
    """The statements of a list, to be found by the words of their labels or by a name."""

    def __init__(self, listing: Listing, graph: KnowledgeGraph) -> None:
        self.rows = listing.rows()
        self.statements = [Statement.from_entry(row) for row in self.rows]
        simplify = cache(lambda name, label: fold(f"{label} {graph.compress(name)}"))
        self._texts = [
            " ".join(
                simplify(row[key], row[f"{key}_label"]) for key in row if f"{key}_label" in row
            )
            for row in self.rows
        ]

    def search(self, query: str, group: str) -> list[int]:
        """Give the positions of the rows that match a query and lie in a group, if one is given."""
        words, name = words_of(query), query.strip().removeprefix("<").removesuffix(">")
        rows = zip(self.rows, self.statements, self._texts, strict=True)
        return [
            position
            for position, (row, statement, text) in enumerate(rows)
            if group in ("", row["group"])
            and (name in statement.names or all(word in text for word in words))
        ]
