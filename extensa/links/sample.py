"""The predicted links most worth judging, and what a curator's answers to them settle."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from extensa.embeddings.calibration.label_frequency import log_odds
from extensa.embeddings.calibration.recalibration import reweigh_explanations
from extensa.embeddings.calibration.sampling import (
    MIN_SAMPLED_SUPPORT,
    priorities,
    recognise_sample,
)
from extensa.embeddings.evaluation.precision import measure_sample
from extensa.embeddings.evaluation.results import PredictionKind
from extensa.embeddings.links.model import LinkFit
from extensa.embeddings.links.results import WeightedLinks
from extensa.kg._base.arrays import Floats
from extensa.kg._base.errors import InputError
from extensa.kg._base.pairs import match_triples
from extensa.kg._base.table import Table
from extensa.kg.memberships import Status
from extensa.links.predictor import link_fit
from extensa.links.rows import named_columns
from extensa.result import Result


class SampledLink(NamedTuple):
    """A link to judge. It shows no degree, which would sway the answer.

    :param decision: empty, for the curator to fill in with ``accept`` or ``reject``.
    """

    subject: str
    relation: str
    object: str
    decision: str
    subject_label: str
    relation_label: str
    object_label: str


def sample_links(result: Result, size: int) -> Table[SampledLink]:
    """List predicted links that are not decided yet, in the order of a random draw."""
    if size < 1:
        raise InputError(f"The size is {size}. Ask for one link or more.")
    rows = _drawable(link_fit(result).rows.predicted)
    drawn = rows.triples[np.argsort(_priorities(result, rows), kind="stable")[:size]]
    return Table(SampledLink, decision=[""] * len(drawn), **named_columns(result.graph, drawn))


def recalibrated(result: Result, fit: LinkFit, undecided: WeightedLinks) -> LinkFit:
    """Recalibrate on the decisions that answer a sample, if any do, and measure its precision.

    :param fit: as learned, which still has the rejected links.
    :param undecided: the predictions that axioms and decisions leave open.
    """
    rows, decided = fit.rows, result.resolved_decisions.judged_links
    judged = _drawable(rows[match_triples(rows.triples, decided) >= 0])
    priority = np.r_[_priorities(result, judged), _priorities(result, _drawable(undecided))]
    judged = judged[recognise_sample(priority, np.arange(len(priority)) < len(judged))]
    if not len(judged) or not fit.model:
        return fit
    accepted = judged.status == Status.ASSERTED
    calibration, degrees = reweigh_explanations(
        fit.model.calibration, judged.triples[:, 1], log_odds(judged.support), accepted
    )
    precision = measure_sample(PredictionKind.LINK, degrees, judged.support, accepted)
    model = replace(fit.model, calibration=calibration)
    return replace(fit, rows=model.calibrated(rows), model=model, precision=precision)


def _drawable(rows: WeightedLinks) -> WeightedLinks:
    return rows[rows.support >= MIN_SAMPLED_SUPPORT]


def _priorities(result: Result, rows: WeightedLinks) -> Floats:
    names = result.graph.entities, result.graph.relations, result.graph.entities
    return priorities(rows.support, *zip(names, rows.triples.T, strict=True))
