"""Suspects are the exceptions of a class that the model otherwise recognises."""

import numpy as np

from extensa.embeddings.models.error_detection import SUSPECT, suspicion
from extensa.kg.memberships import Memberships, Status


def test_a_low_support_is_suspect_only_where_it_is_unusual():
    low = {"two slips": 2, "a pattern": 60, "never recognised": 200}
    support = np.concatenate([np.where(np.arange(200) < n, 0.005, 0.9) for n in low.values()])
    ones, status = np.ones(600), np.full(600, Status.ASSERTED)
    rows = Memberships((600, 3), np.arange(600), np.arange(600) // 200, ones, support, ones, status)
    assert np.flatnonzero(suspicion(rows, np.full(600, 10)) >= SUSPECT).tolist() == [0, 1]


def test_an_entity_whose_types_are_all_unexpected_has_no_suspect():
    entities, classes = np.divmod(np.arange(2000), 5)
    support = np.where(entities == 0, 0.005, 0.9)
    support[5] = 0.005
    ones, status = np.ones(2000), np.full(2000, Status.ASSERTED)
    rows = Memberships((400, 5), entities, classes, ones, support, ones, status)
    scores = suspicion(rows, np.full(400, 10))
    assert scores[5] > 10 * scores[:5].max()


def test_a_name_alone_speaks_less_against_a_type_than_many_links_do():
    support, statements = np.full(600, 0.9), np.full(600, 10)
    support[:2], statements[0] = 0.0001, 1
    ones, status = np.ones(600), np.full(600, Status.ASSERTED)
    rows = Memberships((600, 3), np.arange(600), np.arange(600) // 200, ones, support, ones, status)
    scores = suspicion(rows, statements)
    assert scores[1] > 10 * scores[0] > 100 * scores[2:].max()
