"""Completing entities one by one: dropping what is excluded, and passing degrees up."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.pairs import argmin_by_group, look_up, pack
from extensa.kg.memberships import MIN_DEGREE, MIN_SUPPORT, Memberships, Status
from extensa.reasoning.entailment.derivation import Derived, unsettled
from extensa.reasoning.entailment.exclusion import Excluded, Exclusion
from extensa.reasoning.entailment.propagation import Known, Rows
from extensa.reasoning.entailment.rules import SETTLED, Rules


class Outcome(NamedTuple):
    """The fields of the same names in ``EntailedMemberships``."""

    memberships: Memberships
    axioms: Ints
    inherited: Bools
    excluded: Excluded


def inherit(rules: Rules, learned: Memberships, derived: Derived) -> Outcome:
    """Complete the memberships of some entities, which include all their asserted ones.

    A membership takes the highest degree that reaches it, unless the asserted facts settle it, and
    keeps its own support.

    :param derived: the conclusions about the same entities.
    """
    shape = learned.shape[0], len(rules.depths)
    learned = _with_replacements(learned, rules.constraints.replaced_by)
    given = Rows.given(learned)
    asserted = given[learned.status == Status.ASSERTED]
    facts, guesses = (rows[rows.classes < shape[1]] for rows in vars(derived).values())
    guesses = given[learned.status != Status.ASSERTED] + guesses

    by_assertions = Exclusion(rules.constraints, asserted)
    consistent, clashes = by_assertions.test(asserted, Status.ASSERTED)
    facts, guesses, dropped = _allowed(rules, by_assertions, asserted, facts, guesses)

    known = Known()
    known.saturate(asserted, rules.subclass_of.apply)
    supertypes = known.rows()
    known.saturate(facts, rules.subclass_of.apply)
    known.saturate(unsettled(guesses, known.rows()), rules.subclass_of.apply)
    rows = known.rows()

    status = look_up(given.keys, learned.status, rows.keys)
    status[rows.axioms >= 0] = Status.ENTAILED
    kept = ~np.isin(rows.classes, rules.constraints.deprecated)
    # The superclass of an allowed class is allowed, but an assertion stays even if it is not.
    doubtful = np.isin(rows.nodes, asserted.nodes[~consistent])
    kept[doubtful] &= by_assertions.test(rows[doubtful])[0]
    kept |= status == Status.ASSERTED
    rows, status = rows[kept], status[kept]

    by_supertypes = look_up(supertypes.keys, supertypes.degree, rows.keys)
    memberships = Memberships(
        shape,
        rows.nodes.astype(np.int32),
        rows.classes.astype(np.int32),
        degree=rows.degree,
        support=look_up(given.keys, learned.support, rows.keys),
        score=rows.score,
        status=status,
    )
    inherited = (status == Status.ENTAILED) & (by_supertypes >= np.minimum(rows.degree, SETTLED))
    # Where similar entities assert the supertype too, it is missing like any other type.
    inherited &= memberships.support < MIN_SUPPORT
    excluded = Excluded.concatenate([_each_clash_once(clashes), dropped])
    return Outcome(memberships, rows.axioms, inherited, excluded)


def _with_replacements(learned: Memberships, replaced_by: Ints) -> Memberships:
    """Give each prediction of a deprecated class to the class that replaces it."""
    guessed = learned[
        (learned.status == Status.PREDICTED) & np.isin(learned.classes, replaced_by[:, 0])
    ]
    if not len(guessed):
        return learned
    old, new = replaced_by.T
    moved = replace(guessed, classes=look_up(old, new, guessed.classes))
    return learned.raised_to(
        moved[argmin_by_group(pack(moved.entities, moved.classes), -moved.degree)]
    )


def _allowed(
    rules: Rules, by_assertions: Exclusion, asserted: Rows, facts: Rows, guesses: Rows
) -> tuple[Rows, Rows, Excluded]:
    """Test conclusions against the assertions and each other, and guesses against both."""

    def by_facts() -> Exclusion:
        settled = facts[facts.degree >= SETTLED]
        return Exclusion(rules.constraints, asserted + settled) if len(settled) else by_assertions

    allowed, against_assertions = by_assertions.test(facts)
    facts = facts[allowed]
    allowed, against_facts = by_facts().test(facts)
    facts = facts[allowed]
    allowed, guessed = by_facts().test(guesses)

    dropped = Excluded.concatenate([guessed, against_assertions, against_facts])
    keys = pack(dropped.entities, dropped.classes)
    dropped = dropped[(dropped.degree >= MIN_DEGREE) & ~np.isin(keys, asserted.keys)]
    return (
        facts,
        guesses[allowed],
        dropped[argmin_by_group(pack(dropped.entities, dropped.classes))],
    )


def _each_clash_once(clashes: Excluded) -> Excluded:
    """Keep one row where two asserted classes exclude each other."""
    pairs = np.sort([clashes.classes, clashes.held], axis=0)
    rows = np.column_stack([clashes.entities, *pairs])
    return clashes[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
