"""The evidence on a membership, as sentences with counts that SPARQL can check."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from extensa.completion.explanation.phrases import Phrases
from extensa.embeddings.models.base import Model, NewEntity
from extensa.embeddings.models.default.attribution import RuleContribution, attribute, attribute_new
from extensa.embeddings.models.default.model import StackedTypeModel
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.sparse import holds
from extensa.kg.graph import KnowledgeGraph

#: In the choice of what to tell, a further rule of a kind counts this much.
_REPEAT_DISCOUNT = 0.5
#: A path counts this much, since one of so many may be strong by chance, and a direct link reads
#: better than a path that says the same.
_PATH_DISCOUNT = 0.9


class Reason(NamedTuple):
    """One piece of evidence.

    :param weight: how far it alone moves the log-odds of the class; negative if it speaks against.
    :param sparql: a query whose ``?count`` and ``?total`` are the two numbers in the text.
    """

    text: str
    weight: float
    sparql: str


def explain(
    model: Model,
    entities: Ints,
    classes: Ints,
    supports: Floats,
    graph: KnowledgeGraph,
    *,
    top: int = 3,
) -> list[list[Reason]]:
    """Give the strongest evidence on each pair. Only the default model has any.

    The side that prevailed comes first: for the class where the support is above its base rate, and
    against it otherwise. Within a side, the strongest is first.
    """
    if not isinstance(model, StackedTypeModel):
        return [[] for _ in entities]
    base_rates = model.extractor.statistics.sizes[classes] / len(model.facts.entities)
    chosen = _choose(attribute(model.extractor, entities, classes), supports > base_rates, top)
    phrases, held = (
        Phrases(model.extractor.vocabulary, graph),
        holds(model.facts.types, entities, classes),
    )
    return [
        [_reason(rule, class_, phrases, asserted=asserted) for rule in rules]
        for rules, class_, asserted in zip(chosen, classes, held, strict=True)
    ]


def explain_new(model: Model, entity: NewEntity, classes: Ints, graph: KnowledgeGraph) -> list[str]:
    """Give the strongest reason for each class of an entity that is not in the graph, or none."""
    if not isinstance(model, StackedTypeModel):
        return [""] * len(classes)
    extractor = model.extractor
    shown = extractor.vocabulary.describe([entity], extractor.features)[np.zeros_like(classes)]
    found = (rule for rule in attribute_new(extractor, shown, classes) if rule.weight > 0)
    phrases = Phrases(extractor.vocabulary, graph)
    return [
        "".join(_reason(rule, class_, phrases, asserted=False).text for rule in rules)
        for rules, class_ in zip(_choose(found, [True] * len(classes), 1), classes, strict=True)
    ]


def _choose(
    rules: Iterable[RuleContribution], favoured: Iterable[bool], top: int
) -> list[Sequence[RuleContribution]]:
    """Give each pair's ``top`` rules, of varied kinds, less patterns that repeat any counts."""
    sides = list(favoured)
    merits: list[dict[RuleContribution, float]] = [{} for _ in sides]
    kinds, counts = set(), set()
    for rule in sorted(rules, key=_merit, reverse=True):
        kind, count = (rule.pair, rule.kind, rule.weight > 0), (rule.pair, rule.hits, rule.total)
        if rule.kind not in ("paths", "values") or count not in counts:
            merits[rule.pair][rule] = _merit(rule) * (_REPEAT_DISCOUNT if kind in kinds else 1)
        kinds.add(kind)
        counts.add(count)

    def best(merit: dict[RuleContribution, float], side: bool) -> list[RuleContribution]:
        told = sorted(merit, key=lambda rule: ((rule.weight > 0) != side, -merit[rule]))[:top]
        return sorted(told, key=lambda rule: ((rule.weight > 0) != side, -abs(rule.weight)))

    return list(map(best, merits, sides))


def _merit(rule: RuleContribution) -> float:
    return abs(rule.weight) * (_PATH_DISCOUNT if rule.kind == "paths" else 1)


def _reason(rule: RuleContribution, class_: int, phrases: Phrases, *, asserted: bool) -> Reason:
    among, counted = phrases.of(rule.kind, rule.feature), phrases.member(class_)
    if rule.lacking:
        among, counted = counted, among
    text = (
        f"{rule.hits:,} of {rule.total:,} entities {among.modifier} {counted.verb} {counted.text} "
        f"({rule.hits / rule.total:.0%})"
    )
    if rule.lacking:
        text += ", unlike this one"
    elif asserted and rule.hits == 1:
        text += ": this one alone"
    query = (
        "SELECT (SUM(IF(?counted, 1, 0)) AS ?count) (COUNT(*) AS ?total) WHERE { "
        f"{{ SELECT DISTINCT ?e WHERE {{ {among.pattern} . {phrases.typed} }} }} "
        f"BIND(EXISTS {{ {counted.pattern} }} AS ?counted) }}"
    )
    return Reason(f"{text}.", rule.weight, query)
