"""The verdicts on a schema, the axioms that it lacks, and the triples that break it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.columns import Columns
from extensa.kg._base.pairs import match_triples
from extensa.kg._base.table import Categorical, Table
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.quads import literal_parts
from extensa.kg.schema import Schema
from extensa.reasoning.schema.axioms import BOUNDS, SchemaAxiom, edited_schema
from extensa.reasoning.validation.comparison import Verdict

if TYPE_CHECKING:
    import pandas

#: In a violation, this stands for the property that gives an entity its class.
TYPE = -1
#: A triple is blamed from this probability that it breaks an axiom.
MIN_CERTAINTY = 0.5
#: Until the data tests it, a declared domain or range holds for this share of its members, which
#: counts as so many members.
PRIOR_TRUST, PRIOR_WEIGHT = 0.9, 2


class SchemaReason(IntEnum):
    """Why an axiom got its verdict. The numbers are stored, so new reasons go last."""

    INDUCED = 0
    OUTSIDE = 1
    FEW_MEMBERS = 2
    INCONCLUSIVE = 3
    INSIDE = 4
    ACCEPTED = 5

    def __str__(self) -> str:
        return _REASONS[self][1]


_REASONS = [
    (Verdict.NEW, "the data implies it, and the ontology does not"),
    (Verdict.UNSUPPORTED, "too many members speak against it"),
    (Verdict.UNTESTED, "too few members"),
    (Verdict.UNTESTED, "missing or wrong statements could explain the other members"),
    (Verdict.CONFIRMED, "its members bear it out"),
    (Verdict.CONFIRMED, "a curator accepted it"),
]
#: The verdict that follows from each reason.
SCHEMA_VERDICTS = np.array([verdict for verdict, _ in _REASONS], np.int8)


class SchemaFinding(NamedTuple):
    """A declared or proposed axiom, with its verdict: a row of ``schema.tsv``.

    :param degree: the share of its members that bear it out.
    :param evidence: how many members do.
    :param against: how many are counterexamples. The rest could be gaps in the graph.
    :param supporting: the labels of a few members that bear it out.
    :param opposing: those of a few that do not.
    :param also: those of further classes that hold for the same nodes, or for the required values.
    """

    kind: str
    subject: str
    object: str
    degree: float
    evidence: int
    verdict: str
    members: int
    against: int
    reason: str
    subject_label: str
    object_label: str
    supporting: str
    opposing: str
    also: str


class Violation(NamedTuple):
    """A triple that breaks an axiom: a row of ``violations.tsv``.

    :param object: a name, or a literal in N-Triples syntax.
    :param certainty: an estimate of the probability that this triple is at fault.
    :param verdict: that of the axiom. It is ``new`` if the ontology does not declare it.
    """

    subject: str
    relation: str
    object: str
    axiom: str
    certainty: float
    verdict: str
    subject_label: str
    relation_label: str
    object_label: str


@dataclass(frozen=True, eq=False)
class Violations(Columns):
    """The rows of :class:`Violation`, by index.

    :param triples: entity, property, and entity or ``node_count`` + literal. Where the property
        is :data:`TYPE`, the object is a class.
    :param axioms: the position of the axiom.
    """

    triples: Ints
    axioms: Ints
    certainty: Floats


@dataclass(frozen=True, eq=False)
class FurtherClasses(Columns):
    """Classes that hold in the place of a proposal's own, or for its required values.

    :param axioms: the position of the proposal, ascending.
    :param inside: how many of its members bear the class out.
    """

    axioms: Ints
    classes: Ints
    inside: Floats

    @classmethod
    def empty(cls) -> FurtherClasses:
        """Give no rows."""
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


@dataclass(frozen=True, eq=False, repr=False)
class SchemaComparison:
    """``kb.schema``: a verdict on each declared axiom, and the axioms worth proposing.

    Iterating gives the rows of ``schema.tsv``: by verdict, then by kind, most evidence first.

    :param members: per axiom, the size of its left-hand side.
    :param inside: how many of those lie in its right-hand side.
    :param outside: how many are counterexamples.
    :param reasons: its :class:`SchemaReason`.
    :param example_entities: axiom × (supporting, opposing) × a few entities, padded with -1.
    :param broken_by: :attr:`violations`, by index.
    :param rejected: the axioms that a curator rejected, which have no row.
    :param subclass_of: the subclass axioms that all this relies on.
    :param further: the classes of the column ``also``.
    """

    graph: KnowledgeGraph
    axioms: tuple[SchemaAxiom, ...]
    members: Floats
    inside: Floats
    outside: Floats
    reasons: Ints
    example_entities: Ints
    broken_by: Violations
    rejected: tuple[SchemaAxiom, ...]
    subclass_of: Ints
    further: FurtherClasses = field(default_factory=FurtherClasses.empty)

    def __len__(self) -> int:
        return len(self.axioms)

    def __iter__(self) -> Iterator[SchemaFinding]:
        return iter(self.to_table())

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.counts().items())
        return f"<Schema: {counts}; {len(self.broken_by.axioms):,} violations>"

    def _repr_html_(self) -> str:
        return self.to_table()._repr_html_()

    @property
    def verdicts(self) -> Ints:
        """The :class:`Verdict` of each axiom."""
        return SCHEMA_VERDICTS[self.reasons]

    @property
    def degree(self) -> Floats:
        """The inclusion of each axiom, or 0 if it has no members."""
        return self.inside / np.where(self.members > 0, self.members, 1)

    def counts(self) -> dict[Verdict, int]:
        """Count the axioms of each verdict."""
        return {each: int((self.verdicts == each).sum()) for each, _ in _REASONS}

    def to_table(self) -> Table[SchemaFinding]:
        """Give the rows of ``schema.tsv``."""
        names, labels = (
            [axiom.name(self.graph, labels=labels) for axiom in self.axioms]
            for labels in (False, True)
        )
        supporting, opposing = (
            ["; ".join(self.graph.entity_labels[e] for e in row if e >= 0) for row in side.tolist()]
            for side in self.example_entities.swapaxes(0, 1)
        )
        also = defaultdict(list)
        for row, class_ in zip(self.further.axioms, self.further.classes, strict=True):
            also[row].append(self.graph.class_labels[class_])
        return Table(
            SchemaFinding,
            kind=[name[0] for name in names],
            subject=[name[1] for name in names],
            object=[name[2] for name in names],
            degree=self.degree,
            evidence=np.rint(self.inside).astype(np.int64),
            verdict=Categorical([str(verdict) for verdict in Verdict], self.verdicts),
            members=np.rint(self.members).astype(np.int64),
            against=np.rint(self.outside).astype(np.int64),
            reason=Categorical([str(reason) for reason in SchemaReason], self.reasons),
            subject_label=[label[1] for label in labels],
            object_label=[label[2] for label in labels],
            supporting=supporting,
            opposing=opposing,
            also=["; ".join(also[row]) for row in range(len(self))],
        ).hiding("reason", "supporting", "opposing", "also")

    def to_pandas(self) -> pandas.DataFrame:
        """Give the rows as a data frame. This needs the ``pandas`` extra."""
        return self.to_table().to_pandas()

    @property
    def violations(self) -> Table[Violation]:
        """The triples that break an axiom which is not doubted, most certain first."""
        graph, found = self.graph, self.broken_by
        subjects, properties, _ = found.triples.T
        objects = [self._object(*row[1:]) for row in found.triples.tolist()]
        texts = {row: self.axioms[row].compact(graph) for row in set(found.axioms.tolist())}
        return Table(
            Violation,
            subject=Categorical(graph.entities, subjects),
            relation=Categorical([*graph.properties, graph.type_properties[0]], properties),
            object=[name for name, _ in objects],
            axiom=[texts[row] for row in found.axioms.tolist()],
            certainty=found.certainty,
            verdict=Categorical([str(each) for each in Verdict], self.verdicts[found.axioms]),
            subject_label=Categorical(graph.entity_labels, subjects),
            relation_label=Categorical([*graph.property_labels, "type"], properties),
            object_label=[label for _, label in objects],
        )

    def having(self, *reasons: SchemaReason) -> list[int]:
        """Give the rows with some reasons."""
        return [*np.flatnonzero(np.isin(self.reasons, reasons)).tolist()]

    def sound_schema(self) -> Schema:
        """Give the graph's schema, less what is doubted or rejected, and with what was accepted."""
        added = self.having(SchemaReason.ACCEPTED)
        removed = {self.axioms[row] for row in self.having(SchemaReason.OUTSIDE)}
        more = {self.axioms[row] for row in added}
        return edited_schema(self.graph.schema, more, removed | set(self.rejected))

    def bound_probabilities(self) -> tuple[Floats, Floats]:
        """Give the probability that a member lies in each domain and range of :meth:`sound_schema`.

        It is the share of members that are no counterexamples, smoothed towards the prior.
        """
        holding = self.members - self.outside + PRIOR_WEIGHT * PRIOR_TRUST
        shares = dict(zip(self.axioms, holding / (self.members + PRIOR_WEIGHT), strict=True))
        schema = self.sound_schema()
        domains, ranges = (
            np.array([shares[SchemaAxiom.of(kind, *row)] for row in rows.tolist()])
            for kind, rows in zip(BOUNDS, (schema.domains, schema.ranges), strict=True)
        )
        return domains, ranges

    def blamed_triples(self) -> Bools:
        """Flag those of ``Facts.triples()`` that are blamed, and so entail nothing."""
        found = self.broken_by
        is_declared = self.reasons[found.axioms] != SchemaReason.INDUCED
        blamed = found[is_declared | (found.certainty >= MIN_CERTAINTY)]
        return match_triples(self.graph.facts.triples(), blamed.triples) >= 0

    def blamed_links(self) -> Bools:
        """The same for its links alone."""
        return self.blamed_triples()[: len(self.graph.links)]

    def _object(self, property_: int, index: int) -> tuple[str, str]:
        graph = self.graph
        if property_ == TYPE:
            return graph.classes[index], graph.class_labels[index]
        if index < len(graph.entities):
            return graph.entities[index], graph.entity_labels[index]
        literal = graph.facts.literals[index - graph.facts.node_count]
        return literal, literal_parts(literal)[0]
