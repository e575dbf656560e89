"""The pair features that are counted over the whole graph: rules, sizes, neighbours and text."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack, vstack

from extensa.embeddings.models.default.config import Config
from extensa.embeddings.models.default.features.association_rules import AssociationRules, symlog
from extensa.embeddings.models.default.features.candidates import PairIndex
from extensa.embeddings.models.default.features.entity import (
    FEATURE_GROUPS,
    RULE_GROUPS,
    EntityFeatures,
    Vocabulary,
)
from extensa.embeddings.models.default.features.graph_ridge import GraphRidge
from extensa.embeddings.models.default.features.trees import tree_features
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import idf, indicator, unit_rows, unit_sparse_rows
from extensa.kg.namespaces import local_words

_LAST_SEGMENT = re.compile(r"[^./#:]*$")


class GraphStatistics:
    """The counts of a graph, and the features that they give about any entity and class.

    :param classes: the names of the classes. Their labels are never used.
    :param class_vectors: the vectors of those names, in the space of the entities' texts.
    """

    def __init__(
        self,
        features: EntityFeatures,
        vocabulary: Vocabulary,
        classes: Sequence[str],
        class_vectors: Floats,
        ridge: GraphRidge,
        config: Config,
        executor: Executor,
    ) -> None:
        types = features.types
        self.features, self._ridge = features, ridge
        self.sizes: Floats = np.asarray(types.sum(axis=0), np.float32)
        self.by_size = np.argsort(-self.sizes, kind="stable")
        about = {"types": np.arange(len(classes)), "paths": vocabulary.path_classes()}
        self.rules = {
            group: AssociationRules.count(
                getattr(features, group),
                types,
                config.max_types if group == "types" else config.rules_per_group,
                executor,
                about.get(group),
            )
            for group in RULE_GROUPS
            if getattr(features, group).shape[1]
        }
        votes = zip(*(rules.votes() for rules in self.rules.values()), strict=True)
        self._votes = [vstack(each, "csr") for each in votes]
        self.idf = {
            name: idf(getattr(features, name))
            for name, group in FEATURE_GROUPS.items()
            if not group.dense
        }
        spaces = [_LAST_SEGMENT.sub("", name) for name in classes]
        distinct, self._namespaces = np.unique(spaces, return_inverse=True)
        shape = len(classes), len(distinct)
        self._by_namespace = indicator(np.arange(len(classes)), self._namespaces, shape)
        held = types @ self._by_namespace
        self._namespace_sizes = np.bincount(held.indices, minlength=held.shape[1])
        names = vocabulary.word_matrix(local_words(name).split() for name in classes)
        self._class_words = unit_sparse_rows(names, idf(names))
        self._class_vectors = unit_rows(class_vectors)
        self._text_sums: Floats = types.T @ features.texts

    def counted(self, entities: Ints) -> EntityFeatures:
        """Give what the counts hold of some typed entities, and nothing for -1."""
        features = self.features[entities]
        if (entities >= 0).all():
            return features
        return features.scaled(**dict.fromkeys((*RULE_GROUPS, "texts"), entities >= 0))

    def nominate(self, shown: EntityFeatures, own: Sparse) -> Sparse:
        """Sum the squared confidence of the stronger rules from each entity to each class.

        :param own: the entities' memberships that the counts include.
        """
        features = hstack([getattr(shown, group) for group in self.rules], "csr")
        outsider, difference = (features @ votes for votes in self._votes)
        summed: Sparse = outsider + difference.multiply(own)
        return summed

    def pair_features(
        self,
        shown: EntityFeatures,
        counted: EntityFeatures,
        pairs: PairIndex,
        own: Floats,
        known: Floats,
    ) -> dict[str, Floats]:
        """Give named features of some pairs.

        :param counted: what the counts hold of each entity.
        :param own: for each pair, whether the counts include that membership.
        :param known: whether the class is among the entity's shown types.
        """
        rows, classes = pairs.rows, pairs.classes

        def count(part: Sparse) -> Floats:
            return np.diff(part.indptr).astype(np.float32)[rows]

        def in_namespace(types: Sparse) -> Floats:
            spaces = self._namespaces[pairs.columns.classes]
            return pairs.of_table((types @ self._by_namespace)[:, spaces].toarray())

        sizes = self.sizes[classes] - own
        features: dict[str, Floats] = {}
        for group, rules in self.rules.items():
            held, itself = (
                (getattr(shown, group), getattr(counted, group)),
                known * (group == "types"),
            )
            found = rules.pair_features(*held, pairs, own, itself, sizes)
            features |= {f"{group}: {name}": values for name, values in found.items()}
        if shown.trees.shape[1]:
            features |= tree_features(pairs.of_matrix(shown.trees))
        neighbours = pairs.of_matrix(shown.neighbours @ self.features.types)
        rare, names = (self.sizes + 1) ** -0.5, self._class_words[pairs.columns.classes]
        others = self._namespace_sizes[self._namespaces[classes]] - (
            in_namespace(counted.types) > 0
        )
        ridge = self._ridge.predict(shown, counted, pairs, known, sizes)
        named_alike = pairs.of_table((shown.types @ self._class_words @ names.T).toarray())
        named_alike -= known * np.sign(np.diff(names.indptr))[pairs.places]
        features |= {
            "graph ridge": ridge,
            "log graph ridge": symlog(ridge),
            "name in types": symlog(named_alike, 0.1),
            "class size": np.log1p(sizes),
            "types count": np.log1p(count(shown.types) - known),
            "rare types count": np.log1p((shown.types @ rare)[rows] - known * rare[classes]),
            "roles count": np.log1p(count(shown.roles)),
            "words count": np.log1p(count(shown.words)),
            "degree": np.log1p(count(shown.neighbours)),
            "neighbours": np.log1p(neighbours),
            "neighbour share": symlog(neighbours / (count(shown.neighbours) + 1)),
            "name in text": pairs.of_table((shown.words @ names.T).toarray()),
            "namespace count": np.log1p(in_namespace(shown.types) - known),
            "namespace share": sizes / (others + 1),
        }
        if shown.texts.shape[1]:
            features |= self._vector_features(shown, counted.texts, pairs, own, known)
        return features

    def _vector_features(
        self, shown: EntityFeatures, counted: Floats, pairs: PairIndex, own: Floats, known: Floats
    ) -> dict[str, Floats]:
        """Compare each entity's text and types with the texts of a class's members and its name."""
        at, rows, places = pairs.of_table, pairs.rows, pairs.places
        sums, names = (
            each[pairs.columns.classes] for each in (self._text_sums, self._class_vectors)
        )
        products = at(shown.texts @ sums.T) - own * np.vecdot(shown.texts, counted)[rows]
        own_part = 2 * at(counted @ sums.T) - np.vecdot(counted, counted)[rows]
        squares = np.vecdot(sums, sums)[places] - own * own_part
        related = at(shown.types @ self._class_vectors @ names.T)
        related -= known * np.vecdot(names, names)[places]
        return {
            "text like members": products / np.sqrt(np.maximum(squares, 0) + 1),
            "text like name": at(shown.texts @ names.T),
            "types like name": related / (np.diff(shown.types.indptr)[rows] - known + 1),
        }
