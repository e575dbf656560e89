"""What is known of English before any text is read: closed classes, lemmas and common kinds."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files

#: The coarse types of individual that grammar tells apart.
COARSE_TYPES = ("man", "woman", "place", "animal", "thing")

_FUNCTION_CLASSES = (
    "he she it article the possessive determiner in at to from of on with path who which where be "
    "auxiliary conjunction function"
)


@cache
def word_class(names: str) -> frozenset[str]:
    """Give the members of one or more classes of ``words.txt``.

    >>> sorted(word_class("article the"))
    ['a', 'an', 'the']
    """
    wanted = names.split()
    return frozenset(word for name, _, word in _entries("words.txt") if name in wanted)


def is_function_word(word: str) -> bool:
    """Tell whether a lower-case word is too grammatical to be a context."""
    return word in word_class(_FUNCTION_CLASSES) or word.endswith("n't") or len(word) == 1


def is_listed(word: str) -> bool:
    """Tell whether the dictionary has a word in exactly this letter case."""
    return _dictionary().get(word) is not None


def lemma(word: str) -> str:
    """Give the dictionary form of a lower-case word.

    >>> lemma("mice"), lemma("building")
    ('mouse', 'building')
    """
    if word in _parents():
        return word
    return _dictionary().get(word, word).lower()


def known_nouns() -> Collection[str]:
    """List the nouns of ``nouns.txt``."""
    return _parents().keys()


def hypernyms_of(noun: str) -> frozenset[str]:
    """Give a known noun with its synonyms and every kind above it, or else nothing.

    A compound such as *water-rat* is taken for its last part.

    >>> sorted(hypernyms_of("pony"))
    ['animal', 'beast', 'creature', 'horse', 'mammal', 'pony']
    """
    return _closures().get(noun.rpartition("-")[2], frozenset())


@lru_cache(maxsize=1 << 16)
def kinds_of(noun: str) -> frozenset[str]:
    """Give a noun that descriptions start with and every kind above it, or else nothing.

    These come from ``kinds.txt``. Otherwise a listed person, place or animal is just that.

    >>> sorted(kinds_of("shield-volcano")), sorted(kinds_of("butler"))
    (['landform', 'location', 'mountain', 'place', 'volcano'], ['butler', 'person'])
    """
    for word in noun, noun.rpartition("-")[2]:
        if word in _parents("kinds.txt"):
            return ancestors(word, _parents("kinds.txt")) - {"abstraction"}
    coarse = hypernyms_of(noun) & {"person", "place", "animal"}
    return coarse | {noun} if coarse else coarse


@cache
def nouns_under(kind: str) -> frozenset[str]:
    """Give the nouns of ``kinds.txt`` that are some kind, itself included.

    >>> sorted(nouns_under("singer"))[:3]
    ['baritone', 'crooner', 'diva']
    """
    return frozenset(noun for noun in _parents("kinds.txt") if kind in kinds_of(noun))


def listed_ending(noun: str) -> str:
    """Give the known noun that a word is, or that it ends in after another word, or else nothing.

    >>> listed_ending("gamekeeper"), listed_ending("Irishwoman"), listed_ending("carpet")
    ('keeper', 'woman', '')
    """
    if hypernyms_of(noun):
        return noun
    for cut in range(3, min(len(noun), 30) - 2):
        start, end = noun[:cut], noun[cut:]
        if hypernyms_of(end) and (len(end) > 3 or end == "man") and is_listed(start):
            return end
    return ""


def coarse_types_of(noun: str) -> tuple[str, ...]:
    """Give the coarse types that a known noun can describe.

    >>> coarse_types_of("queen"), coarse_types_of("doctor"), coarse_types_of("quark")
    (('woman',), ('man', 'woman'), ())
    """
    above = hypernyms_of(noun)
    coarse_types = tuple(coarse_type for coarse_type in COARSE_TYPES if coarse_type in above)
    return coarse_types or (("man", "woman") if "person" in above else ())


def ancestors(start: str, parents: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """Give a kind and all that can be reached from it, in a hierarchy that may have cycles."""
    found, pending = {start}, [start]
    while pending:
        new = set(parents.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return frozenset(found)


@cache
def _closures() -> dict[str, frozenset[str]]:
    return {noun: ancestors(noun, _parents()) for noun in _parents()}


@cache
def _parents(file: str = "nouns.txt") -> dict[str, set[str]]:
    parents = defaultdict(set)
    for kind, relation, noun in _entries(file):
        parents[noun].add(kind)
        parents[kind] |= {noun} if relation == "=" else set()
    return dict(parents)


@cache
def _dictionary() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")


def _entries(file: str) -> Iterator[tuple[str, str, str]]:
    text = files("extensa.embeddings.text").joinpath(file).read_text(encoding="utf-8")
    for head, relation, members in re.findall(r"^(\w+) ?([:=]) (.*)", text, re.M):
        for member in members.split():
            yield head, relation, member
