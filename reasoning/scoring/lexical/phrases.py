"""The head of an English noun phrase, and the more general phrases inside it.

A noun phrase names a kind of its *head*, the last noun before any preposition or relative clause:
a "public university of Spain" is a university, and no kind of Spain.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from extensa.embeddings.vectors.embedder import words_of

Phrase = tuple[str, ...]

#: Only this many characters of a name or description are read.
TEXT_LIMIT = 200
#: The end of a compound, as in "megacity", counts as its head from this many letters.
MIN_COMPOUND_HEAD = 4
#: The words that end the head's part of a phrase.
CONNECTIVES = frozenset(
    """of in for by with without from to on at about under between within as
    that which who whose where when used due""".split()  # noqa: SIM905
)
_CONJUNCTIONS = frozenset({"and", "or"})

_ARTICLES = frozenset({"an", "the", "any", "this"})
_DEFINITION_START = re.compile(r"^.{0,60}?\b(?:is|are) an? |\b(?:type|kind|form|class) of ")
_PUNCTUATION = re.compile(r"[,;:.(] ?")
_QUALIFIER = re.compile(r" \(.*\)$|(?<=[a-z]{3})[ _]?\d{5,}$")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
#: The article, and not the letter of "vitamin A" or "IgA".
_INDEFINITE = re.compile(r"^A |\ba ")
#: A modifier such as "not-for-profit" is one word.
_MODIFIER_HYPHEN = re.compile(r"-(?=[\w-]+ \w)")


def phrase_of(text: str) -> Phrase:
    """Split a name into lower-case stems, less articles and any closing qualifier or code.

    >>> phrase_of("The BigCities (Spain)")
    ('big', 'city')
    >>> phrase_of("A not-for-profit source of vitamin A")
    ('notforprofit', 'source', 'of', 'vitamin', 'a')
    """
    if not text:
        return ()
    text = _INDEFINITE.sub("", _QUALIFIER.sub("", text[:TEXT_LIMIT]))
    text = text.replace("/", " or ") if text.count("/") == 1 else text
    return stems(_CAMEL_HUMP.sub(" ", _MODIFIER_HYPHEN.sub("", text)))


def stems(text: str) -> Phrase:
    """Split running text into lower-case stems."""
    return tuple(filter(None, map(_stem, words_of(text[:TEXT_LIMIT].lower()))))


def head_phrase(phrase: Phrase) -> Phrase:
    """Cut a phrase before its first connective, and before a participle that leads up to it."""
    for end in range(1, len(phrase)):
        if phrase[end] in CONNECTIVES:
            return phrase[: end - 1 if end > 1 and phrase[end - 1].endswith("ed") else end]
    return phrase


def generalisations(phrase: Phrase) -> Iterator[Phrase]:
    """Drop modifiers from the start of a phrase, with and without what follows the head.

    A "city or town" need not be a town, nor is a "non metropolitan county" a metropolitan one.

    >>> [" ".join(each) for each in generalisations(("big", "city", "of", "spain"))]
    ['big city of spain', 'big city', 'city of spain', 'city']
    """
    head = head_phrase(phrase)
    two_heads = _CONJUNCTIONS.intersection(head[-2:-1])
    for start in range(1 if two_heads else len(head)):
        if not start or head[start - 1] not in (*_CONJUNCTIONS, "non"):
            yield from (phrase[start:], head[start:])


def alternatives(phrase: Phrase) -> list[Phrase]:
    """Spell out the kinds that a phrase joins with "and" or "or".

    >>> [" ".join(each) for each in alternatives(("town", "or", "city", "hall", "of", "spain"))]
    ['town hall of spain', 'city hall of spain']
    """
    head = head_phrase(phrase)
    joints = [i for i in range(1, len(head) - 1) if head[i] in _CONJUNCTIONS]
    if len(joints) != 1:
        return []
    before, after = phrase[: joints[0]], phrase[joints[0] + 1 :]
    return [before + after[1:], before[:-1] + after]


def compound_heads(phrase: Phrase) -> list[Phrase]:
    """List the endings of the head noun that could be words of their own, longest first."""
    noun = "".join(head_phrase(phrase)[-1:])
    starts = range(3, len(noun) - MIN_COMPOUND_HEAD + 1) if noun.isalpha() else ()
    return [(noun[start:],) for start in starts]


def genus(description: str) -> Phrase:
    """Give the noun phrase with which a definition starts.

    >>> genus("A chiller is a kind of cooling machine, often large.")
    ('cooling', 'machine')
    """
    sentence = _PUNCTUATION.split(description[:TEXT_LIMIT], 1)[0]
    return phrase_of(_DEFINITION_START.sub("", sentence))


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    """Strip a regular plural, or a whole article. Stems need only agree, and may be wrong."""
    if word in _ARTICLES:
        return ""
    if len(word) < 4 or word.endswith("ss"):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
