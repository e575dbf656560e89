"""Decide which forms of a name stand for the same individual.

A vector must be built from one individual's mentions alone, so forms stay apart when in doubt.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from extensa.embeddings.text import lexicon
from extensa.embeddings.text.ner import Form, Mentions
from extensa.embeddings.text.tokenizer import Text
from extensa.kg._base.arrays import Ints

#: Titles that a wife takes with her husband's name: Mrs. John Knightley is not John Knightley.
_BY_MARRIAGE = frozenset({"mrs", "madame", "mme", "frau", "messrs", "messieurs"})
_SPELLINGS = {"mister": "mr", "doctor": "dr", "capt": "captain", "col": "colonel", "mme": "madame"}
#: A bare name is a place if this share of its mentions follow "in" or "at".
_LOCATED = 0.15


def split_title(form: Form) -> tuple[str, Form]:
    """Split a form into its last title, in lower case, and the name proper.

    >>> split_title(("Rev", "Mr", "Collins")), split_title(("King", "Street"))
    (('mr', ('Collins',)), ('', ('King', 'Street')))
    """
    titles = lexicon.word_class("honorific" if _ends_in_place(form) else "honorific title")
    count = 0
    while count < len(form) - 1 and form[count].lower() in titles:
        count += 1
    title = form[count - 1].lower() if count else ""
    return _SPELLINGS.get(title, title), form[count:]


def group_forms(text: Text, mentions: Mentions, forms: Sequence[Form]) -> Ints:
    """Give each form the number of the commonest form of the same individual.

    1. A full name is one individual under any title but a wife's.
    2. A title and a first name join a full name seen with that title: Sir William (Lucas).
    3. A bare word joins its commonest titled form, and a man's before a woman's, since men go by
       their surnames: Darcy is Mr. Darcy.
    4. It also joins a full name that accounts for most of those that hold it.
    """
    counts = np.bincount(mentions.entity_ids, minlength=len(forms))
    after_in = text.of_class("in at", at=mentions.starts - 1)
    located = np.bincount(mentions.entity_ids, after_in, len(forms)) >= _LOCATED * counts
    names = _group_by_name(forms, counts)
    by_word = defaultdict(list)
    for name in names:
        for word in dict.fromkeys([name.words[0], name.words[-1]]):
            by_word[word].append(name)
    bare = {name.words[0]: name for name in names if name.is_bare}
    for word, candidates in by_word.items():
        _join_first_names(word, candidates)
        if word in bare:
            if located[bare[word].forms[0]] and not _often_has_honorific(bare[word], candidates):
                _join_estate(bare[word], candidates)
            else:
                _join_person(bare[word], candidates, bare)
    groups: dict[_Name, list[int]] = defaultdict(list)
    for name in names:
        groups[name.root()] += name.forms
    representatives = np.empty(len(forms), np.int64)
    for members in groups.values():
        representatives[members] = min(members, key=lambda form: (-counts[form], form))
    return representatives


@dataclass(eq=False)
class _Name:
    """Forms that differ only in ways that never change who is meant."""

    words: Form
    titles: set[str] = field(default_factory=set)
    forms: list[int] = field(default_factory=list)
    count: int = 0
    parent: _Name | None = None

    @property
    def is_full(self) -> bool:
        return len(self.words) > 1

    @property
    def is_bare(self) -> bool:
        return not self.is_full and not self.titles

    @property
    def is_woman(self) -> bool:
        return any(lexicon.coarse_types_of(title) == ("woman",) for title in self.titles)

    def root(self) -> _Name:
        return self.parent.root() if self.parent else self

    def join(self, other: _Name) -> None:
        if self.root() is not other.root():
            self.root().parent = other.root()


def _group_by_name(forms: Sequence[Form], counts: Ints) -> list[_Name]:
    names: dict[tuple[str, Form], _Name] = {}
    for number, form in enumerate(forms):
        title, words = split_title(form)
        distinguishing = len(words) == 1 or title in _BY_MARRIAGE or words[0].islower()
        name = names.setdefault((title if distinguishing else "", words), _Name(words))
        name.titles |= {title} - {""}
        name.forms.append(number)
        name.count += int(counts[number])
    return sorted(names.values(), key=lambda name: -name.count)


def _join_first_names(word: str, candidates: Sequence[_Name]) -> None:
    full = [name for name in candidates if name.is_full and name.words[0] == word]
    for short in (name for name in candidates if name.titles and not name.is_full):
        if match := _dominant([name for name in full if name.titles & short.titles]):
            short.join(match)


def _often_has_honorific(name: _Name, candidates: Sequence[_Name]) -> bool:
    """Tell a person who is looked *at* from a place: the text also says Mr. or Miss."""
    honorifics = lexicon.word_class("honorific")
    return 4 * sum(other.count for other in candidates if other.titles & honorifics) >= name.count


def _join_estate(name: _Name, candidates: Sequence[_Name]) -> None:
    """Join Netherfield to Netherfield Park, and not to a lord who is named after it."""
    longer = [other for other in candidates if other.words[:-1] == name.words]
    estates = [each for each in longer if "house" in lexicon.hypernyms_of(each.words[-1].lower())]
    if estate := _dominant(estates):
        name.join(estate)


def _join_person(name: _Name, candidates: Sequence[_Name], bare: dict[str, _Name]) -> None:
    word = name.words[0]
    full = [other for other in candidates if other.is_full]
    full = [f for f in full if not _ends_in_place(f.words) and not f.titles & _BY_MARRIAGE]
    # A full name goes with its first word wherever that is in use on its own.
    given = [f for f in full if f.words[0] == word]
    family = [f for f in full if f.words[0] != word and not _stands_alone(f, bare)]
    holder = _dominant(sorted(given + family, key=lambda other: -other.count))
    titled = [other for other in candidates if other.titles and not other.is_full]
    men = [t for t in titled if not t.is_woman and 10 * t.count >= titled[0].count]
    women = [t for t in titled if t.is_woman]
    if len(full) > len(given) or any(t.titles & _BY_MARRIAGE for t in women[:1]):
        # The word is a surname, which stands for a woman only where her title was left out.
        titled = [t for t in titled if not t.is_woman or t.count > name.count]
    usual = next(iter(men or titled), None)
    if usual and holder and usual.root() is not holder.root():
        # A surname may be a whole family's, unless it is how the text usually names the holder.
        shared = bool(men and women) and not holder.titles & usual.titles
        if holder in family and (shared or name.count < holder.count):
            holder = None
        elif holder.titles and holder.is_woman != usual.is_woman:
            usual = None
    for other in usual, holder:
        if other:
            name.join(other)


def _dominant(names: Sequence[_Name]) -> _Name | None:
    """Give the first of some names, if it has two thirds of their mentions."""
    return names[0] if names and 3 * names[0].count >= 2 * sum(n.count for n in names) else None


def _stands_alone(full: _Name, bare: dict[str, _Name]) -> bool:
    return full.words[0] in bare and 2 * bare[full.words[0]].count >= full.count


def _ends_in_place(form: Form) -> bool:
    return "place" in lexicon.hypernyms_of(form[-1].lower())
