"""The refiner on made-up supports, where the habit of the graph is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from extensa.completion.refinement import build_taxonomy
from extensa.embeddings.refinement.refiner import Cases, Refiner

#: Four kinds lie under both general classes.
KINDS, FIRST, SECOND, COUNT = range(4), 4, 5, 6
TAXONOMY = build_taxonomy(np.array([(k, a) for k in KINDS for a in (FIRST, SECOND)]), COUNT, COUNT)


def case(general, kind=None, support=0.8):
    """Give a general class and supports, which look like a kind or else like the class itself."""
    supports = np.zeros(COUNT)
    supports[general] = 0.97 if kind is None else 1 - support
    supports[kind or 0] = 0.01 if kind is None else support
    return general, supports


def fitted(rows):
    general, supports = map(np.array, zip(*rows, strict=True))
    types = csr_array(np.eye(COUNT)[np.r_[np.repeat(KINDS, 100), general]])
    cases = Cases(general, csr_array((len(general), COUNT)), csr_array(supports))
    refiner = Refiner.from_types(TAXONOMY, types, np.zeros(0, int)).fit(cases)
    return refiner, cases


def degrees(rows):
    refiner, cases = fitted(rows)
    return refiner.predict(cases).toarray()


def test_degrees_follow_the_formula():
    random = np.random.default_rng(0)
    rows = [(random.choice([FIRST, SECOND]), random.dirichlet(np.ones(COUNT))) for _ in range(80)]
    refiner, cases = fitted(rows)
    refiner = replace(refiner, habits=random.uniform(0.6, 1, COUNT))
    for (a, v), found in zip(rows, refiner.predict(cases).toarray(), strict=True):
        odds = refiner.subclasses.toarray()[a, :4] * v[:4]
        final = refiner.final_weights[a] * (v[a] / (1 - v[a])) ** 0.75
        habit = refiner.habits[a]
        expected = habit * odds / (odds.sum() + final + refiner.unseen_odds + 1 - habit)
        assert found[:4] == pytest.approx(expected * (expected >= 0.005), abs=1e-5)


def test_a_class_whose_members_all_resemble_its_subclasses_is_refined_surely():
    found = degrees([case(FIRST, n % 4) for n in range(120)])
    assert found[np.arange(120), np.arange(120) % 4].min() > 0.85


def test_the_same_members_among_many_final_ones_may_be_exceptions():
    found = degrees([case(FIRST, n % 4) for n in range(120)] + [case(FIRST)] * 2000)
    assert 0.4 < found[:120].max() <= 0.6
    assert found[120:].max() < 0.01


def test_the_least_unlikely_subclass_is_not_likely_where_none_fits():
    """Painters look like no kind of artist, and hardly like the plain artists either."""
    painters = [(FIRST, np.array([0.15, 0.01, 0, 0, 0.003, 0]))] * 200
    assert degrees(painters + [case(FIRST)] * 50).max() < 0.3


def test_one_subclass_alone_may_hold_for_part_of_a_group():
    assert degrees([case(FIRST, 1, support=0.65)] * 50).max() < 0.5


def test_a_subclass_that_is_left_at_one_class_is_less_likely_under_another():
    rows = [case(FIRST, n % 2) for n in range(60)] + [case(SECOND, 2 + n % 2) for n in range(60)]
    found = degrees([*rows, (SECOND, np.array([0.4, 0, 0.4, 0, 0, 0.2]))])[-1]
    assert found[2] > 10 * found[0]


def test_the_only_member_of_a_general_class_is_no_evidence_for_that_class():
    assert degrees([(FIRST, np.array([0, 0.9, 0, 0, 0.99, 0]))])[0, 1] > 0.5
