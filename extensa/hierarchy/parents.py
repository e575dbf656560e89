"""The superclasses that a class is missing, ranked on demand."""

from __future__ import annotations

import numpy as np

from extensa.completion.predictor import check_top
from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import join
from extensa.kg._base.table import Table
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.validation.missing_parents import MissingParents
from extensa.reasoning.validation.suggestions import Parent
from extensa.result import Result


def parent_search(result: Result) -> MissingParents:
    """Prepare the search. A result of an earlier format has its network tuned now."""
    graph, comparison = result.graph, result.comparison
    scorer = Scorer(graph, result.embedder.embed_texts if result.embedder else None)
    axioms = graph.schema.subclass_of
    return MissingParents(
        scorer,
        comparison.network or scorer.parents_network,
        result.hierarchy,
        trusted=axioms[comparison.axiom_probabilities(axioms) > 0],
        rejected=result.resolved_decisions.rejected_edges,
    )


def parents(search: MissingParents, classes: Ints, top: int) -> Table[Parent]:
    """List the best missing parents of distinct classes in their order, best first within each.

    :raises InputError: if ``top`` is under 1.
    """
    check_top(top)
    lower, upper, probability = search.ranked(np.sort(classes), top)
    rows = join(classes, lower)[1]
    found = search.explained(lower[rows], upper[rows], probability[rows])
    return Table(Parent, **found.columns(search.scorer.graph))
