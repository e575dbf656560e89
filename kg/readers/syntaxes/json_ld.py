"""Reading JSON-LD, with the contexts that it refers to taken from local files."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pyoxigraph import Quad, RdfFormat

from extensa.kg._base.warnings import Tally
from extensa.kg.namespaces import SCHEME
from extensa.kg.readers.catalog import path_by_name, stated_paths
from extensa.kg.readers.document import MAX_NESTING, Document, NotAGraphError, describe
from extensa.kg.readers.long_literals import parse_text
from extensa.kg.readers.quad_builder import QuadBuilder

#: How many references to other contexts one context may lead to.
MAX_CONTEXTS = 64


def read_json(document: Document, builder: QuadBuilder) -> None:
    """Read a file as OBO Graphs if it has their key ``graphs``, and else as JSON-LD.

    :raises InputError: if it is neither, is malformed, or a context has no local copy.
    """
    try:
        content = _load(document)
        top = content if isinstance(content, dict) else {}
        if isinstance(top.get("graphs"), list) and top.keys() <= {"graphs", "meta", "@context"}:
            from extensa.kg.readers.syntaxes.obo_graphs import read_obo_graphs

            read_obo_graphs(document, top["graphs"], builder)
        else:
            _read_json_ld(document, content, builder)
    except RecursionError as error:
        raise document.too_deep(None) from error


def _read_json_ld(document: Document, content: Any, builder: QuadBuilder) -> None:
    """Read JSON-LD. Keys that no context defines are skipped, with a warning."""
    _Inliner().walk(content, document, 0)
    undefined = Tally()
    text = json.dumps(content, separators=(",\n", ": "))
    if not re.search(r'"(@\w+|\w+:[^"]*)": ', text):
        raise document.error(
            None, "this JSON is not JSON-LD or OBO Graphs. Give it a @context", NotAGraphError
        )

    def defined(quads: Iterable[Quad]) -> Iterator[Quad]:
        for quad in quads:
            if SCHEME.match(quad.predicate.value):
                yield quad
            else:
                undefined.add(f'"{quad.predicate.value}"')

    try:
        quads = parse_text(text, RdfFormat.JSON_LD, document.base_iri)
        builder.add_quads(defined(quads), document)
    except SyntaxError as error:
        raise document.error(None, f"{describe(error)}. Correct the JSON-LD") from error
    builder.add_prefixes(
        {prefix: iri for prefix, iri in quads.prefixes.items() if iri.endswith(("/", "#", "_"))}
    )
    undefined.report(
        document, "skipped {} under undefined keys", "value", "Define them in the @context"
    )


def _load(document: Document) -> Any:
    with document.text() as stream:
        text = stream.read()
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise document.error(error.lineno, f"{error.msg}. Correct the JSON") from error


def _load_context(reference: str, document: Document) -> tuple[Any, Document]:
    """Give the context that a document refers to, and the local file that holds it."""
    folder = document.path.parent
    paths = [folder / unquote(reference)]
    if SCHEME.match(reference):
        named = path_by_name(reference, folder)
        endings = [""] if named.suffix in (".json", ".jsonld") else ["", ".json", ".jsonld"]
        paths = [*stated_paths(reference, [folder]), *(Path(f"{named}{end}") for end in endings)]
    copy = next((Document(path) for path in paths if path.is_file()), None)
    if copy is None:
        raise document.error(
            document.locate([reference]).get(reference),
            f"the JSON-LD context '{reference}' has no local copy, and nothing is fetched. "
            f"Save a copy as {paths[-1]}",
        )
    content = _load(copy)
    if not isinstance(content, dict) or "@context" not in content:
        raise copy.error(None, f"{document} needs a @context here. Add it")
    return content["@context"], copy


def _chains_too_deep(terms: dict[str, Any]) -> bool:
    """Whether terms are defined by one another in a chain that would overflow the parser."""
    pending = {}
    for term, definition in terms.items() if len(terms) > MAX_NESTING else ():
        parts = definition.values() if isinstance(definition, dict) else [definition]
        names = [part for part in (term, *parts) if isinstance(part, str)]
        pending[term] = {*names, *(name.partition(":")[0] for name in names)} - {term}
    for _ in range(MAX_NESTING):
        pending = {
            term: uses for term, uses in pending.items() if not pending.keys().isdisjoint(uses)
        }
        if len(pending) <= MAX_NESTING:
            return False
    return True


class _Inliner:
    """Replaces each reference to a context by the context itself."""

    def __init__(self) -> None:
        self._load_context = cache(_load_context)
        self._followed = 0

    def walk(self, value: Any, document: Document, depth: int) -> None:
        """Replace, in place, the contexts in a JSON value and in all that it holds."""
        if depth > MAX_NESTING:
            raise document.too_deep(None)
        if isinstance(value, dict):
            if "@context" in value:
                self._followed = 0
                value["@context"] = self._context(value["@context"], document, depth)
            value = [item for key, item in value.items() if key not in ("@context", "@value")]
        for item in value if isinstance(value, list) else ():
            if isinstance(item, dict | list):
                self.walk(item, document, depth + 1)

    def _context(self, context: Any, document: Document, depth: int) -> Any:
        """Give a context with its references, imports and scoped contexts written out."""
        if depth > MAX_NESTING:
            raise document.too_deep(None)
        if isinstance(context, str):
            self._followed += 1
            if self._followed > MAX_CONTEXTS:
                problem = f"contexts refer to more than {MAX_CONTEXTS} others. Remove the loop"
                raise document.error(None, problem)
            return self._context(*self._load_context(context, document), depth + 1)
        if isinstance(context, list):
            parts = [self._context(part, document, depth + 1) for part in context]
            return [item for part in parts for item in (part if isinstance(part, list) else [part])]
        if not isinstance(context, dict):
            return context
        terms = dict(context)
        imported = self._context(terms.pop("@import", None), document, depth + 1)
        for term, definition in terms.items():
            if isinstance(definition, dict) and "@context" in definition:
                scoped = self._context(definition["@context"], document, depth + 2)
                terms[term] = definition | {"@context": scoped}
        terms = imported | terms if isinstance(imported, dict) else terms
        if _chains_too_deep(terms):
            raise document.too_deep(None)
        return terms
