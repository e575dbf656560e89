import numpy as np
import pytest
from scipy.sparse import csr_array

from extensa.reasoning.induction.beta_binomial import BetaBinomialModel
from extensa.reasoning.induction.candidate_hierarchy import CandidateHierarchy
from extensa.reasoning.induction.direction import DirectionTests
from extensa.reasoning.scoring.extensions import Extensions


def hierarchy_of(member, edges):
    extensions = Extensions.from_types(csr_array(member.astype(np.float32)), member.shape[1])
    return CandidateHierarchy(extensions, np.arange(member.shape[1]), *np.array(edges).T)


@pytest.mark.parametrize("seed", range(3))
def test_uncovered_members_agree_with_a_count_by_hand(seed):
    member = np.random.default_rng(seed).random((200, 5)) < 0.4
    hierarchy = hierarchy_of(member, [(0, 1), (1, 4), (2, 4)])
    own, total = hierarchy.uncovered(np.array([2, 3]), np.array([4, 4]))
    beside_2 = member[:, 4] & ~member[:, :2].any(axis=1)
    beside_3 = beside_2 & ~member[:, 2]
    assert own.tolist() == [(beside_2 & member[:, 2]).sum(), (beside_3 & member[:, 3]).sum()]
    assert total.tolist() == [beside_2.sum(), beside_3.sum()]


def test_a_class_further_up_shows_which_of_two_is_wider():
    # Class 0 lies in 1 and not in 2, so while 1 is under 2 it can only hang from the root.
    member = np.zeros((1000, 4), bool)
    member[:8, 0] = member[:280, 1] = member[88:368, 2] = member[:, 3] = True
    hierarchy = hierarchy_of(member, [(0, 3), (1, 2), (2, 3)])
    tests = DirectionTests.of(hierarchy, BetaBinomialModel(completeness=0.7, mixing=0.01))
    assert tests.log_odds_reversed[tests.lower == 1] > 2
