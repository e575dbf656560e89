"""Turn text into arrays of tokens, and tell the words of names from common words."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from extensa.embeddings.text import lexicon
from extensa.embeddings.text.corpus import Corpus, read_blocks, text_files
from extensa.kg._base.arrays import Bools, Ints

#: A word's contexts are this many content words each way.
WINDOW = 5
#: Token 0 pads each document, so that no window or cue reaches into another.
GAP = 0

_PADDING = bytes(4 * WINDOW)
#: A stream yields its tokens in batches of this many bytes.
_BATCH_BYTES = 1 << 18
#: The tokens of at most this many distinct runs of non-space characters are remembered.
_MAX_CHUNKS = 1 << 20
#: Anything longer is data and no word, and is cut.
_LONGEST_TOKEN = 64
_BLANK_LINE = re.compile(r"\n\s*\n")
_SPELLING = str.maketrans("’‘“”«»—–!?_", '\'\'""""--.. ')
#: Text from a PDF has these in place of "ff", "fi" and so on.
_LIGATURES = {ord(each): unicodedata.normalize("NFKC", each) for each in "ﬀﬁﬂﬃﬄ"}
_CLITIC = r"'(?i:s|d|m|ll|re|ve)\b"
_TOKEN = re.compile(rf"\w+(?:(?!{_CLITIC})['-]\w+)*|(?<=\w){_CLITIC}|-+|\.+|[^\w\s]")
_ABBREVIATED = re.compile(
    rf"\b((?i:{'|'.join(sorted(lexicon.word_class('abbreviation')))})|[A-HJ-Z])\."
)
_NUMERAL = re.compile(r"[IVXL]+")
_ALL = slice(None)
_NAMES_TOO = {"Will", "May"}


class Trait:
    """What a token's spelling says about it, as bits."""

    CONTENT = 1
    #: It has a capital, and so may be part of a name.
    CAPITAL = 2
    #: The dictionary does not have it in lower case.
    UNLISTED = 4
    #: A capital letter after it is not explained by the start of a sentence.
    CONTINUES = 8


class Vocabulary:
    """Numbers the distinct tokens of a corpus, and analyses each one once."""

    def __init__(self) -> None:
        self.spellings = [""]
        self.index = {"": GAP}
        self._columns = array("i", [Trait.CONTENT, GAP, GAP])
        # Nearly all stretches between spaces recur, so few have to be tokenised.
        self._encode_chunk = lru_cache(_MAX_CHUNKS)(self._tokenise_chunk)

    def encode(self, text: str) -> bytes:
        """Give a text's tokens as the bytes of 32-bit numbers."""
        return b"".join(map(self._encode_chunk, _BLANK_LINE.sub(" ¶ ", text).split()))

    def add(self, spelling: str) -> int:
        """Give a token's number, which is new if the token is."""
        if (number := self.index.get(spelling)) is None:
            number = self.index[spelling] = len(self.spellings)
            self.spellings.append(spelling)
            traits, lower = _traits(spelling), spelling.lower()
            self._columns.extend((traits, number, number))
            if lower != spelling:
                self._columns[3 * number + 1] = self.add(lower)
            self._columns[3 * number + 2] = self.add(
                lexicon.lemma(lower) if traits & Trait.CONTENT else lower
            )
        return number

    def table(self) -> Ints:
        """Give three rows, by token number: traits, and the tokens of its lower case and lemma."""
        return np.frombuffer(self._columns, np.int32).reshape(-1, 3).T.copy()

    def _tokenise_chunk(self, chunk: str) -> bytes:
        return array("i", map(self.add, tokenise(chunk))).tobytes()


def tokenise(text: str) -> list[str]:
    """Split text into words, clitics and punctuation, each in one standard spelling.

    >>> tokenise("“Mr. DARCY’s _here_!”")
    ['"', 'Mr', 'Darcy', "'s", 'here', '.', '"']
    """
    if not text.isascii() or "_" in text or "!" in text or "?" in text:
        text = unicodedata.normalize("NFC", text).translate(_SPELLING).translate(_LIGATURES)
    if "." in text:
        text = _ABBREVIATED.sub(r"\1 ", text)
    return [
        (_recased(token) if token.isupper() else token)[:_LONGEST_TOKEN]
        for token in _TOKEN.findall(text)
    ]


def _recased(capitals: str) -> str:
    """Undo the capitals of headings and emphasis, but not those of initials and acronyms."""
    if len(capitals) == 1 or _NUMERAL.fullmatch(capitals):
        return capitals
    if capitals.lower() in lexicon.word_class("abbreviation"):
        return capitals.title()
    if lexicon.is_listed(capitals.lower()) or capitals[0] == "'":
        return capitals.lower()
    if lexicon.is_listed(capitals.title()) or (len(capitals) > 4 and capitals.isalpha()):
        return capitals.title()
    return capitals


