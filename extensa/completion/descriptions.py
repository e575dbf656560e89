"""Typing an entity that is not in the graph, by the subject of its description.

The model reads a text as a bag of words, and would take "the mayor of a city" for a city. So the
subject is found first, and its analogues in the graph say what the entity is. The model is given
those classes, and adds what else the text, the types and the links suggest.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from extensa.completion.analogues import Analogues, Match
from extensa.completion.explanation.sentences import explain_new
from extensa.completion.refinement import refine_new_entity
from extensa.completion.rows import Membership
from extensa.embeddings.models.base import Model, NewEntity
from extensa.embeddings.models.default.model import StackedTypeModel
from extensa.embeddings.models.default.patterns.words import word_features
from extensa.embeddings.text.lexicon import is_function_word
from extensa.embeddings.text.subject import Subject
from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.errors import InputWarning
from extensa.kg._base.table import Table
from extensa.kg.facts import Facts
from extensa.kg.memberships import Memberships, Status
from extensa.result import Result

#: The most that a subject alone can give, since about one in twenty is misread.
_MAX_DEGREE = 0.95
#: The same for the last word of a proper name, or where a class's name says more than the subject.
_LOOSE_DEGREE = 0.6
#: The subject has a class that is stated for this share of the analogues, with that mean degree.
_STATED, _SURE = 0.6, 0.7
#: With this many analogues, no more general noun is tried. A class gives at most that many.
_ENOUGH, _MAX_MEMBERS = 10, 200
#: The model's degree in a class that less than this share of them have is multiplied by that.
_RARE, _DISCOUNT = 0.02, 0.2
#: The model scores this many classes besides twice those asked for.
_SPARE = 100
#: The search index of each graph, for as long as the graph lives.
_ANALOGUES: WeakKeyDictionary[Facts, Analogues] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Described:
    """What is learned of a new entity.

    :param memberships: its one row, over all the classes of the graph.
    :param shown: the entity as the model saw it.
    :param by_subject: the reason for each class that comes from the subject.
    """

    result: Result
    model: Model
    memberships: Memberships
    shown: NewEntity
    by_subject: dict[int, str]

    @classmethod
    def predict(cls, result: Result, model: Model, entity: NewEntity, top: int) -> Self:
        """Type an entity. Its types may include classes without members, and it needs no vector.

        An :class:`InputWarning` says so if no word of its text is recognised.

        :param top: how many classes will be listed. More are scored, as some may be ruled out.
        """
        found = _SubjectClasses(result, entity.text)
        shown = _shown(result, model, entity, found)
        columns = np.zeros((3, len(found.degrees)))
        if shown.text or shown.types or shown.outgoing or shown.incoming:
            rows = model.predict_new([shown], top=_SPARE + 2 * top)
            rows = rows[rows.status != Status.ASSERTED]
            columns[:, rows.classes] = rows.degree, rows.support, rows.score
            columns[:2] *= found.factors()
        columns[2, found.degrees > 0] = columns[2].max()
        degrees, supports, scores = columns = np.maximum(columns, found.degrees)
        status, held = np.full(len(degrees), Status.PREDICTED), list(entity.types)
        columns[:2, held], status[held] = 1, Status.ASSERTED
        classes = np.flatnonzero(columns.any(axis=0))
        memberships = Memberships.from_pairs(
            (1, len(degrees)),
            np.zeros_like(classes),
            classes,
            degree=degrees[classes],
            support=supports[classes],
            score=scores[classes],
            status=status[classes],
        )
        if held or not found.reasons:  # The analogues already give the deepest sure class.
            memberships = refine_new_entity(result, replace(shown, types=held), memberships)
        return cls(result, model, memberships, shown, found.reasons)

    def with_reasons(self, table: Table[Membership], classes: Ints) -> Table[Any]:
        """Add the main reason to the entity's rows, which are those of some classes."""
        graph, found = self.result.graph, dict(self.by_subject)
        rest = classes[~np.isin(classes, list(found)) & (classes < len(graph.facts.classes))]
        if len(rest):
            reasons = explain_new(self.model, self.shown, rest, graph)
            found |= zip(rest.tolist(), reasons, strict=True)
        reasons = [
            "It follows by the axiom." if axiom else found.get(class_, "")
            for axiom, class_ in zip(table["axiom"], classes.tolist(), strict=True)
        ]
        columns = {name: table[name] for name in table.columns}
        return Table.from_columns(columns | {"reason": reasons})


