"""Finding an entity, class or relation by what a person types."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

import numpy as np

from extensa.kg._base.errors import InputError
from extensa.kg._base.lazy import Lazy
from extensa.kg.indexed import IndexedGraph, Texts
from extensa.kg.namespaces import compress, expand, local_name, local_words

#: How many candidates a message lists.
_SHOWN = 8
#: The least similarity of a suggestion, in percent. It is difflib's cut-off for a close match.
_MIN_SIMILARITY = 60
#: What a choice gains by containing the text whole, so that a surname finds the full name.
_SUBSTRING_BONUS = 50


@dataclass(frozen=True, eq=False)
class NameResolver:
    """Resolves text to a position among names.

    The first of these that matches anything decides: the name, the label, the local name, the
    label in any letter case and without accents, an alias, and the words of the local name.

    :param kind: what the names are, for messages.
    :param texts: holds their aliases.
    :param labels: what is shown for each.
    """

    graph: IndexedGraph
    kind: str
    names: Sequence[str]
    texts: Texts
    labels: Lazy[Sequence[str]] = Lazy()
    _indexes: dict[str, dict[str, list[int]]] = field(default_factory=dict, init=False)

    def position(self, text: str) -> int | None:
        """Give the position of a name, if it is there. It may be prefixed, or a minted IRI."""
        iri, base = expand(text, self.graph.prefixes), self.graph.base
        spellings = [text, iri, *([unquote(iri[len(base) :])] if iri.startswith(base) else [])]
        return next((self._by_name[name] for name in spellings if name in self._by_name), None)

    def find(self, text: str) -> int:
        """Give the position of the one thing that the text names.

        :raises InputError: with the candidates if it names several, or the nearest if none.
        """
        text = str(text).strip()
        if (position := self.position(text)) is not None:
            return position
        for found in self._matches(text):
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(
                    f"'{text}' is ambiguous. Name the {self.kind} that you mean: "
                    f"{self._listing(found)}."
                )
        iri = expand(text, self.graph.prefixes)
        near = nearest(local_name(text), self.labels) or nearest(iri, self.names)
        hint = f"The nearest are: {self._listing(near)}." if near else "Give its IRI or its label."
        raise InputError(f"The graph has no {self.kind} '{text}'. {hint}")

    def _matches(self, text: str) -> Iterator[list[int]]:
        folded, names, labels = fold(text), self.names, self.labels
        yield self._index("label", enumerate(labels)).get(text, [])
        yield self._index("local name", enumerate(map(local_name, names))).get(text, [])
        yield self._index("folded label", enumerate(map(fold, labels))).get(folded, [])
        aliases = zip(range(len(names)), self.texts.aliases, strict=False)
        folded_aliases = ((at, alias) for at, each in aliases for alias in set(map(fold, each)))
        yield self._index("alias", folded_aliases).get(folded, [])
        by_words = self._index("words", enumerate(map(local_words, names)))
        yield by_words.get(folded, [])
        # "actor" for fb:film.actor.
        ending = " " + folded
        yield [
            position
            for words, positions in by_words.items()
            if words.endswith(ending)
            for position in positions
            if local_words(names[position].replace("/", ".").rpartition(".")[2]) == folded
        ]

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    def _index(self, name: str, keys: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
        """Give the positions that have each key. The keys are consumed at the first call only."""
        if name not in self._indexes:
            groups: dict[str, list[int]] = {}
            for position, key in keys:
                groups.setdefault(key, []).append(position)
            self._indexes[name] = groups
        return self._indexes[name]

    def _listing(self, positions: Sequence[int]) -> str:
        shown = []
        for position in positions[:_SHOWN]:
            name, label = compress(self.names[position], self.graph.prefixes), self.labels[position]
            shown.append(name if name.endswith(label) else f"{name} ({label})")
        rest = len(positions) - len(shown)
        return ", ".join(shown) + (f" and {rest:,} more" if rest else "")


def nearest(text: str, choices: Sequence[str], count: int = 5) -> list[int]:
    """Give the positions of the choices most like a text by edit distance, best first.

    >>> nearest("Frank Sinatr", ["Nancy Sinatra", "Frank Sinatra", "Oslo"])
    [1, 0]
    """
    from rapidfuzz import fuzz, process

    text, choices = text.casefold()[:100], [choice.casefold() for choice in choices]
    contains = np.array([bool(text) and text in choice for choice in choices])
    scores = process.cdist([text], choices, scorer=fuzz.ratio)[0] + _SUBSTRING_BONUS * contains
    best = np.argsort(-scores, kind="stable")[:count]
    return [int(position) for position in best if scores[position] >= _MIN_SIMILARITY]


def fold(text: str) -> str:
    """Drop letter case, accents and extra spaces."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(text.casefold().split())