def _traits(spelling: str) -> int:
    if not spelling[0].isalpha():
        return Trait.CONTINUES if spelling in (",", ";", "'s") else 0
    lower = spelling.lower()
    content = not lexicon.is_function_word(lower) and not _NUMERAL.fullmatch(spelling)
    traits = Trait.CONTINUES | Trait.CONTENT * content
    initial = len(spelling) == 1 and spelling not in "AIOVX"
    if spelling == lower or not (content or initial or spelling in _NAMES_TOO):
        return traits
    if lower in lexicon.word_class("calendar"):
        return traits
    return traits | Trait.CAPITAL | Trait.UNLISTED * (not lexicon.is_listed(lower))


@dataclass(frozen=True, eq=False)
class Text:
    """Tokens in reading order, with :data:`WINDOW` gaps before and after."""

    tokens: Ints
    vocabulary: Vocabulary

    @classmethod
    def from_string(cls, text: str) -> Self:
        """Tokenise one document."""
        vocabulary = Vocabulary()
        return cls._from_parts([vocabulary.encode(text)], vocabulary)

    @classmethod
    def read(cls, corpus: Corpus, encoding: str | None = None) -> Self:
        """Tokenise a whole corpus, whose files are UTF-8 unless an encoding is named."""
        vocabulary = Vocabulary()
        return cls._from_parts(_encoded(corpus, vocabulary, encoding), vocabulary)

    @classmethod
    def stream(cls, corpus: Corpus) -> Iterator[Self]:
        """Tokenise a corpus in pieces of about a book each, which share one vocabulary."""
        vocabulary = Vocabulary()
        pending = bytearray()
        for part in _encoded(corpus, vocabulary):
            pending += part
            if len(pending) >= _BATCH_BYTES:
                yield cls._from_parts([bytes(pending)], vocabulary)
                pending.clear()
        yield cls._from_parts([bytes(pending)], vocabulary)

    @classmethod
    def _from_parts(cls, parts: Iterable[bytes], vocabulary: Vocabulary) -> Self:
        return cls(np.frombuffer(b"".join([_PADDING, *parts, _PADDING]), np.int32), vocabulary)

    @cached_property
    def _table(self) -> Ints:
        return self.vocabulary.table()

    @cached_property
    def _traits(self) -> Ints:
        return np.asarray(self._table[0].astype(np.uint8).take(self.tokens))

    @cached_property
    def lemmas(self) -> Ints:
        """The lower-case lemma of each token, name or not."""
        return np.asarray(self._table[2].take(self.tokens))

    @cached_property
    def in_name(self) -> Bools:
        """Which tokens are words of names.

        Inside a sentence, a capital says so. At the start of one, the word must be capitalised
        inside sentences at least half as often as it is not, or be no English word at all.
        """
        capital = self.has(Trait.CAPITAL)
        certain = capital & np.roll(self.has(Trait.CONTINUES), 1)
        size = self._table.shape[1]
        as_name = np.bincount(self.tokens[certain], minlength=size)
        as_common = np.bincount(self.tokens, minlength=size)[self._table[1]]
        unlisted = self._table[0] & Trait.UNLISTED > 0
        usual: Bools = 2 * (as_name + unlisted) > as_common
        return certain | (capital & usual.take(self.tokens))

    @cached_property
    def frequencies(self) -> Ints:
        """How often each lemma is used outside names, by its token number."""
        return np.bincount(self.lemmas[~self.in_name], minlength=self._table.shape[1])

    @cached_property
    def content_words(self) -> Ints:
        """The token numbers of the lemmas that are used as content words outside names."""
        return np.setdiff1d(self.lemmas[self.has(Trait.CONTENT) & ~self.in_name], [GAP])

    def has(self, trait: int) -> Bools:
        """Tell which tokens have a :class:`Trait`."""
        return self._traits & trait > 0

    def among(self, lemmas: Iterable[str], *, at: Ints | slice = _ALL) -> Bools:
        """Tell which tokens, of all or of those at some positions, have one of some lemmas."""
        index = self.vocabulary.index
        wanted = np.zeros(len(index), bool)
        wanted[[index[lemma] for lemma in lemmas if lemma in index]] = True
        return wanted.take(self.lemmas[at])

    def of_class(self, names: str, *, at: Ints | slice = _ALL) -> Bools:
        """Tell which tokens are in one of some classes of ``words.txt``."""
        return self.among(lexicon.word_class(names), at=at)

    def spelled_as(self, name: str, *, at: Ints) -> Bools:
        """Tell which of some tokens are in a class of ``words.txt`` in all but letter case."""
        members = [self.vocabulary.index.get(word, -1) for word in lexicon.word_class(name)]
        return np.isin(self._table[1][self.tokens[at]], members)

    def spelled_as_lemma(self, positions: Ints) -> Bools:
        """Tell which of some tokens are not inflected."""
        return np.asarray(self._table[1, self.tokens[positions]] == self.lemmas[positions])

    def spell(self, tokens: Iterable[int]) -> tuple[str, ...]:
        """Give the spellings of some tokens."""
        return tuple(map(self.vocabulary.spellings.__getitem__, tokens))


def _encoded(
    corpus: Corpus, vocabulary: Vocabulary, encoding: str | None = None
) -> Iterator[bytes]:
    for path in text_files(corpus):
        yield from map(vocabulary.encode, read_blocks(path, encoding))
        yield _PADDING
