"""The items of a table's cell, and the literals that they stand for."""

import re
from collections.abc import Callable, Sequence

from extensa.kg._base.warnings import counted, report
from extensa.kg.namespaces import DEFAULT_BASE, STANDARD_PREFIXES, XSD, expand, local_words
from extensa.kg.quads import literal_term
from extensa.kg.readers.repair import repair_literal

#: Text with a language or a datatype, in the quotes of N-Triples or of KGTK.
TAGGED = re.compile(r"""(["'])(.*)\1(?:(@[A-Za-z][\w-]*)|\^\^(<[^<>"]+>|xsd:\w+))""", re.DOTALL)

_DATE = r"[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_ZONE = r"(Z|[-+](0[0-9]|1[0-3]):[0-5][0-9])?"
#: A number with a leading zero is a code, and stays text.
_DATATYPES = {
    "integer": re.compile(r"[-+]?(0|[1-9][0-9]*)"),
    "decimal": re.compile(r"[-+]?(0|[1-9][0-9]*)?\.[0-9]+"),
    "double": re.compile(r"[-+]?[0-9](\.[0-9]*)?[eE][-+]?[0-9]+"),
    "date": re.compile(_DATE),
    "dateTime": re.compile(_DATE + r"T([01][0-9]|2[0-3])(:[0-5][0-9]){2}(\.[0-9]+)?" + _ZONE),
    "boolean": re.compile(r"(?i)true|false"),
}
_QUOTED = "'[^']+'|\"[^\"]+\""
#: How pandas saves a cell that holds a list.
_PYTHON_LIST = re.compile(rf"\[(({_QUOTED})[,\s]*)*\]")
_MISSING = re.compile(r"(?i)#?n/?a|nan|null|none|[-–—?.]")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
#: What a spreadsheet shows for a date from 1954 to 2064 once its cell has lost its format.
_SERIAL = re.compile(r"[2-5][0-9]{4}([.,][0-9]+)?")
#: The words of a column's name that suggest dates, such as "birth date" or "planted".
_DATE_WORDS = re.compile(r"\b(date|birth(date|day)|born|died|dob|since|until|\w\w+[^\We]ed)\b")
#: Numbers and dates as spreadsheets show them.
_FORMATTED = re.compile(
    r"[-+−(']?[$€£]?\s?[-−]?\d[\d.,'’/\s]*[%$€£)-]?|(\d\d?[ -]\w{3,9}|\w{3,9} \d\d?,)[ -]\d{2,4}"
)


def text_term(text: str) -> str:
    """Give the term for a cell of text, which may state its language or datatype."""
    if not (tagged := TAGGED.fullmatch(text)):
        return literal_term(text)
    body = tagged[2].replace("\\'", "'") if tagged[1] == "'" else tagged[2]
    suffix = tagged[3] or f"^^<{expand(tagged[4], STANDARD_PREFIXES)}>"
    return repair_literal(literal_term(body) + suffix, DEFAULT_BASE)


def value_term(text: str) -> str:
    """Give the term for a number, a date or a truth value, or else for text.

    >>> value_term("1.50"), value_term("007")
    ('"1.50"^^<http://www.w3.org/2001/XMLSchema#decimal>', '"007"')
    """
    datatype = datatype_of(text)
    form = text if datatype == "dateTime" else text.lower()
    return f'"{form}"^^<{XSD}{datatype}>' if datatype else text_term(text)


def kgtk_terms(text: str) -> list[str]:
    """Give the terms of a KGTK value, which is a list between bars."""
    items = (item.replace(r"\|", "|") for item in re.split(r"(?<!\\)\|", text))
    return [
        text_term(item[1:-1].replace(r"\"", '"'))
        if item[:1] == item[-1:] == '"'
        else value_term(item)
        for item in items
    ]


def list_items(text: str, separator: str) -> list[str]:
    """Split a cell, unless the separator is empty.

    >>> list_items("a | b", "|"), list_items("['a', 'b']", "|"), list_items("a | b", "")
    (['a', 'b'], ['a', 'b'], ['a | b'])
    """
    if separator and _PYTHON_LIST.fullmatch(text):
        return [quoted[1:-1] for quoted in re.findall(_QUOTED, text)]
    return list(filter(None, map(str.strip, text.split(separator) if separator else [text])))


def column_terms(table: str, name: str, texts: Sequence[str]) -> Callable[[str], list[str]]:
    """Give a function from a cell to its terms, for a column with these texts.

    In a column of mostly numbers or dates, ``NA`` and the like are missing values. A comma is a
    decimal mark if no number has a point, and some comma cannot be one between thousands.
    Otherwise ``1,234`` is ambiguous, as ``01/02/2024`` is, so it stays text, with a warning.
    """
    present = [text for text in texts if not _MISSING.fullmatch(text)]
    numeric = sum(bool(datatype_of(text) or _FORMATTED.fullmatch(text)) for text in present)
    if present and numeric <= len(present) / 2:
        return lambda text: [value_term(text)]
    _report_serials(table, name, present)
    commas = list(filter(_DECIMAL_COMMA.fullmatch, present))
    decimal_comma = "." not in "".join(present) and not all(map(_THOUSANDS.fullmatch, commas))

    def plain(text: str) -> str:
        return text.replace(",", ".") if decimal_comma and _DECIMAL_COMMA.fullmatch(text) else text

    if unread := [text for text in present if not (text.isdecimal() or datatype_of(plain(text)))]:
        report(
            table,
            f"read {counted(len(unread), 'value')} in the column '{name}' as text",
            unread,
            "If they are numbers or dates, write them like -1234.5 or 2024-01-31",
        )
    return lambda text: [] if _MISSING.fullmatch(text) else [value_term(plain(text))]


def _report_serials(table: str, name: str, texts: Sequence[str]) -> None:
    """Warn of a spreadsheet's day numbers, beside dates or under a name that suggests dates.

    They stay numbers, since workbooks count the days from either 1900 or 1904.
    """
    serials = list(filter(_SERIAL.fullmatch, texts))
    dates = sum(map(bool, map(re.compile(_DATE).match, texts))) if serials else 0
    suggests_dates = dates or _DATE_WORDS.search(local_words(name))
    if serials and suggests_dates and len(serials) + dates == len(texts):
        report(
            table,
            f"read the column '{name}' as numbers, though they look like a spreadsheet's dates",
            serials,
            "If they are, give the cells a date format, or write them like 2024-01-31",
        )


def datatype_of(text: str) -> str | None:
    """Give the local name of the datatype of a number, a date or a truth value."""
    return next((name for name, pattern in _DATATYPES.items() if pattern.fullmatch(text)), None)
