"""Why a membership has its degree, and which assertions look wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from extensa.completion.explanation.rulings import rulings
from extensa.completion.predictor import Predictor, check_top
from extensa.completion.refinement import refinement_reasons
from extensa.completion.suspects import suspects
from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import look_up, pack, unpack
from extensa.kg._base.table import Categorical, Table
from extensa.kg.memberships import Status

if TYPE_CHECKING:
    from extensa.reasoning.entailment.forward_chaining import EntailedMemberships
    from extensa.result import Result


class Evidence(NamedTuple):
    """A reason for a degree.

    :param weight: how far it moved the log-odds. An axiom or a decision has none, since it rules.
    :param sparql: a query that gives the counts in the sentence, if it has any.
    """

    reason: str
    weight: float | None
    sparql: str


class Suspect(NamedTuple):
    """An asserted membership, with its support and what speaks against it."""

    entity: str
    class_: str
    support: float
    reason: str
    entity_label: str
    class_label: str


def explain(result: Result, entity: int, class_: int, top: int) -> Table[Evidence]:
    """List the evidence on one pair, weightiest first."""
    check_top(top)
    (found,) = reasons(result, np.array([entity]), np.array([class_]), top=top)
    if not found:
        why = {
            None: " ".join(["This result has no model to weigh it.", *result.learning.notes]),
            "default": "Nothing in the graph speaks for or against it.",
        }
        other = f"The model {result.learning.kind} gives no reasons. The default model does."
        found = [Evidence(why.get(result.learning.kind, other), None, "")]
    return Table.from_rows(Evidence, found).hiding("sparql")


def reasons(
    result: Result, entities: Ints, classes: Ints, *, top: int = 3, against: bool = False
) -> list[list[Evidence]]:
    """Give the evidence on each of many pairs. A decision or an axiom that rules comes first.

    :param against: whether what speaks against a pair comes next, whichever side prevailed.
    """
    completed, keys = Predictor(result).scored(entities, classes), pack(entities, classes)
    found = [[ruling] if ruling else [] for ruling in _rulings(result, completed, keys)]
    known = np.flatnonzero(classes < result.learning.memberships.shape[1])
    if len(known) and (model := result.learning.model):
        from extensa.completion.explanation.sentences import explain

        rows = completed.memberships
        stored = pack(rows.entities, rows.classes)
        supports = look_up(stored, rows.support, keys[known]) * (not against)
        # The rules count asserted types alone, so they speak against whatever the hierarchy adds.
        is_derived = look_up(stored, rows.degree * (rows.status != Status.ASSERTED), keys) >= 0.5
        is_derived &= [bool(each) for each in found]
        supports[is_derived[known]] = 1
        learned = explain(model, entities[known], classes[known], supports, result.graph, top=top)
        for position, each in zip(known.tolist(), learned, strict=True):
            found[position] += [
                Evidence(r.text, round(float(r.weight), 4), r.sparql)
                for r in each
                if r.weight > 0 or not is_derived[position]
            ]
    return [each[:top] for each in found]


def audit(result: Result, top: int) -> Table[Suspect]:
    """List the most suspect assertions, each with the strongest evidence against it."""
    check_top(top)
    Predictor(result).require_model()
    rows, ranked = suspects(result)
    chosen, graph = ranked[:top], result.graph
    entities, classes = rows.entities[chosen], rows.classes[chosen]
    return Table(
        Suspect,
        entity=Categorical(graph.entities, entities),
        class_=Categorical(graph.classes, classes),
        support=rows.support[chosen],
        reason=[_against(each) for each in reasons(result, entities, classes, top=1, against=True)],
        entity_label=Categorical(graph.entity_labels, entities),
        class_label=Categorical(graph.class_labels, classes),
    )


def _against(found: list[Evidence]) -> str:
    against = (each.reason for each in found if each.weight is None or each.weight < 0)
    return next(
        against, "No single fact speaks against it, but few similar entities are in this class."
    )


def _rulings(result: Result, completed: EntailedMemberships, keys: Ints) -> list[Evidence | None]:
    """Find the decision, the axiom or the refinement that settles each packed pair."""
    sentences = refinement_reasons(result, *unpack(keys)) | rulings(completed, *unpack(keys))
    decided = {
        "accepted": result.resolved_decisions.accepted_types,
        "rejected": result.resolved_decisions.rejected_types,
    }
    for verb, pairs in decided.items():
        sentences |= dict.fromkeys(pack(*pairs.T).tolist(), f"A curator {verb} it.")
    return [Evidence(sentences[k], None, "") if k in sentences else None for k in keys.tolist()]
