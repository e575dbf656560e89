"""Whether the graph's other classes bear out that a plateau is a gap.

A fully recorded class that is certain leaves no pair on its plateau absent. A graph with such
classes is able to record everything, so a lower plateau beside them may as well be chance. A graph
without them has gaps, either one that all classes share or a different one in each.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import betaln, expit, gammaln, logit, logsumexp

from extensa.embeddings.calibration.intervals import wilson_interval
from extensa.embeddings.calibration.label_frequency import Plateaus, ramp
from extensa.kg._base.arrays import Bools, Floats, Ints

#: A pair is on its class's plateau from this fraction of the level.
_ON_PLATEAU = 0.85
#: The best-recorded classes are those with the highest lower bound, this many standard errors down.
#: It is wide because the best of many is chosen.
_BEST_BIN_ERRORS = 4.0
#: A few in a hundred are real exceptions, even among members that look certain. So the gap of the
#: best-recorded classes is phased in as evidence over this range.
_BEYOND_EXCEPTIONS = (0.025, 0.05)
#: A class shares that gap if its own is at most this many times as large, in odds.
_SAME_GAP = 2.0
#: It takes this many such classes, and is phased in over their share of all plateau members.
_MIN_SHARING_CLASSES, _SHARING_MEMBERS = 3, (0.3, 0.5)

#: The beta distribution of the rate of exceptions in a certain class, whose mean is 1%. The least
#: gap adds to that.
_EXCEPTIONS = (0.5, 50)
#: Any other class has a share of absent pairs that is uniform up to this, where plateaus end.
_MAX_GAP = 0.5
#: From this level a class is certain, even one that holds everything and so has no plateau.
_CERTAIN = 0.95
#: The shares of its plateaus that an evenly recorded graph may owe to certain classes.
_CERTAIN_SHARES = np.array([0.2, 0.5, 0.8])
#: Gaps are phased in as usual over these logarithms of the Bayes factor, which Kass and Raftery
#: (1995) call strong and very strong evidence.
_LOG_BAYES_FACTORS = (3.0, 5.0)
#: That is phased in over this share of all members that lie on a plateau. Where few do, the graph
#: has no certain classes to go by.
_MEMBERS_ON_PLATEAUS = (0.2, 0.4)


@dataclass(frozen=True, eq=False)
class PlateauCounts:
    """What lies on the plateau of each class that is large enough to have one.

    :param pairs: how many pairs.
    :param members: how many of those are asserted.
    """

    plateaus: Plateaus
    pairs: Ints
    members: Ints

    @classmethod
    def from_pairs(cls, plateaus: Plateaus, classes: Ints, logits: Floats, asserted: Bools) -> Self:
        """Count from the class, the log-odds of support and the assertion of scored pairs."""
        cutoffs = np.full(classes.max(initial=0) + 1, np.inf)
        cutoffs[plateaus.classes] = logit(_ON_PLATEAU * expit(plateaus.level))
        on_plateau = logits >= cutoffs[classes]
        pairs, members = (
            np.bincount(classes[among], minlength=len(cutoffs))[plateaus.classes]
            for among in (on_plateau, on_plateau & asserted)
        )
        return cls(plateaus, pairs, members)

    @cached_property
    def least_gap(self) -> float:
        """The share of absent pairs on the plateaus of the best-recorded classes.

        This is best bin estimation (Garg et al., 2021): pool the plateaus, highest first, and stop
        where the lower confidence bound of the asserted share is greatest.
        """
        if not len(self.pairs):
            return 0.0
        highest_first = np.argsort(-self.plateaus.level, kind="stable")
        pairs, members = self.pairs[highest_first].cumsum(), self.members[highest_first].cumsum()
        best = wilson_interval(members / pairs, pairs, _BEST_BIN_ERRORS)[0].argmax()
        return float(1 - members[best] / pairs[best])

    def shared_frequency(self, frequencies: Floats) -> tuple[float, float]:
        """Give the label frequency that the certain classes share, and how sure that is, up to 1.

        The least gap is shared if it is too large for exceptions, and much of the graph has it.

        :param frequencies: each class's own estimate.
        """
        plateaus, gap = self.plateaus, self.least_gap
        own = frequencies[plateaus.classes]
        sharing = plateaus.members * ((1 - own) / own <= _SAME_GAP * gap / (1 - gap))
        if np.count_nonzero(sharing) < _MIN_SHARING_CLASSES:
            return 1.0, 0.0
        order = np.argsort(own)
        median = own[order[np.searchsorted(sharing[order].cumsum(), sharing.sum() / 2)]]
        widespread = ramp(sharing.sum() / plateaus.members.sum(), _SHARING_MEMBERS)
        return float(median), float(ramp(gap, _BEYOND_EXCEPTIONS) * widespread)

    def gaps_are_usual(self) -> float:
        """Tell from 0 to 1 how sure it is that hardly any class has as little as the least gap.

        Let ``r`` be how much more likely a class's count of absent pairs is from that gap and
        exceptions, which is beta-binomial, than from a uniform gap. If a share ``π`` of the
        plateaus were of the first kind, the counts would be ``Π (1 + π q (r − 1))`` times as
        likely, where ``q`` is the probability that the class has a plateau. The Bayes factor is 1
        over the mean of that.
        """
        pairs, absent, (a, b) = self.pairs, self.pairs - self.members, _EXCEPTIONS
        a += b * self.least_gap / (1 - self.least_gap)
        orders = gammaln(pairs + 1) - gammaln(absent + 1) - gammaln(self.members + 1)
        exceptions = np.exp(orders + betaln(absent + a, self.members + b) - betaln(a, b))
        ratios = exceptions * (_MAX_GAP * pairs + 1)
        certain = np.maximum(self.plateaus.probability, self.plateaus.level > logit(_CERTAIN))
        each = np.log1p(_CERTAIN_SHARES[:, None] * certain * (ratios - 1))
        evidence = ramp(-logsumexp(each.sum(axis=1), b=1 / len(each)), _LOG_BAYES_FACTORS)
        on_plateaus = self.plateaus.members.sum() / max(self.plateaus.sizes.sum(), 1)
        return float(evidence * ramp(on_plateaus, _MEMBERS_ON_PLATEAUS))
