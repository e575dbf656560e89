"""The individuals that a text names: their kinds, their vectors and their pluralities."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from extensa.embeddings.individuals.count_space import Space
from extensa.embeddings.individuals.identity_vectors import identity_vectors
from extensa.embeddings.individuals.individual_vectors import IndividualVectors
from extensa.embeddings.individuals.kind_classifier import fitted_weights, kind_degrees
from extensa.embeddings.individuals.kind_features import MentionFeatures
from extensa.embeddings.individuals.lattice import Lattice
from extensa.embeddings.individuals.measures import DEFAULT_M, DEFAULT_P
from extensa.embeddings.individuals.noun_model import NounModel
from extensa.embeddings.individuals.text_space import TextSpace
from extensa.embeddings.text.corpus import Corpus, text_files
from extensa.embeddings.text.entity_clusters import EntityClusters, written
from extensa.embeddings.text.gazetteer import Gazetteer, read_aliases
from extensa.embeddings.text.tokenizer import Text
from extensa.individuals.graph_bridge import hypernyms, weighted_assertions
from extensa.kg._base.arrays import Floats, Sparse
from extensa.kg._base.errors import InputError, InputWarning
from extensa.kg._base.table import Table
from extensa.kg.readers.options import ReadOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from extensa.kg.graph import KnowledgeGraph
    from extensa.knowledge_base import KnowledgeBase
    from extensa.reasoning.induction.hierarchy import Hierarchy

#: The kinds that are judged unless others are named.
KINDS = ("man", "woman", "place", "animal")


class KindRow(NamedTuple):
    """The probability that an individual is of a kind."""

    name: str
    kind: str
    degree: float
    mentions: int


class FormRow(NamedTuple):
    """One way in which the text names an individual."""

    name: str
    form: str
    mentions: int


class Individuals:
    """The individuals of an English text, each known by its own mentions alone.

    Wherever a method takes a name, a bare word stands for whoever the text most often means by it.

    :ivar names: the individuals that tables list, with their entity ids.
    :ivar clusters: every individual of the text, listed or not.
    :ivar graph: the graph that the names came from, if any.
    """

    def __init__(
        self,
        clusters: EntityClusters,
        names: Mapping[str, int],
        background: Space | None = None,
        graph: KnowledgeGraph | None = None,
        files: Sequence[Path] = (),
    ) -> None:
        self.clusters, self.names, self.graph, self.files = clusters, dict(names), graph, files
        self.background = background or Space.from_texts([clusters.text])

    @classmethod
    def from_files(
        cls,
        *paths: str | PathLike[str],
        background: Space | Corpus | None = None,
        names: Iterable[str] | None = None,
        aliases: Mapping[str, Sequence[str]] | str | PathLike[str] | None = None,
        graph: KnowledgeGraph | None = None,
        min_mentions: int | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Read text files, plain or compressed, or folders of them.

        :param paths: the text.
        :param background: a space, a saved one, or text to build one from. Otherwise the text is
            its own.
        :param names: the individuals to list. Otherwise they are the graph's entities that the text
            mentions or, without a graph, all the names that it has.
        :param aliases: corrections, as each name's other forms, or a file of these.
        :param graph: a graph whose labels and aliases say who is who.
        :param min_mentions: how many mentions an individual needs to be listed unasked. By default
            it is 1 for a graph's entities, and grows from 1 to 5 with the text for others.
        :param encoding: the encoding of the text, such as ``cp1252``, if it is not UTF-8.
        :raises InputError: if a file cannot be read, or the text has none of the individuals.
        """
        files, encoding = text_files(paths), ReadOptions(encoding=encoding).encoding
        gazetteer = Gazetteer([], []) if graph is None else Gazetteer.from_facts(graph.facts)
        if isinstance(aliases, str | PathLike):
            aliases = read_aliases(Path(aliases))
        if aliases:
            gazetteer = gazetteer.corrected({name: _listed(aliases[name]) for name in aliases})
        clusters = EntityClusters.from_text(Text.read(files, encoding), gazetteer)
        if names is None:
            chosen = _choose(clusters, graph, min_mentions)
        else:
            names = _listed(names)
            if unmarked := [name for name in names if clusters.find(name) is None]:
                clusters = EntityClusters.from_text(clusters.text, gazetteer, also=unmarked)
            chosen = _look_up(clusters, names)
        if not chosen:
            wanted = "names" if graph is None else "labels or aliases of the graph"
            raise InputError(
                f"{paths[0]}: found no {wanted} with enough mentions. Check that it is English "
                "text with its capitals, lower the least number of mentions, or give the names."
            )
        if background is not None and not isinstance(background, Space):
            background = Space.open(background)
        return cls(clusters, chosen, background, graph, files)

    def __repr__(self) -> str:
        tokens = len(self.clusters.text.tokens)
        return f"<Individuals: {len(self.names):,} names in {tokens:,} tokens>"

    def forms(self) -> Table[FormRow]:
        """List the forms of each name. Edited, this table can be given back as ``aliases``."""
        rows = (
            FormRow(name, written(form), count)
            for name, entity_id in self.names.items()
            for form, count in self.clusters.forms[entity_id].most_common()
        )
        return Table.from_rows(FormRow, rows)

    def kinds(self, kinds: Iterable[str] = KINDS) -> Table[KindRow]:
        """Give the probability of each kind for each name, best first within a name.

        Kinds may overlap, and a name may be of none.

        :param kinds: any nouns, or classes of the graph.
        :raises InputError: if a kind is a word that neither extensa nor the background knows.
        """
        kinds = _listed(kinds)
        degrees = self.degrees(kinds)
        rows = (
            KindRow(name, kinds[at], round(float(row[at]), 4), int(self.clusters.counts[entity_id]))
            for (name, entity_id), row in zip(self.names.items(), degrees, strict=True)
            for at in np.argsort(-row, kind="stable")
        )
        return Table.from_rows(KindRow, rows)

    def degrees(self, kinds: Iterable[str] = KINDS) -> Floats:
        """Give the probabilities of :meth:`kinds` as a matrix of names × kinds.

        :param kinds: any nouns, or classes of the graph.
        :raises InputError: if a kind is a word that neither extensa nor the background knows.
        """
        nouns = [self._noun(kind) for kind in _listed(kinds)]
        if not nouns:
            raise InputError("No kinds were given. Name some nouns, such as man, woman and place.")
        distinct = list(dict.fromkeys(nouns))
        entity_ids = list(self.names.values())
        mentions = self.clusters.mentions[np.isin(self.clusters.mentions.entity_ids, entity_ids)]
        features = MentionFeatures.of_mentions(self.clusters.text, mentions, self._nouns, distinct)
        features = features.summed(mentions.grouping(len(self.clusters))[entity_ids])
        degrees = kind_degrees(features, distinct, fitted_weights())
        return degrees[:, [distinct.index(noun) for noun in nouns]]

    def identity_vectors(self) -> Sparse:
        """Give a unit vector per name, whose dot products say how alike the text treats two."""
        groups = self.clusters.mentions.grouping(len(self.clusters))[list(self.names.values())]
        return identity_vectors(self.clusters.text, self.clusters.mentions, groups)

    def portrait(
        self, name: str, kind: str, *, m: int = DEFAULT_M, p: float = DEFAULT_P
    ) -> IndividualVectors:
        """Give an individual's plain vector, and its vector as a contextualised kind.

        The kind is assumed and not tested: see :class:`IndividualVectors`.

        :param name: the individual.
        :param kind: a noun of the background.
        :param m: how many of its strongest contexts reweight the kind.
        :param p: a higher power makes it more distinct, and less like its kind.
        :raises InputError: if the text lacks the name, or the background lacks the kind.
        """
        entity_id = self.names[name] if name in self.names else self.clusters.require(name)
        counts = self._counts[[entity_id]].toarray()[0]
        noun, space = self._noun(kind), self._text_space
        contextualised = space.contextualised(counts, noun, m, p)
        of_kind = self.background.vector(noun)
        return IndividualVectors(
            name, noun, space.plain(counts), contextualised, of_kind, space.measures
        )

    def portraits(
        self, kinds: Iterable[str] = KINDS, *, m: int = DEFAULT_M, p: float = DEFAULT_P
    ) -> list[IndividualVectors]:
        """Give :meth:`portrait` for each name, with the likeliest of some kinds.

        :param kinds: any nouns, or classes of the graph.
        :param m: how many of an individual's strongest contexts reweight its kind.
        :param p: a higher power makes it more distinct, and less like its kind.
        """
        kinds = _listed(kinds)
        best = zip(self.names, self.degrees(kinds).argmax(axis=1), strict=True)
        return [self.portrait(name, kinds[at], m=m, p=p) for name, at in best]

    def plot(
        self,
        kinds: Iterable[str] = KINDS,
        *,
        path: str | PathLike[str] | None = None,
        m: int = DEFAULT_M,
        p: float = DEFAULT_P,
    ) -> Figure:
        """Plot the contextualised vectors and their kinds on two principal components.

        :param kinds: any nouns, or classes of the graph.
        :param path: where to save the figure, in the format that its suffix names.
        :param m: how many of an individual's strongest contexts reweight its kind.
        :param p: a higher power makes it more distinct, and less like its kind.
        """
        from extensa.individuals.plot import plot_individuals

        return plot_individuals(self.portraits(kinds, m=m, p=p), path)

    def lattice(
        self,
        kinds: Iterable[str] | Mapping[str, Iterable[str]] = KINDS,
        *,
        hierarchy: KnowledgeGraph | Hierarchy | Mapping[str, Iterable[str]] | None = None,
    ) -> Lattice:
        """Give the semi-lattice of the individuals.

        :param kinds: each kind's members, or kinds alone, whose members then have degree from 0.5.
        :param hierarchy: where hypernyms come from: a graph's declared axioms, an induced
            hierarchy, or each noun's parents. By default it is the graph that gave the names.
        """
        named = kinds if isinstance(kinds, Mapping) else self._likely_members(_listed(kinds))
        members = {
            self._noun(kind): [self.clusters.require(name) for name in _listed(names)]
            for kind, names in named.items()
        }
        parents = hypernyms(self.graph if hierarchy is None else hierarchy, self._nouns)
        return Lattice(self.clusters, self._text_space, members, parents)

    def to_knowledge_base(self, kinds: Iterable[str] = KINDS) -> KnowledgeBase:
        """Give the degrees as weighted assertions, to query, export or save.

        Individuals and kinds that are in the graph keep its IRIs.

        :param kinds: any nouns, or classes of the graph.
        """
        from extensa.kg._base.checksum import Checksum
        from extensa.pipeline import from_memberships
        from extensa.storage.manifest import Input

        kinds = _listed(kinds)
        graph, memberships = weighted_assertions(
            self.clusters, self.names, kinds, self.degrees(kinds), self.graph
        )
        texts = (Input("corpus", p.name, Checksum.of(p).sha256) for p in self.files if p.is_file())
        return from_memberships(graph, memberships, tuple(texts))

    @cached_property
    def _nouns(self) -> NounModel:
        return NounModel(self.background)

    @cached_property
    def _text_space(self) -> TextSpace:
        return TextSpace(self.clusters.text, self.background)

    @cached_property
    def _counts(self) -> Sparse:
        return self._text_space.count(self.clusters.mentions, len(self.clusters))

    def _likely_members(self, kinds: Sequence[str]) -> dict[str, list[str]]:
        if not kinds:
            return {}
        likely = self.degrees(kinds).T >= 0.5
        return {k: list(compress(self.names, row)) for k, row in zip(kinds, likely, strict=True)}

    def _noun(self, kind: str) -> str:
        if self.graph is not None and ":" in kind:
            kind = self.graph.class_labels[self.graph.find_class(kind)]
        return self._nouns.resolve(kind)


