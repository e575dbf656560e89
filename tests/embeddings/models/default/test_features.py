"""The features agree with brute force, and never depend on the pair that they are about."""

from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array
from sklearn.linear_model import Ridge as ReferenceRidge

from extensa.embeddings.models.base import Vectors
from extensa.embeddings.models.default.config import Config
from extensa.embeddings.models.default.features import association_rules
from extensa.embeddings.models.default.features.association_rules import (
    AssociationRules,
    sample_features,
    symlog,
)
from extensa.embeddings.models.default.features.candidates import (
    ClassColumns,
    PairIndex,
    best_classes,
)
from extensa.embeddings.models.default.features.extractor import FeatureExtractor
from extensa.embeddings.models.default.features.kernel_ridge import InnerProducts, KernelRidge
from extensa.embeddings.models.default.features.kernels import Kernels, types_and_roles
from extensa.embeddings.models.default.features.knn import POWERS, KernelNeighbors
from extensa.embeddings.models.default.features.pairs import PairFeatures
from extensa.embeddings.models.default.features.symmetric_matrix import invert
from extensa.kg._base.parallel import Executor

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("types_in_kernel", [True, False])
@pytest.mark.parametrize(("count", "classes"), [(150, 5), (12, 20)])
def test_ridge_equals_a_refit_without_the_class_and_the_member(types_in_kernel, count, classes):
    random = np.random.default_rng(0)
    types, others = (random.random((count, classes)) < 0.3) * 1.0, random.normal(size=(count, 8))
    query_types, query_others = (np.arange(classes)[None] % 2) * 1.0, random.normal(size=(1, 8))

    def kernel(left_types, left_others):
        products = left_others @ others.T + types_in_kernel * left_types @ types.T
        return products.astype(np.float32)

    def refit(row_types, row_others, without):
        rows = np.arange(count) != without
        for class_ in range(classes):
            seen = (np.arange(classes) != class_) * types_in_kernel
            model = ReferenceRidge(3, fit_intercept=False)
            model.fit(np.c_[types * seen, others][rows], types[rows, class_])
            yield model.predict([np.r_[row_types * seen, row_others]])[0]

    sparse = csr_array(types.astype(np.float32))
    ridge = KernelRidge(kernel(types, others), sparse, penalty=3, types_in_kernel=types_in_kernel)
    member = np.array([7])
    for shown in (types[member], 1 - types[member], 0 * types[member]):
        found = ridge.predict_members(member, csr_array(shown.astype(np.float32)))
        assert found[:, 0] == pytest.approx(list(refit(shown[0], others[7], 7)), abs=1e-3)
    for without in (-1, 7):
        row = kernel(query_types, query_others)
        found = ridge.predict(row, csr_array(query_types), np.array([without]))
        expected = list(refit(query_types[0], query_others[0], without))
        assert found[:, 0] == pytest.approx(expected, abs=1e-3)


def test_the_ridge_of_the_whole_graph_equals_a_refit_without_the_entity(world):
    extractor = extractor_of(world(60))
    table, own = types_and_roles(extractor.features).toarray(), extractor.features[np.array([7])]
    pairs, sizes = PairIndex(np.zeros(24, int), np.arange(24), 24), table[:, :24].sum(axis=0)
    for shown in (own, own.scaled(types=np.zeros(1))):
        row = types_and_roles(shown).toarray()[0]
        found = extractor.ridge.predict(shown, own, pairs, row[:24], sizes)
        for class_ in range(24):
            inputs, labels = np.delete(table, 7, axis=0), np.delete(table[:, class_], 7)
            inputs[:, class_] = 0
            model = ReferenceRidge(Config.full_penalty, fit_intercept=False).fit(inputs, labels)
            assert found[class_] == pytest.approx(model.predict([row])[0], abs=1e-4)


@pytest.mark.parametrize("size", [1, 65, 337, 1500])
def test_the_inverse_equals_numpys(size):
    random = np.random.default_rng(size)
    features = random.normal(size=(size, 60))
    matrix = features @ features.T + np.eye(size)
    expected = np.linalg.inv(matrix)
    invert(matrix)
    assert np.allclose(matrix, expected)


