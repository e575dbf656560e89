"""Features of one mention: the grammar around it, and the nouns that describe it."""

import numpy as np

from extensa.embeddings.text import lexicon
from extensa.embeddings.text.grammar import PREPOSITIONS, following
from extensa.embeddings.text.ner import Mentions, positions_in_window
from extensa.embeddings.text.tokenizer import Text, Trait
from extensa.kg._base.arrays import Bools, Ints

_DETERMINERS = "article the possessive"
#: The classes of name endings in ``words.txt``.
_ENDINGS = ("feminine", "diminutive", "masculine", "local", "plural", "adjectival")


def grammatical_cues(text: Text, mentions: Mentions) -> dict[str, Bools]:
    """Tell which mentions show each cue."""
    before, after = mentions.starts - 1, mentions.ends
    cues = {
        f"after {name}": text.of_class(name, at=before)
        for name in (*_DETERMINERS.split(), "endearing")
    }
    # What governs "the Mayor" stands before the article.
    governor = before - text.of_class(_DETERMINERS, at=before)
    for name in *PREPOSITIONS, "saying", "moving", "handling":
        cues[f"after {name}"] = text.of_class(name, at=governor)
    for name in "saying", "be auxiliary", "conjunction":
        cues[f"before {name}"] = text.of_class(name, at=after)
    for name in "who", "which", "where":
        cues[f"before {name}"] = text.of_class(name, at=after + text.among([","], at=after))
    cues["possessor"] = text.among(["'s"], at=after)
    cues["addressed"] = text.among(',"', at=before) & text.among(",.", at=after)
    cues["before content"] = text.has(Trait.CONTENT)[after]

    is_object = text.of_class(" ".join(PREPOSITIONS), at=governor)
    pronouns = following(text.of_class("he she") | text.in_name, after)
    stops = following(text.among('."¶;'), after)
    same_clause = ((stops == 0) | (pronouns < stops)) & ~is_object
    for name, bound in ("he", ["his", "himself"]), ("she", ["her", "herself"]):
        cues[f"then {name}"] = text.of_class(name, at=pronouns)
        cues[f"soon {name}"] = cues[f"then {name}"] & same_clause
        cues[f"bound {name}"] = text.among(bound, at=pronouns) & same_clause
        cues[f"subject {name}"] = text.among([name], at=pronouns) & ~is_object
    neuter = following(text.of_class("he she it") | text.in_name, after)
    same_clause = ((stops == 0) | (neuter < stops)) & ~is_object
    cues["soon it"] = text.of_class("it", at=neuter) & same_clause
    cues["bound it"] = text.among(["its", "itself"], at=neuter) & same_clause

    near = positions_in_window(text, mentions)
    possessed = np.roll(text.among(["his", "her", "its", "'s"]), 1)
    for name in "beastly", "human":
        signs = text.of_class(name) & ~text.in_name
        cues[f"near {name}"] = signs[near].sum(axis=1) > 0
        cues[f"soon {name}"] = following(signs, after, 4) > 0
        owned = following((signs & possessed) | text.in_name, after)
        cues[f"owns {name}"] = signs[owned]

    cues["honorific"] = text.of_class("honorific", at=mentions.starts)
    first_names = mentions.starts + text.of_class("honorific title", at=mentions.starts)
    for name in "masculine", "feminine":
        cues[f"{name} name"] = text.spelled_as(name, at=np.minimum(first_names, after - 1))
        cues[f"{name} name"] &= ~text.among(["mrs"], at=mentions.starts)
    cues["several words"] = mentions.ends - mentions.starts > 1
    cues["no English word"] = text.has(Trait.UNLISTED)[after - 1]
    last, which = np.unique(text.tokens[after - 1], return_inverse=True)
    for name in _ENDINGS:
        endings = tuple(lexicon.word_class(f"{name}_ending"))
        ends_so = np.array([word.endswith(endings) for word in text.spell(last.tolist())], bool)
        cues[f"{name} ending"] = ends_so[which] & ~cues["several words"]
    return cues


def descriptions(text: Text, mentions: Mentions, is_noun: Bools) -> dict[str, Ints]:
    """Find the nouns that describe each mention, as a row of positions for each, or of zeros.

    ==========  =============================================================
    title       *Captain* Cuttle
    head        the Water *Rat*, Baker *Street*, *Lake* Geneva
    surname     Mr. *Fox*
    definition  Pan, a *spaniel*; Pan was a good *dog*; a *dog* called Pan
    apposition  Pan, the old *spaniel*; her *dog* Pan
    of          the *town* of Cranford
    near        the five content words each way
    ==========  =============================================================

    :param is_noun: which tokens are nouns.
    """
    starts, ends = mentions.starts, mentions.ends
    common = is_noun & ~text.in_name
    several = ends - starts > 1
    titled = several & text.of_class("honorific title", at=starts)
    first = several & text.among(["lake", "mount", "mt", "cape", "river", "fort"], at=starts)
    head = np.where(first, starts, ends - 1)
    # "The Mouse" is a mouse, but "the Lintons" and "Bates" are no lintons or bates.
    singular = text.spelled_as_lemma(head)
    near = positions_in_window(text, mentions)
    apposed = np.column_stack(
        [_noun_after(text, ends, is_noun), _noun_before(text, starts, common)]
    )
    defining = np.column_stack(
        [text.of_class("article", at=ends + 1), text.of_class("naming", at=starts - 1)]
    )
    found = {
        "title": starts * titled * is_noun[starts],
        "head": head * (~titled & singular & is_noun[head]),
        "surname": head * (titled & singular & is_noun[head]),
        "definition": apposed * defining,
        "apposition": apposed * ~defining,
        "of": (starts - 2) * (text.of_class("of", at=starts - 1) & common[starts - 2]),
        "near": near * common[near],
    }
    for name in "definition", "apposition", "of":
        found[name] = found[name] * text.spelled_as_lemma(found[name])
    return {name: np.column_stack([positions]) for name, positions in found.items()}


def _noun_after(text: Text, ends: Ints, is_noun: Bools) -> Ints:
    """Find the head of a noun phrase that follows a comma or *was*, or starts with *the*."""
    linked = text.among([",", "is", "was"], at=ends)
    opening = ends + linked
    unbroken = text.of_class("the", at=opening) | (linked & text.of_class(_DETERMINERS, at=opening))
    inside = text.has(Trait.CONTENT) | text.among(["very", "most"])
    head = np.zeros_like(ends)
    for step in range(1, 5):
        position = np.minimum(opening + step, len(is_noun) - 2)
        unbroken &= inside[position]
        fits = unbroken & is_noun[position] & ~text.among(["'s"], at=position + 1)
        head = np.where(fits, position, head)
    return head


def _noun_before(text: Text, starts: Ints, is_noun: Bools) -> Ints:
    """Find a noun just before a name, or before *called*, or between a determiner and a comma."""
    comma = text.among([","], at=starts - 1)
    position = starts - 1 - (comma | text.of_class("naming", at=starts - 1))
    determined = text.of_class(_DETERMINERS + " endearing", at=position - 1)
    determined |= text.among(["'s"], at=position - 1)
    governed = text.of_class(" ".join(PREPOSITIONS), at=position - 2)
    return position * (is_noun[position] & (~comma | (determined & ~governed)))
