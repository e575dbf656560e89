"""The pronouns and prepositions around each token, which a bag of content words leaves out."""

import numpy as np

from extensa.embeddings.text.tokenizer import Text, Trait
from extensa.kg._base.arrays import Bools, Ints

#: Classes of prepositions. Which of them a noun takes says what it is: at a house, on an island.
PREPOSITIONS = ("in", "at", "on", "to", "from", "of", "with", "path")
#: Classes of words whose coming after a noun says what it is: a nurse who, a town where.
FOLLOWERS = ("who", "which", "where", "saying", "genitive", "of")
#: What a space counts of each word: all its occurrences, those as the head of a noun phrase, and of
#: these, the ones that *he* or *she* refers to, after each preposition, and before each follower.
USES = ("all", "noun", "he", "she", *PREPOSITIONS, *(f"before {name}" for name in FOLLOWERS))

#: A pronoun further on than this many tokens says nothing.
REACH = 20


def word_uses(text: Text) -> list[Ints]:
    """Give, for each of :data:`USES`, the positions of the common words that are used so."""
    content = text.has(Trait.CONTENT)
    common = content & ~text.in_name
    determined = np.roll(text.of_class("article the possessive"), 1)
    heads = np.flatnonzero(common & determined & np.roll(~content | text.of_class("saying"), -1))
    followers = heads + 1 + text.among([","], at=heads + 1)
    pronouns = following(text.of_class("he she") | text.in_name, heads + 1)
    return [
        np.flatnonzero(common),
        heads,
        *(heads[text.of_class(name, at=pronouns)] for name in ("he", "she")),
        *(heads[text.of_class(name, at=heads - 2)] for name in PREPOSITIONS),
        *(heads[text.of_class(name, at=followers)] for name in FOLLOWERS),
    ]


def following(wanted: Bools, positions: Ints, reach: int = REACH) -> Ints:
    """Find the first wanted token at or after each position, or else 0, where a text has a gap."""
    candidates = np.append(np.flatnonzero(wanted), 0)
    found = candidates[np.searchsorted(candidates[:-1], positions)]
    return np.where(found - positions < reach, found, 0)
