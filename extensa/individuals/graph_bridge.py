"""Conversions between individuals and graphs: hypernyms from one, and degrees into one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from extensa.embeddings.individuals.noun_model import NounModel
from extensa.embeddings.text.entity_clusters import EntityClusters, written
from extensa.kg._base.arrays import Floats
from extensa.kg._base.errors import InputError
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships
from extensa.kg.namespaces import DEFAULT_BASE, mint
from extensa.reasoning.induction.hierarchy import Hierarchy


def hypernyms(
    source: KnowledgeGraph | Hierarchy | Mapping[str, Iterable[str]] | None, nouns: NounModel
) -> dict[str, set[str]]:
    """Give the nouns directly above each noun. A class is matched by the head noun of its label."""
    if isinstance(source, KnowledgeGraph):
        pairs = [(source.label(sub), source.label(sup)) for sub, sup in source.subclass_axioms()]
    elif isinstance(source, Hierarchy):
        label = source.graph.label
        pairs = [(label(edge.subclass), label(edge.superclass)) for edge in source if edge.proposed]
    else:
        pairs = [
            (kind, parent)
            for kind, above in (source or {}).items()
            for parent in ([above] if isinstance(above, str) else above)
        ]
    parents = defaultdict(set)
    for lower, upper in pairs:
        parents[nouns.head(lower)].add(nouns.head(upper))
    return dict(parents)


def weighted_assertions(
    clusters: EntityClusters,
    names: Mapping[str, int],
    kinds: Sequence[str],
    degrees: Floats,
    source: KnowledgeGraph | None,
) -> tuple[KnowledgeGraph, Memberships]:
    """Make a graph of individuals and kinds, with each degree as a predicted membership.

    :param names: the individuals, with their positions among the clusters.
    :param degrees: individual × kind.
    :param source: the graph whose IRIs are kept, for the individuals and kinds that it has.
    """
    from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, URIRef

    entities = [_entity_iri(source, name, clusters.known[at]) for name, at in names.items()]
    classes = [_class_iri(source, kind) for kind in kinds]
    triples = Graph()
    for prefix, namespace in source.prefixes.items() if source else ():
        triples.bind(prefix, namespace)
    for iri, kind in dict(zip(classes, kinds, strict=True)).items():
        label = source.label(kind) if source and ":" in kind else kind
        triples.add((URIRef(iri), RDF.type, OWL.Class))
        triples.add((URIRef(iri), RDFS.label, Literal(label)))
    for iri, (name, at) in zip(entities, names.items(), strict=True):
        triples.add((URIRef(iri), RDF.type, OWL.NamedIndividual))
        triples.add((URIRef(iri), RDFS.label, Literal(name)))
        for form in set(map(written, clusters.forms[at])) - {name}:
            triples.add((URIRef(iri), SKOS.altLabel, Literal(form)))
    graph = KnowledgeGraph.from_rdflib(triples)

    # Two names may be one entity, and two kinds one class.
    rows, first_names = np.unique([graph.find_entity(iri) for iri in entities], return_index=True)
    columns, first_kinds = np.unique([graph.find_class(iri) for iri in classes], return_index=True)
    shape, kept = (len(graph.entities), len(graph.classes)), degrees[first_names][:, first_kinds]
    pairs = np.repeat(rows, len(columns)), np.tile(columns, len(rows))
    return graph, Memberships.from_degrees(shape, *pairs, kept.ravel())


def _entity_iri(graph: KnowledgeGraph | None, name: str, known: int) -> str:
    if graph and 0 <= known < len(graph.entities):
        return graph.iri(graph.entities[known])
    return mint(name, DEFAULT_BASE)


def _class_iri(graph: KnowledgeGraph | None, kind: str) -> str:
    if graph:
        with suppress(InputError):
            return graph.iri(graph.classes[graph.find_class(kind)])
    return mint(kind, DEFAULT_BASE)
