"""The ``xt:`` functions of SPARQL: degrees, inclusions and the fuzzy connectives.

Each gives an ``xsd:double``, since Oxigraph's decimals overflow in silence when multiplied. An IRI
that the graph lacks leaves the value unbound, as does a degree outside [0, 1]. Text that names
nothing is a mistake in the query, and fails it.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property, lru_cache, partial, reduce

import numpy as np
import pyoxigraph as ox

from extensa.completion.predictor import Predictor
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg.namespaces import XT
from extensa.kg.sparql.engine import Function, Phase, Term
from extensa.kg.sparql.rows import text_of, value_of
from extensa.reasoning.fuzzy.expression_evaluator import Extensions
from extensa.reasoning.fuzzy.tnorms import TNorm
from extensa.result import Result
from extensa.sparql.iris import IriIndex

#: After this many questions to the model about one class, it scores a block of entities in it.
_SWEEP_OF_CLASS = 4
_BLOCK = 1 << 14
#: After this many questions in a row about one entity, it scores all that entity's classes.
_SWEEP_OF_ENTITY = 16
#: How many such blocks and rows, extensions and names are remembered.
_KEPT = 256


class FuzzyFunctions:
    """The functions for one result. Oxigraph calls them once per solution."""

    def __init__(self, result: Result, iris: IriIndex, warming: Phase) -> None:
        self._result, self._iris = result, iris
        self._degrees = _Degrees(result, warming)
        remember = lru_cache(_KEPT)
        self._find_entity = remember(result.graph.find_entity)
        self._find_class = remember(self._class_or_expression)
        self._inclusion = remember(self._measure_inclusion)

    def by_iri(self) -> dict[str, Function]:
        """Give each function under its IRI."""
        functions = {
            "degreeOf": _taking(2, "degreeOf", self.degree_of),
            "inclusionOf": _taking(2, "inclusionOf", self.inclusion_of),
            "not": _taking(1, "not", partial(_connect, TNorm.MINIMUM.negation)),
        }
        for logic in TNorm:
            suffix = "" if logic is TNorm.MINIMUM else logic.title()
            functions[f"and{suffix}"] = partial(_connect, partial(_fold, logic.conjunction, 1.0))
            functions[f"or{suffix}"] = partial(_connect, partial(_fold, logic.disjunction, 0.0))
        return {XT + name: function for name, function in functions.items()}

    def degree_of(self, entity: Term, class_: Term) -> ox.Literal | None:
        """Give an entity's degree in a class, however small, or in a class expression."""
        row = _index(self._iris.entities, entity)
        column: int | Floats | None = _index(self._iris.classes, class_)
        if isinstance(entity, ox.Literal):
            row = self._find_entity(entity.value)
        if isinstance(class_, ox.Literal):
            column = self._find_class(class_.value)
        if row is None or column is None:
            return None
        return _degree(self._degrees.of(row, column) if isinstance(column, int) else column[row])

    def inclusion_of(self, inner: Term, outer: Term) -> ox.Literal | None:
        """Give the inclusion of one class or expression in another."""
        texts = [
            text_of(term)
            for term in (inner, outer)
            if isinstance(term, ox.Literal) or _index(self._iris.classes, term) is not None
        ]
        return _degree(self._inclusion(*texts)) if len(texts) == 2 else None

    def _class_or_expression(self, text: str) -> int | Floats:
        try:
            return self._result.graph.find_class(text)
        except InputError:
            return Extensions(self._result.graph, self._result.significant).evaluate(text).degrees

    def _measure_inclusion(self, *texts: str) -> float:
        result, (inner, outer) = self._result, texts
        return Extensions(result.graph, result.learned).inclusion(
            inner, outer, result.schema.subclass_of
        )


class _Degrees:
    """Looks degrees up, or asks the model, in batches if a query sweeps a row or a column."""

    def __init__(self, result: Result, warming: Phase) -> None:
        self._result, self._predictor = result, Predictor(result)
        self._phase = warming
        self._entity, self._streak = -1, 0
        self._asked_of_class: Counter[int] = Counter()
        remember = lru_cache(_KEPT)
        self._row, self._block = remember(self._score_row), remember(self._score_block)

    def of(self, entity: int, class_: int) -> float:
        stored = self._result.memberships
        start, end = self._starts[entity : entity + 2]
        at = start + stored.classes[start:end].searchsorted(np.int32(class_))
        if at < end and stored.classes[at] == class_:
            return float(stored.degree[at])
        self._entity, self._streak = entity, self._streak + 1 if entity == self._entity else 1
        if self._streak > _SWEEP_OF_ENTITY:
            return float(self._row(entity)[class_])
        self._asked_of_class[class_] += 1
        if self._asked_of_class[class_] > _SWEEP_OF_CLASS:
            return float(self._block(class_, entity // _BLOCK)[entity % _BLOCK])
        return float(self._score(np.array([entity]), np.array([class_]))[0])

    def _score(self, entities: Ints, classes: Ints) -> Floats:
        with self._phase():
            degrees = self._predictor.degrees(entities, classes)
        self._phase = nullcontext  # Only the model's first answer is slow.
        return degrees

    def _score_row(self, entity: int) -> Floats:
        classes = np.arange(len(self._result.graph.classes))
        return self._score(np.full_like(classes, entity), classes)

    def _score_block(self, class_: int, block: int) -> Floats:
        end = min((block + 1) * _BLOCK, len(self._result.graph.entities))
        entities = np.arange(block * _BLOCK, end)
        return self._score(entities, np.full_like(entities, class_))

    @cached_property
    def _starts(self) -> list[int]:
        stored = self._result.memberships
        return list(stored.entities.searchsorted(np.arange(stored.shape[0] + 1)).tolist())


def _index(positions: dict[str, int], term: Term) -> int | None:
    return positions.get(term.value) if isinstance(term, ox.NamedNode) else None


def _degree(value: float) -> ox.Literal:
    """Round as ``xt:degree`` is rounded, but keep a tiny degree apart from 0."""
    return ox.Literal(round(float(value), 4) or float(f"{value:.3g}"))


def _taking(count: int, name: str, function: Function) -> Function:
    def checked(*arguments: Term) -> Term | None:
        if len(arguments) != count:
            wanted = "one argument" if count == 1 else f"{count} arguments"
            raise InputError(f"xt:{name} takes {wanted}, and the query gives it {len(arguments)}.")
        return function(*arguments)

    return checked


def _fold(connective: Callable[[float, float], float], neutral: float, *degrees: float) -> float:
    return reduce(connective, degrees, neutral)


def _connect(connective: Callable[..., float], *terms: Term) -> ox.Literal | None:
    degrees = [value_of(term) for term in terms]
    if any(isinstance(degree, str) or not 0 <= degree <= 1 for degree in degrees):
        return None
    # Twelve digits drop the noise of binary arithmetic, so that 1 − 0.9 equals 0.1.
    return ox.Literal(float(f"{connective(*map(float, degrees)):.12g}"))
