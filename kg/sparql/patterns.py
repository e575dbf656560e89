"""The triple patterns of a query, which tell the part of a graph that it can read.

A query's answer depends only on the triples that match one of its patterns, so Oxigraph gives the
same answer from a store that holds just those. It does not expose its parse, so rdflib's is used.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

#: rdflib parses about 30,000 characters a second.
MAX_LENGTH = 5000
#: The two parsers might read escapes and a base differently.
_AMBIGUOUS = re.compile(r"[\\%]|\bbase\b", re.IGNORECASE)
_ABSOLUTE = re.compile(r"[a-z][\w+.-]*:", re.IGNORECASE)


class Pattern(NamedTuple):
    """A triple pattern. Each term is an IRI, or ``None`` where any term may match."""

    subject: str | None
    predicate: str | None
    object: str | None


#: The patterns of one basic graph pattern that have the same subject, and so match together.
Star: TypeAlias = list[Pattern]


class Scope(NamedTuple):
    """What a query reads.

    :param stars: all its patterns.
    :param describes: whether it also follows blank nodes, as ``DESCRIBE`` does.
    :param any_triples: how many triples it asks for, if it does not care which.
    """

    stars: list[Star]
    describes: bool = False
    any_triples: int | None = None

    @property
    def predicates(self) -> set[str] | None:
        """Those that a pattern may match on an anonymous node, or ``None`` for all."""
        found = {each.predicate for star in self.stars for each in star if not each.subject}
        return None if None in found else {iri for iri in found if iri}


class _UnboundedError(Exception):
    """The query reads triples that none of its patterns names."""


def find_scope(text: str, prefixes: Mapping[str, str]) -> Scope | None:
    """Tell what a query on the default graph reads, or give ``None`` if that may be any triple.

    >>> find_scope("ASK { ?s ex:p 1 }", {"ex": "urn:"}).stars
    [[Pattern(subject=None, predicate='urn:p', object=None)]]
    """
    if len(text) > MAX_LENGTH or _AMBIGUOUS.search(text):
        return None
    from pyparsing import ParseException
    from rdflib.plugins.sparql.parser import parseQuery

    try:
        prologue, query = parseQuery(text)
        reader = _Reader({**prefixes, **{each.prefix or "": str(each.iri) for each in prologue}})
        stars = [star for block in _find(query, "TriplesBlock") for star in reader.stars(block)]
        if query.name == "DescribeQuery":
            return Scope([*stars, *reader.described(query)], describes=True)
        return Scope(stars, any_triples=_any_triples(query))
    except (ParseException, RecursionError, _UnboundedError):
        return None


def _any_triples(query: Any) -> int | None:
    """Give the limit of ``SELECT … { ?s ?p ?o } LIMIT n``, with nothing else in the query."""
    from rdflib import Variable

    if query.name != "SelectQuery" or query.keys() - {"projection"} != {"where", "limitoffset"}:
        return None
    parts = query.where.part or []
    if len(parts) != 1 or parts[0].name != "TriplesBlock" or "offset" in query.limitoffset:
        return None
    terms = [term for run in parts[0].triples for term in run]
    variables = {term for term in terms if isinstance(term, Variable)}
    is_plain = all(each.var for each in query.projection or [])
    return int(query.limitoffset.limit) if is_plain and len(terms) == len(variables) == 3 else None


class _Reader:
    """Reads patterns from rdflib's parse tree."""

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = prefixes

    def stars(self, block: Any) -> Iterator[Star]:
        terms = [term for run in block.triples for term in run]
        triples = list(zip(terms[::3], terms[1::3], terms[2::3], strict=True))
        nodes = {repr(end) for s, verb, o in triples if not _may_be_empty(verb) for end in (s, o)}
        by_subject: dict[str, Star] = defaultdict(list)
        for subject, verb, object_ in triples:
            steps = list(_find(verb, "PathElt"))
            if _has(verb, "PathNegatedPropertySet"):
                raise _UnboundedError
            if _may_be_empty(verb) and not nodes & {repr(subject), repr(object_)}:
                # A path of length zero matches any node. An IRI is a node if any triple has it.
                if not (iri := self._iri(subject) or self._iri(object_)):
                    raise _UnboundedError
                yield from ([Pattern(iri, None, None)], [Pattern(None, None, iri)])
            if len(steps) > 1 or _has(verb, "PathEltOrInverse") or any(step.mod for step in steps):
                leaves = (step.part for step in steps if not _has(step.part, "PathElt"))
                yield from ([Pattern(None, self._iri(leaf), None)] for leaf in leaves)
            else:
                predicate = steps[0].part if steps else verb
                pattern = Pattern(*map(self._iri, (subject, predicate, object_)))
                by_subject[repr(subject)].append(pattern)
        yield from by_subject.values()

    def described(self, query: Any) -> Iterator[Star]:
        for iri in map(self._iri, query.var or [None]):
            if not iri:
                raise _UnboundedError
            yield [Pattern(iri, None, None)]

    def _iri(self, term: Any) -> str | None:
        from rdflib import URIRef

        if isinstance(term, URIRef):
            iri = str(term)
        elif _has(term, "pname") and not _has(term, "literal"):
            iri = self._prefixes.get(term.prefix or "", "") + (term.localname or "")
        else:
            return None
        # Oxigraph resolves a relative IRI, and removes dot segments.
        return iri if _ABSOLUTE.match(iri) and "/." not in iri else None


def _may_be_empty(path: Any) -> bool:
    """Tell whether a predicate is a path that may have length zero."""
    if not _has(path, "PathElt"):
        return False
    if isinstance(path.part, list):
        return (all if path.name == "PathSequence" else any)(map(_may_be_empty, path.part))
    return path.mod in ("*", "?") or _may_be_empty(path.part)


def _find(node: Any, name: str) -> Iterator[Any]:
    """Give the nodes of a parse tree that have a name, at any depth."""
    if isinstance(node, str | bool | None):
        return
    if isinstance(node, dict) and getattr(node, "name", None) == name:
        yield node
    for child in node.values() if isinstance(node, dict) else node:
        yield from _find(child, name)


def _has(node: Any, name: str) -> bool:
    return any(True for _ in _find(node, name))
