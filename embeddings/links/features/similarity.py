"""The similarity of entities: kernel ridge weights and nearest neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from extensa.embeddings.links.config import LinkConfig
from extensa.embeddings.links.features.adjacency import Adjacency
from extensa.embeddings.models.default.clustering import overlapping_blocks
from extensa.embeddings.models.default.features.kernel_ridge import InnerProducts
from extensa.embeddings.models.default.features.symmetric_matrix import invert
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.columns import Columns
from extensa.kg._base.parallel import Executor, split
from extensa.kg._base.sparse import idf, unit_rows, unit_sparse_rows, weighted

#: The weight in the similarity of each tf-idf cosine.
_WEIGHTS = {"slots": 0.3, "neighbours": 0.3, "roles": 0.15, "types": 0.15, "words": 0.1}
#: A neighbour votes with this power of its similarity, so that the nearest few decide.
_VOTE_POWER = 3
#: The votes are divided by their sum plus this, so that distant neighbours alone count for little.
_VOTE_SMOOTHING = 0.01
_POWER_ITERATIONS = 2
_CHUNK = 512


@dataclass(frozen=True, eq=False)
class TopWeights(Columns):
    """A fixed number of weights per entity on other entities, in half precision."""

    columns: Ints
    values: Floats

    def matrix(self, least: float = 0) -> Sparse:
        """Give entity × entity, without the weights that are no larger in size than ``least``."""
        rows, places = np.nonzero(abs(self.values) > least)
        shape = len(self.columns), len(self.columns)
        return weighted(rows, self.columns[rows, places], self.values[rows, places], shape)


@dataclass(frozen=True, eq=False)
class Similarity:
    """Two ways to estimate an entity's row of any matrix from the other entities' rows.

    With ``s`` the weighted sum of the tf-idf cosines of two entities' slots, neighbours, roles,
    types and words, the kernel is ``K = s + 2 s²``.

    :param ridge: ``W = −G / diag(G)`` with a zero diagonal, where ``G = (K + λI)⁻¹``. So ``W y``
        is the leave-one-out kernel ridge estimate of any ``y``, as in EASE (Steck, 2019). It is
        solved within blocks of similar entities, which keeps the cost linear.
    :param knn: the Nadaraya-Watson weights of the nearest neighbours, proportional to ``s³``.
    :param embedding: unit rows whose inner products approximate ``s`` at a low rank, as in latent
        semantic analysis. They still tell something where no neighbour does.
    """

    ridge: TopWeights
    knn: TopWeights
    embedding: Floats

    @classmethod
    def fit(cls, features: Sparse, config: LinkConfig, executor: Executor) -> Self:
        """Compare each entity with those of its block, given the :func:`feature_rows`."""
        random = np.random.default_rng(0)
        embedding = _embed(features, config.dimensions, random)
        clusters, members = overlapping_blocks(embedding, config.block_size, random)
        blocks = [(rows, clusters[rows] == block) for block, rows in enumerate(members)]
        solved = executor.map("Comparing entities", _solve, (features, config), blocks)
        order = np.argsort(np.concatenate([rows[own] for rows, own in blocks]))
        ridge, knn = (TopWeights.concatenate(parts)[order] for parts in zip(*solved, strict=True))
        return cls(ridge, knn, embedding.astype(np.float16))


def feature_rows(adjacency: Adjacency, types: Sparse, words: Sparse) -> Sparse:
    """Give the rows whose inner products are ``s``."""
    itself = eye_array(adjacency.entities, dtype=np.float32, format="csr")
    groups = {
        "slots": adjacency.shared_slots(),
        "neighbours": csr_array(adjacency.neighbours + itself),
        "roles": adjacency.role_counts,
        "types": types,
        "words": words,
    }
    parts = [unit_sparse_rows(x, idf(x)) * _WEIGHTS[name] ** 0.5 for name, x in groups.items()]
    return csr_array(hstack(parts, "csr")).astype(np.float32)


def _embed(features: Sparse, dimensions: int, random: np.random.Generator) -> Floats:
    """Give a randomised truncated SVD (Halko, Martinsson and Tropp, 2011), with unit rows."""
    features = features[:, np.bincount(features.indices, minlength=features.shape[1]) > 1]
    basis = random.standard_normal((features.shape[0], dimensions), np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(features @ (features.T @ basis))[0]
    projected = features.T @ basis
    variances, axes = np.linalg.eigh(projected.T @ projected)
    return unit_rows(np.asarray(basis @ (axes * variances.clip(0) ** 0.5), np.float32))


def _solve(
    shared: tuple[Sparse, LinkConfig], block: tuple[Ints, Ints]
) -> tuple[TopWeights, TopWeights]:
    """Give the ridge and neighbour weights of a block's own entities, on all its members."""
    (features, config), (members, own) = shared, block
    rows, products = features[members], InnerProducts(features[members])
    kernel = np.empty((len(members), len(members)), np.float32)
    for chunk in split(len(members), _CHUNK):
        kernel[chunk] = products(rows[chunk])
    own = np.flatnonzero(own)
    columns, votes = _largest_in_rows(kernel, own, config.neighbours)
    votes **= _VOTE_POWER
    votes /= votes.sum(axis=1, keepdims=True) + _VOTE_SMOOTHING
    knn = TopWeights(members[columns].astype(np.int32), votes.astype(np.float16))

    for chunk in split(len(members), _CHUNK):
        kernel[chunk] *= 1 + 2 * kernel[chunk]
    kernel[np.diag_indices_from(kernel)] += config.penalty
    invert(kernel)
    columns, weights = _largest_in_rows(kernel, own, config.ridge_weights)
    weights /= -kernel.diagonal()[own, None]
    return TopWeights(members[columns].astype(np.int32), weights.astype(np.float16)), knn


def _largest_in_rows(matrix: Floats, rows: Ints, count: int) -> tuple[Ints, Floats]:
    """Give the columns and values of the entries off the diagonal that are largest in size."""
    count = min(count, len(matrix) - 1)
    columns = np.empty((len(rows), count), np.int64)
    for chunk in split(len(rows), _CHUNK):
        sizes = -abs(matrix[rows[chunk]])
        sizes[np.arange(len(sizes)), rows[chunk]] = 1
        columns[chunk] = np.argpartition(sizes, count - 1, axis=1)[:, :count]
    return columns, matrix[rows[:, None], columns]
