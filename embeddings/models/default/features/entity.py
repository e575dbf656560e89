"""What is known of each entity, as rows of sparse features."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import hstack

from extensa.embeddings.models.base import NewEntity, Vectors
from extensa.embeddings.models.default.features.trees import tree_scores
from extensa.embeddings.models.default.patterns.conditions import OBJECT, SUBJECT, VALUE, link_ends
from extensa.embeddings.models.default.patterns.table import Patterns
from extensa.embeddings.models.default.patterns.words import (
    char_ngrams,
    identifier_words,
    word_features,
)
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.sparse import Matrix, indicator, places_in, rows_of, unit_rows
from extensa.kg.facts import Facts
from extensa.kg.namespaces import local_words


class FeatureGroup(NamedTuple):
    """How the model uses one field of :class:`EntityFeatures`.

    :param source: what it comes from. Training masks the groups of one source together.
    :param rules: whether association rules start from it.
    :param kernel_weight: the weight of its tf-idf cosine in the similarity of two entities.
    :param dense: whether it holds vectors.
    """

    source: Literal["types", "links", "text", "name"]
    rules: bool = False
    kernel_weight: float = 0
    dense: bool = False


FEATURE_GROUPS = {
    "types": FeatureGroup("types", rules=True),
    "roles": FeatureGroup("links", rules=True, kernel_weight=0.3),
    "links": FeatureGroup("links", rules=True, kernel_weight=0.2),
    "neighbours": FeatureGroup("links", kernel_weight=0.25),
    "values": FeatureGroup("links", rules=True, kernel_weight=0.3),
    "paths": FeatureGroup("links", rules=True),
    "trees": FeatureGroup("links"),
    "words": FeatureGroup("text", rules=True, kernel_weight=0.25),
    "char_ngrams": FeatureGroup("name"),
    "texts": FeatureGroup("text", dense=True),
    "mentions": FeatureGroup("links", dense=True),
}
RULE_GROUPS = tuple(name for name, group in FEATURE_GROUPS.items() if group.rules)


@dataclass(frozen=True, eq=False)
class EntityFeatures:
    """One row per entity. The sparse parts hold ones, except ``trees``.

    :param types: its classes.
    :param roles: the relations that it is the subject or object of, or has a value for.
    :param links: pairs of role and neighbour.
    :param neighbours: the other entities that it is linked to.
    :param values: the patterns of its literals and blank nodes, and then the bins of its numbers.
    :param paths: the patterns at the end of its paths, and then the classes there.
    :param trees: its out-of-bag score for some classes, by trees that read all of the above but
        types.
    :param words: the words, pairs of adjacent words and parts of codes in its names and
        description.
    :param char_ngrams: the runs of three and four characters in its name.
    :param texts: its text vector, of unit length. There are no columns without vectors.
    :param mentions: the same for its mentions in a corpus.
    """

    types: Sparse
    roles: Sparse
    links: Sparse
    neighbours: Sparse
    values: Sparse
    paths: Sparse
    trees: Sparse
    words: Sparse
    char_ngrams: Sparse
    texts: Floats
    mentions: Floats

    def __len__(self) -> int:
        return int(self.types.shape[0])

    def __getitem__(self, rows: Ints | slice) -> Self:
        return type(self)(*(getattr(self, part.name)[rows] for part in fields(self)))

    def differ_by_types(self, shown: EntityFeatures, rows: Ints) -> Bools:
        """Tell which partial copies of some rows lack nothing but perhaps types and spelling."""
        whole = np.ones(len(rows), bool)
        for name in FEATURE_GROUPS.keys() - {"types", "char_ngrams"}:
            mine, theirs = getattr(self, name), getattr(shown, name)
            if FEATURE_GROUPS[name].dense:
                whole &= mine[rows].any(axis=1) == theirs.any(axis=1)
            else:
                whole &= mine.indptr[rows + 1] - mine.indptr[rows] == np.diff(theirs.indptr)
        return whole

    def scaled(self, **kept: Floats | Bools) -> Self:
        """Multiply the rows of the named parts, which blanks those whose factor is 0."""
        parts = {name: scaled_rows(getattr(self, name), rows) for name, rows in kept.items()}
        return replace(self, **parts)


def scaled_rows(matrix: Matrix, factors: Floats | Bools) -> Matrix:
    """Multiply each row of a dense or sparse matrix by its factor."""
    if isinstance(matrix, np.ndarray):
        return factors.astype(np.float32)[:, None] * matrix
    scaled = matrix.copy()
    scaled.data *= np.repeat(factors, np.diff(scaled.indptr))
    scaled.eliminate_zeros()
    return scaled


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What the columns of features stand for. Links and words of one entity alone have none.

    :param shape: the numbers of entities, classes and relations.
    :param links: sorted keys, each ``role * entities + neighbour``.
    :param words: the word of each column.
    :param patterns: those of ``values`` and ``paths``.
    """

    shape: tuple[int, int, int]
    links: Ints
    words: Sequence[str]
    patterns: Patterns

    def path_classes(self) -> Ints:
        """Give the class that each column of ``paths`` asks for, or -1.

        Such a feature must have no rule to its own class, or assertions would support themselves.
        """
        classes = np.tile(np.arange(self.shape[1], dtype=np.int32), len(self.patterns.class_paths))
        return np.append(np.full(len(self.patterns.keys["paths"]), -1, np.int32), classes)

    @cached_property
    def word_columns(self) -> dict[str, int]:
        """The column of each word."""
        return {word: column for column, word in enumerate(self.words)}

    def describe(self, entities: Sequence[NewEntity], like: EntityFeatures) -> EntityFeatures:
        """Give the features of entities that are not in the graph."""
        ends = [
            (row, relation * 3 + role, neighbour)
            for row, entity in enumerate(entities)
            for role, pairs in ((SUBJECT, entity.outgoing), (OBJECT, entity.incoming))
            for relation, neighbour in pairs
        ]
        links = np.array(ends, np.int64).reshape(-1, 3)
        rows, roles, neighbours = links.T
        count, (known, classes, relations) = len(entities), self.shape
        texts = np.zeros((count, like.texts.shape[1]), np.float32)
        for row, entity in enumerate(entities):
            if entity.vector is not None and texts.shape[1]:
                texts[row] = entity.vector
        return EntityFeatures(
            types=rows_of([entity.types for entity in entities], classes),
            roles=indicator(rows, roles, (count, 3 * relations)),
            links=self.link_matrix(rows, roles * known + neighbours, count),
            neighbours=indicator(rows, neighbours, (count, known)),
            values=rows_of([()] * count, like.values.shape[1]),
            paths=self.patterns.behind(links, count, like.types),
            trees=rows_of([()] * count, like.trees.shape[1]),
            words=self.word_matrix(word_features([[entity.text]], 1)[1] for entity in entities),
            char_ngrams=rows_of([()] * count, like.char_ngrams.shape[1]),
            texts=unit_rows(texts),
            mentions=np.zeros((count, like.mentions.shape[1]), np.float32),
        )

    def word_matrix(self, texts: Iterable[Iterable[str]]) -> Sparse:
        """Give a row for each collection of words."""
        columns = self.word_columns
        found = [[columns[word] for word in words if word in columns] for words in texts]
        return rows_of(found, len(columns))

    def link_matrix(self, rows: Ints, keys: Ints, count: int) -> Sparse:
        """Give ``count`` rows with a one for each link that has a column."""
        columns = places_in(self.links, keys)
        known = columns >= 0
        return indicator(rows[known], columns[known], (count, len(self.links)))


