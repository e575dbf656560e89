"""What nouns mean: from the list of common kinds, or else from their contexts in a background."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from extensa.embeddings.individuals.count_space import Space
from extensa.embeddings.text import lexicon
from extensa.embeddings.text.grammar import PREPOSITIONS, USES
from extensa.embeddings.text.lexicon import COARSE_TYPES
from extensa.embeddings.text.tokenizer import tokenise
from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.sparse import unit_rows

#: An unlisted noun is placed by a vote of this many listed ones.
_NEIGHBOURS = 10
#: Nearly all nouns have similar grammar, so its similarity is raised to this power. The product
#: with the cosine of the contexts is raised to that one, so that the nearest nouns decide the vote.
_GRAMMAR_POWER, _VOTE_POWER = 6, 3
#: How often a noun for either sex is referred to as "he" and as "she".
_PRONOUN_PRIOR = np.array([0.7, 0.3])
_SYNTAX = [use for use in USES if use not in ("all", "he", "she")]
#: Counts of pronouns and prepositions are smoothed as if by this many more.
_SMOOTHING = 5


class NounModel:
    """The coarse types, vectors and prepositions of nouns, given a background."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._known = [noun for noun in lexicon.known_nouns() if noun in space.index]

    def head(self, kind: str) -> str:
        """Give the head noun of a kind's name: "Police officers" is *officer*."""
        words = [word.lower() for word in tokenise(kind) if word[0].isalpha()]
        last = words[words.index("of", 1) - 1] if "of" in words[1:] else "".join(words[-1:])
        return last if last in self.space.index else lexicon.lemma(last)

    def resolve(self, kind: str) -> str:
        """Like :meth:`head`, for a kind that must mean something.

        :raises InputError: if neither the list of kinds nor the background has that noun.
        """
        noun = self.head(kind)
        if noun not in self.space.index and not lexicon.listed_ending(noun):
            raise InputError(
                f"The kind '{kind}' is not a noun that extensa knows, and the background never "
                "uses it. Name the kind by a commoner noun, or give a background that has it."
            )
        return noun

    def are_nouns(self, words: Sequence[str]) -> Bools:
        """Tell which words are nouns."""
        used = np.append(self.space.is_noun, False)[self._rows(words)]
        return np.asarray(used | [bool(lexicon.hypernyms_of(word)) for word in words])

    def vectors(self, nouns: Sequence[str]) -> Floats:
        """Give each noun's background vector, or zeros."""
        rows = self._rows(nouns)
        return self.space.vectors(np.maximum(rows, 0)).toarray() * (rows >= 0)[:, None]

    def listed_coarse_types(self, nouns: Sequence[str]) -> Floats:
        """Give noun × coarse type: 1 where the lexicon says that the noun can describe it."""
        types = map(lexicon.coarse_types_of, nouns)
        listed = [[each in own for each in COARSE_TYPES] for own in types]
        return np.array(listed, np.float32).reshape(-1, len(COARSE_TYPES))

    def coarse_types(self, nouns: Sequence[str]) -> Floats:
        """Give noun × coarse type: how likely each noun is to describe it.

        A compound such as *gamekeeper* is judged by its listed ending. Any other unlisted noun
        is a person, place, animal or thing as its nearest listed nouns are, by contexts and by
        grammar, and the pronouns that refer to it tell man from woman. A rare one may be anything.
        """
        coarse_types = self.listed_coarse_types([lexicon.listed_ending(noun) for noun in nouns])
        unlisted = np.flatnonzero(~coarse_types.any(axis=1)).tolist()
        coarse_types[unlisted] = 0.5
        if unlisted and self._known:
            unknown = [nouns[place] for place in unlisted]
            seen = self._uses(unknown, ["all"])
            coarse_types[unlisted] += (self._guess_coarse_types(unknown) - 0.5) * seen / (seen + 2)
        return coarse_types

    def is_a(self, nouns: Sequence[str], kinds: Sequence[str]) -> Bools:
        """Give noun × kind: whether the noun is the kind, or is listed under it."""
        pairs = [[k == noun or k in lexicon.hypernyms_of(noun) for k in kinds] for noun in nouns]
        return np.array(pairs, bool).reshape(-1, len(kinds))

    def prepositions(self, nouns: Sequence[str]) -> Floats:
        """Give noun × preposition: the share of each among those that the noun follows."""
        return self._shares(nouns, PREPOSITIONS)

    @cached_property
    def prototypes(self) -> Floats:
        """Coarse type × context: the mean direction of each type's listed nouns."""
        return unit_rows(self.listed_coarse_types(self._known).T @ self._known_vectors)

    @cached_property
    def _known_vectors(self) -> Floats:
        return self.vectors(self._known)

    def _guess_coarse_types(self, nouns: Sequence[str]) -> Floats:
        """Take a k-NN vote, by contexts and the Bhattacharyya coefficient of grammatical uses."""
        own, theirs = (np.sqrt(self._shares(some, _SYNTAX)) for some in (nouns, self._known))
        cosines = self.vectors(nouns) @ self._known_vectors.T
        similarity = cosines * (own @ theirs.T) ** _GRAMMAR_POWER
        cut = np.sort(similarity, axis=1)[:, -_NEIGHBOURS:][:, :1]
        votes = np.where(similarity >= cut, similarity, 0) ** _VOTE_POWER + 1e-12
        known = self.listed_coarse_types(self._known)
        known[:, :2] = known[:, :2].max(axis=1, keepdims=True)
        coarse_types = votes @ known / votes.sum(axis=1, keepdims=True)
        pronouns = self._uses(nouns, ("he", "she")) + _SMOOTHING * _PRONOUN_PRIOR
        leaning = pronouns / pronouns.sum(axis=1, keepdims=True) / _PRONOUN_PRIOR
        coarse_types[:, :2] *= np.minimum(leaning, 1) ** 2
        return np.asarray(coarse_types)

    def _shares(self, nouns: Sequence[str], uses: Sequence[str]) -> Floats:
        usual = self._uses(self._known, uses).sum(axis=0) + 1
        smoothed = self._uses(nouns, uses) + _SMOOTHING * usual / usual.sum()
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))

    def _uses(self, nouns: Sequence[str], uses: Sequence[str]) -> Floats:
        rows = self._rows(nouns)
        counts = self.space.uses[rows][:, [USES.index(use) for use in uses]]
        return np.multiply(counts, (rows >= 0)[:, None], dtype=np.float64)

    def _rows(self, words: Sequence[str]) -> Ints:
        return np.array([self.space.index.get(word, -1) for word in words], np.int64)
