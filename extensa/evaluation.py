"""Measuring completion on a user's own graph, beside two baselines."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from extensa.completion.precision import with_counts
from extensa.embeddings.evaluation.metrics import hidden_share, hide, measure
from extensa.embeddings.evaluation.precision import SURE, measure_precision
from extensa.embeddings.evaluation.results import Metrics, Precision, PredictionKind, Source
from extensa.embeddings.models.baselines import frequency, sdtype
from extensa.embeddings.models.fit import learn
from extensa.embeddings.vectors.sources import embed
from extensa.kg._base.arrays import Sparse
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import keywords_of
from extensa.kg._base.pairs import match_triples
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import holds
from extensa.kg._base.table import Table
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships, Status
from extensa.kg.quads import distinct_rows
from extensa.options import LearningOptions
from extensa.progress import reporting

#: The share of the assertions that is hidden.
HIDDEN = 0.2
#: The same of the links, and how many of those are ranked at most.
HIDDEN_LINKS, _RANKED_LINKS = 0.1, 20_000
#: At most this many entities are ranked, each down to this many classes.
_ENTITIES, _DEPTH = 20_000, 100
#: Above this completeness before hiding, a gap is within the estimate's error and is ignored.
_OWN_GAP_BELOW = 0.94
_SCORES = ("mrr", "hits_at_1", "hits_at_3", "hits_at_10", "map", "calibration_error")


@dataclass(frozen=True)
class Evaluation:
    """The measures of a model and of the baselines on the same hidden assertions.

    :param held_out: how many assertions were hidden.
    :param scores: each model's ranking and calibration, with precision and recall from degree 0.9,
        and the ends of the precision's interval.
    :param thresholds: each model's :class:`~extensa.embeddings.evaluation.results.Threshold` rows.
    :param calibration: its :class:`~extensa.embeddings.evaluation.results.CalibrationBin` rows.
    :param precision: of the first model, for each kind of prediction, with no correction.
    """

    held_out: int
    scores: Table[Any]
    thresholds: Table[Any]
    calibration: Table[Any]
    precision: Table[Any]


@keywords_of(LearningOptions)
def evaluate(graph: KnowledgeGraph, options: LearningOptions) -> Evaluation:
    """Hide a fifth of a graph's types, learn from the rest, and see how well they are found.

    A true type that the graph never had counts against the ranks, so they are lower bounds. Where
    the graph's classes share a gap, precision and calibration are corrected for it. Entities that
    the graph leaves untyped have no known answer, and are left out.

    The keywords are the fields of :class:`~extensa.options.LearningOptions`.

    :param graph: the source, which is not changed.
    :returns: the measures, as tables.
    :raises InputError: if the graph is too small to learn from.
    """
    settings, sources, model = options.settings, options.sources, options.model
    graph.require_memberships()
    random = np.random.default_rng([options.seed, 1])
    facts = graph.facts
    shown, hidden = hide(facts, HIDDEN * facts.is_target[facts.types.nonzero()[0]], random)
    with reporting(options.progress) as progress:
        executor, embedded = Executor(progress), None
        if sources.needed_by(model):
            embedded = embed(shown, sources, settings, executor, prefixes=graph.prefixes).vectors
        learning = learn(shown, embedded, settings, executor)
    typed = np.flatnonzero(np.diff(facts.types.indptr) * facts.is_target)
    entities = np.sort(random.permutation(typed)[:_ENTITIES])
    hidden = hidden.multiply(np.isin(np.arange(hidden.shape[0]), entities)[:, None]).tocsr()
    hidden.eliminate_zeros()
    if learning.model is None or not hidden.nnz:
        raise InputError(f"With a fifth of its types hidden: {' '.join(learning.notes)}")

    stored = learning.memberships
    predictions = {
        model: stored[np.isin(stored.entities, entities)]
        if learning.depth >= _DEPTH
        else learning.model.predict(entities, top=_DEPTH),
        "frequency": frequency(shown, entities, top=_DEPTH),
        "SDType": sdtype(shown, entities, top=_DEPTH),
    }
    shares = None
    if (frequencies := learning.label_frequency) is not None:
        has_own_gap = frequencies / (1 - HIDDEN) < _OWN_GAP_BELOW
        shares = np.where(has_own_gap, hidden_share(frequencies, HIDDEN), 1)
    found = {
        name: measure(rows, hidden, shown.types, hidden_shares=shares)
        for name, rows in predictions.items()
    }
    return _evaluation(found, _precision(predictions[model], hidden, shown.types))


@keywords_of(LearningOptions)
def evaluate_links(graph: KnowledgeGraph, options: LearningOptions) -> Evaluation:
    """Hide a tenth of a graph's links, learn from the rest, and see how well they are found.

    Ranks are filtered, and taken in both directions. A true link that the graph never had counts
    as wrong, so all the measures are lower bounds. The keywords are those of :func:`evaluate`.

    :raises InputError: if the graph has too few links to learn from.
    """
    from extensa.embeddings.links.evaluation import measure_links
    from extensa.embeddings.links.fit import learn_links

    random = np.random.default_rng([options.seed, 1])
    hidden, shown = np.split(
        random.permutation(graph.links), [int(HIDDEN_LINKS * len(graph.links))]
    )
    with reporting(options.progress) as progress:
        facts = replace(graph.facts, links=distinct_rows(shown))
        fit = learn_links(facts, options.settings, Executor(progress))
    if fit.model is None:
        raise InputError(f"The graph's {len(graph.links):,} links are too few to learn from.")
    predicted, kind = fit.rows.predicted, PredictionKind.LINK
    correct = match_triples(predicted.triples, hidden) >= 0
    precision = measure_precision(kind, predicted.degree, correct, Source.HELD_OUT)
    found = {"default": measure_links(fit.model, predicted, hidden, hidden[:_RANKED_LINKS])}
    return _evaluation(found, with_counts(precision, {kind: predicted.degree}))


def _evaluation(found: Mapping[str, Metrics], precision: Iterable[Precision]) -> Evaluation:
    return Evaluation(
        next(iter(found.values())).held_out,
        scores=_table({"model": name, **_scores(each)} for name, each in found.items()),
        thresholds=_table(
            {"model": name, **asdict(row)} for name in found for row in found[name].thresholds
        ),
        calibration=_table(
            {"model": name, **asdict(row)} for name in found for row in found[name].calibration
        ),
        precision=_table(map(asdict, precision)),
    )


def _scores(metrics: Metrics) -> dict[str, Any]:
    ranking, sure = {name: getattr(metrics, name) for name in _SCORES}, metrics.at(SURE)
    return ranking | {name: getattr(sure, name) for name in ("precision", "recall", "low", "high")}


def _precision(rows: Memberships, hidden: Sparse, shown: Sparse) -> tuple[Precision, ...]:
    """Measure the entities that kept a type apart from those that lost all."""
    rows = rows[rows.status != Status.ASSERTED]
    correct, typed = holds(hidden, rows.entities, rows.classes), np.diff(shown.indptr) > 0
    kinds = {PredictionKind.FURTHER_TYPE: typed, PredictionKind.UNTYPED_ENTITY: ~typed}
    measured: list[Precision] = []
    degrees = {}
    for kind, entities in kinds.items():
        among = entities[rows.entities]
        degrees[kind] = rows.degree[among]
        measured += measure_precision(kind, degrees[kind], correct[among], Source.HELD_OUT)
    return with_counts(measured, degrees)


def _table(rows: Iterable[Mapping[str, Any]]) -> Table[Any]:
    columns: dict[str, list[Any]] = {}
    for row in rows:
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
    return Table.from_columns(columns)
