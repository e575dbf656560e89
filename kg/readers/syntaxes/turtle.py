"""Reading Turtle, TriG, N-Triples and N-Quads."""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import chain, count, islice
from typing import IO

from pyoxigraph import Quad, RdfFormat

from extensa.kg._base.warnings import Tally
from extensa.kg.indexing.prior_results import without_predictions
from extensa.kg.readers.document import MAX_NESTING, Document, describe
from extensa.kg.readers.long_literals import MAX_STRING, OPAQUE, LenientParser, parse_text
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.repair import lenient_iri

#: A first line that is a whole statement. A table has tabs after names such as ``<Elvis>``.
WHOLE_LINE = r"(?!<[^:>]*>\t)(<|_:)[^\r\n]*[\s>\"]\.[ \t]*([\r\n#]|$)"
LINE_SUFFIXES = (".nt", ".nq", ".ntriples", ".nquads")
NESTED_SUFFIXES = (".ttl", ".turtle", ".trig", ".n3", ".owl", ".rdf")

#: The characters of a block. The statements of a larger one no longer fit the processor's cache.
_BLOCK = 1 << 16
_STRING_OR_IRI = re.compile(r'"(?:[^"\\]|\\.)*+"|<(.*?)>(?=\s+[<"_]|\s*\.\s*$)|<.*')
_TOKENS = re.compile(OPAQUE)
#: The next token that needs a check, after any number that do not.
_CHECKED = re.compile(
    rf"(?:[^\"'<#\\)]++|<<(?!\()|{OPAQUE}|<(?!<)|\)(?!>>)|\\[-_~.!$&'()*+,;=/?#@%])*+"
    r"(<<\(|\)>>|\\.?|[\"']|\Z)",
    re.DOTALL,
)
#: In reversed text, a backslash that may be part of a prefixed name.
_ESCAPE_IN_NAME = re.compile(r"\\[^\s\"<>:\\]*+:")


def read_turtle(document: Document, builder: QuadBuilder) -> None:
    """Read a file as the likelier of Turtle and N-Triples and, failing that, as the other.

    :raises InputError: at the fault of whichever reading got further.
    """
    whole_line = re.match(WHOLE_LINE, document.head) and document.suffix not in NESTED_SUFFIXES
    line_based = bool(whole_line) or document.suffix in LINE_SUFFIXES
    faults = {}
    for reader in (_read_lines, _read_nested) if line_based else (_read_nested, _read_lines):
        try:
            return reader(document, builder)
        except SyntaxError as error:
            faults[reader] = error
    nested, lines = faults[_read_nested], faults[_read_lines]
    line_based &= (nested.lineno or 0) <= (lines.lineno or 0) + 1
    if line_based and builder.options.skip_bad_lines:
        return _read_lines(document, builder, skip=True)
    fault = lines if line_based or 0 < (nested.lineno or 0) < (lines.lineno or 0) else nested
    remedy = "Correct it, or use `skip_bad_lines=True`" if line_based else "Correct it"
    raise document.error(fault.lineno, f"{describe(fault)}. {remedy}") from fault


def _read_nested(document: Document, builder: QuadBuilder) -> None:
    with document.text() as stream:
        quads = LenientParser(_checked_blocks(document, stream), RdfFormat.TRIG, document.base_iri)
        builder.add_quads(quads, document)
    builder.add_prefixes(quads.prefixes)


def _read_lines(document: Document, builder: QuadBuilder, *, skip: bool = False) -> None:
    """Parse a block at a time, and the lines of a block that fails one by one."""
    skipped = Tally()

    def parsed(stream: IO[str]) -> Iterator[list[Quad]]:
        for first_line, text in _blocks(document, stream):
            for number, line in enumerate(text.split("\n") if "<<(" in text else (), first_line):
                if len(line) > 3 * MAX_NESTING and _TOKENS.sub("", line).count("<<(") > MAX_NESTING:
                    raise document.too_deep(number)
            try:
                yield _parse(text)
            except SyntaxError:
                yield from map(single, StringIO(text, None), count(first_line))

    def single(line: str, number: int) -> list[Quad]:
        try:
            return _parse(line)
        except SyntaxError as error:
            fault = error
        try:
            return _parse(_STRING_OR_IRI.sub(lambda m: lenient_iri(m[1]) if m[1] else m[0], line))
        except SyntaxError:
            if not skip:
                fault.lineno = number
                raise fault from None
        skipped.add(f"line {number}: {describe(fault)}")
        return []

    with document.text() as stream:
        builder.add_quads(chain.from_iterable(parsed(stream)), document)
    skipped.report(document, "skipped {}", "unreadable line")


def _parse(lines: str) -> list[Quad]:
    return list(parse_text(lines, RdfFormat.N_QUADS))


def _blocks(document: Document, stream: IO[str]) -> Iterator[tuple[int, str]]:
    """Give blocks of whole lines, less extensa's own predictions, with their first line numbers."""
    return without_predictions(iter(lambda: stream.read(_BLOCK) + stream.readline(), ""), document)


def _checked_blocks(document: Document, stream: IO[str]) -> Iterator[str]:
    r"""Give blocks of whole lines and whole strings.

    This refuses what the lenient parser gets wrong: triple terms so deep that they overflow its
    stack, and escapes such as ``:a\u0039``, of which it drops the backslash. A block is scanned
    only if a quick search shows that it may hold either, or a string that spans lines.
    """

    def line() -> int:
        return first_line + text.count("\n", 0, start)

    blocks, depth = _blocks(document, stream), 0
    for first_line, text in blocks:  # noqa: B007
        escapes = "\\" in text and _ESCAPE_IN_NAME.search(text[::-1])
        needs_scan = escapes or depth or any(mark in text for mark in ('"""', "'''", "<<("))
        position = 0 if needs_scan else len(text)
        while (found := _CHECKED.match(text, position)) and (token := found[1]):
            start, position = found.span(1)
            if token in "\"'":
                # The string goes on past the block. Double what is held of it, and scan it again.
                if len(text) - start > MAX_STRING:
                    limit = f"the limit of {MAX_STRING:,} characters"
                    raise document.error(line(), f"a string is longer than {limit}. Close it")
                if not (more := list(islice(blocks, 1 + (len(text) - start) // _BLOCK))):
                    break
                text, position = text + "".join(block for _, block in more), start
            elif token[0] == "\\":
                problem = f"a prefixed name cannot hold the escape {token}"
                raise SyntaxError(
                    f"{problem}, only the character itself", (None, line(), None, None)
                )
            else:
                depth = depth + 1 if token == "<<(" else max(depth - 1, 0)
                if depth > MAX_NESTING:
                    raise document.too_deep(line())
        yield text
