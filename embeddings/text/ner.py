"""Named-entity recognition by capitals, titles and a list of known names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from extensa.embeddings.text import lexicon
from extensa.embeddings.text.tokenizer import WINDOW, Text, Trait, tokenise
from extensa.kg._base.arrays import Bools, Ints, Sparse
from extensa.kg._base.columns import Columns

#: One way to write a name, as tokens: ``("Mr", "Darcy")``.
Form: TypeAlias = tuple[str, ...]

#: More capitalised words in a row than this are a heading.
_LONGEST_RUN = 6


@dataclass(frozen=True, eq=False)
class Mentions(Columns):
    """Stretches of a text that do not overlap, in reading order.

    :param starts: the position of each one's first token.
    :param ends: the position after its last.
    :param entity_ids: the number of whatever it names.
    """

    starts: Ints
    ends: Ints
    entity_ids: Ints

    def grouping(self, entities: int) -> Sparse:
        """Give the entity × mention matrix that sums what is counted per mention."""
        cells = self.entity_ids, np.arange(len(self))
        return csr_array((np.ones(len(self), np.int32), cells), shape=(entities, len(self)))

    def reassigned(self, entity_ids: Ints) -> Self:
        """Replace each entity id ``i`` by ``entity_ids[i]``, and drop the mentions that get -1."""
        mentions = type(self)(self.starts, self.ends, entity_ids[self.entity_ids])
        return mentions[mentions.entity_ids >= 0]


class Phrases:
    """Names known in advance, which are found even where capitals do not mark them out."""

    def __init__(self, forms: Iterable[Form]) -> None:
        self._forms = {form for form in forms if not all(map(_is_uninformative, form))}
        self._longest: dict[Form, int] = {}
        for form in sorted(self._forms, key=len):
            self._longest[form[:2]] = len(form)
        self._alone = {form[0] for form in self._forms if len(form) == 1}
        self._first = {form[0] for form in self._forms if len(form) > 1}
        self._second = {form[1] for form in self._forms if len(form) > 1}

    def __len__(self) -> int:
        return len(self._forms)

    def spans(self, text: Text) -> Ints:
        """Give the start and end of each match, taking the leftmost and then the longest."""
        present = np.flatnonzero(np.bincount(text.tokens))
        spellings = text.spell(present.tolist())

        def among(words: set[str]) -> Bools:
            wanted = np.zeros(present[-1] + 1, bool)
            wanted[present] = [spelling in words for spelling in spellings]
            return wanted.take(text.tokens)

        longest = among(self._alone).astype(np.int64)
        # Openings such as "The first" are common, so each distinct pair is looked up once.
        starts = np.flatnonzero(among(self._first) & np.roll(among(self._second), -1))
        base = int(present[-1]) + 1
        keys = text.tokens[starts].astype(np.int64) * base + text.tokens[starts + 1]
        pairs, which = np.unique(keys, return_inverse=True)
        lengths = [self._longest.get(text.spell(divmod(pair, base)), 0) for pair in pairs.tolist()]
        longest[starts] = np.maximum(longest[starts], np.array(lengths, np.int64)[which])
        spans = [(0, 0)]
        for start in np.flatnonzero(longest).tolist():
            if start >= spans[-1][1]:
                form = text.spell(text.tokens[start : start + longest[start]].tolist())
                while form and form not in self._forms:
                    form = form[:-1]
                spans += [(start, start + len(form))] if form else []
        return np.array(spans, np.int64)[1:]


def form_of(name: str) -> Form:
    """Give the tokens of a name, without the full stop of a last abbreviation such as "Inc."."""
    tokens = tokenise(name)
    return tuple(tokens[:-1] if tokens[-1:] == ["."] else tokens)


def find_mentions(text: Text, *known: Phrases) -> tuple[Mentions, list[Form]]:
    """Find runs of name words with their titles, and known phrases. The id of each is its form's.

    A known phrase inside a longer name is not a mention: "Darcy" is not found in "Miss Darcy".

    >>> find_mentions(Text.from_string("So Miss de Bourgh saw Toad, not a toad."))[1]
    [('Miss', 'de', 'Bourgh'), ('Toad',)]
    """
    spans = _runs(text)
    for phrases in filter(None, known):
        spans = _overlay(spans, phrases.spans(text))
    numbers: dict[Form, int] = {}
    entity_ids = [
        numbers.setdefault(text.spell(text.tokens[start:end].tolist()), len(numbers))
        for start, end in spans.tolist()
    ]
    return Mentions(spans[:, 0], spans[:, 1], np.array(entity_ids, np.int64)), list(numbers)


def positions_in_window(text: Text, mentions: Mentions) -> Ints:
    """Give, for each mention, the positions of the content words on either side of it."""
    content = np.flatnonzero(text.has(Trait.CONTENT))
    steps = np.arange(WINDOW)
    before = np.searchsorted(content, mentions.starts)[:, None] - 1 - steps
    after = np.searchsorted(content, mentions.ends)[:, None] + steps
    return np.asarray(content[np.hstack([before, after])])


def count_words(
    text: Text, positions: Ints, words: Sequence[str], *, in_names: bool = False
) -> Sparse:
    """Give row × word: how often each lemma is at one of the row's positions.

    :param in_names: whether the words of names count, so that Toad is a *toad*.
    """
    index = text.vocabulary.index
    column = np.full(len(index) + 1, -1)
    column[[index.get(word, -1) for word in words]] = np.arange(len(words))
    columns = np.where(text.in_name[positions] & (not in_names), -1, column[text.lemmas[positions]])
    cells = np.nonzero(columns >= 0)[0], columns[columns >= 0]
    return csr_array((np.ones(len(cells[0]), np.int32), cells), shape=(len(positions), len(words)))


def _is_uninformative(token: str) -> bool:
    return not token[0].isalpha() or lexicon.is_function_word(token.lower())


def _runs(text: Text) -> Ints:
    capital = text.has(Trait.CAPITAL)
    honorific = capital & text.of_class("honorific")
    title = honorific | (capital & text.of_class("title"))
    named = text.in_name | (title & np.roll(capital, -1))
    particle = text.of_class("particle") & ~capital
    for _ in range(2):
        after_name = np.roll(named, 1) | (np.roll(named, 2) & np.roll(particle, 1))
        named = named | (particle & after_name & np.roll(named, -1))
    # An honorific opens a name of its own, as in "he told Jane Mr. Darcy had gone".
    opens = named & (~np.roll(named, 1) | (honorific & ~np.roll(title, 1)))
    closes = named & (~np.roll(named, -1) | np.roll(opens, -1))
    starts, ends = np.flatnonzero(opens), np.flatnonzero(closes) + 1
    nameless = (ends - starts == 1) & (honorific | ~text.has(Trait.CONTENT))[starts]
    nameless &= ~text.among(["will", "may"])[starts]
    dated = text.among(["in", "of", "during", "until", "since", "last", "next"], at=starts - 1)
    nameless |= (ends - starts == 1) & dated & text.of_class("month", at=starts)
    kept = ~nameless & (ends - starts <= _LONGEST_RUN)
    return np.column_stack([starts[kept], ends[kept]])


def _overlay(runs: Ints, phrases: Ints) -> Ints:
    """Add the phrases that are not inside a run, and drop the runs that they overlap."""
    if len(runs):
        around = runs[np.searchsorted(runs[:, 0], phrases[:, 0], side="right") - 1]
        phrases = phrases[(around[:, 0] > phrases[:, 0]) | (around[:, 1] < phrases[:, 1])]
    ended = np.searchsorted(phrases[:, 1], runs[:, 0], side="right")
    spans = np.vstack([runs[ended == np.searchsorted(phrases[:, 0], runs[:, 1])], phrases])
    return spans[np.argsort(spans[:, 0])]
