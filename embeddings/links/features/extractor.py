"""Candidate links, and the features by which the network scores them.

Most features are an entry of a product of sparse entity × entity matrices, such as ``W A``, where
``A`` holds a relation's links and ``W`` the ridge weights. A query for objects reads a row of the
product, and a query for subjects a column, so a link has the same features from either end.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add, matmul
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from extensa.embeddings.links.features.adjacency import Adjacency, Factor
from extensa.embeddings.links.features.bilinear import BilinearScores
from extensa.embeddings.links.features.entity_text import EntityText
from extensa.embeddings.links.features.rules import PathRules, constant_rules
from extensa.embeddings.links.features.similarity import Similarity
from extensa.embeddings.models.default.features.association_rules import symlog
from extensa.embeddings.models.default.features.pairs import Examples
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import falling_keys, rank_in_group
from extensa.kg._base.parallel import split
from extensa.kg._base.sparse import holds, idf, indicator, weighted

#: Scores are spread by ``symlog`` from this size up, and counts from 1.
_SCORE_SCALE = 0.02
#: Where votes are multiplied by votes, only those above this are kept: about twenty an entity.
_STRONG_VOTE = 0.012
#: An entity starts rules from this many of its features, the rarest.
_RULE_FEATURES = 128
#: A common neighbour with more links than this says nothing about a pair.
_HUB_DEGREE = 600
#: Every query has this many of its role's most frequent answers as candidates, weighted so.
_POPULAR, _POPULARITY_WEIGHT = 30, 0.1
#: A candidate that is unlike the entities with its role keeps this share of its score.
_UNLIKELY_ROLE = 0.1
#: The products that nominate links among all pairs of entities.
_NOMINATING = ("subject_ridge", "object_ridge", "one_link", "path_best")
#: How many queries are multiplied out at a time.
_CHUNK = 1000


class Product(NamedTuple):
    """A feature that is an entry of ``(F₁ F₂ …)^(1/p)``.

    With confidences raised to ``p``, this is their p-norm, which for a large ``p`` is nearly the
    best rule's confidence.

    :param weight: what it counts for in choosing candidates.
    :param norm: ``p``.
    :param growth: the power of the graph's density in which it grows.
    """

    factors: tuple[Factor, ...]
    weight: float = 0
    norm: int = 1
    growth: int = 1

    def rows(self, entities: Ints, *, inverse: bool = False) -> Sparse:
        """Give some rows of the product, or of its transpose."""
        factors = [factor.transposed for factor in self.factors[::-1]] if inverse else self.factors
        first, *rest = (factor.matrix for factor in factors)
        product: Sparse = reduce(matmul, rest, first[entities])
        if self.norm > 1:
            product.data **= 1 / self.norm
        return product


@dataclass(frozen=True, eq=False)
class LinkFeatures(Examples):
    """Candidate links with their features. The class of each is its relation."""

    subjects: Ints
    objects: Ints

    @property
    def triples(self) -> Ints:
        """Rows of subject, relation and object."""
        return np.column_stack([self.subjects, self.classes, self.objects])


class LinkExtractor:
    """What the features of all relations share.

    :param density: the share of the graph's links that the adjacency has. Scores are scaled up to
        what they would be with all, so that a network trained on folds is calibrated on the whole.
    """

    def __init__(
        self,
        adjacency: Adjacency,
        similarity: Similarity,
        types: Sparse,
        text: EntityText,
        density: float = 1,
    ) -> None:
        self.density, self.embedding = density, similarity.embedding.astype(np.float32)
        self.adjacency, self.similarity = adjacency, similarity
        self.path_rules = PathRules(adjacency)
        self.ridge, self.knn = Factor(similarity.ridge.matrix()), Factor(similarity.knn.matrix())
        self.nearest = Factor(similarity.knn.matrix(_STRONG_VOTE))
        features = hstack([adjacency.shared_slots(), types, text.words], "csr")
        self.rule_features = Factor(_rarest(csr_array(features)))
        degrees, neighbours = adjacency.degrees, adjacency.neighbours
        adamic_adar = diags_array((degrees <= _HUB_DEGREE) / np.log(degrees + 2, dtype=np.float32))
        #: The features that are the same for every relation: inner products of a subject's row of
        #: the first matrix and an object's row of the second.
        self.inner_products: dict[str, tuple[Sparse, Sparse]] = {
            "common_neighbours": (csr_array(neighbours @ adamic_adar / density**2), neighbours),
            "subject_names_object": (text.tokens, text.names),
            "object_names_subject": (text.names, text.tokens),
        }


class RelationFeatures:
    """The candidates and features of one relation's links."""

    def __init__(self, extractor: LinkExtractor, relation: int) -> None:
        adjacency, ridge, knn = extractor.adjacency, extractor.ridge, extractor.knn
        self.extractor, self.relation = extractor, relation
        self.links = links = Factor(adjacency.matrix(2 * relation))
        fillers, features, nearest = adjacency.fillers, extractor.rule_features, extractor.nearest
        one_link = extractor.path_rules.one_link(relation, links.matrix)
        paths = extractor.path_rules.two_links(links.matrix)
        to_objects = constant_rules(features, links.matrix)
        to_subjects = constant_rules(features, links.transposed.matrix).transposed
        self.products = {
            "subject_ridge": Product((ridge, links), 1),
            "object_ridge": Product((links, ridge.transposed), 1),
            "subject_knn": Product((knn, links), 1),
            "object_knn": Product((links, knn.transposed), 1),
            "both_knn": Product((nearest, links, nearest.transposed), 1),
            "one_link": Product((one_link, fillers), 1),
            "path_sum": Product((fillers.transposed, paths, fillers), growth=2),
            "path_best": Product((fillers.transposed, paths.power(4), fillers), 1, 4),
            "subject_rule_sum": Product((features, to_objects.power(2)), 0, 2),
            "subject_rule_best": Product((features, to_objects.power(8)), 0.3, 8),
            "object_rule_sum": Product((to_subjects.power(2), features.transposed), 0, 2),
            "object_rule_best": Product((to_subjects.power(8), features.transposed), 0.3, 8),
            "linked": Product((Factor(adjacency.neighbours),), growth=0),
        }
        self.bilinear = BilinearScores(extractor.embedding, links)
        # An entity that lacks many of its implied links, such as inverses, is likely to lack more.
        implied = one_link.matrix @ fillers.matrix
        implied.data = implied.data.clip(max=1)
        unmet = implied - implied.multiply(links.matrix)
        #: What is known of each entity as a subject, and as an object.
        self.ends: list[dict[str, Floats]] = [
            _role_features(extractor, np.diff(side.matrix.indptr))
            | {"implied": np.asarray(implied.sum(axis)), "unmet": np.asarray(unmet.sum(axis))}
            for side, axis in ((links, 1), (links.transposed, 0))
        ]

    def likely_pairs(self, least: float) -> tuple[Ints, Ints]:
        """Find the absent links to which the cheapest products give a score of ``least``."""
        subjects, found = np.arange(self.extractor.adjacency.entities), []
        subject_factors, object_factors = map(_plausibility, self.ends)
        for chunk in split(len(subjects), _CHUNK * 10):
            asked = subjects[chunk]
            total = _add([self.products[name].rows(asked) for name in _NOMINATING]).tocoo()
            rows, objects = asked[total.row], total.col
            likely = total.data * subject_factors[rows] * object_factors[objects] >= least
            found.append(np.stack([rows[likely], objects[likely]]))
        pairs = np.concatenate(found, axis=1)
        subjects, objects = pairs[:, ~holds(self.links.matrix, *pairs)]
        return subjects, objects

    def of_pairs(self, subjects: Ints, objects: Ints) -> LinkFeatures:
        """Give the features of one or more pairs, in order."""
        # The end with fewer distinct entities needs fewer rows of each product.
        inverse = len(np.unique(objects)) < len(np.unique(subjects))
        askers, answers = (objects, subjects) if inverse else (subjects, objects)
        asked, queries = np.unique(askers, return_inverse=True)
        parts, order = [], np.argsort(queries, kind="stable")
        for chunk, batch in self.queries(asked, inverse=inverse):
            rows = order[slice(*np.searchsorted(queries[order], [chunk.start, chunk.stop]))]
            parts.append(batch.features(queries[rows] - chunk.start, answers[rows]))
        return LinkFeatures.concatenate(parts)[np.argsort(order)]

    def queries(self, entities: Ints, *, inverse: bool) -> Iterator[tuple[slice, LinkQueries]]:
        """Ask for the objects of some entities, or with ``inverse`` their subjects, by chunks."""
        for chunk in split(len(entities), _CHUNK):
            yield chunk, LinkQueries(self, entities[chunk], inverse)


