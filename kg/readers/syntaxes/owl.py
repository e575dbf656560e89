"""Reading the OWL syntaxes that are not RDF, through their standard mapping to RDF."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from pyoxigraph import RdfFormat, parse

from extensa.kg.namespaces import OWL, STANDARD_PREFIXES
from extensa.kg.readers.document import MAX_NESTING, Document
from extensa.kg.readers.quad_builder import QuadBuilder

Serialization = Literal["owx", "ofn", "omn", "obo"]

_OPAQUE = r'"(?:[^"\\]++|\\.)*+"?(?:@[\w-]+|\^\^(?:<[^<>\s]*>|[\w:]+))?|<[^<>\s]*+>|#[^\n]*+'
_BRACKETS = re.compile(rf"{_OPAQUE}|[()]", re.DOTALL)
_WORDS = re.compile(rf'{_OPAQUE}|[(),]|[^\s(),"<]++', re.DOTALL)
#: In Manchester syntax, what follows one of these is nested in it, with no brackets.
_RESTRICTIONS = {"some", "only", "min", "max", "exactly"}
#: What ends such a chain: a connective, or the keyword of the next clause.
_SEPARATOR = re.compile(r"and|or|that|,|\w+:")
_OFFSET = re.compile(r"Byte(?:Position|Span)\((\d+)")
_REASON = re.compile(r'positives: \[([^]]+)\]|Error\("((?:[^"\\]|\\.)*)"')


def read_functional(document: Document, builder: QuadBuilder) -> None:
    """Read OWL's functional syntax."""
    text = _checked_text(document, _BRACKETS)
    read_owl(document, builder, _predeclared(text, "Prefix({}:=<{}>)") + text, "ofn")


def read_manchester(document: Document, builder: QuadBuilder) -> None:
    """Read OWL's Manchester syntax."""
    text = _checked_text(document, _WORDS)
    read_owl(document, builder, _predeclared(text, "Prefix: {}: <{}> ") + text, "omn")


def read_owl(
    document: Document, builder: QuadBuilder, text: str, serialization: Serialization
) -> None:
    """Collect the RDF form of an ontology.

    :raises InputError: if it cannot be parsed. A ``SyntaxError`` is its cause.
    """
    import pyhornedowl
    from pyhornedowl.model import Class, DisjointClasses

    try:
        with parser_faults(text):
            ontology = pyhornedowl.open_ontology_from_string(text, serialization)
            # The writer makes the first of several classes disjoint from the rest, and no more.
            groups = sorted(
                " ".join(f"<{each.first}>" for each in operands if isinstance(each, Class))
                for axiom in ontology.get_axioms()
                if isinstance(axiom.component, DisjointClasses)
                and len(operands := axiom.component.first) > 2
            )
            turtle = "".join(
                f"[] a <{OWL}AllDisjointClasses> ; <{OWL}members> ({group}) ." for group in groups
            )
            rdf = ontology.save_to_string("rdf")
            listed = [
                *parse(rdf, RdfFormat.RDF_XML, base_iri=document.base_iri, lenient=True),
                *parse(turtle, RdfFormat.TURTLE, base_iri=document.base_iri, lenient=True),
            ]
    except SyntaxError as error:
        raise document.error(
            error.lineno, f"this is not valid OWL ({error.msg}). Correct it, or save it as Turtle"
        ) from error
    builder.add_quads(listed, document)
    builder.add_prefixes(dict(iter(ontology.prefix_mapping)))


@contextmanager
def parser_faults(text: str) -> Iterator[None]:
    """Turn whatever horned-owl raises on a text into a ``SyntaxError``."""
    try:
        yield
    except MemoryError:
        raise
    except BaseException as error:
        # A panic of the parser arrives as a BaseException that cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        offset, reason = _OFFSET.search(str(error)), _REASON.search(str(error))
        line = text.encode().count(b"\n", 0, int(offset[1])) + 1 if offset else None
        detail = (reason[2] or f"expected {reason[1]}") if reason else str(error)
        raise SyntaxError(detail[:200], (None, line, None, None)) from error


def _predeclared(text: str, declaration: str) -> str:
    """Declare, on one line, the prefixes that the standard lets a file use without declaring."""
    declared = re.findall(r"Prefix\s*[(:]\s*(\w+):", text)
    missing = (item for item in STANDARD_PREFIXES.items() if item[0] not in declared)
    return "".join(declaration.format(*item) for item in missing)


def _checked_text(document: Document, tokens: re.Pattern[str]) -> str:
    """Give a file's text, unless it nests so deep that the parser's stack would overflow.

    Beside brackets, Manchester syntax nests by chains: ``p some q some C``, and annotations that
    start with ``Annotations:`` themselves. Each link of a chain counts as a level.
    """
    with document.text() as stream:
        text = stream.read()
    # The depth at which each open bracket began.
    floors = [0]
    depth = annotations = since_comma = 0
    previous = ""
    for match in tokens.finditer(text):
        token = match[0].lower()
        since_comma += token[0] != "#"
        if token == "(":
            floors.append(depth := depth + 1)
        elif token == ")":
            depth = floors.pop() - 1 if len(floors) > 1 else 0
        elif token in _RESTRICTIONS:
            depth += 1
        elif previous not in ("some", "only") and _SEPARATOR.fullmatch(token):
            depth = floors[-1]
            # A list of annotations goes on while each item is just a property and a value.
            goes_on = (token, since_comma) in ((",", 3), ("annotations:", 1))
            annotations = (annotations if goes_on else 0) + (token == "annotations:")
            since_comma = 0
        previous = previous if token[0] == "#" else token
        if depth + annotations > MAX_NESTING:
            raise document.too_deep(text.count("\n", 0, match.start()) + 1)
    return text
