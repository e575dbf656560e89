"""Making legal the IRIs and literals that dumps get wrong."""

import json
import re
from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

from extensa.kg.namespaces import RDF, SCHEME, mint

_PARTS = re.compile(r"([^:]*:(?://[^/?#]*)?)([^#]*)(#?)(.*)", re.DOTALL)
_UNREADABLE = re.compile(r"[<>\n\r]|\\(?!u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})")
_SUSPECT = re.compile(r"%(?![0-9A-Fa-f]{2})|[^A-Za-z0-9._~!$&'()*+,;=:@/?%-]")


def is_iri(text: str) -> bool:
    """Whether a text is an absolute IRI by RFC 3987."""
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def repair_iri(iri: str, base: str) -> str:
    """Percent-encode what an IRI may not hold. One without a scheme goes under the base.

    >>> repair_iri("http://example.org/100% É#a#b", "urn:name:")
    'http://example.org/100%25%20É#a%23b'
    """
    iri = iri.strip()
    parts = _PARTS.fullmatch(iri)
    if parts is None or not SCHEME.match(iri):
        return mint(iri, base)
    start, path, mark, fragment = parts.groups()
    if not is_iri(start):
        scheme, slashes, authority = start.partition("//")
        start = scheme + slashes + quote(authority, safe="")
    return start + _SUSPECT.sub(_encode, path) + mark + _SUSPECT.sub(_encode, fragment)


def _encode(match: re.Match[str]) -> str:
    return match[0] if is_iri("a:" + match[0]) and match[0] != "#" else quote(match[0], safe="")


def repair_literal(term: str, base: str) -> str:
    """Give a literal term a legal language tag or datatype, or else none."""
    end = term.rindex('"^^<' if term[-1] == ">" else '"') + 1
    written = term[end:]
    legal = _legal_suffix(written, base)
    return term if legal == written else term[:end] + legal


@lru_cache(maxsize=1024)
def _legal_suffix(suffix: str, base: str) -> str:
    if suffix.startswith("^^"):
        datatype = suffix[3:-1]
        if datatype in (RDF + "langString", RDF + "dirLangString"):
            return ""
        return suffix if is_iri(datatype) else f"^^<{repair_iri(datatype, base)}>"
    tag, dashes, direction = suffix[1:].replace("_", "-").partition("--")
    try:
        return f"@{Literal('', language=tag).language}{dashes}{direction}"
    except ValueError:
        return ""


def lenient_iri(iri: str) -> str:
    """Write an IRI, legal or not, so that a lenient parser reads it to its end."""
    return "<" + _UNREADABLE.sub(lambda match: f"\\u{ord(match[0]):04X}", iri) + ">"


def lenient_blank(label: str) -> str:
    """Write a blank node, whatever its label."""
    return f"_:n{label.encode(errors='replace').hex()}"


def lenient_literal(text: str, language: str | None, datatype: str | None) -> str:
    """Write a literal for a lenient parser."""
    quoted = json.dumps(text, ensure_ascii=False)
    if language:
        return f"{quoted}@{language.replace('_', '-')}"
    return f"{quoted}^^{lenient_iri(datatype)}" if datatype else quoted