class LinkQueries:
    """Some entities' rows of every product. A *query* is a position among those entities."""

    def __init__(self, relation: RelationFeatures, asked: Ints, inverse: bool) -> None:
        self._relation, self._asked, self._inverse = relation, asked, inverse
        self._rows = {name: x.rows(asked, inverse=inverse) for name, x in relation.products.items()}

    def candidates(self, top: int) -> tuple[Ints, Ints]:
        """Give the queries, ascending, and their ``top`` absent answers by candidate score."""
        relation, asked = self._relation, self._asked
        known = (relation.links.transposed if self._inverse else relation.links).matrix[asked]
        own, other = relation.ends[::-1] if self._inverse else relation.ends
        scores = [self._rows[name] * x.weight for name, x in relation.products.items() if x.weight]
        total = _add([*scores, _popular(other["links"], own["links"], len(asked))])
        total.data *= _plausibility(other)[total.indices]
        return _best_in_rows(total - total.multiply(known), top)

    def features(self, queries: Ints, answers: Ints) -> LinkFeatures:
        """Look up the features of some answers."""
        relation, asked, extractor = self._relation, self._asked, self._relation.extractor
        wanted = indicator(queries, answers, (len(asked), extractor.adjacency.entities))
        scores = {name: _entries(x, wanted, queries, answers) for name, x in self._rows.items()}
        for name, product in relation.products.items():
            scores[name] /= extractor.density**product.growth
        distinct, places = np.unique(answers, return_inverse=True)
        wanted = indicator(queries, places, (len(asked), len(distinct)))
        for name, sides in extractor.inner_products.items():
            first, second = sides[::-1] if self._inverse else sides
            products = first[asked] @ second[distinct].T
            scores[name] = _entries(products, wanted, queries, places)
        ends = (answers, asked[queries]) if self._inverse else (asked[queries], answers)
        scores["same_entity"] = (ends[0] == ends[1]) * np.float32(1)
        columns = {name: symlog(values, _SCORE_SCALE) for name, values in scores.items()}
        columns |= relation.bilinear.of_pairs(*ends)
        total = np.asarray(sum(scores[name] * x.weight for name, x in relation.products.items()))
        for end, entities, features in zip(("subject", "object"), ends, relation.ends, strict=True):
            total *= _plausibility(features)[entities]
            for name, values in features.items():
                scale = 1 if name in ("links", "degree", "implied", "unmet") else _SCORE_SCALE
                columns[f"{end}_{name}"] = symlog(values[entities], scale)
        columns["candidate_score"] = symlog(total, _SCORE_SCALE)
        return LinkFeatures(
            classes=np.full(len(queries), relation.relation, np.int32),
            candidate_score=np.clip(total, 0, 1, dtype=np.float32),
            asserted=np.zeros(len(queries), bool),
            values=np.column_stack(list(columns.values())).astype(np.float16),
            names=tuple(columns),
            subjects=ends[0].astype(np.int32),
            objects=ends[1].astype(np.int32),
        )


