"""The probability that an entity asserted in a general class belongs to one of its subclasses.

Most graphs assert only the most specific type that is known. No entity then has both a class and
its superclass, so a model that is blind to the axioms reads the one as evidence against the other.
Here the general type ``a`` is masked, and the model says which type ``c`` the graph would assert in
its place, with odds ``v(c)``. By Bayes' rule for noisy labels, the entity is in subclass ``c`` with

    P(c) = t u(c) v(c) / (Σ u(c′) v(c′) + w v(a)^¾ + ε),    over the subclasses c′ of a.

- ``u`` says how readily the graph leaves a member of ``c`` at ``a``, and not at another ancestor.
- ``w`` says how far ``a`` is a final type. At 0, every member of ``a`` is in some subclass.
- ``ε`` stands for the chance that no subclass with members fits. It is large unless the graph shows
  a habit of leaving entities too high, so that no painter becomes a musician for want of a class.
- ``t`` is the chance that the graph leaves entities too high at all. Otherwise those that look so
  are exceptions, which the curators knew of and the model cannot see.

All four are estimated from the graph's *explained* members: those of a general class for which the
model prefers its subclasses. They are *clearly* explained if it prefers those to all other classes.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from extensa.embeddings.refinement.taxonomy import Taxonomy
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.columns import Columns
from extensa.kg._base.pairs import argmin_by_group, pack, unpack
from extensa.kg._base.sparse import holds, indicator, weighted

#: A graph is refined if at least this share of its members omit superclasses that others assert.
_MIN_SPECIFIC_SHARE = 0.02
#: A class of this size counts as half an observation of the graph's habit.
_HALF_WEIGHT_MEMBERS = 10
#: The habit of the whole graph counts for this many subclasses of one general class.
_GRAPH_PRIOR = 10
_EM_ITERATIONS = 8
#: ``u`` falls with this power of how much more often a subclass is left at another class, down to
#: this factor.
_ELSEWHERE_POWER, _MIN_ELSEWHERE_FACTOR = 3, 0.05
#: ``v(a)`` is learned from the members that were left too high as well, which makes it too large
#: and noisy. So it has this weight and this power.
_FINAL_WEIGHT, _FINAL_POWER = 0.4, 0.75
#: The factor of ``w`` where one subclass alone has a gap. That may as well hold for only part of a
#: group.
_LONE_FINAL_FACTOR = 10
#: How much another subclass with a gap corroborates this one: under the same general class, where
#: one cancels that factor, and elsewhere in the graph.
_SIBLING_CORROBORATION, _OTHER_CORROBORATION = 9, 0.3
#: ``ε`` with many clear members, what it gains with none, and how many halve that gain.
_UNSEEN_ODDS, _EXCEPTION_ODDS, _HABIT_CASES = 0.002, 0.4, 20
#: The model's errors alone clearly explain up to a twentieth of the members. So ``t`` starts from
#: this, and rises to 1 over these shares: of the graph's average general class, or of this one.
_MIN_HABIT, _GRAPH_SHARES, _CLASS_SHARES = 0.75, (0.07, 0.14), (0.4, 0.7)
#: Each other type of an entity adds these odds that its general type is meant as it is, and that a
#: likely further type lies under it by chance.
_COINCIDENCE = 0.06
#: Refinements below this degree are not kept.
_MIN_DEGREE = 0.005


def highest_degree(other_types: Ints) -> Floats:
    """Give the factor on the refinements of entities with so many other types."""
    return np.asarray(1 / (1 + _COINCIDENCE * other_types))


@dataclass(frozen=True, eq=False)
class Cases:
    """Entities with a general type, and what the model makes of them without it.

    :param general: the general class of each case.
    :param known: case × class, the entity's other types.
    :param supports: case × class, given only those.
    """

    general: Ints
    known: Sparse
    supports: Sparse

    def __len__(self) -> int:
        return len(self.general)

    def __getitem__(self, which: slice) -> Cases:
        return Cases(self.general[which], self.known[which], self.supports[which])


@dataclass(frozen=True, eq=False)
class _Candidates(Columns):
    """Pairs of case and subclass, each with its general class, ``v(c)`` and ``v(a)``.

    :param general_share: ``v(a)`` on the scale of ``v(c)``, which is a support for an only type.
    """

    cases: Ints
    classes: Ints
    general: Ints
    supports: Floats
    odds: Floats
    general_odds: Floats
    general_share: Floats

    def shares(self, weights: Floats, rest: Floats) -> Floats:
        """Give ``u v(c) / (Σ u v(c′) + rest)`` for the weights ``u``."""
        odds = self.odds * weights
        return np.asarray(odds / (np.bincount(self.cases, odds)[self.cases] + rest))


@dataclass(frozen=True, eq=False)
class Refiner:
    """Turns the supports of cases into degrees in subclasses.

    :param subclasses: general class × subclass, ``u`` of the refinements that are considered.
    :param sizes: the number of asserted members of each class.
    :param type_shares: the mean share that each class has among the types of its members.
    :param final_weights: ``w`` for each general class.
    :param habits: ``t`` for each.
    :param unseen_odds: ``ε`` less ``1 − t``.
    """

    taxonomy: Taxonomy
    subclasses: Sparse
    sizes: Floats
    type_shares: Floats
    final_weights: Floats
    habits: Floats
    unseen_odds: float = _UNSEEN_ODDS

    @classmethod
    def from_types(cls, taxonomy: Taxonomy, types: Sparse, complete: Ints) -> Self:
        """Start from ``u = w = t = 1``.

        Where it is the graph's rule to assert the superclasses too, a subclass is a further type
        like any other, and is left to the model.

        :param complete: the classes that are known to lack no member.
        """
        types = taxonomy.collapsed(types).sign()
        sizes, (lower, upper) = types.sum(axis=0), taxonomy.ancestors.nonzero()
        shares = (1 / np.diff(types.indptr).clip(1)) @ types / sizes.clip(1)
        together = (types.T @ types).multiply(1 / sizes.clip(1)[:, None]).tocsr() > 0.5
        members = sizes[lower] * (sizes[upper] > 0)
        omitted = members[~holds(together, lower, upper)].sum()
        kept = (sizes[lower] > 0) & (omitted >= _MIN_SPECIFIC_SHARE * members.sum())
        kept &= ~np.isin(lower, taxonomy.representatives[complete])
        subclasses = indicator(upper[kept], lower[kept], taxonomy.ancestors.shape)
        ones = np.ones(len(sizes))
        return cls(taxonomy, subclasses, sizes.astype(np.float32), shares, ones, ones)

    def is_general(self, classes: Ints) -> Bools:
        """Tell which classes have subclasses to consider."""
        return np.diff(self.subclasses.indptr)[self.taxonomy.representatives[classes]] > 0

    def fit(self, cases: Cases) -> Self:
        """Estimate ``u``, ``w``, ``ε`` and ``t`` from the graph's own cases."""
        candidates = self._candidates(cases)
        if not len(candidates):
            return self
        weights, shares = self._fit_depth(candidates)
        best = argmin_by_group(candidates.cases, -shares)
        is_explained = np.bincount(candidates.cases, shares)[candidates.cases[best]] >= 0.5
        explained = candidates[best[is_explained]]
        is_clear = np.bincount(candidates.cases, candidates.supports)[explained.cases] >= 0.5
        counts = np.bincount(explained.general[is_clear], minlength=len(self.sizes))
        expected = np.bincount(candidates.general, shares, len(self.sizes))
        return replace(
            self,
            subclasses=self._lowered_if_left_elsewhere(weights, candidates, shares),
            final_weights=self._final_weights(explained, expected / self.sizes.clip(1)),
            habits=self._habits(counts, np.unique(self.taxonomy.representatives[cases.general])),
            unseen_odds=_UNSEEN_ODDS + _EXCEPTION_ODDS / (1 + (counts.sum() / _HABIT_CASES) ** 2),
        )

    def predict(self, cases: Cases) -> Sparse:
        """Give case × class: the subclasses, and the deepest sure classes between."""
        candidates, taxonomy = self._candidates(cases), self.taxonomy
        shape, general = (len(cases), len(taxonomy)), candidates.general
        if not len(candidates):
            return indicator(candidates.cases, candidates.classes, shape)
        final = self.final_weights[general] * candidates.general_odds**_FINAL_POWER
        habits = self.habits[general]
        unseen = self.unseen_odds + 1 - habits
        weights = self.subclasses[general, candidates.classes]
        degrees = habits * candidates.shares(weights, final + unseen)
        degrees *= highest_degree(np.diff(cases.known.indptr))[candidates.cases]
        own = weighted(candidates.cases, candidates.classes, degrees, shape)
        roots = indicator(np.arange(len(cases)), taxonomy.representatives[cases.general], shape)
        found = taxonomy.with_sure_ancestors(own, under=roots).tocoo()
        kept = (found.data >= _MIN_DEGREE) & ~taxonomy.implies(cases.known, found.row, found.col)
        return weighted(found.row[kept], found.col[kept], found.data[kept], shape)

    def subclass_shares(self) -> Sparse:
        """Give general class × subclass: how those left at the first are expected to divide.

        Large subclasses count little more than small ones, whose cases are the harder.
        """
        entries = self.subclasses.tocoo()
        weights = entries.data * self._observations[entries.col]
        weights /= np.bincount(entries.row, weights)[entries.row]
        return weighted(entries.row, entries.col, weights, self._shape)

    @property
    def _observations(self) -> Floats:
        """How much each class tells of the graph's habit, from 0 to 1."""
        return self.sizes / (self.sizes + _HALF_WEIGHT_MEMBERS)

    def _candidates(self, cases: Cases) -> _Candidates:
        supports = self.taxonomy.collapsed(cases.supports).tocoo()
        rows, classes = supports.row, supports.col
        general = self.taxonomy.representatives[cases.general][rows]
        # Beside other types, exactly one more is missing, so the subclasses compete by their odds.
        # An only type is a draw from the supports themselves.
        has_others = np.diff(cases.known.indptr)[rows] > 0
        odds = supports.data / np.maximum(1 - supports.data.astype(float), 1e-6)
        shares = np.where(has_others, odds, supports.data)
        # A class with no other member says nothing of what its members are like.
        is_general = (classes == general) & (self.sizes[general] > 1)
        of_general = np.array([np.bincount(rows, x * is_general)[rows] for x in (odds, shares)])
        kept = holds(self.subclasses, general, classes)
        kept &= ~self.taxonomy.implies(cases.known, rows, classes)
        return _Candidates(rows, classes, general, supports.data, shares, *of_general)[kept]

    def _fit_depth(self, candidates: _Candidates) -> tuple[Sparse, Floats]:
        """Find by expectation-maximisation whether entities are left one level too high or several.

        :returns: for each refinement, the rate at which direct or else indirect subclasses are left
            at its general class, relative to the higher of the two. And each candidate's share.
        """
        general, subclasses = self.subclasses.nonzero()
        is_direct = holds(self.taxonomy.parents, subclasses, general).astype(int)
        kinds = holds(self.taxonomy.parents, candidates.classes, candidates.general).astype(int)
        exposure, weights = np.zeros((len(self.sizes), 2)), np.ones((len(self.sizes), 2))
        observed = self._observations[subclasses] * (self.sizes[general] > 0)
        np.add.at(exposure, (general, is_direct), observed)
        # At even weights, a subclass is as likely as it is common among similar entities.
        rest = candidates.general_share + 0.01
        for _ in range(_EM_ITERATIONS):
            shares, left = candidates.shares(weights[candidates.general, kinds], rest), 0 * exposure
            rates = shares / (self.sizes[candidates.classes] + _HALF_WEIGHT_MEMBERS)
            np.add.at(left, (candidates.general, kinds), rates)
            # One imagined subclass with a tenth of its members left keeps both rates above 0.
            overall = (left.sum(axis=0) + 0.1) / (exposure.sum(axis=0) + 1)
            smoothed = (left + _GRAPH_PRIOR * overall) / (exposure + _GRAPH_PRIOR)
            highest = (smoothed * (exposure > 0)).max(axis=1, keepdims=True)
            weights = np.minimum(smoothed / highest.clip(1e-9), 1)
        return weighted(general, subclasses, weights[general, is_direct], self._shape), shares

    def _lowered_if_left_elsewhere(
        self, weights: Sparse, candidates: _Candidates, shares: Floats
    ) -> Sparse:
        """Lower ``u`` where more of a subclass's members are left at another of its ancestors."""
        left = weighted(candidates.general, candidates.classes, shares, self._shape)
        general, subclasses = weights.nonzero()
        ratios = (left[general, subclasses] + 1) / (left.max(axis=0).toarray()[subclasses] + 1)
        factors = np.maximum(ratios**_ELSEWHERE_POWER, _MIN_ELSEWHERE_FACTOR)
        factors[self.sizes[general] == 0] = 1
        return weights.multiply(weighted(general, subclasses, factors, self._shape)).tocsr()

    def _final_weights(self, explained: _Candidates, shares: Floats) -> Floats:
        """Lower ``w`` as far as a class's members are explained by several subclasses with gaps.

        One subclass that holds for 70% of a group looks just like one that is 70% recorded. Many
        subclasses, each lacking some members that were left at the general type, are a habit.

        :param explained: the likeliest subclass of each explained member.
        :param shares: the expected share of each class's members that are in a subclass.
        """
        keys, counts = np.unique(pack(explained.general, explained.classes), return_counts=True)
        total, squares = (np.bincount(unpack(keys)[0], counts**n, len(shares)) for n in (1, 2))
        # The effective number of subclasses with a gap (Simpson, 1949), to which strays add little.
        gaps = total**2 / squares.clip(1)
        corroboration = _SIBLING_CORROBORATION * (gaps - 1).clip(0)
        corroboration = corroboration + _OTHER_CORROBORATION * (gaps.sum() - gaps)
        factors = 1 - shares + shares * _LONE_FINAL_FACTOR / (1 + corroboration)
        return np.asarray(_FINAL_WEIGHT * factors)

    def _habits(self, explained: Ints, general: Ints) -> Floats:
        """Give ``t`` from each class's number of clear members, and the classes with cases.

        A class with no members has no final ones either, so a new entity in it is left too high.
        """
        shares = explained / (self.sizes + _HALF_WEIGHT_MEMBERS)
        average = shares[general].sum() / self._observations[general].sum()
        of_graph = np.interp(average, _GRAPH_SHARES, (_MIN_HABIT, 1))
        of_class = np.interp(shares, _CLASS_SHARES, (_MIN_HABIT, 1))
        return np.where(self.sizes > 0, np.maximum(of_graph, of_class), 1)

    @property
    def _shape(self) -> tuple[int, int]:
        return len(self.sizes), len(self.sizes)
