"""The lists of missing and of suspect types, and the part of them that a page holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from extensa.completion.explanation.reasons import reasons
from extensa.completion.precision import prediction_kinds
from extensa.completion.suspects import likely_wrong
from extensa.embeddings.evaluation.precision import LIKELY
from extensa.embeddings.evaluation.results import PredictionKind
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.pairs import rank_in_group
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships, Status
from extensa.report.columns import (
    DESCRIPTION_LENGTH,
    REASON_LENGTH,
    JsonTable,
    Numbering,
    clip,
    rounded,
    shares,
)
from extensa.report.scope import Scope
from extensa.result import Result

#: Where a row comes from: its status, unless it is a prediction that refines a general type.
ORIGINS = [*map(str, Status), str(PredictionKind.REFINEMENT)]
#: A page holds this many rows at most. Entailed types have a quota of their own, since an ontology
#: can entail enough certain ones to crowd out every prediction.
MAX_PREDICTED, MAX_ENTAILED, MAX_SUSPECT = 5000, 1000, 1000
#: A served page holds this many, for the overview's examples.
MAX_SERVED = 20
REASONS = 3
#: What the lists can be filtered by, each bound stricter than the one before.
LEAST_DEGREES = (0.25, 0.5, 0.75, 0.9, 0.95)
GREATEST_SUPPORTS = (0.05, 0.01, 0.001, 0.0001)


@dataclass(frozen=True, eq=False)
class TypeList:
    """Pairs of an entity and a class in the order in which to review them, as parallel arrays.

    :param origins: positions in :data:`ORIGINS`.
    :param bands: how many of the bounds each row meets.
    """

    entities: Ints
    classes: Ints
    degree: Floats
    support: Floats
    origins: Ints
    bands: Ints
    bounds: Sequence[float]

    @classmethod
    def of_missing(cls, result: Result) -> TypeList:
        """List the predicted types, and then the entailed ones, each by falling degree.

        Among degrees that look the same at two places, the classes take turns. A supertype that is
        only inherited from an asserted type is not missing.
        """
        rows = result.memberships
        rows = rows[
            rows.is_significant & (rows.status != Status.ASSERTED) & ~result.completed.inherited
        ]
        ranked = np.lexsort((-rows.score, -rows.degree, rows.status))
        degrees = rows.degree[ranked]
        hundredths = (100 * degrees).round().clip(max=99) + (degrees == 1)
        turns = _turns(rows.classes[ranked])
        rows = rows[ranked[np.lexsort((turns, -hundredths, rows.status[ranked]))]]
        refines = prediction_kinds(result, rows.entities, rows.classes) == PredictionKind.REFINEMENT
        origins = np.where(refines & (rows.status == Status.PREDICTED), len(Status), rows.status)
        bands = np.searchsorted(LEAST_DEGREES, rounded(rows.degree), "right")
        return cls._of(rows, origins, bands, LEAST_DEGREES)

    @classmethod
    def of_suspect(cls, result: Result) -> TypeList:
        """List the asserted types that are likely to be wrong, the most suspect first."""
        rows = likely_wrong(result)
        bands = (rounded(rows.support)[:, None] <= GREATEST_SUPPORTS).sum(axis=1)
        return cls._of(rows, rows.status, bands, GREATEST_SUPPORTS)

    @classmethod
    def _of(
        cls, rows: Memberships, origins: Ints, bands: Ints, bounds: Sequence[float]
    ) -> TypeList:
        return cls(rows.entities, rows.classes, rows.degree, rows.support, origins, bands, bounds)

    def __len__(self) -> int:
        return len(self.entities)

    def columns(self, graph: KnowledgeGraph, positions: Ints) -> JsonTable:
        """Give some rows with their names and labels."""
        entities, classes = self.entities[positions].tolist(), self.classes[positions].tolist()
        descriptions = graph.facts.descriptions
        return {
            "entity": [graph.entities[index] for index in entities],
            "entity_label": [clip(graph.entity_labels[index]) for index in entities],
            "description": [clip(descriptions[index], DESCRIPTION_LENGTH) for index in entities],
            "class": [graph.classes[index] for index in classes],
            "class_label": [clip(graph.class_labels[index]) for index in classes],
            "degree": shares(self.degree[positions]),
            "support": shares(self.support[positions]),
            "origin": [ORIGINS[origin] for origin in self.origins[positions].tolist()],
        }


def reason_texts(result: Result, entities: Ints, classes: Ints) -> list[list[str]]:
    """Give the strongest reasons for the degree of each pair."""
    found = reasons(result, entities, classes, top=REASONS)
    return [[clip(evidence.reason, REASON_LENGTH) for evidence in each] for each in found]


def missing_table(result: Result, scope: Scope, class_numbers: Numbering) -> dict[str, Any]:
    """Give the page's part of the missing types."""
    rows = TypeList.of_missing(result)
    if scope.classes or scope.threshold is not None:
        chosen = rounded(rows.degree) >= (scope.threshold or 0)
        held = np.flatnonzero(chosen & (not scope.classes or np.isin(rows.classes, scope.classes)))
    else:
        entailed = rows.origins == ORIGINS.index("entailed")
        quotas = ((~entailed, MAX_PREDICTED), (entailed, MAX_ENTAILED))
        held = np.concatenate([_varied(rows, np.flatnonzero(part), most) for part, most in quotas])
    likely = int((rounded(rows.degree) >= LIKELY).sum())
    return _table(result, rows, held, scope, class_numbers) | {"likely": likely}