class _SubjectClasses:
    """The classes that a description's subject has, judging by its analogues.

    :ivar degrees: of each class. They are 0 for all but those that the subject is sure to have.
    :ivar reasons: for those.
    :ivar shares: the mean degree of the analogues in each class, if there are enough.
    """

    def __init__(self, result: Result, text: str) -> None:
        self._result, facts = result, result.graph.facts
        self.degrees = np.zeros(len(result.graph.classes))
        self.shares: Floats | None = None
        self.reasons: dict[int, str] = {}
        if not text.strip():
            self.subject = Subject("", (), (), is_sentence=False, is_name=False)
            return
        if facts not in _ANALOGUES:
            _ANALOGUES[facts] = Analogues(result.graph)
        self.subject = _ANALOGUES[facts].subject(text)
        for matches in _ANALOGUES[facts].find(self.subject):
            if shares := [each for each in map(self._add, matches) if each is not None]:
                self.shares = np.max(shares, axis=0)
                break

    def factors(self) -> Floats | float:
        """Give what the model's degrees are multiplied by, since they take the subject as given."""
        surest = self.degrees.max() if self.degrees.max() > _LOOSE_DEGREE else 1.0
        if self.shares is None:
            return surest
        return np.where(self.shares < _RARE, _DISCOUNT, 1) * surest

    def _add(self, match: Match) -> Floats | None:
        """Take a match's sure classes. Give its shares in all classes if it settles the matter."""
        rows, count = self._result.memberships, len(self.degrees)
        entities = np.sort(np.array(match.entities, np.int64))
        if match.classes:
            members = rows[np.isin(rows.classes, match.classes)]
            entities = np.unique(members.entities[_is_stated(members)])
            entities = entities[:: len(entities) // _MAX_MEMBERS + 1]
        theirs = rows.of_entities(entities)
        # One more entity that has no class keeps a few analogues from being conclusive.
        shares = np.bincount(theirs.classes, theirs.degree, count) / (len(entities) + 1)
        stated = np.bincount(theirs.classes[_is_stated(theirs)], minlength=count)
        sure = shares * ((shares >= _SURE) & (stated >= _STATED * len(entities)))
        # Classes that are only inherited are left to entailment, unless there is no other.
        is_asserted = np.isin(np.arange(count), theirs.classes[theirs.status == Status.ASSERTED])
        if len(match.classes) == 1 or (sure * is_asserted).any():
            sure *= is_asserted
        if len(match.classes) == 1:
            sure[match.classes] = 1
        is_loose = match.is_loose or self.subject.is_name
        sure *= _LOOSE_DEGREE if is_loose else _MAX_DEGREE
        for class_ in np.flatnonzero(sure > self.degrees).tolist():
            self.degrees[class_] = sure[class_]
            self.reasons[class_] = self._reason(match, class_, stated[class_], len(entities))
        return shares if len(entities) >= _ENOUGH and sure.any() and not is_loose else None

    def _reason(self, match: Match, class_: int, count: int, total: int) -> str:
        labels, noun = self._result.graph.class_labels, match.noun.replace("_", " ")
        opening = f"Its subject is “{self.subject.phrase}”"
        if match.noun not in self.subject.heads:
            opening += f", a kind of {noun}"
        if list(match.classes) == [class_]:
            return f"{opening}, which matches the name of this class."
        among = "with the most similar subjects"
        if match.classes:
            among = f"in {labels[match.classes[0]]}{' or the like' * (len(match.classes) > 1)}"
        return f"{opening}, and {count} of {total} entities {among} are in {labels[class_]}."


def _shown(result: Result, model: Model, entity: NewEntity, found: _SubjectClasses) -> NewEntity:
    """Give what the model is to see: the sure classes, and of a sentence only the subject."""
    types = {*entity.types, *np.flatnonzero(found.degrees > _LOOSE_DEGREE).tolist()}
    learned = sorted(class_ for class_ in types if class_ < len(result.graph.facts.classes))
    text = found.subject.phrase if found.subject.is_sentence else entity.text
    vector = result.embedder.embed_texts([text])[0] if result.embedder and text.strip() else None
    shown = replace(entity, types=learned, text=text, vector=vector)
    if not entity.text.strip() or found.reasons or _is_recognised(model, shown):
        return shown
    where = "the text" if text in ("", entity.text) else f"the text's subject, “{text[:60]}”,"
    message = f"No word of {where} is recognised in this graph, so the text is ignored."
    warnings.warn(message, InputWarning, stacklevel=5)
    return replace(shown, text="")


def _is_stated(rows: Memberships) -> Bools:
    """Tell the asserted memberships, and the likely ones that axioms give."""
    return np.asarray((rows.status != Status.PREDICTED) & (rows.degree >= 0.5))


def _is_recognised(model: Model, entity: NewEntity) -> bool:
    """Tell whether the model can make anything of an entity's text."""
    if entity.vector is not None and entity.vector.any():
        return True
    if not isinstance(model, StackedTypeModel):
        return False
    known, words = model.extractor.vocabulary.word_columns, word_features([[entity.text]], 1)[1]
    return any(word in known and " " not in word and not is_function_word(word) for word in words)
