"""What the members of each class are like.

A class's *profile* gives the share of its members that have each feature. There is one for each
*view*: their roles (the relations that they have or are the object of), their neighbours, their
neighbours' types, their other types, and the words of their names and descriptions.

Profiles are dense and of bounded width, by feature hashing (Weinberger et al. 2009), so that the
profile of a whole subtree is one matrix product and a comparison one inner product.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.sparse import csr_array, hstack

from extensa.embeddings.vectors.embedder import words_of
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import rank_in_group
from extensa.kg._base.sparse import idf, indicator, rows_of, unit_rows
from extensa.reasoning.scoring.extensions import first_twins, log_count, without_twins
from extensa.reasoning.scoring.lexical.phrases import TEXT_LIMIT
from extensa.reasoning.scoring.neighbors import nearest_vectors, row_products, row_shares

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph

#: A profile is drawn from at most this many members, which puts a share within about 0.03.
SAMPLE = 200
#: The columns of a profile. Hashing adds noise of about 1 / √WIDTH to a cosine.
WIDTH = 192
#: The views that describe the links of the members.
LINK_VIEWS = ("roles", "neighbors", "neighbor_types")


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each class that has members.

    :param views: by view, the hashed tf-idf of the shares.
    :param role_rates: the plain shares of the commonest roles.
    :param role_counts: how often its members have any role.
    :param neighbors: class × class, the cosines to the most similar classes over all views.
    """

    views: dict[str, Floats]
    role_rates: Floats
    role_counts: Floats
    neighbors: Sparse

    @classmethod
    def from_graph(cls, graph: KnowledgeGraph) -> Self:
        """Describe a sample of each class's asserted members."""
        facts, views = graph.facts, {}
        sampled, members = _sample_members(facts.types)
        for view, rows in _member_features(graph, sampled):
            shares = members @ rows
            views[view] = hashed(shares, idf(rows))
            if view == "roles":
                rates = shares
        joined = unit_rows(np.hstack([unit_rows(each) for each in views.values()]))
        # A random projection, so that the search costs the same however many views are filled.
        folding = np.random.default_rng(0).normal(size=(joined.shape[1], WIDTH)).astype(np.float32)
        joined = unit_rows(joined @ folding) if joined.shape[1] > WIDTH else joined
        return cls(
            views,
            rates[:, _by_mass(rates)[:WIDTH]].toarray().astype(np.float32),
            np.asarray(rates.sum(axis=1) * facts.types.sum(axis=0), float),
            nearest_vectors(joined, facts.types.sum(axis=0)),
        )

    def features(self, lower: Ints, upper: Ints) -> dict[str, Floats]:
        """Compare the classes' own members, which a subtree that holds both would not set apart.

        A class's *uniformity* is the share of its members that have one of their roles, on average.
        It is low for a general class, whose members are of many kinds.
        """
        rates, known = self.role_rates, np.maximum(lower, upper) < len(self.role_rates)
        totals = rates.sum(axis=1)
        uniformity = np.r_[np.einsum("ij,ij->i", rates, rates) / (totals + 1e-6), 0]
        features = {
            "graph_has_roles": np.full(len(lower), np.count_nonzero(totals) / max(len(totals), 1)),
            "subclass_uniformity": uniformity.take(lower, mode="clip"),
            "superclass_uniformity": uniformity.take(upper, mode="clip"),
            "superclass_own_roles": log_count(np.r_[self.role_counts, 0].take(upper, mode="clip")),
        }
        for view, rows in self._unit_views.items():
            cosines = features[f"own_{view}_cosine"] = np.zeros(len(lower))
            cosines[known] = row_products(rows, lower[known], rows, upper[known])
        return features

    @cached_property
    def _unit_views(self) -> dict[str, Floats]:
        return {view: unit_rows(self.views[view]) for view in LINK_VIEWS}


def _sample_members(types: Sparse) -> tuple[Ints, Sparse]:
    """Give an evenly spaced sample of each class, and a matrix that averages over it."""
    classes, entities = types.T.tocsr().nonzero()
    chosen = rank_in_group(classes) * SAMPLE % np.bincount(classes)[classes] < SAMPLE
    sampled, columns = np.unique(entities[chosen], return_inverse=True)
    return sampled, row_shares(indicator(classes[chosen], columns, (types.shape[1], len(sampled))))


def _member_features(graph: KnowledgeGraph, sampled: Ints) -> Iterator[tuple[str, Sparse]]:
    """Yield each view as an entity × feature matrix, one at a time, since they may be large."""
    facts, count = graph.facts, len(graph.entities)
    subjects, relations, objects = facts.links.T
    shape = count, len(facts.relations)
    roles = (indicator(ends, relations, shape)[sampled] for ends in (subjects, objects))
    yield "roles", hstack([*roles, facts.attributes[sampled]], format="csr")
    targets, sources = (
        indicator(*ends, (count, count))[sampled]
        for ends in ((subjects, objects), (objects, subjects))
    )
    yield "neighbors", (targets + sources).sign()
    types = without_twins(facts.types, first_twins(facts.types))
    yield "neighbor_types", hstack([(x @ types).sign() for x in (targets, sources)], format="csr")
    yield "types", types[sampled]
    yield "words", _words(graph, sampled)


def _words(graph: KnowledgeGraph, entities: Ints) -> Sparse:
    """Mark the words of entities' names and descriptions, less numbers and codes."""
    names, descriptions = graph.entity_labels, graph.facts.descriptions
    vocabulary: dict[str, int] = {}
    texts = (f"{names[entity]} {descriptions[entity]}"[:TEXT_LIMIT] for entity in entities.tolist())
    rows = [
        [vocabulary.setdefault(w, len(vocabulary)) for w in words_of(text.lower()) if w.isalpha()]
        for text in texts
    ]
    return rows_of(rows, len(vocabulary))


def _by_mass(shares: Sparse) -> Ints:
    """List the features that two classes or more have, the most widespread first."""
    shared = np.flatnonzero(np.bincount(shares.indices, minlength=shares.shape[1]) > 1)
    return shared[np.argsort(-shares.sum(axis=0)[shared], kind="stable")]


def hashed(shares: Sparse, weights: Floats) -> Floats:
    """Fold √share × idf into ``WIDTH`` columns, with random signs so that collisions cancel.

    The features are dealt out in turn, so the most widespread ones never collide with each other.
    """
    features = _by_mass(shares)
    signs = np.random.default_rng(0).choice([-1, 1], len(features))
    places = features, np.arange(len(features)) % WIDTH
    shape = shares.shape[1], min(len(features), WIDTH)
    folding = csr_array((signs * np.sqrt(weights[features]), places), shape)
    return np.asarray((shares.sqrt() @ folding).astype(np.float32).toarray())
