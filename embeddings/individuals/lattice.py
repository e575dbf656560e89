"""The semi-lattice of individuals and their pluralities.

Individuals are the atoms, and a plurality is a set of them, so the lattice is never enumerated:
every operation is linear in the members of its operands.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import gammainc

from extensa.embeddings.individuals.count_space import ppmi
from extensa.embeddings.individuals.measures import DEFAULT_M, DEFAULT_P
from extensa.embeddings.individuals.text_space import TextSpace
from extensa.embeddings.text import lexicon
from extensa.embeddings.text.entity_clusters import EntityClusters
from extensa.embeddings.text.ner import Mentions
from extensa.embeddings.text.tokenizer import WINDOW
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError


class Quantified(NamedTuple):
    """How true it is that some, most and all members have a property."""

    some: float
    most: float
    all: float


class Lattice:
    """The atoms of a text: its individuals, and for each kind an unnamed remainder.

    The remainder is every use of the kind's noun outside a name, as in "a gentleman".

    :param kinds: the members of each kind, by its noun, as entity ids.
    :param hypernyms: the nouns directly above each noun.
    """

    def __init__(
        self,
        clusters: EntityClusters,
        text_space: TextSpace,
        kinds: Mapping[str, Iterable[int]],
        hypernyms: Mapping[str, Iterable[str]],
    ) -> None:
        self.clusters, self.text_space, self.hypernyms = clusters, text_space, hypernyms
        self.names = [*clusters.names, *(f"unnamed {kind}" for kind in kinds)]
        self.kinds = {
            kind: frozenset({*members, len(clusters) + place})
            for place, (kind, members) in enumerate(kinds.items())
        }
        text, named = clusters.text, text_space.count(clusters.mentions, len(clusters))
        uses = [np.flatnonzero(text.among([kind]) & ~text.in_name) for kind in kinds]
        remainders = [text_space.count(Mentions(at, at + 1, 0 * at), 1) for at in uses]
        self.counts = vstack([named, *remainders], "csr")
        self.mentions = np.array([*clusters.counts, *map(len, uses)], int)

    def join(self, *names: str) -> Plurality:
        """Give one individual, or the plurality of several.

        :raises InputError: if the text has no such name.
        """
        return Plurality(self, frozenset(map(self.clusters.require, names)))

    def kind(self, kind: str) -> Plurality:
        """Give a kind: the supremum of its named members and its unnamed remainder.

        :raises InputError: if the lattice was not made with that kind.
        """
        for noun in kind, lexicon.lemma(kind.lower()):
            if noun in self.kinds:
                return Plurality(self, self.kinds[noun])
        raise InputError(f"The lattice has no kind '{kind}'. Choose from: {', '.join(self.kinds)}.")


@dataclass(frozen=True, repr=False)
class Plurality:
    """A set of atoms. ``|`` is the join, ``&`` the meet and ``<=`` is part-of.

    A semi-lattice has no bottom: the meet of pluralities that share nothing is empty, and false.
    """

    lattice: Lattice
    atoms: frozenset[int]

    def __or__(self, other: Self) -> Self:
        return self._of(self.atoms | self._atoms_of(other))

    def __and__(self, other: Self) -> Self:
        return self._of(self.atoms & self._atoms_of(other))

    def __sub__(self, other: Self) -> Self:
        return self._of(self.atoms - self._atoms_of(other))

    def __le__(self, other: Self) -> bool:
        return self.atoms <= self._atoms_of(other)

    def __lt__(self, other: Self) -> bool:
        return self.atoms < self._atoms_of(other)

    def __len__(self) -> int:
        return len(self.atoms)

    def __iter__(self) -> Iterator[str]:
        return (self.lattice.names[atom] for atom in self._rows)

    def __repr__(self) -> str:
        return f"<{' + '.join(self) or 'nothing'}>"

    @property
    def mentions(self) -> int:
        """How many mentions it is built from."""
        return int(self.lattice.mentions[self._rows].sum())

    @property
    def remainder(self) -> Self:
        """The part that no named individual accounts for."""
        return self._of(atom for atom in self.atoms if atom >= len(self.lattice.clusters))

    @property
    def underspecification(self) -> float:
        """The remainder's share of the mentions."""
        return self.remainder.mentions / max(self.mentions, 1)

    @property
    def counts(self) -> Counter[str]:
        """How often each word is near its mentions: exactly the sum of its members' counts."""
        counts, words = self._counts, self.lattice.text_space.words
        return Counter({words[word]: int(counts[word]) for word in np.flatnonzero(counts)})

    def vector(self) -> Floats:
        """Give the PPMI of its counts, over the background's contexts."""
        return self.lattice.text_space.plain(self._counts)

    def contextualised(self, kind: str, *, m: int = DEFAULT_M, p: float = DEFAULT_P) -> Floats:
        """Give the sum of its members' vectors, each contextualised as a kind."""
        text_space = self.lattice.text_space
        total = np.zeros(len(text_space.background.contexts))
        for atom in self.atoms:
            total += text_space.contextualised(self._of([atom])._counts, kind, m, p)
        return total

    def activated_counts(self) -> Floats:
        """Give its counts over the background's contexts, with those of its members' hypernyms.

        For each kind that an individual is of, and each hypernym of these that the background has,
        every mention adds one window's worth of that noun's contexts. These counts add up exactly.
        """
        lattice, background = self.lattice, self.lattice.text_space.background
        activated: dict[str, set[int]] = {}
        for kind, members in lattice.kinds.items():
            for noun in lexicon.ancestors(kind, lattice.hypernyms) & background.index.keys():
                activated.setdefault(noun, set()).update(members & self.atoms)
        total = lattice.text_space.in_background(self._counts)
        for noun, atoms in sorted(activated.items()):
            contexts = background.counts[[background.index[noun]]].toarray()[0]
            total += self._of(atoms).mentions * 2 * WINDOW * contexts / max(contexts.sum(), 1)
        return total

    def activated(self) -> Floats:
        """Give the PPMI of :meth:`activated_counts` in the background."""
        base_rates = self.lattice.text_space.background.base_rates
        return ppmi(csr_array(self.activated_counts()[None]), base_rates).toarray().ravel()

    def degrees(self, *words: str) -> dict[str, float]:
        """Give how far each member has a property, which is to be near any of some words.

        It is the chance that a member with no tie to the words would be near them less often than
        this one is, by a Poisson law. It is 0 for a member that is never near them.
        """
        return dict(zip(self, self._degrees(words).tolist(), strict=True))

    def having(self, *words: str, least: float = 0.5) -> Self:
        """Give the part whose members have a property to at least some degree."""
        return self._of(self._rows[self._degrees(words) >= least].tolist())

    def quantify(self, *words: str) -> Quantified:
        """Give the highest degree to which one member, more than half, and all have a property.

        A remainder counts as one member, if the text has any mention of it.

        :raises InputError: if there are no members.
        """
        degrees = np.sort(self._degrees(words)[self.lattice.mentions[self._rows] > 0]).tolist()
        if not degrees:
            raise InputError("The plurality is empty. Quantify over one that has members.")
        return Quantified(degrees[-1], degrees[(len(degrees) - 1) // 2], degrees[0])

    @property
    def _rows(self) -> Ints:
        return np.array(sorted(self.atoms), int)

    @property
    def _counts(self) -> Ints:
        return np.asarray(self.lattice.counts[self._rows].sum(axis=0))

    def _degrees(self, words: Iterable[str]) -> Floats:
        text_space = self.lattice.text_space
        chosen = np.isin(text_space.words, [lexicon.lemma(word.lower()) for word in words])
        counts = self.lattice.counts[self._rows]
        observed = counts @ chosen.astype(int)
        expected = counts.sum(axis=1) * text_space.base_rates[chosen].sum()
        return np.where(observed > 0, 1 - gammainc(np.maximum(observed, 1), expected), 0)

    def _of(self, atoms: Iterable[int]) -> Self:
        return type(self)(self.lattice, frozenset(atoms))

    def _atoms_of(self, other: Self) -> frozenset[int]:
        if other.lattice is not self.lattice:
            raise InputError("These pluralities are of different lattices. Take both from one.")
        return other.atoms
