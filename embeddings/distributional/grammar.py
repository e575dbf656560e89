"""The pronouns and prepositions around each token, which a bag of content words leaves out."""

from __future__ import annotations

import numpy as np

from extensa.embeddings.distributional.tokens import Text, Trait
from extensa.kg.arrays import Bools, Ints

#: What a space counts of each word: all its occurrences, those as the head of a noun phrase, and of
#: these, the ones that *he* or *she* takes up and the ones after a preposition of place.
USES = ("all", "noun", "he", "she", "located")

#: A pronoun further on than this many tokens says nothing.
REACH = 20


def word_uses(text: Text) -> list[Bools]:
    """Tell, for each of :data:`USES`, which tokens are used so."""
    content = text.has(Trait.CONTENT)
    noun = np.roll(text.of_class("article the possessive"), 1) & ~np.roll(content, -1)
    he, she = text.of_class("he"), text.of_class("she")
    heads = np.flatnonzero(noun)
    pronouns = following(he | she | text.in_name, heads + 1)
    masculine, feminine = np.zeros((2, len(noun)), bool)
    masculine[heads], feminine[heads] = he[pronouns], she[pronouns]
    located = noun & np.roll(text.of_class("in at path"), 2)
    return [content, noun, masculine, feminine, located]


def following(wanted: Bools, positions: Ints, reach: int = REACH) -> Ints:
    """Find the first wanted token at or after each position, or else 0, where a text has a gap."""
    candidates = np.append(np.flatnonzero(wanted), 0)
    found = candidates[np.searchsorted(candidates[:-1], positions)]
    return np.where(found - positions < reach, found, 0)
