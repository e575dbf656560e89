"""Each feature of the default model in words, and as a SPARQL pattern that means the same."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from extensa.embeddings.models.default.features.entity import Vocabulary
from extensa.embeddings.models.default.patterns.conditions import OBJECT, SUBJECT
from extensa.embeddings.models.default.patterns.literals import DATE_DIGITS, Check
from extensa.embeddings.models.default.patterns.numbers import Interval
from extensa.embeddings.models.default.patterns.paths import Step
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.indexing.vocabulary import ALIAS, DESCRIPTION, LABEL, MODELLING_NAMESPACES
from extensa.kg.namespaces import XSD
from extensa.kg.quads import literal_parts

#: A label or a value is cut to this many characters in a sentence.
_WIDTH = 60
#: A property's label that is longer, and has no spaces, is taken for a dotted or slashed path.
_LONG_PATH = 30
_DOUBLE = f"<{XSD}double>"


class Phrase(NamedTuple):
    """What some nodes are or have.

    :param text: what follows the verb.
    :param pattern: a group graph pattern's content, on the variable that the phrase was made for.
    """

    verb: Literal["are", "have"]
    text: str
    pattern: str

    @property
    def modifier(self) -> str:
        """The phrase as it follows a noun: "linked by …" or "with …"."""
        return self.text if self.verb == "are" else f"with {self.text}"


class Phrases:
    """Words the features of one graph."""

    def __init__(self, vocabulary: Vocabulary, graph: KnowledgeGraph) -> None:
        self._vocabulary, self._graph, self._patterns = vocabulary, graph, vocabulary.patterns
        self._has_type = "|".join(f"<{iri}>".replace("<^", "^<") for iri in graph.type_properties)

    @property
    def typed(self) -> str:
        """The pattern that ``?e`` is a typed entity."""
        built_in = " || ".join(f'STRSTARTS(STR(?type), "{each}")' for each in MODELLING_NAMESPACES)
        return f"?e {self._has_type} ?type FILTER(isIRI(?e) && isIRI(?type) && !({built_in}))"

    def of(self, kind: str, feature: int | Interval) -> Phrase:
        """Word a column of a feature group, or an interval, as a phrase on ``?e``."""
        if isinstance(feature, Interval):
            path = self._patterns.paths[self._patterns.numbers.paths[feature.attribute]]
            return self._along(path, self._interval(feature, _end_of(path)))
        if kind == "types":
            return self.member(feature)
        if kind == "roles":
            return self._own_role(feature)
        if kind == "links":
            return self._link(
                *divmod(int(self._vocabulary.links[feature]), len(self._graph.entities)), "?e"
            )
        if kind == "words":
            return _words(self._vocabulary.words[feature])
        path, condition, class_ = self._patterns.pattern(kind, feature, self._vocabulary.shape[1])
        end = _end_of(path)
        if condition >= 0:
            return self._along(path, self._condition(condition, end, "?value"))
        member = self.member(class_, end)
        return self._along(path, member._replace(pattern=f"{member.pattern} FILTER({end} != ?e)"))

    def member(self, class_: int, node: str = "?e") -> Phrase:
        """Word that a node has a class."""
        return self._named_member(
            self._graph.classes[class_], self._graph.class_labels[class_], node
        )

    def _named_member(self, name: str, label: str, node: str) -> Phrase:
        return Phrase("are", f"in {label}", f"{node} {self._has_type} <{self._graph.iri(name)}>")

    def _along(self, path: Sequence[Step], end: Phrase) -> Phrase:
        """Put the steps of a path before a phrase on the node at its end."""
        for length in range(len(path), 0, -1):
            (role, qualifier), node = path[length - 1], _end_of(path[:length])
            parts = [self._condition(qualifier, node, "?sort"), end] if qualifier >= 0 else [end]
            other = f"something {' and '.join(part.modifier for part in parts)}"
            step = self._triple(role, _end_of(path[: length - 1]), node)
            pattern = " . ".join([step, *(part.pattern for part in parts)])
            end = Phrase("are", self._linked(role, other), pattern)
        return end

    def _condition(self, condition: int, node: str, value: str) -> Phrase:
        conditions = self._patterns.conditions
        family, argument = conditions.families[condition], int(conditions.arguments[condition])
        test, role = conditions.tests[family], int(conditions.roles[family])
        if test == Check.CLASS:
            name = self._graph.facts.blank_classes[argument]
            return self._named_member(name, self._graph.label(name), node)
        if test == Check.LINK:
            return self._link(role, argument, node)
        if test == Check.ROLE:
            check = "!isLiteral" if role % 3 in (SUBJECT, OBJECT) else "isLiteral"
            return self._role(role, node, check)
        text = conditions.texts[argument]
        relation, check = {
            Check.TEXT: ("equal to", f"STR({value}) = {_quoted(text)}"),
            Check.PREFIX: ("starting with", f"STRSTARTS(STR({value}), {_quoted(text)})"),
            Check.PART: ("containing", _mentions(f"STR({value})", text)),
        }[Check(test)]
        if test == Check.TEXT and text in ("true", "false"):
            check = f"({check} || {value} = {text})"
        pattern = f"{self._triple(role, node, value)} FILTER({check})"
        return Phrase("have", f"{self._name(role)} {relation} “{_cut(text)}”", pattern)

    def _interval(self, interval: Interval, node: str) -> Phrase:
        numbers, conditions = self._patterns.numbers, self._patterns.conditions
        family = numbers.families[interval.attribute]
        role, is_date = int(conditions.roles[family]), conditions.tests[family] == Check.DATE
        ends = numbers.literals[[interval.start, interval.end - 1]]
        low, high = (_cut(literal_parts(self._graph.facts.literals[end])[0]) for end in ends)
        first, last = numbers.starts[interval.attribute : interval.attribute + 2]
        if low == high:
            text = f"equal to {low}"
        elif interval.start == first:
            text = f"of {high} or {'earlier' if is_date else 'less'}"
        elif interval.end == last:
            text = f"of {low} or {'later' if is_date else 'more'}"
        else:
            text = f"from {low} to {high}"
        position = f"{_DOUBLE}(STR(?value))"
        if is_date:
            digits = f'CONCAT(REPLACE(STR(?value), "[^0-9]", ""), "{"0" * DATE_DIGITS}")'
            sign = 'IF(STRSTARTS(STR(?value), "-"), -1, 1)'
            position = f"{sign} * {_DOUBLE}(SUBSTR({digits}, 1, {DATE_DIGITS}))"
        least, most = (f'"{float(conditions.positions[end])!r}"^^{_DOUBLE}' for end in ends)
        check = f"{position} >= {least} && {position} <= {most}"
        pattern = f"{self._triple(role, node, '?value')} FILTER({check})"
        return Phrase("have", f"{self._name(role)} {text}", pattern)

    def _own_role(self, role: int) -> Phrase:
        """Word a role of the entity itself, for which a blank node is a value."""
        return self._role(role, "?e", "isIRI" if role % 3 in (SUBJECT, OBJECT) else "!isIRI")

    def _role(self, role: int, node: str, check: str) -> Phrase:
        name = self._name(role)
        text = {SUBJECT: f"a link {name}", OBJECT: f"an incoming link {name}"}
        pattern = f"{self._triple(role, node, '?other')} FILTER({check}(?other))"
        return Phrase("have", text.get(role % 3, f"a value for {name}"), pattern)

    def _link(self, role: int, other: int, node: str) -> Phrase:
        term = f"<{self._graph.iri(self._graph.entities[other])}>"
        text = self._linked(role, _cut(self._graph.entity_labels[other]))
        return Phrase("are", text, self._triple(role, node, term))

    def _linked(self, role: int, other: str) -> str:
        return f"linked by {self._name(role)} {'from' if role % 3 == OBJECT else 'to'} {other}"

    def _triple(self, role: int, node: str, other: str) -> str:
        ends = (other, node) if role % 3 == OBJECT else (node, other)
        return f" <{self._graph.iri(self._graph.relations[role // 3])}> ".join(ends)

    def _name(self, role: int) -> str:
        return f"“{short_property(self._graph.relation_labels[role // 3])}”"


def short_property(label: str) -> str:
    """Shorten a property's label, keeping the ends of the parts of a path.

    >>> short_property("people.person.spouse_s..people.marriage.type_of_union")
    'person.spouse_s / type_of_union'
    """
    if len(label) > _LONG_PATH and " " not in label:
        first, *rest = (re.split(r"[./]", step) for step in re.split(r"\.[./]", label))
        label = " / ".join([".".join(first[-2:]), *(step[-1] for step in rest)])
    return _cut(label)


def _words(words: str) -> Phrase:
    names = "|".join(f"<{iri}>" for iri in (*LABEL, *ALIAS, *DESCRIPTION))
    in_identifier = _mentions('REPLACE(STR(?e), "^.*[/#:]", "")', words)
    if not (words.isalpha() and len(words) > 2):
        labels = "|".join(f"<{iri}>" for iri in LABEL)
        in_identifier += f" && NOT EXISTS {{ ?e {labels} ?label }}"
    in_text = f"EXISTS {{ ?e {names} ?text FILTER({_mentions('STR(?text)', words)}) }}"
    pattern = f"FILTER({in_text} || {in_identifier})"
    return Phrase("have", f"“{words}” in their name or description", pattern)


def _mentions(text: str, words: str) -> str:
    """Check for whole words. They hold only letters, digits and spaces, and need no escaping."""
    gap = r"[^\p{L}\p{N}]"
    edge = r"\P{L}" if words.isalpha() else r"\P{N}" if words.isdigit() else gap
    expression = f"(^|{edge}){words.replace(' ', f'{gap}+')}($|{edge})"
    return f'REGEX({text}, {_quoted(expression)}, "i")'


def _end_of(path: Sequence[Step]) -> str:
    return f"?n{len(path)}" if path else "?e"


def _quoted(text: str) -> str:
    """Write a SPARQL string, whose escapes include JSON's."""
    return json.dumps(text, ensure_ascii=False)


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…"