@given(seeds)
def test_the_vote_is_taken_without_the_class_and_the_member(seed):
    random = np.random.default_rng(seed)
    types, others = (random.random((14, 4)) < 0.4) * 1.0, random.random((14, 3))
    kernel = types @ types[:12].T + others @ others[:12].T + 1
    selves, (rows, classes) = np.r_[np.arange(12), -1, -1], np.indices((14, 5)).reshape(2, -1)
    found = KernelNeighbors(csr_array(types[:12]), kernel.diagonal()).pair_features(
        kernel.T, selves, rows, classes, np.c_[types, np.zeros(14)].ravel() > 0
    )
    found = {name: values.reshape(14, 5) for name, values in found.items()}
    for power, (entity, class_) in product(POWERS, np.ndindex(14, 4)):
        blind = types[entity] * (np.arange(4) != class_)
        likeness = types[:12] @ blind + others[:12] @ others[entity] + 1
        weights = (likeness / np.sqrt(kernel.diagonal())) ** power * (np.arange(12) != entity)
        votes = weights @ types[:12, class_]
        assert found[f"vote {power}"][entity, class_] == pytest.approx(
            symlog(votes / weights.sum())
        )
        assert found[f"nearness {power}"][entity, class_] == pytest.approx(
            np.log1p(votes ** (1 / power))
        )
    assert not any(values[:, 4].any() for values in found.values())


def test_names_are_alike_by_their_spelling_and_codes_are_not(facts_of):
    labels = ["Rosaceae", "POACEAE", "Upton", "Luton", "abc123", "abc124", "北京市", "北京市 区"]
    extractor = extractor_of(replace(facts_of(np.ones((8, 2))), labels=labels))
    products = Kernels(extractor.features, extractor.statistics.idf)(extractor.features)
    alike = np.triu(products.ngram - products.full, 1).nonzero()
    assert list(zip(*alike, strict=True)) == [(0, 1), (2, 3), (6, 7)]


@given(seeds, st.sampled_from([0, 0.005, 0.03, 0.5]))
def test_inner_products_equal_the_dense_ones(seed, density):
    members = random_array((130, 40), density=density, format="csr", rng=seed)
    rows = random_array((7, 40), density=0.3, format="csr", rng=seed + 1)
    products, dense = InnerProducts(members), members.toarray()
    assert np.allclose(products(rows), rows.toarray() @ dense.T)
    assert np.allclose(products.of_members(), dense @ dense.T)


@given(seeds, st.sampled_from([30, 10_000]))
def test_rules_are_counted_without_the_entity(seed, at_once):
    random = np.random.default_rng(seed)
    features, types = random.random((20, 6)) < 0.4, random.random((20, 4)) < 0.4
    sparse, own = csr_array(features.astype(np.float32)), types.astype(np.float32)
    rules = AssociationRules.count(sparse, csr_array(own), 256, Executor())
    typed, pairs = types.any(axis=1), PairIndex(*np.indices((20, 4)).reshape(2, -1), 4)
    selves, sizes = csr_array(features * typed[:, None]), (own.sum(axis=0) - own).ravel()
    with patch.object(association_rules, "_RULES_AT_ONCE", at_once):
        found = rules.pair_features(sparse, selves, pairs, own.ravel(), 0 * sizes, sizes)
    for pair, (entity, class_) in enumerate(np.ndindex(20, 4)):
        holders = features.T & typed & (np.arange(20) != entity)
        hits, has = (holders & types[:, class_]).sum(axis=1), features[entity]
        confidence = (hits / (holders.sum(axis=1) + 2))[has]
        lacks = ((hits[~has] / (sizes[pair] + 1)) ** 4).sum()
        assert found["best"][pair] == pytest.approx(confidence.max(initial=0), abs=1e-6)
        assert found["squares"][pair] == pytest.approx(symlog(confidence @ confidence), abs=1e-4)
        assert found["lacks"][pair] == pytest.approx(symlog(lacks, 0.1), abs=1e-4)


@given(seeds, st.integers(0, 9))
def test_each_query_gets_its_wanted_classes_and_just_enough_others(seed, top):
    random = np.random.default_rng(seed)
    scores, (shown, wanted) = random.random((5, 8)), random.random((2, 5, 8)) < 0.3
    columns = ClassColumns(random.permutation(8), 8)
    rows, classes, found, _ = best_classes(
        columns.dense(csr_array(scores)), columns, csr_array(shown), csr_array(wanted), top
    )
    assert found.tolist() == scores[rows, classes].tolist()
    for row in range(5):
        others = [c for c in np.argsort(-scores[row]) if not (shown | wanted)[row, c]]
        assert sorted(classes[rows == row]) == sorted([*wanted[row].nonzero()[0], *others[:top]])


def named(facts):
    random = np.random.default_rng(0)
    labels = ["".join(random.choice(list("abcd"), 7)) for _ in facts.entities]
    return replace(facts, labels=labels)


def extractor_of(facts, vectors=None, **config):
    return FeatureExtractor.from_facts(facts, vectors, Config(**config), Executor())


