"""The axioms behind entailed and excluded memberships, as formulas and as sentences."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import look_up, pack, unpack
from extensa.kg.class_expressions import to_manchester
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Status
from extensa.reasoning.entailment.exclusion import Excluded
from extensa.reasoning.entailment.forward_chaining import EntailedMemberships
from extensa.reasoning.entailment.rules import Kind


def axiom_subject(graph: KnowledgeGraph, axiom: Ints) -> str:
    """Give the name of what a row of ``Rules.axioms`` is about, or a definition as a formula."""
    kind, subject, _ = map(int, axiom)
    if kind == Kind.DEFINITION:
        return axiom_formula(graph, axiom)
    if kind == Kind.SAME_AS:
        return graph.entities[subject]
    return (graph.classes if kind == Kind.SUBCLASS else graph.properties)[subject]


def axiom_formula(graph: KnowledgeGraph, axiom: Ints) -> str:
    """Write a row of ``Rules.axioms`` with prefixed names, for the column ``axiom``."""
    kind, subject, class_ = axiom.tolist()
    if kind == Kind.DEFINITION:
        return " rdfs:subClassOf ".join(_sides(graph, subject, graph.compress))
    name = graph.compress(axiom_subject(graph, axiom))
    if kind == Kind.SAME_AS:
        return f"owl:sameAs {name}"
    predicate = "subClassOf" if kind == Kind.SUBCLASS else Kind(kind).name.lower()
    return f"{name} rdfs:{predicate} {graph.compress(graph.classes[class_])}"


def rulings(completed: EntailedMemberships, entities: Ints, classes: Ints) -> dict[int, str]:
    """Say in a sentence which axiom entails or excludes each pair that one does, by packed pair.

    :param completed: with all the asserted memberships of those entities.
    """
    rows, keys = completed.memberships, pack(entities, classes)
    stored = pack(rows.entities, rows.classes)
    asserted = stored[rows.status == Status.ASSERTED]
    predicted = stored[(rows.status == Status.PREDICTED) & rows.is_significant]
    found = _deprecating(completed, keys[~np.isin(keys, asserted)], predicted)
    found |= _excluding(completed, completed.exclusions(entities, classes), asserted)
    axioms = look_up(stored, completed.axioms, keys, -1)
    for key, axiom in zip(keys[axioms >= 0].tolist(), axioms[axioms >= 0], strict=True):
        found[key] = _entailing(completed.graph, *completed.rules.axioms[axiom].tolist())
    return found


def _deprecating(completed: EntailedMemberships, keys: Ints, predicted: Ints) -> dict[int, str]:
    """Word the pairs whose class is deprecated, or is predicted in place of one that is."""
    graph, constraints, classes = completed.graph, completed.rules.constraints, unpack(keys)[1]
    sentence, labels = "The ontology has deprecated this class.", graph.class_labels
    found = dict.fromkeys(keys[np.isin(classes, constraints.deprecated)].tolist(), sentence)
    is_predicted = np.isin(keys, predicted)
    for old, new in constraints.replaced_by[
        np.isin(constraints.replaced_by, classes).any(axis=1)
    ].tolist():
        found |= dict.fromkeys(
            keys[classes == old].tolist(), f"{sentence} {labels[new]} replaces it."
        )
        if old < len(graph.facts.classes):
            found |= dict.fromkeys(
                keys[is_predicted & (classes == new)].tolist(),
                f"It takes the place of {labels[old]}, which the ontology has deprecated.",
            )
    return found


def _excluding(completed: EntailedMemberships, rows: Excluded, asserted: Ints) -> dict[int, str]:
    labels, found = completed.graph.class_labels, {}
    is_asserted = np.isin(pack(rows.entities, rows.held), asserted)
    is_negated = np.isin(pack(rows.entities, rows.above), completed.rules.constraints.negated)
    for row, key in enumerate(pack(rows.entities, rows.classes).tolist()):
        ours = labels[rows.above[row]]
        if rows.held[row] >= 0:
            found[key] = (
                f"It is {'asserted' if is_asserted[row] else 'entailed'} to be in "
                f"{labels[rows.held[row]]}, and the ontology declares "
                f"{labels[rows.above_held[row]]} disjoint with {ours}."
            )
        elif is_negated[row]:
            found[key] = f"It is stated not to be in {ours}."
        else:
            found[key] = f"The ontology lists all members of {ours}, and it is not among them."
    return found


def _entailing(graph: KnowledgeGraph, kind: int, subject: int, class_: int) -> str:
    if kind == Kind.SAME_AS:
        twin = graph.compress(graph.entities[subject])
        return f"It is stated to be the same as {twin}, which is in this class."
    if kind == Kind.DEFINITION:
        condition, consequence = _sides(graph, subject, graph.label)
        return f"By the ontology, whatever is in “{condition}” is in “{consequence}”."
    target = graph.class_labels[class_]
    if kind == Kind.SUBCLASS:
        lower = graph.class_labels[subject]
        return f"It is in {lower}, which the ontology declares to be under {target}."
    role, end = ("subject", "domain") if kind == Kind.DOMAIN else ("object", "range")
    relation = graph.property_labels[subject]
    return f"It is the {role} of “{relation}”, whose declared {end} is {target}."


def _sides(graph: KnowledgeGraph, definition: int, show: Callable[[str], str]) -> list[str]:
    return [to_manchester(side, show) for side in graph.schema.definitions[definition]]
