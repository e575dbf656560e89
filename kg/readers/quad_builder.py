"""Gathering the statements of several sources into one table of terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

import numpy as np
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from extensa.kg._base.arrays import Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import PLACES_SHOWN, counted, report
from extensa.kg.namespaces import DEFAULT_BASE, STANDARD_PREFIXES, expand, mint
from extensa.kg.quads import DEFAULT_GRAPH, Statements, distinct_rows
from extensa.kg.readers.document import Document
from extensa.kg.readers.options import ReadOptions
from extensa.kg.readers.repair import is_iri, repair_iri, repair_literal

_PREFIX = re.compile(r"([A-Za-z]([\w.-]*[\w-])?)?")
#: The start of another IRI within an IRI, which shows that its ``>`` is missing.
_UNCLOSED_IRI = re.compile(r"\s<\w+:|\n.*<", re.DOTALL)


@dataclass(eq=False)
class SourceQuads:
    """What was read from one file, archive, endpoint or frame.

    :param sha256: empty for a graph in memory, which results do not list as a source.
    :param is_schema: whether the user named it as schema.
    :param blocks: rows of subject, predicate, object and graph, as indices of terms.
    """

    name: str
    sha256: str = ""
    is_schema: bool = False
    blocks: list[Ints] = field(default_factory=list)

    def subjects(self) -> Ints:
        """Give the distinct subjects."""
        columns = (block[:, :1] for block in self.blocks)
        return distinct_rows(np.concatenate([np.empty((0, 1), np.int32), *columns])).ravel()


class QuadBuilder:
    """The statements read so far.

    :ivar prefixes: the prefixes declared so far. The first declaration of each stands.
    :ivar sources: the sources, in the order in which they were begun.
    :ivar source: the one to which statements are added.
    :ivar terms: the index of each term, in N-Triples syntax. Looking a new one up adds it.
    """

    source: SourceQuads

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.base = options.base or DEFAULT_BASE
        if not (is_iri(self.base) and is_iri(mint("a name", self.base))):
            raise InputError(
                f"The base '{self.base}' is not an absolute IRI. "
                "Give one such as https://example.org/id/."
            )
        self.prefixes: dict[str, str] = {}
        for text in options.prefix:
            prefix, _, namespace = text.partition("=")
            self.add_prefixes({prefix.removesuffix(":"): namespace.strip("<>")})
            if prefix.removesuffix(":") not in self.prefixes:
                raise InputError(
                    f"'{text}' does not declare a prefix. Write it like "
                    "HP=http://purl.obolibrary.org/obo/HP_"
                )
        self.sources: list[SourceQuads] = []
        self.terms: dict[str, int] = defaultdict(count(1).__next__, {"": DEFAULT_GRAPH})
        self._written: list[int] = []
        self._blank_labels = map("_:b{}".format, count(1))

    def begin_source(self, name: str, sha256: str = "") -> SourceQuads:
        """Add a source, to which the statements that follow belong."""
        self.source = SourceQuads(name, sha256)
        self.sources.append(self.source)
        return self.source

    @property
    def blocks(self) -> list[Ints]:
        """The rows of all sources."""
        return [block for source in self.sources for block in source.blocks]

    def pairs(self, blocks: Sequence[Ints], *iris: str) -> Ints:
        """Give the subject and object of the statements in some blocks with some properties."""
        found = [block[block[:, 1] == term, ::2] for term in self.find(iris) for block in blocks]
        return np.concatenate([np.empty((0, 2), np.int32), *found])

    def intern(self, terms: Iterable[str]) -> Ints:
        """Give the index of each term, which must be valid N-Triples."""
        return np.fromiter(map(self.terms.__getitem__, terms), np.int32)

    def find(self, iris: Iterable[str]) -> list[int]:
        """Give the indices of those IRIs that have been seen."""
        return [self.terms[term] for iri in iris if (term := f"<{iri}>") in self.terms]

    def iris(self, terms: Ints) -> set[str]:
        """Give the IRIs among some terms."""
        texts = list(self.terms) if len(terms) else []
        return {texts[term][1:-1] for term in terms.tolist() if texts[term].startswith("<")}

    def blank_term(self) -> str:
        """Give a new blank node."""
        return next(self._blank_labels)

    def name_term(self, name: str) -> str:
        """Give the term for a table's name, and remember that it was written so."""
        term = f"<{mint(name, self.base)}>"
        self._written.append(self.terms[term])
        return term

    def add_quads(self, quads: Iterable[Quad], document: Document | None = None) -> None:
        """Add quads, or nothing if reading them fails.

        Blank nodes are numbered in order of appearance, apart from those of other calls.
        Illegal IRIs and literals are repaired, with a warning.

        :param document: the file that holds them, in which the warning looks for their lines.
        """
        # No Python code runs per statement: each step of this pipeline is built in.
        nodes: dict[Any, int] = defaultdict(count().__next__)
        rows = np.fromiter(map(nodes.__getitem__, chain.from_iterable(quads)), np.int32)
        blanks: dict[BlankNode, str] = defaultdict(self.blank_term)
        repairs: dict[str, str] = {}
        terms = self.intern(self._term(node, blanks, repairs) for node in nodes)
        if repairs:
            _report_repairs(repairs, str(document or self.source.name), document)
        self.source.blocks.append(terms[rows].reshape(-1, 4))

    def add_prefixes(self, prefixes: Mapping[str, str]) -> None:
        """Remember the prefixes that Turtle and SPARQL can write."""
        for prefix, namespace in sorted(prefixes.items()):
            if _PREFIX.fullmatch(prefix) and is_iri(namespace):
                self.prefixes.setdefault(prefix, namespace)

    def all_prefixes(self) -> dict[str, str]:
        """Give the declared prefixes, the standard ones, and ``:`` for the names of tables."""
        return ({"": self.base} if self._written else {}) | self.prefixes | STANDARD_PREFIXES

    def finish(self) -> Statements:
        """Give the distinct statements, and free the sources' blocks."""
        rows = np.concatenate([np.empty((0, 4), np.int32), *self._chosen_blocks()])
        for source in self.sources:
            source.blocks.clear()
        # Few terms are predicates or graphs. Ranked, they let a row fit into one integer.
        ranked = {}
        for column in (1, 3):
            used = np.zeros(len(self.terms), bool)
            used[rows[:, column]] = True
            ranked[column] = np.flatnonzero(used)
            rows[:, column] = (np.cumsum(used, dtype=np.int32) - 1)[rows[:, column]]
        rows = distinct_rows(rows)
        for column, terms in ranked.items():
            rows[:, column] = terms[rows[:, column]]
        written = distinct_rows(np.array(self._written, np.int32)[:, None]).ravel()
        return Statements(list(self.terms), rows, written, self.base)

    def _chosen_blocks(self) -> list[Ints]:
        """Keep the chosen graphs of the blocks that have named graphs, and the others whole."""
        if not self.options.named_graph:
            return self.blocks
        graphs = np.unique(np.concatenate([np.unique(block[:, 3]) for block in self.blocks]))
        chosen = [expand(text, self.prefixes) for text in self.options.named_graph]
        if missing := set(chosen) - (present := self.iris(graphs)):
            raise InputError(
                f"No statement is in the named graph <{min(missing)}>. "
                f"Name one that has some: {', '.join(sorted(present)[:5]) or 'there are none'}."
            )
        return [
            block[np.isin(block[:, 3], self.find(chosen))] if block[:, 3].any() else block
            for block in self.blocks
        ]

    def _term(self, node: Any, blanks: dict[BlankNode, str], repairs: dict[str, str]) -> str:
        """Write a node as valid N-Triples. The default graph is the empty text.

        :param repairs: gains a description of each repair, under the text that was illegal.
        """
        kind = type(node)
        if kind is NamedNode:
            if is_iri(iri := node.value):
                return f"<{iri}>"
            term = f"<{repair_iri(iri, self.base)}>"
            repairs[iri] = f"<{iri}> is read as {term}"
            return term
        if kind is Literal:
            term = str(node)
            if term[-1] == '"' or (repaired := repair_literal(term, self.base)) is term:
                return term
            repairs[node.value] = f"{term} is read as {repaired}"
            return repaired
        if kind is Triple:
            return f"<<( {' '.join(self._term(part, blanks, repairs) for part in node)} )>>"
        return blanks[node] if kind is BlankNode else ""


def _report_repairs(repairs: Mapping[str, str], source: str, document: Document | None) -> None:
    """Warn of the terms that were repaired.

    :raises InputError: if one is an IRI that was never closed.
    """
    for iri in filter(_UNCLOSED_IRI.search, repairs):
        start = iri.split("<")[0].strip().partition("\n")[0]
        line = document and document.locate([start]).get(start)
        raise InputError(
            f"{source}{f', line {line}' if line else ''}: the IRI <{start[:200]} runs on into "
            "what follows. Close it with >."
        )
    shown = list(repairs)[:PLACES_SHOWN]
    lines = document.locate(shown) if document else {}
    places = [(f"line {lines[text]}: " if text in lines else "") + repairs[text] for text in shown]
    report(source, f"repaired {counted(len(repairs), 'illegal term')}", places)
