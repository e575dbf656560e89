"""Results written back as weighted assertions, in Turtle.

Each one is a node of its own that names what it is about, so that no prediction is ever a
plain triple. Every subject has a type in the ``xt:`` namespace, by which readers know it.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.parallel import split
from extensa.kg._base.table import decimals
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships, Status
from extensa.kg.namespaces import PROV, RDF, RESULTS_GRAPH, XT

#: An axiom's kind, such as ``Subclass``, and its subject's name or, for a ``Definition``, its text.
Via: TypeAlias = tuple[str, str]

_CHUNK = 50_000
_STATUSES = np.array([f" ; xt:status xt:{each.name.title()}" for each in Status], object)
# Less than Turtle allows, so that every parser reads them alike.
_PREFIX = re.compile(r"([A-Za-z]\w*)?", re.ASCII)
_PREFIXED = re.compile(r"(.*[/#:])(\w(?:[\w.-]*\w)?)", re.ASCII)


class Inclusion(NamedTuple):
    """A pair of classes by name, with its measures, and a verdict or an empty string."""

    subclass: str
    superclass: str
    degree: float
    converse: float
    evidence: int
    probability: float | None
    verdict: str


class TurtleWriter:
    """Writes the results for one graph, as pieces of one document that starts with the header."""

    def __init__(self, graph: KnowledgeGraph, prefixes: dict[str, str] | None = None) -> None:
        self._graph = graph
        own = {"xt": XT} | (prefixes or {"prov": PROV})
        theirs = sorted(item for item in graph.prefixes.items() if _PREFIX.fullmatch(item[0]))
        self._prefixes = {iri: prefix for prefix, iri in theirs if prefix not in own}
        self._prefixes |= {iri: prefix for prefix, iri in own.items()}

    def header(self) -> str:
        """Declare the prefixes."""
        lines = sorted(f"@prefix {prefix}: <{iri}> .\n" for iri, prefix in self._prefixes.items())
        return "".join(lines) + "\n"

    def provenance(
        self, *, version: str, model: str, seed: int, sources: Sequence[tuple[str, str]]
    ) -> str:
        """Say in PROV-O which run made the results, from which names and SHA-256 checksums."""
        used = "".join(
            f" ;\n    prov:used [ a xt:Source, prov:Entity ; xt:name {string(name)} ;\n"
            f"      xt:sha256 {string(sha256)} ]"
            for name, sha256 in sources
        )
        return (
            f"<{RESULTS_GRAPH}> a xt:Result, prov:Entity ;\n"
            f"  prov:wasGeneratedBy [ a xt:Run, prov:Activity ; xt:version {string(version)} ;\n"
            f"    xt:model {string(model)} ; xt:seed {seed}{used} ] .\n\n"
        )

    def inclusions(self, rows: Sequence[Inclusion]) -> str:
        """Write an ``xt:Inclusion`` for each pair of classes."""
        return "".join(
            f"[] a xt:Inclusion ; xt:subclass {self.term(lower)} ; "
            f"xt:superclass {self.term(upper)} ; xt:degree {degree:.4f} ; "
            f"xt:converse {converse:.4f} ; xt:evidence {evidence}"
            + (f" ; xt:probability {probability:.4f}" if probability is not None else "")
            + (f" ; xt:verdict xt:{verdict.title()} .\n" if verdict else " .\n")
            for lower, upper, degree, converse, evidence, probability, verdict in rows
        )

    def memberships(
        self, rows: Memberships, axioms: Ints, vias: Sequence[Via], predicates: set[str] | None
    ) -> Iterator[str]:
        """Write an ``xt:Membership`` for each row, many lines at a time.

        :param axioms: for each row, its position in ``vias``, or -1 unless it is entailed.
        :param predicates: those to write, if not all. The entity and the axiom always are.
        """

        def needed(predicate: str) -> bool:
            return predicates is None or predicate in predicates

        node = "[] a xt:Membership ;" if needed(RDF + "type") else "[]"
        entities = map(self.term, self._graph.entities)
        starts = np.array([f"{node} xt:entity {entity}" for entity in entities], object)
        classes = np.array([f" ; xt:class {self.term(c)}" for c in self._graph.classes], object)
        endings = np.array([*map(self._via, vias), " .\n"], object)
        for chunk in split(len(rows), _CHUNK):
            part = rows[chunk]
            properties: dict[str, list[Iterable[str]]] = {
                "class": [classes[part.classes].tolist()],
                "degree": [repeat(" ; xt:degree "), decimals(part.degree)],
                "support": [repeat(" ; xt:support "), decimals(part.support)],
                "status": [_STATUSES[part.status].tolist()],
            }
            middle = (each for name in properties if needed(XT + name) for each in properties[name])
            columns = starts[part.entities].tolist(), *middle, endings[axioms[chunk]].tolist()
            yield "".join(map("".join, zip(*columns, strict=False)))

    def links(self, triples: Ints, degree: Floats, support: Floats, status: Ints) -> Iterator[str]:
        """Write an ``xt:Link`` for each row of subject, relation and object."""
        entities, relations = self._graph.entities, [*map(self.term, self._graph.relations)]
        entity = cache(lambda index: self.term(entities[index]))
        for part in split(len(triples), _CHUNK):
            columns = decimals(degree[part]), decimals(support[part]), _STATUSES[status[part]]
            yield "".join(
                f"[] a xt:Link ; xt:subject {entity(s)} ; xt:relation {relations[r]} ; "
                f"xt:object {entity(o)} ; xt:degree {share} ; xt:support {backing}{ending} .\n"
                for (s, r, o), share, backing, ending in zip(
                    triples[part].tolist(), *columns, strict=True
                )
            )

    def _via(self, via: Via) -> str:
        kind, subject = via
        term = string(subject) if kind == "Definition" else self.term(subject)
        return f" ; xt:via{kind} {term} .\n"

    def term(self, name: str) -> str:
        """Write a name, with a prefix if it has one."""
        iri = self._graph.iri(name)
        match = _PREFIXED.fullmatch(iri)
        if match and match[1] in self._prefixes:
            return f"{self._prefixes[match[1]]}:{match[2]}"
        return f"<{iri}>"


def string(text: str) -> str:
    """Write a plain literal."""
    return json.dumps(text, ensure_ascii=False)
