"""The declared and the induced hierarchy as one table of edges, with the members of each."""

from typing import Any

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.reasoning.fuzzy.inclusion import examples_and_counterexamples
from extensa.reasoning.validation.comparison import Verdict, VerdictReason
from extensa.report.columns import Numbering, clip, shares
from extensa.report.scope import Scope
from extensa.result import Result

#: A page on disk holds this many edges at most...
MAX_EDGES = 50_000
#: ...and names about this many members for and against them in all.
MAX_MEMBERS = 150_000
#: The asserted members of a subclass that speak for an edge, and those that speak against it.
SIDES = ("supporting", "opposing")


def edge_table(result: Result, scope: Scope, class_numbers: Numbering) -> dict[str, Any]:
    """List the edges with a verdict, and then the other induced ones, by their evidence."""
    comparison, induced = result.comparison, result.hierarchy.edges
    others = induced[~np.isin(induced.keys, comparison.edges.keys)]
    edges = comparison.edges + others[np.argsort(-others.evidence, kind="stable")]
    verdicts = [str(Verdict(verdict)) for verdict in comparison.verdicts.tolist()]
    judged = {
        "verdict": verdicts + ["induced"] * len(others),
        "reason": comparison.reasons.tolist() + [None] * len(others),
        "listed": comparison.listed.tolist() + [True] * len(others),
        "counted": np.r_[comparison.counted, 2 * others.shared >= others.members].tolist(),
        "equivalent": comparison.equivalent.tolist() + [False] * len(others),
    }
    total, edges = len(edges), edges[: None if scope.served else MAX_EDGES]

    found = members_of(result, edges.subclasses, edges.superclasses)
    counts = np.array([[len(side) for side in sides] for sides in found], np.int64).reshape(-1, 2)
    chosen = np.isin(edges.subclasses, scope.classes) | np.isin(edges.superclasses, scope.classes)
    tops = np.where(chosen, counts.max(initial=0), 0 if scope.served else _common_length(counts))
    entity_numbers, members = Numbering(), {}
    for position, side in enumerate(SIDES):
        held = (sides[position][:top] for sides, top in zip(found, tops, strict=True))
        members[side] = list(map(entity_numbers, held))
        members[f"{side}_count"] = counts[:, position].tolist()
    return {
        "total": total,
        "reasons": {reason.value: str(reason) for reason in VerdictReason},
        "members": [clip(result.graph.entity_labels[index]) for index in entity_numbers.indices],
        "rows": {
            "subclass": class_numbers(edges.subclasses.tolist()),
            "superclass": class_numbers(edges.superclasses.tolist()),
            "degree": shares(edges.degree),
            "converse": shares(edges.converse),
            "probability": shares(edges.probability),
            "shared": [count if count >= 0 else None for count in edges.shared.tolist()],
            "evidence": edges.evidence.tolist(),
            **{name: column[: len(edges)] for name, column in judged.items()},
            **members,
        },
    }


def members_of(result: Result, subclasses: Ints, superclasses: Ints) -> list[tuple[list[int], ...]]:
    """Give all the entities on each of the :data:`SIDES` of some edges, clearest cases first."""
    if not len(subclasses):
        return []
    everyone = len(result.graph.entities)
    return [*examples_and_counterexamples(result.learned, subclasses, superclasses, top=everyone)]


def _common_length(counts: Ints) -> int:
    """Find the greatest length to which lists can be cut for their sum to fit a page."""
    lengths = np.sort(counts, axis=None)
    sums = np.cumsum(lengths) + lengths * np.arange(len(lengths))[::-1]
    whole = np.searchsorted(sums, MAX_MEMBERS, "right")
    if whole == len(lengths):
        return MAX_MEMBERS
    return int(MAX_MEMBERS - lengths[:whole].sum()) // int(len(lengths) - whole)
