"""The sparse link features against dense formulas and brute force."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from extensa.embeddings.links.config import LinkConfig
from extensa.embeddings.links.features.adjacency import Adjacency
from extensa.embeddings.links.features.entity_text import EntityText
from extensa.embeddings.links.features.extractor import LinkExtractor, RelationFeatures
from extensa.embeddings.links.features.similarity import Similarity, feature_rows
from extensa.embeddings.links.training_data import corrupt
from extensa.kg._base.parallel import Executor

ENTITIES, RELATIONS = 40, 3


@pytest.fixture(params=range(3))
def world(request):
    random = np.random.default_rng(request.param)
    links = np.unique(random.integers([ENTITIES, RELATIONS, ENTITIES], size=(300, 3)), axis=0)
    types, words = (csr_array(random.random((ENTITIES, 6)) < 0.3, dtype="f") for _ in range(2))
    adjacency = Adjacency(links, ENTITIES, RELATIONS)
    similarity = Similarity.fit(feature_rows(adjacency, types, words), LinkConfig(), Executor())
    return (
        links,
        types,
        words,
        LinkExtractor(adjacency, similarity, types, EntityText(*[words] * 3)),
    )


def test_ridge_weights_give_the_leave_one_out_regression(world):
    _, types, words, extractor = world
    rows = feature_rows(extractor.adjacency, types, words).toarray()
    kernel = rows @ rows.T + 2 * (rows @ rows.T) ** 2
    for entity in range(0, ENTITIES, 7):
        others = np.delete(np.arange(ENTITIES), entity)
        penalised = kernel[np.ix_(others, others)] + LinkConfig().penalty * np.eye(ENTITIES - 1)
        expected = np.insert(np.linalg.solve(penalised, kernel[others, entity]), entity, 0)
        assert extractor.ridge.matrix.toarray()[entity] == pytest.approx(expected, abs=1e-3)


def test_a_link_has_the_same_features_from_either_end(world):
    features, everyone = RelationFeatures(world[-1], 1), np.arange(ENTITIES)
    first, second = np.array(list(product(everyone, everyone))).T
    ((_, forwards),), ((_, backwards),) = (
        features.queries(everyone, inverse=inverse) for inverse in (False, True)
    )
    ours, theirs = forwards.features(first, second), backwards.features(second, first)
    assert np.array_equal(ours.triples, theirs.triples)
    assert np.allclose(ours.values, theirs.values, rtol=0.01, atol=0.01)
    some = np.random.default_rng(0).permutation(len(first))[:50]
    alone = features.of_pairs(first[some], second[some])
    assert np.allclose(alone.values, ours.values[some], rtol=0.01, atol=0.01)


def test_candidates_are_absent_links(world):
    links, *_, extractor = world
    ((_, batch),) = RelationFeatures(extractor, 2).queries(np.arange(ENTITIES), inverse=True)
    objects, subjects = batch.candidates(5)
    assert np.bincount(objects).tolist() == [5] * ENTITIES
    assert not {(s, 2, o) for s, o in zip(subjects, objects, strict=True)} & set(map(tuple, links))


def test_paths_are_those_that_brute_force_finds(world):
    links, *_, extractor = world
    steps = [(s, 2 * r, o) for s, r, o in links] + [(o, 2 * r + 1, s) for s, r, o in links]
    adjacency, pairs = extractor.adjacency, np.array([[0, 1], [2, 3], [4, 9], [7, 5]])
    expected = {
        (number, middle, first, second)
        for number, (start, end) in enumerate(pairs)
        for (middle, first, a), (again, second, b) in product(steps, steps)
        if middle == again and (a, b) == (start, end) and middle not in (start, end)
    }
    numbers, first, second = adjacency.paths(*pairs.T)
    roles = adjacency.slot_roles
    found = numbers, adjacency.slot_owners[first], roles[first], roles[second]
    assert set(zip(*found, strict=True)) == expected != set()


def test_a_corrupted_link_is_absent_and_keeps_one_end(world):
    links, types, *_ = world
    wrong, known = corrupt(links, types, 200, np.random.default_rng(0)), set(map(tuple, links))
    assert len(wrong) > 100
    for subject, relation, object_ in wrong:
        assert (subject, relation, object_) not in known
        assert any(r == relation and (s == subject or o == object_) for s, r, o in known)
