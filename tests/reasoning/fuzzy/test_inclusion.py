import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from extensa.kg._base.sparse import min_sums
from extensa.reasoning.fuzzy import inclusion
from extensa.reasoning.fuzzy.inclusion import Inclusions, examples_and_counterexamples

degrees = st.sampled_from([0, 0, 1]) | st.floats(0.0625, 1)
matrices = arrays(float, st.tuples(st.integers(1, 12), st.integers(1, 7)), elements=degrees)


@given(matrices)
def test_inclusion_equals_the_dense_formula(dense):
    shared = np.minimum(dense[:, :, None], dense[:, None, :]).sum(axis=0)
    expected = shared / np.maximum(dense.sum(axis=0), 1e-12)[:, None]
    edges = Inclusions.from_degrees(csr_array(dense)).above(0)
    pairs = edges.subclasses, edges.superclasses
    assert np.array_equal(pairs, (shared * (1 - np.eye(len(shared)))).nonzero())
    assert edges.degree == pytest.approx(expected[pairs])
    assert edges.converse == pytest.approx(expected.T[pairs])
    assert np.abs(edges.evidence - shared[pairs]).max(initial=0) <= 0.5 + 1e-9


def test_shards_do_not_change_the_result(monkeypatch):
    matrix = csr_array(np.random.default_rng(0).random((200, 40)).round(1).clip(0.7) - 0.7)
    whole = Inclusions.from_degrees(matrix).overlaps.toarray()
    monkeypatch.setattr(inclusion, "SHARD_PAIRS", 100)
    assert np.array_equal(Inclusions.from_degrees(matrix).overlaps.toarray(), whole)


def test_the_kernel_takes_two_matrices_of_any_weights():
    random = np.random.default_rng(1)
    left, right = (random.integers(0, 4, shape) * 1.5 for shape in ((3, 9), (9, 5)))
    expected = np.minimum(left[:, :, None], right[None]).sum(axis=1)
    assert np.array_equal(min_sums(csr_array(left), csr_array(right)).toarray(), expected)


def test_witnesses_speak_for_and_against(world):
    made = world(["A B", "A B C", "A", "A", "B"], predicted={("e2", "B"): 0.7, ("e3", "B"): 0.2})
    assert examples_and_counterexamples(
        made.learned, np.array([0, 1, 0]), np.array([1, 0, 9]), top=3
    ) == [
        ([1, 0, 2], [3]),
        ([1, 0], [4]),
        ([], [1, 0, 2]),
    ]