def _listed(items: Iterable[str]) -> list[str]:
    """Take a string for one item and not for its letters, and drop blanks and repeats."""
    stripped = (item.strip() for item in ([items] if isinstance(items, str) else items))
    return list(dict.fromkeys(filter(None, stripped)))


def _choose(
    clusters: EntityClusters, graph: KnowledgeGraph | None, least: int | None
) -> dict[str, int]:
    if least is None:
        least = min(5, 1 + len(clusters.text.tokens) // 10_000) if graph is None else 1
    wanted = (clusters.known >= 0) | (graph is None)
    chosen: dict[str, int] = {}
    for entity_id in np.flatnonzero(wanted & (clusters.counts >= least)).tolist():
        name = clusters.names[entity_id]
        if name in chosen:  # Two entities share a label, and their aliases told them apart.
            name += f" ({written(clusters.forms[entity_id].most_common(1)[0][0])})"
        chosen[name] = entity_id
    return chosen


def _look_up(clusters: EntityClusters, names: Sequence[str]) -> dict[str, int]:
    found = {name: entity_id for name in names if (entity_id := clusters.find(name)) is not None}
    if names and not found:
        raise InputError(clusters.why_missing(names[0]))
    for name in names:
        if name not in found:
            warnings.warn(clusters.why_missing(name), InputWarning, stacklevel=3)
    return found
