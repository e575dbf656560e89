"""An individual beside its kind: the vectors, tests and contexts of Herbelot's talk."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from extensa.embeddings.individuals.measures import Measures, strongest
from extensa.kg._base.arrays import Floats
from extensa.kg._base.table import Table


class TestRow(NamedTuple):
    """Instantiation and individuality of one vector.

    ``first`` is the one of its 50 nearest nouns with the highest ``invcl``, and ``kind_rank`` is
    the kind's place in that order, if it is among them.
    """

    name: str
    kind: str
    vector: str
    first: str
    invcl: float
    kind_rank: int | None
    coherence: float
    kind_coherence: float


class ContextRow(NamedTuple):
    """The contexts that have one rank in each vector."""

    name: str
    kind: str
    rank: int
    plain: str
    contextualised: str
    of_kind: str


@dataclass(frozen=True, eq=False, repr=False)
class IndividualVectors:
    """The vectors of an individual and of its kind, over the contexts of the background.

    The contextualised vector passes its tests whatever the kind, since it is made from the kind's.
    They show that the construction works, and are no evidence that the individual is of that kind.
    """

    name: str
    kind: str
    plain: Floats
    contextualised: Floats
    of_kind: Floats
    measures: Measures

    def __repr__(self) -> str:
        return f"<IndividualVectors of {self.name} as {self.kind}>"

    def tests(self) -> Table[TestRow]:
        """Test the plain and the contextualised vector for instantiation and individuality."""
        rows = []
        for label, vector in ("plain", self.plain), ("contextualised", self.contextualised):
            scores = self.measures.instantiation(vector, [self.kind])
            first, best = next(iter(scores.items()), ("", 0.0))
            rank = list(scores).index(self.kind) + 1 if self.kind in scores else None
            figures = best, self.measures.coherence(vector), self.measures.coherence(self.of_kind)
            invcl, own, kind = (round(figure, 4) for figure in figures)
            rows.append(TestRow(self.name, self.kind, label, first, invcl, rank, own, kind))
        return Table.from_rows(TestRow, rows)

    def contexts(self, top: int = 10) -> Table[ContextRow]:
        """List the individual's strongest contexts beside its kind's."""
        words = self.measures.space.contexts
        columns = (
            [words[context] for context in strongest(vector, top)]
            for vector in (self.plain, self.contextualised, self.of_kind)
        )
        ranked = enumerate(zip_longest(*columns, fillvalue=""), 1)
        rows = (ContextRow(self.name, self.kind, rank, *row) for rank, row in ranked)
        return Table.from_rows(ContextRow, rows)