def _role_features(extractor: LinkExtractor, counts: Ints) -> dict[str, Floats]:
    """Describe each entity as one end of a relation, given how many such links each has.

    These let the network allow for an entity that has no such link at all, or all of them already.
    """
    holders = np.flatnonzero(counts)
    ridge, knn = (x.transposed.matrix[holders] for x in (extractor.ridge, extractor.knn))
    scores = {
        "degree": extractor.adjacency.degrees,
        "role_ridge": ridge.sum(axis=0),
        "role_knn": knn.sum(axis=0),
        "links_knn": counts[holders].astype(np.float32) @ knn,
    }
    scaled = {name: values / extractor.density for name, values in scores.items()}
    return {name: x.astype(np.float32) for name, x in ({"links": counts} | scaled).items()}


def _plausibility(end: dict[str, Floats]) -> Floats:
    """Give how likely each entity is to have the role at all."""
    return np.asarray(_UNLIKELY_ROLE + np.clip(end["role_ridge"] + end["links"], 0, 1))


def _popular(counts: Floats, askers: Floats, rows: int) -> Sparse:
    """Give every row the most frequent answers, by the share of the askers that have each."""
    used = np.flatnonzero(counts)
    best = used[np.argsort(-counts[used], kind="stable")[:_POPULAR]]
    shares = _POPULARITY_WEIGHT * counts[best] / max(int(np.count_nonzero(askers)), 1)
    return weighted(np.zeros_like(best), best, shares, (1, len(counts)))[np.zeros(rows, np.int32)]


def _add(matrices: list[Sparse]) -> Sparse:
    """Add matrices, the smallest first, which copies the fewest entries."""
    return reduce(add, sorted(matrices, key=lambda x: x.nnz))


def _best_in_rows(matrix: Sparse, top: int) -> tuple[Ints, Ints]:
    """Give the rows, ascending, and the columns of each row's largest positive entries."""
    entries = matrix.tocoo()
    positive = np.flatnonzero(entries.data > 0)
    order = positive[np.argsort(falling_keys(entries.row[positive], entries.data[positive]))]
    best = order[rank_in_group(entries.row[order]) < top]
    return entries.row[best], entries.col[best]


def _entries(matrix: Sparse, wanted: Sparse, rows: Ints, columns: Ints) -> Floats:
    """Look up the places of ``wanted``. Masking first keeps the rows short."""
    return np.asarray(matrix.multiply(wanted)[rows, columns] if len(rows) else (), np.float32)


def _rarest(features: Sparse) -> Sparse:
    """Keep each entity's rarest features, which bounds the cost of a hub."""
    rarity = features.copy()
    rarity.data = idf(features)[features.indices] + 1
    return indicator(*_best_in_rows(rarity, _RULE_FEATURES), features.shape)