def entity_features(facts: Facts, vectors: Vectors | None) -> tuple[EntityFeatures, Vocabulary]:
    """Describe every entity of a graph."""
    count = len(facts.entities)
    rows, roles, neighbours = link_ends(facts.links)
    keys = roles.astype(np.int64) * count + neighbours
    distinct, uses = np.unique(keys, return_counts=True)
    identifiers = list(map(local_words, facts.entities))
    names = [label or words for label, words in zip(facts.labels, identifiers, strict=True)]
    texts = zip(names, facts.descriptions, facts.aliases, identifiers, strict=True)
    words, terms = word_features(
        [(name, text, *aliases, *identifier_words(id_)) for name, text, aliases, id_ in texts], 2
    )
    patterns, found = Patterns.extract(facts)
    shape = (count, len(facts.classes), len(facts.relations))
    vocabulary = Vocabulary(shape, distinct[uses > 1], terms, patterns)
    others = rows != neighbours
    own_roles, links = role_matrix(facts), vocabulary.link_matrix(rows, keys, count)
    quantiles = patterns.numbers.quantiles()
    none = np.zeros((count, 0), np.float32)
    features = EntityFeatures(
        types=facts.types,
        roles=own_roles,
        links=links,
        neighbours=indicator(rows[others], neighbours[others], (count, count)),
        values=hstack([found.values, patterns.numbers.bins()], "csr"),
        paths=hstack([found.paths, found.classes], "csr"),
        trees=tree_scores(
            quantiles, found.values, own_roles, links, found.paths, types=facts.types
        ),
        words=words,
        char_ngrams=char_ngrams(names),
        texts=unit_rows(vectors.texts) if vectors else none,
        mentions=none if not vectors or vectors.mentions is None else unit_rows(vectors.mentions),
    )
    return features, vocabulary


def role_matrix(facts: Facts) -> Sparse:
    """Give entity × role, where the column of a role is ``3 * relation`` plus its side."""
    rows, roles, _ = link_ends(facts.links)
    holders, attributes = facts.attributes.nonzero()
    return indicator(
        np.concatenate([rows, holders]),
        np.concatenate([roles, attributes * 3 + VALUE]),
        (len(facts.entities), 3 * len(facts.relations)),
    )
