"""Parsing literals of any length, such as a country's outline.

pyoxigraph's parsers of Turtle, N-Quads and JSON-LD hold at most 16 MB of one token. So a longer
string is replaced by a short key before it is parsed, and put back in the statement afterwards.
"""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain, islice
from typing import IO, Any, cast
from uuid import uuid4

from pyoxigraph import Literal, Quad, QuadParser, RdfFormat, Triple, parse

#: The characters from which a string is set aside. Each takes up to four bytes.
LONG = 2_000_000
#: The characters of a cell or string that spans lines. One left open would take in the file.
MAX_STRING = 250_000_000

#: The tokens of Turtle within which punctuation means nothing: strings, IRIs and comments.
OPAQUE = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?!"")(?:[^"\\]++|\\.)*+"|'
    r"'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?!'')(?:[^'\\]++|\\.)*+'|"
    r"<[^<>]*+>|#[^\r\n]*+"
)
_TOKEN = re.compile(rf"{OPAQUE}|\\.", re.DOTALL)
_PIECE = re.compile(r"(?:[^\\]{1,1000}|(?:\\u....){1,2}|\\U.{8}|\\.){1,1000}", re.DOTALL)
_BATCH = 128


class LenientParser:
    """The quads of a document that comes in blocks of whole tokens.

    Iterating raises ``SyntaxError`` at the first fault.
    """

    def __init__(self, blocks: Iterable[str], syntax: RdfFormat, base_iri: str | None) -> None:
        self._input = _ShortenedText(blocks)
        stream = cast("IO[bytes]", self._input)
        self._parser = parse(stream, syntax, base_iri=base_iri, lenient=True)
        self._restored: set[str] = set()

    @property
    def prefixes(self) -> dict[str, str]:
        """The prefixes that the document has declared so far."""
        return self._parser.prefixes

    def __iter__(self) -> Iterator[Quad]:
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[Quad]]:
        """Put the strings back in batches, so that other documents cost no work per statement."""
        try:
            while batch := list(islice(self._parser, _BATCH)):
                yield list(map(self._restore, batch)) if self._input.strings else batch
        except MemoryError as error:
            if "buffer maximal size" not in str(error):
                raise
        except ValueError as error:
            if type(error) is not ValueError:
                raise
            raise SyntaxError(f"a long literal is not valid ({error})") from error
        else:
            if len(self._restored) == len(self._input.strings):
                return
        raise SyntaxError("a token other than a literal is too long, or is never closed")

    def _restore(self, node: Any) -> Any:
        """Give a quad or a term with its string in place of a key."""
        if isinstance(node, Quad | Triple):
            subject, predicate, old, *graph = node
            new = self._restore(old)
            return node if new is old else type(node)(subject, predicate, new, *graph)
        if not isinstance(node, Literal) or node.value not in self._input.strings:
            return node
        self._restored.add(node.value)
        text = self._input.strings[node.value]
        if node.language:
            return Literal(text, language=node.language, direction=node.direction)
        return Literal(text, datatype=node.datatype)


class _ShortenedText:
    """Blocks of text as a binary file, with keys for long strings. Lines keep their numbers.

    :ivar strings: the string that each key stands for.
    """

    def __init__(self, blocks: Iterable[str]) -> None:
        self.strings: dict[str, str] = {}
        self._blocks = iter(blocks)
        self._pending = BytesIO()

    def read(self, size: int) -> bytes:
        if data := self._pending.read(size):
            return data
        text = next(self._blocks, "")
        if len(text) > LONG and (
            '"""' in text or "'''" in text or max(map(len, text.split("\n"))) > LONG
        ):
            text = _TOKEN.sub(self._set_aside, text)
        self._pending = BytesIO(text.encode())
        return self._pending.read(size)

    def _set_aside(self, match: re.Match[str]) -> str:
        token = match[0]
        if len(token) <= LONG or token[0] not in "\"'":
            return token
        quotes = 3 if token[1] == token[0] else 1
        key = uuid4().hex
        self.strings[key] = "".join(map(_unescape, _PIECE.findall(token[quotes:-quotes])))
        return "\n" * token.count("\n") + f'"{key}"'


def _unescape(piece: str) -> str:
    """Have the parser read a piece of a string, so that its rules for escapes hold."""
    if "\\" not in piece:
        return piece
    body = re.sub(r'(\\.)|"', lambda match: match[1] or r"\"", piece)
    quads = parse(f'<a:> <a:> """{body}""" .', RdfFormat.TURTLE, lenient=True)
    return str(next(quads)[2].value)


def parse_text(
    text: str, syntax: RdfFormat, base_iri: str | None = None
) -> QuadParser | LenientParser:
    """Parse leniently, with no limit on the length of a literal."""
    if len(text) <= LONG:
        return parse(text, syntax, base_iri=base_iri, lenient=True)
    return LenientParser([text], syntax, base_iri)