def suspect_table(result: Result, scope: Scope, class_numbers: Numbering) -> dict[str, Any]:
    """Give the page's part of the suspect types."""
    rows = TypeList.of_suspect(result)
    if scope.classes:
        held = np.flatnonzero(np.isin(rows.classes, scope.classes))
    else:
        held = np.arange(len(rows))[: MAX_SUSPECT if scope.threshold is None else None]
    return _table(result, rows, held, scope, class_numbers)


def _table(
    result: Result, rows: TypeList, held: Ints, scope: Scope, class_numbers: Numbering
) -> dict[str, Any]:
    """Give the rows that are held, and counts of all, so that the page can say what it lacks."""
    columns = rows.columns(result.graph, held[:MAX_SERVED] if scope.served else held)
    if not scope.served:
        columns["reasons"] = reason_texts(result, rows.entities[held], rows.classes[held])
    shape = len(result.graph.classes), len(ORIGINS), len(rows.bounds) + 1
    keys = np.ravel_multi_index((rows.classes, rows.origins, rows.bands), shape)
    groups, counts = np.unique(keys, return_counts=True)
    classes, origins, bands = (part.tolist() for part in np.unravel_index(groups, shape))
    return {
        "total": len(rows),
        "bounds": rows.bounds,
        "rows": columns,
        "groups": {
            "class": class_numbers(classes),
            "origin": [ORIGINS[origin] for origin in origins],
            "band": bands,
            "count": counts.tolist(),
        },
    }


def _varied(rows: TypeList, positions: Ints, most: int) -> Ints:
    """Choose among ascending positions so that a few large classes don't fill the page.

    Half are the best of all. For the other half, the classes take turns with their next likely
    row, each at a pace of the square root of how many it has.
    """
    classes, degrees = rows.classes[positions], rows.degree[positions]
    ranks, likely = np.argsort(np.argsort(-degrees, kind="stable")), degrees >= LIKELY
    paces = np.sqrt(np.bincount(classes, likely).clip(1))[classes]
    waits = np.select([ranks < most // 2, likely], [-1, _turns(classes) / paces], np.inf)
    return positions[np.sort(np.lexsort((ranks, waits))[:most])]


def _turns(classes: Ints) -> Ints:
    """Count, for each row, the earlier rows of its class."""
    by_class = np.argsort(classes, kind="stable")
    turns = np.empty(len(classes), np.int64)
    turns[by_class] = rank_in_group(classes[by_class])
    return turns
