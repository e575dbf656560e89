"""Reading RDF/XML and OWL/XML.

Expat reads the file first, in the encoding that it declares, and writes it again as plain UTF-8
with the same line numbers. The RDF and OWL parsers then meet no entity and no deep nesting.
"""

import re
from html import escape
from io import BytesIO
from xml.parsers import expat

from pyoxigraph import RdfFormat, parse

from extensa.kg.namespaces import OWL, RDF, SCHEME
from extensa.kg.readers.document import MAX_NESTING, Document, NotAGraphError, describe
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.syntaxes.owl import read_owl

#: Past its first megabyte, a file may grow to this many times its size through entities.
MAX_EXPANSION = 20
#: Old editors nest each resource where it is first mentioned, hundreds of elements deep.
MAX_RDF_XML_NESTING = 20_000

_FREE_EXPANSION = 1 << 20
_IN_ATTRIBUTE = re.compile(r'[&<>"\t\n\r]')


def read_xml(document: Document, builder: QuadBuilder) -> None:
    """Read a file as OWL/XML if its root says so, and else as RDF/XML.

    :raises InputError: if it is neither, is malformed, or passes a limit.
    """
    plain = _PlainXml(document)
    content = plain.rewrite()
    if plain.is_owl:
        read_owl(document, builder, content.decode(), "owx")
        return
    if RDF not in plain.prefixes.values():
        raise document.error(
            None,
            f"this XML, with the root <{plain.root}>, is not RDF or OWL. Convert it to RDF",
            NotAGraphError,
        )
    lines = _LineByLine(content)
    try:
        quads = parse(lines, RdfFormat.RDF_XML, base_iri=document.base_iri, lenient=True)
        builder.add_quads(quads, document)
    except SyntaxError as error:
        line = content.count(b"\n", 0, max(lines.tell() - 1, 0)) + 1
        raise document.error(line, f"{describe(error)}. Correct the RDF/XML") from error
    builder.add_prefixes(plain.prefixes)


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


class _LineByLine(BytesIO):
    """Gives a parser one line at a time, which tells where it is when it fails."""

    read = BytesIO.readline


class _PlainXml:
    """Rewrites a document without its DTD, comments and processing instructions."""

    def __init__(self, document: Document) -> None:
        self.root = ""
        self.is_owl = False
        self.prefixes: dict[str, str] = {}
        self._document = document
        self._base = document.base_iri
        self._output = BytesIO()
        self._size = 0
        self._line = 1
        #: For the document and for each open element, the number of triple terms that are open.
        self._open = [0]
        self._iri_text: list[str] | None = None
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.ExternalEntityRefHandler = self._refuse_entity
        parser.SkippedEntityHandler = self._refuse_entity

    def rewrite(self) -> bytes:
        # Given text, expat ignores the declared encoding, which a byte order mark overrules.
        document = self._document
        with document.text() if document.marked_encoding else document.open("rb") as stream:
            try:
                while chunk := stream.read(1 << 20):
                    self._parser.Parse(chunk)
                self._parser.Parse(b"", True)
            except expat.ExpatError as error:
                raise document.error(
                    error.lineno,
                    f"{expat.ErrorString(error.code)}. Correct the XML, and check that the file "
                    "is in the encoding that it declares",
                ) from error
            except (LookupError, ValueError) as error:
                if self.root or isinstance(error, UnicodeError):
                    raise
                raise document.error(1, f"{error}. Save the file as UTF-8") from error
        return self._output.getvalue()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(self._open[-1])
        if len(self._open) - 1 > (limit := MAX_NESTING if self.is_owl else MAX_RDF_XML_NESTING):
            raise self._document.too_deep(self._parser.CurrentLineNumber, limit)
        for key, value in attributes.items():
            if key.startswith("xmlns"):
                self.prefixes.setdefault(key[6:], value)
            elif value == "Triple" and key.endswith(":parseType"):
                self._open[-1] += 1
                if self._open[-1] > MAX_NESTING:
                    raise self._document.too_deep(self._parser.CurrentLineNumber)
        if not self.root:
            prefix, _, local = name.rpartition(":")
            self.root, self._base = name, attributes.get("xml:base", self._base)
            owl = local == "Ontology" and self.prefixes.get(prefix) == OWL
            self.is_owl = owl and not any(key.endswith(":about") for key in attributes)
        if self.is_owl:
            if "IRI" in attributes:
                attributes["IRI"] = self._absolute(attributes["IRI"])
            self._iri_text = [] if name.rpartition(":")[2] == "IRI" else None
        listed = [f' {key}="{_IN_ATTRIBUTE.sub(_reference, v)}"' for key, v in attributes.items()]
        behind = "\n" * (self._parser.CurrentLineNumber - self._line)
        self._write(f"<{name}{behind}{''.join(listed)}>")

    def _end(self, name: str) -> None:
        self._open.pop()
        if self._iri_text is not None:
            self._write(escape(self._absolute("".join(self._iri_text).strip()), quote=False))
            self._iri_text = None
        self._write(f"</{name}>")

    def _text(self, text: str) -> None:
        if self._iri_text is not None:
            self._iri_text.append(text)
            self._count(text)
        else:
            self._write(escape(text, quote=False).replace("\r", "&#13;"))

    def _absolute(self, iri: str) -> str:
        # The OWL API, which writes most of these files, abbreviates by cutting the base off.
        return iri if SCHEME.match(iri) else self._base + iri

    def _write(self, text: str) -> None:
        self._count(text)
        self._line += text.count("\n")
        self._output.write(text.encode())

    def _count(self, text: str) -> None:
        self._size += len(text)
        if self._size > _FREE_EXPANSION + MAX_EXPANSION * self._parser.CurrentByteIndex:
            raise self._document.error(
                self._parser.CurrentLineNumber,
                f"XML entities expand to more than the limit of {MAX_EXPANSION} times the file's "
                "size. Write the text out",
            )

    def _refuse_entity(self, *_: object) -> int:
        raise self._document.error(
            self._parser.CurrentLineNumber,
            "an XML entity is defined outside this file, and those are never read. "
            "Put its text in place",
        )
