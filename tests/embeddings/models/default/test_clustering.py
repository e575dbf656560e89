"""Blocks are bounded, keep similar entities together, and cost no more than their entities."""

from dataclasses import replace

import numpy as np
import pytest

from extensa.embeddings.models.default.clustering import CentreIndex, overlapping_blocks
from extensa.embeddings.models.default.features.entity import entity_features
from extensa.embeddings.models.default.partition import Partition
from extensa.kg._base.sparse import unit_rows


def around(centres, count, random):
    return unit_rows(centres[np.arange(count) % len(centres)] + random.normal(0, 0.05, (count, 32)))


@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize(("count", "size"), [(51, 50), (400, 50), (3000, 20)])
def test_each_block_is_full_and_holds_its_cluster(spread, count, size):
    random = np.random.default_rng(count)
    points = unit_rows(1 + spread * random.normal(size=(count, 32)))
    clusters, members = overlapping_blocks(points, size, random, own_share=0.7)
    assert np.bincount(clusters).max() <= 0.7 * size
    for number, rows in enumerate(members):
        assert len(np.unique(rows)) == size
        assert np.isin(np.flatnonzero(clusters == number), rows).all()


def test_the_index_finds_the_nearest_centre_among_few_of_them():
    random = np.random.default_rng(0)
    centres = around(unit_rows(random.normal(size=(60, 32))), 3000, random)
    index, points = CentreIndex.build(centres), around(centres, 5000, random)
    assert np.mean(index.nearest(points) == (points @ centres.T).argmax(axis=1)) > 0.99
    assert index.around.shape[1] < 100


def test_groups_stay_together(world):
    blocks = Partition.from_features(entity_features(world(600), None)[0], 200).blocks
    assert all(np.bincount(blocks[group::6]).max() >= 90 for group in range(6))


def test_entities_that_look_alike_share_their_solved_blocks(facts_of):
    facts = replace(facts_of(np.ones((400, 2))), labels=["thing"] * 400)
    partition = Partition.from_features(entity_features(facts, None)[0], 50)
    assert len(partition.shards(np.ones(400, bool))) < len(partition) / 3
    assert partition.members.shape[1] == 50
