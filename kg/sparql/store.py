"""The source and the results, loaded into an Oxigraph store."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyoxigraph as ox

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.parallel import cores, in_threads
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.namespaces import DEFAULT_BASE, RDF, RESULTS_GRAPH
from extensa.kg.quads import DEFAULT_GRAPH, Statements, distinct_rows
from extensa.kg.sparql.patterns import Scope, Star

#: RDF is loaded in batches of this many bytes for each triple in all, up to the second number. That
#: gives every thread some, whereas many small loads would take longer in all.
_BATCH_PER_TRIPLE, _MAX_BATCH = 4, 32 << 20
#: A loading thread takes up to half a gigabyte.
_MAX_THREADS = 4
#: What ends a statement of the results, and what separates two of its triples.
_END, _NEXT = " .\n", " ;"
#: The end of an IRI, which Turtle spells alike in full and after any prefix.
_TAIL = re.compile(r"[^/#:]*$")


@dataclass(frozen=True, eq=False)
class Contents:
    """What queries see.

    :param graph: the source.
    :param results: gives the results as Turtle: the prefixes, and then pieces of whole statements.
        If it is told which predicates are needed, it may leave others out.
    :param size: about how many triples there are in all.
    """

    graph: KnowledgeGraph
    results: Callable[[set[str] | None], Iterator[str]]
    size: int

    @property
    def base(self) -> str:
        """The IRI against which a query's relative IRIs are resolved."""
        return self.graph.options.base or DEFAULT_BASE

    def fill(self, store: ox.Store, *, named_graphs: bool) -> ox.Store:
        """Put the union of all graphs in a store's default graph.

        Oxigraph's own union would be slower, would override ``FROM``, and would count a triple
        once for each graph that holds it.

        :param named_graphs: whether to keep each named graph too, which triples the work.
        """
        source = self.graph.statements
        if not named_graphs:
            source = replace(source, quads=source.quads.copy())
            source.quads[:, 3] = DEFAULT_GRAPH
        self._load(
            store, source, self.results(None), ox.NamedNode(RESULTS_GRAPH) if named_graphs else None
        )
        store.bulk_extend(merged(store, list(store.named_graphs())))
        return store

    def part(self, scope: Scope, limit: int) -> ox.Store | None:
        """Load the triples that a query may read, unless they are more than a limit."""
        source = self.graph.statements
        if scope.any_triples is not None and scope.any_triples <= limit:
            # Oxigraph takes equal values, such as 1 and 01, for one, so it is given some to spare.
            store = self._temporary(source.quads[: 2 * scope.any_triples].copy(), [""])
            if len(store) >= scope.any_triples:
                return store
        matching = _matching_quads(source, scope)
        size, pieces = int(matching.sum()), self.results(scope.predicates)
        kept = [next(pieces)]
        for piece in pieces:
            kept.append(_matching_statements(piece, scope.stars))
            size += kept[-1].count(_END) + kept[-1].count(_NEXT)
            if size > limit:
                return None
        return self._temporary(source.quads[matching], kept)

    def overlap(self, graphs: Sequence[str]) -> bool:
        """Say whether a triple is in more than one of the source's graphs with these IRIs."""
        source = self.graph.statements
        triples = source.quads[np.isin(source.quads[:, 3], source.find(graphs)), :3]
        return len(distinct_rows(triples)) < len(triples)

    def _temporary(self, quads: Ints, results: list[str]) -> ox.Store:
        quads[:, 3] = DEFAULT_GRAPH
        source = replace(self.graph.statements, quads=quads)
        self._load(store := ox.Store(), source, iter(results), None)
        return store

    def _load(
        self,
        store: ox.Store,
        source: Statements,
        results: Iterator[str],
        target: ox.NamedNode | None,
    ) -> None:
        """Oxigraph is given bytes, since it refuses a literal of over 16 MB in a stream."""
        prefixes, size = next(results).encode(), min(_BATCH_PER_TRIPLE * self.size, _MAX_BATCH)

        def load(job: tuple[bytes, ox.RdfFormat, ox.NamedNode | None]) -> None:
            store.bulk_load(job[0], job[1], to_graph=job[2], lenient=True)

        turtle = _batches(map(str.encode, results), size)
        jobs = chain(
            ((prefixes + batch, ox.RdfFormat.TURTLE, target) for batch in turtle),
            ((batch, ox.RdfFormat.N_QUADS, None) for batch in _source_batches(source, size)),
        )
        list(in_threads(load, jobs, min(cores(), _MAX_THREADS)))


def merged(store: ox.Store, graphs: Iterable[ox.NamedNode | ox.BlankNode]) -> Iterator[ox.Quad]:
    """Give the triples of some named graphs as quads of the default graph."""
    for name in graphs:
        for quad in store.quads_for_pattern(None, None, None, name):
            yield ox.Quad(quad.subject, quad.predicate, quad.object)


def _matching_quads(source: Statements, scope: Scope) -> Bools:
    matching = np.zeros(len(source), bool)
    for pattern in {pattern for star in scope.stars for pattern in star}:
        tests = (
            np.isin(source.quads[:, position], source.find([iri]))
            for position, iri in enumerate(pattern)
            if iri
        )
        matching |= np.all([np.ones(len(source), bool), *tests], axis=0)
    return matching | _is_blank(source)[source.quads[:, 0]] if scope.describes else matching


def _is_blank(source: Statements) -> Bools:
    """Mark the terms that are blank nodes, or triples that may hold one."""
    return np.array([term.startswith(("_:", "<<")) for term in source.terms], bool)


def _matching_statements(turtle: str, stars: Sequence[Star]) -> str:
    """Drop each statement about an anonymous node that no star can match.

    Such a statement holds all the node's triples, so it must spell every IRI of a matching star.
    """
    statements = turtle.split(_END)[:-1]
    kept = {at for at, each in enumerate(statements) if not each.startswith(("[]", "\n[]"))}
    for star in (star for star in stars if star[0].subject is None):
        matching: Iterable[int] = range(len(statements))
        iris = {iri for pattern in star for iri in pattern if iri and iri != RDF + "type"}
        for tail in sorted((_TAIL.findall(iri)[0] for iri in iris), key=len, reverse=True):
            matching = [at for at in matching if tail in statements[at]]
        kept.update(matching)
    return "".join(statements[at] + _END for at in sorted(kept))


def _source_batches(source: Statements, size: int) -> Iterator[bytes]:
    """Write N-Quads, with all blank nodes in one batch, since each load renames its own."""
    together = _is_blank(source)[source.quads].any(axis=1)
    yield b"".join(replace(source, quads=source.quads[together]).nquads())
    yield from _batches(replace(source, quads=source.quads[~together]).nquads(), size)


def _batches(pieces: Iterable[bytes], size: int) -> Iterator[bytes]:
    batch = bytearray()
    for piece in pieces:
        batch += piece
        if len(batch) >= size:
            yield bytes(batch)
            batch.clear()
    yield bytes(batch)