def features_of(extractor, queries):
    chunks = [
        pairs
        for block in np.unique(queries.blocks)
        for pairs in extractor.block(block).pair_features(queries.in_block(block))
    ]
    return PairFeatures.concatenate(chunks)


@pytest.mark.slow
@pytest.mark.parametrize("limit", [256, 2])
@pytest.mark.parametrize("block_size", [2000, 40])
def test_an_assertion_is_no_evidence_for_itself(world, limit, block_size):
    facts, random = named(world(120)), np.random.default_rng(0)
    texts, names = random.normal(size=(120, 8)), random.normal(size=(24, 8))
    vectors, options = Vectors(texts, texts, names), {"rules_per_group": limit}
    # With no roles and words, the types alone choose the block.
    if block_size < 120:
        facts = replace(named(world(120, links=False, text=False)), labels=[""] * 120)
    types = facts.types.toarray()
    # These two classes are just large enough to have their spelling read.
    types[:, 7], types[:, 11] = np.arange(120) < 10, np.arange(120) < 10
    types[40:44] = np.eye(24)[0] + np.eye(24)[[4, 8, 12, 16]]
    types[44] = np.eye(24)[0]
    facts = replace(facts, types=csr_array(types))
    partition = extractor_of(facts, block_size=block_size).partition

    def features(types, entity, class_):
        """Keep the centres and members of the blocks, and route the changed entity afresh."""
        extractor = extractor_of(replace(facts, types=csr_array(types)), vectors, **options)
        extractor.partition = replace(
            partition,
            members=[m[types[m].any(axis=1)] for m in partition.members],
            blocks=partition.router.route(extractor.features),
            assertion_blocks=partition.router.route_assertions(extractor.features),
        )
        wanted = csr_array(np.eye(24, dtype=np.float32)[[class_]])
        queries = extractor.graph_queries(np.array([entity]), top=0, wanted=wanted)
        pairs = features_of(extractor, queries)
        (row,) = np.flatnonzero(pairs.classes == class_)
        return np.r_[pairs.columns(pairs.names)[row], pairs.partial[row]]

    pairs = [(0, 0), (0, 3), (7, 4), (8, 23), (8, 7), (30, 11), (40, 0), (41, 8), (42, 0), (44, 0)]
    if block_size < 120:
        assert any(
            partition.assertion_blocks[e, c] - 1 not in (-1, partition.blocks[e]) for e, c in pairs
        )
    for entity, class_ in pairs:
        flipped = types.copy()
        flipped[entity, class_] = 1 - types[entity, class_]
        before, after = (features(each, entity, class_) for each in (types, flipped))
        assert after == pytest.approx(before, rel=0.01, abs=0.01), (entity, class_)


def test_a_hub_gets_the_same_features_in_any_batch(world):
    extractor = extractor_of(world(120), rules_per_group=2)

    def of_last(*entities):
        pairs = features_of(extractor, extractor.graph_queries(np.array(entities), top=24))
        pairs = pairs[pairs.rows == entities[-1]]
        return pairs.columns(pairs.names)[np.argsort(pairs.classes)]

    for batch in ([0, 50], [1, 2, 3, 50], range(51)):
        assert of_last(*batch) == pytest.approx(of_last(50), abs=0.005)


def test_an_entity_with_masked_input_is_scored_like_a_new_one(world):
    facts = named(world(120))
    texts = np.random.default_rng(0).normal(size=(120, 8))
    vectors = Vectors(texts, texts, texts[:24])
    without = csr_array(facts.types.toarray() * (np.arange(120) != 5)[:, None])

    def features(types, excluded, **masked):
        extractor = extractor_of(replace(facts, types=types), vectors)
        shown = extractor.features[np.array([5])].scaled(types=np.zeros(1), **masked)
        queries = extractor.new_queries(np.array([0]), shown, np.array([excluded]), top=24)
        pairs = features_of(extractor, queries)
        # The entity's neighbours still see its types, in the rules from them to other classes.
        names = [name for name in pairs.names if not name.startswith("paths:")]
        return pairs.columns(names)[np.argsort(pairs.classes)].astype(float)

    for masked in ({}, dict.fromkeys(["roles", "words", "char_ngrams", "texts"], np.zeros(1))):
        known, new = features(facts.types, 5, **masked), features(without, -1, **masked)
        assert np.allclose(known, new, rtol=0.01, atol=0.01)


def test_a_hub_is_scored_by_a_bounded_sample_of_its_features():
    features = csr_array(np.array([[1] * 5000, [1, 1] + [0] * 4998], np.float32))
    assert np.diff(sample_features(features, 256).indptr).tolist() == [256, 2]
