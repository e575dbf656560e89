"""Finding the assertions that the rest of the graph speaks against."""

from __future__ import annotations

import numpy as np

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg.facts import Facts
from extensa.kg.memberships import Memberships, Status

#: From this suspicion an assertion counts as suspect. With 2% of a graph's types wrong, about four
#: in five such assertions were.
SUSPECT = 2.0
#: The model can't tell supports much below this apart, and they must not put a rare class first.
_SUPPORT_NOISE = 1e-4
#: An entity with only a name to go by has at least this share of a class's base rate as support.
_NAME_ONLY_FLOOR = 0.1
#: A class's mean support is shrunk as if it had this many more members with none.
_UNSUPPORTED_MEMBERS = 2
#: More than this share of a class is too many to be slips. At it, the suspicion is halved.
_MAX_ERROR_RATE = 0.07
#: A class's share of unlikely members is shrunk to the graph's, as if by this many members.
_TYPICAL_MEMBERS = 10


def most_suspect(memberships: Memberships, facts: Facts, top: int) -> Ints:
    """Give the positions of the asserted memberships that are most likely wrong, worst first."""
    asserted = np.flatnonzero(memberships.status == Status.ASSERTED)
    scores = suspicion(memberships, facts.statement_counts)
    return asserted[np.argsort(-scores[asserted], kind="stable")[:top]]


def suspicion(memberships: Memberships, statements: Ints) -> Floats:
    """Score each assertion, about in proportion to the odds that it is wrong. Other rows get 0.

    Wrong assertions fall on a class about as often as right ones do. So for support ``s`` and the
    class's base rate ``b``, the likelihood ratio of wrong to right is ``b (1 − s) / s``, and a rare
    class is not suspect for being rare. An odd name or one odd link is weak evidence, so ``s`` is
    first raised by ``b / 10 n²`` for an entity with ``n`` statements. A low support counts only
    where it is unusual, so the ratio is multiplied by four factors:

    - the mean support of all the graph's assertions;
    - the mean support of the class's other members;
    - the square of the mean support of the entity's other types, which is shrunk to the graph's;
    - ``1 / (1 + (f / e)²)``, where ``f`` is the share of the class's other members whose ratio is
      over 1 too, and ``e`` the greatest plausible rate of errors. Many unlikely members are a
      pattern that the model has missed.

    :param statements: how many each entity has, its types included.
    """
    is_asserted, scores = memberships.status == Status.ASSERTED, np.zeros(len(memberships))
    if not is_asserted.any():
        return scores
    rows = memberships[is_asserted]
    entities, classes, support = rows.entities, rows.classes, rows.support

    others = np.bincount(classes)[classes] - 1
    base_rate = others / (np.count_nonzero(np.bincount(entities)) + 1)
    floor = _SUPPORT_NOISE + _NAME_ONLY_FLOOR * base_rate / statements[entities].clip(1) ** 2.0
    ratio = base_rate * (1 - support) / (support + floor)
    of_class = _mean_of_others(classes, support, 0, _UNSUPPORTED_MEMBERS)
    of_entity = _mean_of_others(entities, support, support.mean(), 1)
    unlikely = (ratio > 1).astype(float)
    share = _mean_of_others(classes, unlikely, unlikely.mean(), _TYPICAL_MEMBERS)
    expected = support.mean() * of_class * of_entity**2
    scores[is_asserted] = ratio * expected / (1 + (share / _MAX_ERROR_RATE) ** 2)
    return scores


def _mean_of_others(groups: Ints, values: Floats, prior: float, weight: float) -> Floats:
    """Average the other values in each one's group, together with a weighted prior."""
    totals, others = np.bincount(groups, values)[groups] - values, np.bincount(groups)[groups] - 1
    return np.asarray((totals + weight * prior) / (others + weight))
