"""Reading OBO flat files."""

import re

from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import Tally
from extensa.kg.readers.document import Document
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.syntaxes.owl import parser_faults, read_owl

#: The lines that say what a term is. Without one of these, the ontology would be another.
_AXIOM = re.compile(
    r"\s*(\[|(id|idspace|is_a|instance_of|intersection_of|union_of|equivalent_to|disjoint_from"
    r"|relationship|domain|range|inverse_of|is_obsolete)\b)"
)


def read_obo(document: Document, builder: QuadBuilder) -> None:
    """Read a file. Malformed header lines and annotations are skipped, with a warning.

    :raises InputError: at a malformed axiom, unless bad lines are to be skipped.
    """
    with document.text(newline=None) as stream:
        text = stream.read() + "\n"
    try:
        read_owl(document, builder, text, "obo")
    except InputError as error:
        if not isinstance(error.__cause__, SyntaxError):
            raise
        read_owl(document, builder, _without_bad_lines(document, text, builder), "obo")


def _without_bad_lines(document: Document, text: str, builder: QuadBuilder) -> str:
    """Parse each stanza by itself, and shorten or empty the lines that the parser stops at."""
    skipped, trimmed, kept = Tally(), Tally(), list[str]()
    for stanza in re.split(r"\n(?=\[)", text):
        lines = stanza.split("\n")
        while (at := _first_fault(lines)) is not None:
            number, line = len(kept) + at + 1, lines[at].strip()
            if (bare := _without_references(line)) != line:
                trimmed.add(f"line {number}: {line}")
                lines[at] = bare
                continue
            if _AXIOM.match(line) and not builder.options.skip_bad_lines:
                raise document.error(
                    number,
                    f"'{line[:200]}' is not valid OBO. Correct it, or use `skip_bad_lines=True`",
                )
            skipped.add(f"line {number}: {line}")
            lines[at] = ""
            if re.match(r"\[|id\b", line):
                lines = [""] * len(lines)
        kept += lines
    trimmed.report(document, "dropped the qualifiers and references of {}", "malformed line")
    skipped.report(document, "skipped {}", "malformed line")
    return "\n".join(kept)


def _without_references(line: str) -> str:
    """Cut off a line's qualifiers in braces, and empty its list of cross-references."""
    return re.sub(r'(?<=[ "])\[.*\]$', "[]", re.sub(r" \{[^{}]*\}( *!.*)?$", "", line))


def _first_fault(lines: list[str]) -> int | None:
    """Give the position of the line at which the parser stops, if it names one with any text."""
    from pyhornedowl import open_ontology_from_string

    text = "\n".join(lines) + "\n"
    try:
        with parser_faults(text):
            open_ontology_from_string(text, "obo")
    except SyntaxError as error:
        filled = (at for at, line in enumerate(lines[: error.lineno or 0]) if line.strip())
        return max(filled, default=None)
    return None
