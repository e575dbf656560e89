"""Testing axioms by their asserted members, where the graph would assert the superclass.

Most graphs assert only the most specific types. A true subclass then shares no member with its
superclass, and that absence is no evidence against the axiom. So whether types are *materialised*
is judged for each superclass. Predictions take no part, since they repeat the same evidence.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.pairs import look_up, pack
from extensa.reasoning.edges import MIN_MEMBERS, ScoredEdges
from extensa.reasoning.scoring.context import Context
from extensa.reasoning.scoring.evidence import ClassEvidence
from extensa.reasoning.scoring.extensions import NESTED

#: Below this inclusion, a class lies outside another.
OUTSIDE = 0.1
#: The habit of the whole graph counts for this many axioms of a single superclass.
HABIT_WEIGHT = 4
#: Its completeness counts for this many members of the other subclasses of a superclass.
COMPLETENESS_WEIGHT = 20
#: Members speak against an axiom if missing types would put so many outside with this probability.
SIGNIFICANCE = 0.01
#: Where the usual completeness is c, a true axiom holds of at least c² of its members less these.
EXCEPTIONS = 0.01
#: The same two for withholding confirmation, which needs less.
SHORT_SIGNIFICANCE, SHORT_EXCEPTIONS = 0.03, 0.002
#: Members refute an axiom if they fall short even of this fraction of that.
SHORTFALL = 0.75
#: A shortfall counts this much against an edge, about 1 to 7, and a larger one up to twice that.
OPPOSED_LOG_RATIO = -2.0


class MemberTests(NamedTuple):
    """What the asserted members say of each of some edges.

    :param counted: the graph would assert the superclass of them, were the edge true.
    :param short: fewer are in the superclass than the graph's missing types explain. A class's own
        gap excuses nothing, since a class that holds for most of a group looks the same.
    :param too_few: that is clear even with the superclass's own gap, and some exceptions.
    :param far_too_few: they fall well short of that too.
    """

    counted: Bools
    short: Bools
    too_few: Bools
    far_too_few: Bools

    @property
    def log_ratio(self) -> Floats:
        """What to add to a network's log odds, which trusts a plausible name too far."""
        steps = self.short + self.too_few / 2 + self.far_too_few / 2
        return np.where(self.counted, OPPOSED_LOG_RATIO * steps, 0)


@dataclass(frozen=True, eq=False)
class Materialisation:
    """The habits of a graph.

    :param examples: edges that are mostly true, as sorted rows of subclass and superclass.
    :param induced: the probable edges of the induced hierarchy.
    :param completeness: the share of each class that is asserted, if something shows it.
    """

    evidence: ClassEvidence
    examples: Ints
    induced: ScoredEdges
    completeness: Floats | None = None

    def test(self, lower: Ints, upper: Ints) -> MemberTests:
        """Test some edges by the binomial distribution."""
        extensions = self.evidence.extensions
        # Classes with a broader class each that the other lacks are apart in any graph.
        apart = self._lacks_ancestor_of(upper, lower) & self._lacks_ancestor_of(lower, upper)
        counted = self._is_testable(lower, upper) & (apart | self._is_asserted(lower, upper))
        usual = np.full(len(upper), extensions.completeness)
        if self.completeness is not None:
            usual = np.minimum(usual, self.completeness.take(upper, mode="clip"))
        least = np.square(np.minimum(usual, self._own_completeness(lower, upper))) - EXCEPTIONS
        shared, members = extensions.count_shared(lower, upper), extensions.sizes[lower].astype(int)
        short, few, far = (
            bdtr(shared, members, rate.clip(0))
            for rate in (np.square(usual) - SHORT_EXCEPTIONS, least, SHORTFALL * least)
        )
        return MemberTests(
            counted, short < SHORT_SIGNIFICANCE, few < SIGNIFICANCE, far < SIGNIFICANCE
        )

    @cached_property
    def _broader(self) -> Context:
        nested = self.induced[self.induced.shared >= NESTED * self.induced.members]
        return Context(self.evidence, nested.subclasses, nested.superclasses)

    def _is_testable(self, lower: Ints, upper: Ints) -> Bools:
        sizes = self.evidence.extensions.sizes
        return (sizes[lower] >= MIN_MEMBERS) & (sizes[upper] > 0)

    def _lacks_ancestor_of(self, first: Ints, second: Ints) -> Bools:
        """Tell where the second class's members have a broader class that the first's lack."""
        pair, above = self._broader.ancestors[second].nonzero()
        outside = self.evidence.extensions.inclusion(first[pair], above) < OUTSIDE
        return np.bincount(pair[outside & (above != second[pair])], minlength=len(first)) > 0

    def _is_asserted(self, lower: Ints, upper: Ints) -> Bools:
        """Tell for each edge whether the graph would assert its superclass, were the edge true.

        The superclass's other examples show that. Where they are few, all examples do, and where
        those are few too, whether most entities have nested classes.
        """
        extensions, (children, parents) = self.evidence.extensions, self.examples.T
        telling = self._is_testable(children, parents) & ~self._lacks_ancestor_of(parents, children)
        held, all_held = self._sums(lower, upper, telling & (self._inclusions >= NESTED))
        tested, all_tested = self._sums(lower, upper, telling)
        habit = (all_held + 2 * extensions.is_materialised) / (all_tested + 2)
        return np.asarray((held + HABIT_WEIGHT * habit) / (tested + HABIT_WEIGHT) > 0.5)

    def _own_completeness(self, lower: Ints, upper: Ints) -> Floats:
        """Estimate each superclass's completeness from its other subclasses."""
        extensions = self.evidence.extensions
        weights = extensions.sizes[self.examples[:, 0]] * (self._inclusions >= OUTSIDE)
        asserted, _ = self._sums(lower, upper, weights * self._inclusions)
        members, _ = self._sums(lower, upper, weights)
        imagined = COMPLETENESS_WEIGHT * extensions.completeness
        return (asserted + imagined) / (members + COMPLETENESS_WEIGHT)

    @cached_property
    def _inclusions(self) -> Floats:
        return self.evidence.extensions.inclusion(*self.examples.T)

    def _sums(self, lower: Ints, upper: Ints, values: Floats | Bools) -> tuple[Floats, Floats]:
        """Add up a value of the examples other than each edge: at its superclass, and in all."""
        own = look_up(pack(*self.examples.T), values.astype(float), pack(lower, upper))
        at_superclass = np.bincount(self.examples[:, 1], values, len(self.evidence))[upper]
        return at_superclass - own, values.sum() - own
