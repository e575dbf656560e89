"""From the networks' scores to degrees, completeness and held-out quality."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from extensa.embeddings.calibration.degrees import Calibration
from extensa.embeddings.calibration.exclusivity import normalize_exclusive
from extensa.embeddings.calibration.recalibration import shifted
from extensa.embeddings.evaluation.metrics import hidden_share, measure
from extensa.embeddings.evaluation.precision import measure_precision
from extensa.embeddings.evaluation.results import Metrics, Precision, PredictionKind, Source
from extensa.embeddings.models.base import Settings
from extensa.embeddings.models.default.features.extractor import FeatureExtractor
from extensa.embeddings.models.default.features.pairs import PairScores
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg.facts import Facts
from extensa.kg.memberships import Memberships, Status

#: Pairs under this log-odds of support, which is 0.2, lie on no plateau.
_BELOW_PLATEAUS = -1.4


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Applies a calibration to memberships. It is stored with the model.

    :param stated: the completeness that the user gave for each class, or NaN.
    :param untyped_shift: what a judged sample adds to the log-odds of untyped entities' degrees.
    :param refinement_shift: what it adds to those of refinements.
    """

    calibration: Calibration
    stated: Floats
    untyped_shift: float = 0.0
    refinement_shift: float = 0.0

    @classmethod
    def estimate(
        cls, scores: list[PairScores], extractor: FeatureExtractor, facts: Facts, settings: Settings
    ) -> Self:
        """Estimate it from the scores of all entities, which come block by block."""
        pairs = PairScores.concatenate(
            [p[~p.partial & (p.in_input | (p.logits > _BELOW_PLATEAUS))] for p in scores]
        )
        base_rates = extractor.statistics.sizes / np.count_nonzero(extractor.type_counts)
        overall = settings.completeness or np.nan
        stated = np.array([settings.class_completeness.get(c, overall) for c in facts.classes])
        calibration = Calibration.estimate(pairs.classes, pairs.logits, pairs.in_input, base_rates)
        return cls(calibration.with_stated(stated), stated)

    def memberships(self, pairs: PairScores, extractor: FeatureExtractor, rows: int) -> Memberships:
        """Turn scores into memberships. An entity's unasserted pairs must all come together."""
        absent, values = pairs[~pairs.in_input], np.ones((2, len(pairs)))
        values[:, ~pairs.in_input] = self.degrees(
            absent.rows, absent.classes, absent.logits, absent.partial, extractor
        )
        return Memberships.from_pairs(
            (rows, len(self.stated)),
            pairs.rows,
            pairs.classes,
            degree=values[0],
            support=expit(pairs.logits),
            score=values[1],
            status=np.where(pairs.in_input, Status.ASSERTED, Status.PREDICTED),
        )

    def degrees(
        self, rows: Ints, classes: Ints, logits: Floats, untyped: Bools, extractor: FeatureExtractor
    ) -> Floats:
        """Give the degrees and the scores of absent pairs, as two rows."""
        values = np.empty((2, len(rows)))
        values[:, untyped] = self._untyped(classes[untyped], logits[untyped])
        rows, classes, logits = rows[~untyped], classes[~untyped], logits[~untyped]
        further = self.calibration.further_types(classes, logits)
        # Exclusive classes compete only if there is a gap to fill.
        given_gap = further[0] / np.maximum(self.calibration.gap_probability[classes], 1e-6)
        sizes, together = extractor.statistics.sizes, extractor.statistics.rules["types"].counts
        factors = normalize_exclusive(rows, classes, given_gap, expit(logits), sizes, together)
        values[:, ~untyped] = further * factors
        return values

    def completeness(self, memberships: Memberships) -> Floats:
        """Give each class's completeness, ``n / (n + missing)`` for ``n`` asserted members.

        The missing members are counted in two strata. Where support is high, they are the sum of
        the degrees. Where it is low, not every pair is scored, so each asserted member there stands
        for ``1 / c − 1`` missing ones under the label frequency ``c``, unless the degrees say more.
        """

        def per_class(weights: Floats | Bools) -> Floats:
            return np.asarray(np.bincount(memberships.classes, weights, len(self.stated)), float)

        asserted = memberships.status == Status.ASSERTED
        absent, low = memberships.degree * ~asserted, memberships.support < expit(_BELOW_PLATEAUS)
        unseen = per_class(asserted & low) * (1 / self.calibration.label_frequency - 1)
        missing = per_class(absent * ~low) + np.maximum(per_class(absent * low), unseen)
        members = per_class(asserted).clip(1)
        estimate = members / (members + missing)
        return np.where(np.isnan(self.stated), estimate, self.stated).astype(np.float32)

    def measure_hidden(
        self, pairs: PairScores, hidden: Sparse, extractor: FeatureExtractor
    ) -> Metrics | None:
        """Measure the held-out entities, whose support and completeness the hiding has lowered."""
        if not hidden.nnz:
            return None
        share = extractor.config.hidden_share
        thinned = replace(self, calibration=self.calibration.thinned(1 - share))
        lowered = replace(pairs, logits=logit(expit(pairs.logits) * (1 - share)))
        return measure(
            thinned.memberships(lowered, extractor, hidden.shape[0]),
            hidden,
            extractor.features.types - hidden,
            hidden_shares=hidden_share(thinned.calibration.corroborated_frequency, share),
        )

    def measure_untyped(self, pairs: PairScores) -> tuple[Precision, ...]:
        """Measure held-out entities that were shown with no types. Only an asserted one is right.

        Further types have no such test. A hidden assertion is true by construction, whereas the
        graph's own absent pairs may be absent for a reason.
        """
        degrees = self._untyped(pairs.classes, pairs.logits)[0]
        kind = PredictionKind.UNTYPED_ENTITY
        return measure_precision(kind, degrees, pairs.asserted, Source.HELD_OUT)

    def _untyped(self, classes: Ints, logits: Floats) -> Floats:
        values = self.calibration.untyped(classes, logits)
        return np.asarray(values + (shifted(values[0], self.untyped_shift) - values[0]))
