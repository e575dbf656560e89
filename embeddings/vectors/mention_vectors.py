"""Vectors of a graph's entities, from their mentions in a corpus."""

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import svds

from extensa.embeddings.individuals.count_space import ppmi
from extensa.embeddings.individuals.identity_vectors import context_views
from extensa.embeddings.text.corpus import Corpus
from extensa.embeddings.text.entity_clusters import EntityClusters
from extensa.embeddings.text.gazetteer import Gazetteer
from extensa.embeddings.text.tokenizer import GAP, Text
from extensa.kg._base.arrays import Floats, Sparse
from extensa.kg._base.sparse import unit_rows
from extensa.kg.facts import Facts

#: Few, since most entities have few mentions.
DIMENSIONS = 64
#: Context distribution smoothing (Levy, Goldberg and Dagan, 2015), as PMI favours rare words.
_CONTEXT_POWER = 0.75

#: More tokens than a corpus has, so that its counts have one shape throughout.
_MAX_TOKENS = 2**31 - 1


def mention_vectors(facts: Facts, corpus: Corpus) -> Floats:
    """Give each entity a unit vector of its mentions, or zeros if it has none.

    Mentions are found by labels and aliases alone, so no type can leak in. Their PPMI-weighted
    contexts are reduced by a truncated singular value decomposition.

    :raises InputError: if the corpus cannot be read.
    """
    parts = []
    for weight, counts in count_mentions(facts, corpus):
        totals = counts.sum(axis=0) ** _CONTEXT_POWER
        parts.append(ppmi(counts, totals / max(totals.sum(), 1)) * np.sqrt(weight))
    return reduced(unit_rows(hstack(parts, format="csr")))


def count_mentions(facts: Facts, corpus: Corpus) -> list[tuple[float, Sparse]]:
    """Stream a corpus, and give each view's weight with its entity × word counts."""
    gazetteer = Gazetteer.from_facts(facts)
    shape = len(facts.entities), _MAX_TOKENS
    totals: dict[int, tuple[float, Sparse]] = {}
    for text in Text.stream(corpus):
        clusters = EntityClusters.from_text(text, gazetteer)
        mentions = clusters.mentions.reassigned(clusters.known)
        for view, (weight, positions) in enumerate(context_views(text, mentions)):
            words = np.where(text.in_name[positions], GAP, text.lemmas[positions])
            cells = mentions.entity_ids[np.nonzero(words)[0]], words[words != GAP]
            counts = csr_array((np.ones(len(cells[0]), np.int32), cells), shape=shape)
            totals[view] = weight, counts + totals[view][1] if view in totals else counts
    return [(weight, _without_empty_columns(counts)) for weight, counts in totals.values()]


def reduced(weights: Sparse) -> Floats:
    """Reduce rows to :data:`DIMENSIONS` and to unit length. Empty rows stay zeros."""
    rows = np.flatnonzero(np.diff(weights.indptr))
    vectors = np.zeros((weights.shape[0], DIMENSIONS), np.float32)
    if min(len(rows), weights.shape[1]) > 2 * DIMENSIONS:
        left, values, _ = svds(weights[rows], DIMENSIONS, rng=0, return_singular_vectors="u")
    else:
        left, values, _ = np.linalg.svd(weights[rows].toarray(), full_matrices=False)
    found = (left * values)[:, np.argsort(-values)[:DIMENSIONS]]
    vectors[rows, : found.shape[1]] = unit_rows(found)
    return vectors


def _without_empty_columns(counts: Sparse) -> Sparse:
    used, columns = np.unique(counts.indices, return_inverse=True)
    return csr_array((counts.data, columns, counts.indptr), shape=(counts.shape[0], len(used)))
