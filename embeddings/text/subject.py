"""The subject of an English description: the noun phrase that says what the thing is.

A bag of words can't tell "the mayor of a city" from "a city". The head of this phrase can, as in
Kazama and Torisawa (2007), "Exploiting Wikipedia as external knowledge for named entity
recognition". No tagger is used: function words, verb endings and a list of nouns mark its end.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from extensa.embeddings.text.lexicon import is_function_word, kinds_of, word_class

#: The subject is sought in this many characters.
_LIMIT = 400
_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*]")
_TOKEN = re.compile(r"(?:[A-Z]\. ?){2,}|\d+(?:[.,]\d+)+|\w+(?:[-'’&]\w+)*|[,;:.!?/–—]|(?<= )-(?= )")
_JOINERS = frozenset({",", "and", "or", "/", "turned"})
_COPULAS = frozenset({"is", "was", "are", "were"})
#: Words that, anywhere in a description, show that an unknown noun stands for a person.
_PERSONAL = frozenset({"he", "she", "his", "her", "born"})
#: Few nouns that end so are anything but people.
_PERSON_ENDINGS = ("ist", "ician", "arian", "man", "woman", "grapher", "ologer", "eer", "owner")
#: The endings that a noun may have, each with that of its singular.
_PLURAL_ENDINGS = (("", ""), ("ies", "y"), ("s", ""), ("es", ""), ("men", "man"))


class Subject(NamedTuple):
    """What a description is about.

    :param phrase: the noun phrase, without its determiner.
    :param heads: its head nouns in the singular, of which "actor and singer" has two. A listed
        compound is one noun, such as ``county_seat``.
    :param kinds: the more general nouns that those are known to be kinds of.
    :param is_sentence: whether a determiner or a verb shows that the text is English prose.
    :param is_name: whether the phrase is a proper name, whose last word may mislead.
    """

    phrase: str
    heads: tuple[str, ...]
    kinds: tuple[str, ...]
    is_sentence: bool
    is_name: bool


def find_subject(text: str, nouns: Collection[str] = ()) -> Subject:
    """Find the subject of a description, which may be a bare noun phrase or whole sentences.

    :param nouns: more nouns than the lexicon lists, such as those that name a graph's classes.

    >>> find_subject("A Welsh poet serving as Mayor of Bath, a city in England")[:2]
    ('Welsh poet', ('poet',))
    >>> find_subject("Leeds United (founded 1919) is one of the oldest football clubs.").heads
    ('club',)
    """
    text = _BRACKETS.sub(" ", text[:_LIMIT]).strip()
    if text.isupper() or (text.istitle() and text.startswith(("A ", "An "))):
        text = text.lower()
    tokens, parser = [token.strip() for token in _TOKEN.findall(text)], _Parser(nouns)
    words = [token.lower() for token in tokens]
    opening, *later = (parser.noun_phrase(tokens[start:]) for start in (0, *_later_starts(words)))
    # A description may start with a name, and then says what that is.
    phrases = [*later, opening] if opening.is_name else [opening, *later]
    phrase = next((each for each in phrases if each.heads), opening)
    heads = parser.agreeing(phrase.heads)
    kinds = {kind for head in heads for kind in kinds_of(head)}
    is_personal = phrase.follower == "who" or not _PERSONAL.isdisjoint(words)
    if not any(map(parser.kinds, heads)) and (
        is_personal or (not phrase.is_name and heads[-1].endswith(_PERSON_ENDINGS))
    ):
        kinds = {"person"}
    if "person" in kinds and "fictional" in map(str.lower, phrase.tokens):
        heads, kinds = ("character",), set()
    is_sentence = bool(later) or is_personal or "".join(words[:1]) in _determiners()
    return Subject(
        " ".join(phrase.tokens).replace(" ,", ","),
        heads,
        tuple(sorted(kinds.difference(heads))),
        is_sentence,
        phrase.is_name and not is_personal,
    )


class _Phrase(NamedTuple):
    tokens: Sequence[str]
    heads: Sequence[str]
    follower: str

    @property
    def is_name(self) -> bool:
        """Whether it has no head, or ends in a capitalised word that does not start the text."""
        if not self.heads:
            return True
        opens_sentence = len(self.tokens) == 1 and kinds_of(self.heads[0])
        return self.tokens[-1][0].isupper() and not opens_sentence


@dataclass(frozen=True)
class _Parser:
    nouns: Collection[str]

    def kinds(self, word: str) -> frozenset[str]:
        """Give the kinds of a noun, which are none unless it is listed."""
        return kinds_of(word) or frozenset({word} if word in self.nouns else ())

    def singular(self, noun: str) -> str:
        """Give a noun in lower case, and in the singular if that is listed."""
        noun = noun.lower()
        forms = (noun.removesuffix(old) + new for old, new in _PLURAL_ENDINGS if noun.endswith(old))
        return next((form for form in forms if self.kinds(form)), noun)

    def noun_phrase(self, tokens: Sequence[str]) -> _Phrase:
        """Read the noun phrase at the start of some tokens, through any "one of" or "kind of"."""
        words = [*(token.lower() for token in tokens), "", ""]
        start = end = first = 0  # The phrase runs from start to end, its last conjunct from first.
        heads: list[str] = []
        is_one = False
        for at, word in enumerate(words):
            if word in word_class("transparent") and words[at + 1] == "of" and not heads:
                start, first, is_one = at + 2, at + 2, False
            elif at == start and word in word_class("article the determiner possessive"):
                start, first, is_one = at + 1, at + 1, word in ("a", "an", "this")
            elif at >= start and not self._continues(tokens[first : at + 1], word, is_one):
                if (place := self._head(tokens[first:at], is_one)) is not None:
                    end = first + place + 1
                    compound = self.singular("_".join(words[max(end - 2, first) : end]))
                    heads.append(compound if kinds_of(compound) else self.singular(words[end - 1]))
                goes_on = word in _JOINERS and (at > first or words[at - 1] in _JOINERS)
                if not goes_on or (heads and self.kinds(heads[-1]) and _is_verb(words[at + 1])):
                    break
                first = at + 1
        return _Phrase(tokens[start:end], heads, word)

    def agreeing(self, heads: Sequence[str]) -> tuple[str, ...]:
        """Keep the heads that are of one kind with the last that is listed.

        In "film and television actor" only the last is a head. In "film, winner of a prize" the
        last is a role that anything may have.
        """
        heads = [head for head in heads if head not in word_class("relational")] or heads
        main = next(filter(None, map(self.kinds, reversed(heads))), None)
        return tuple(head for head in heads if not main or main & self.kinds(head))

    def _continues(self, conjunct: Sequence[str], word: str, is_one: bool) -> bool:
        """Tell whether a word, which is the last of some tokens, belongs with those before it."""
        if not word[:1].isalnum() or word in _JOINERS:
            return False
        *before, token = conjunct
        is_common = bool(before) and (before[-1].islower() or len(before) == 1)
        previous = self.kinds(self.singular(before[-1])) if is_common else frozenset()
        if (is_function_word(word) and len(word) > 1 and not token.isupper()) or token == "a":
            return not previous and word in word_class("filler")
        if not previous or (self.kinds(word) and token.islower() and not _is_verb(word)):
            return True
        if not token.islower():  # A name or a number follows the head: "the poet Keats".
            return not before[-1].islower() or not ("person" in previous or word[0].isdigit())
        if word in word_class("modifier"):
            return "person" not in previous
        return not (_is_verb(word) or _is_trailing(word) or (is_one and _is_plural(word)))

    def _head(self, conjunct: Sequence[str], is_one: bool) -> int | None:
        """Give the place of the last noun of some tokens, preferring a listed one to a name."""
        words = [token.lower() for token in conjunct]
        nouns = [
            place
            for place, word in enumerate(words)
            if self.kinds(word)
            or (word[0].isalpha() and not _is_verb(word) and not _is_trailing(word))
        ]
        common = [place for place in nouns if conjunct[place].islower()]
        verbs = [place for place, word in enumerate(words) if _is_verb(word)]
        # In "a luthier making violins", the plural can't be what "a" counts.
        last = words[common[-1]] if common else ""
        if is_one and verbs and _is_plural(last) and not self.kinds(last):
            nouns = common = [place for place in common if place < verbs[-1]] or common
        if common and self.kinds(self.singular(words[common[-1]])):
            return common[-1]
        return nouns[-1] if nouns else None


def _determiners() -> frozenset[str]:
    return word_class("article the") | {"one", "this"}


def _later_starts(words: Sequence[str]) -> Iterator[int]:
    """Give where a text may go on to say what its subject is: "is a", ", the", ":" and "as a"."""
    for at, word in enumerate(words[:-2]):
        if word in _COPULAS and words[at - 1] not in word_class("who which where") | {"that"}:
            after = at + 1 + (words[at + 1] != "one" and _is_trailing(words[at + 1]))
            if words[after] in _determiners() or words[after].endswith(("'s", "’s")):
                yield after
                break
    for at, word in enumerate(words[:-1]):
        if word in (":", "–", "—", "-") or (word == "," and words[at + 1] in _determiners()):
            yield at + 1
            break
        if word in word_class("who which") or word == ".":
            break
    for at, word in enumerate(words[:-1]):
        if word == "as" and words[at + 1] in _determiners():
            yield at + 1
            break


def _is_verb(word: str) -> bool:
    """Tell a participle, unless the lexicon has it as a noun, as it has "building"."""
    is_regular = word.endswith(("ed", "ing")) and len(word) > 4
    return (is_regular or word in word_class("participle")) and not kinds_of(word)


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "'s", "’s"))


def _is_trailing(word: str) -> bool:
    """Tell an adverb, or an adjective that follows its noun: "a poet famous for"."""
    return (word.endswith("ly") and len(word) > 4) or word in word_class("postpositive filler")
