"""Patterns agree with brute force, cost little on hubs, and never reveal an entity's own types."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from extensa.embeddings.models.default.features.entity import entity_features
from extensa.embeddings.models.default.patterns.literals import Check, scale_position
from extensa.embeddings.models.default.patterns.table import Patterns


def neighbours(links, nodes, role):
    relation, side = divmod(role, 3)
    return {row[2 - 2 * side] for row in links if row[1] == relation and row[2 * side] in nodes}


@pytest.mark.parametrize("seed", range(3))
def test_an_entity_has_a_path_pattern_exactly_if_a_walk_finds_it(facts_of, seed):
    random = np.random.default_rng(seed)
    types = random.random((25, 2)) < 0.5
    facts = facts_of(types, random.integers((25, 2, 25), size=(40, 3)), relations=2)
    patterns, found = Patterns.extract(facts)
    conditions, links = patterns.conditions, facts.links.tolist()
    table = np.hstack([found.paths.toarray(), found.classes.toarray()])
    assert found.paths.nnz
    for column, holders in enumerate(table.T):
        path, condition, class_ = patterns.pattern("paths", column, 2)
        if any(step.qualifier >= 0 for step in path):
            continue
        for entity, has in enumerate(holders):
            ends = {entity}
            for step in path:
                ends = neighbours(links, ends, step.role)
            if condition < 0:
                assert has == any(types[end, class_] for end in ends - {entity})
                continue
            family = conditions.families[condition]
            beyond = neighbours(links, ends, conditions.roles[family])
            is_link = conditions.tests[family] == Check.LINK
            assert has == (conditions.arguments[condition] in beyond if is_link else bool(beyond))


def test_a_hub_does_not_multiply_the_features(facts_of):
    count = 3000
    links = [(row, 0, 0) for row in range(count)] + [(0, 1, row) for row in range(count)]
    _, found = Patterns.extract(facts_of(np.ones((count, 1)), links, relations=2))
    assert sum(group.nnz for group in found) < 20 * count


@pytest.mark.parametrize(
    "ascending",
    [
        ['"-1e3"', '"-2"', '".5"', '"007"', '"12.5"'],
        ['"-0500-01-01"', '"-0044-03-15"', '"1999-12-31"', '"1999-12-31T08:00:00Z"', '"2000-01"'],
    ],
)
def test_numbers_and_dates_are_in_order(ascending):
    assert (np.diff([scale_position(term)[1] for term in ascending]) > 0).all()


@pytest.mark.parametrize("term", ['"NaN"', '"INF"', '"1e999"', '"1,5"', '""', '"١٢"'])
def test_other_literals_are_text(term):
    assert scale_position(term) is None


@pytest.mark.slow
def test_an_entitys_tree_scores_do_not_depend_on_its_types(facts_of):
    random = np.random.default_rng(0)
    numbers = random.permutation(120)
    types = np.c_[numbers > 60, random.random(120) < 0.5]
    facts = replace(
        facts_of(types, relations=1),
        literals=[f'"{number:03}"' for number in range(120)],
        values=np.c_[np.arange(120), np.zeros(120, int), numbers],
    )
    scores = entity_features(facts, None)[0].trees.toarray()
    assert np.mean((scores[:, 0] > 0.5) == types[:, 0]) > 0.95
    for row in ([False, False], ~types[7]):
        types[7] = row
        changed = entity_features(replace(facts, types=csr_array(types * np.float32(1))), None)[0]
        assert (changed.trees.toarray()[7] == scores[7]).all()
