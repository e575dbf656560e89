"""The statements that a curator decides on, and how a decisions file names them."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Kind(StrEnum):
    """What a statement says: a type, a subclass axiom, a link, or an axiom of ``schema.tsv``."""

    TYPE = "type"
    SUBCLASS = "subclass"
    LINK = "link"
    DOMAIN = "domain"
    RANGE = "range"
    DISJOINT = "disjoint"
    FUNCTIONAL = "functional"
    INVERSE = "inverse"
    SYMMETRIC = "symmetric"
    REQUIRED = "required"
    QUALIFIED = "qualified"

    @property
    def is_schema_axiom(self) -> bool:
        """Whether it is a kind of ``schema.tsv``, whose entries state it under the key ``kind``."""
        return self not in _KEYS


#: The keys of a statement's names in an entry of a decisions file.
_KEYS = {
    Kind.TYPE: ("entity", "class"),
    Kind.SUBCLASS: ("subclass", "superclass"),
    Kind.LINK: ("subject", "relation", "object"),
}
_SCHEMA_KEYS = ("subject", "object")


class Statement(NamedTuple):
    """A statement, by the names of its parts.

    :param relation: that of a link.
    """

    kind: Kind
    subject: str
    object: str
    relation: str = ""

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> Statement:
        """Read the statement of an entry in a decisions file.

        :raises KeyError: if the entry lacks the names of one.
        """
        for kind in Kind:
            names = [entry.get(key) for key in _KEYS.get(kind, _SCHEMA_KEYS)]
            texts = [name for name in names if isinstance(name, str)]
            if texts == names and (not kind.is_schema_axiom or entry.get("kind") == kind):
                return cls(kind, texts[0], texts[-1], *texts[1:-1])
        raise KeyError("names")

    @property
    def names(self) -> tuple[str, ...]:
        """The names, in the order in which they are said."""
        return self.subject, *[self.relation] * (self.kind is Kind.LINK), self.object

    def to_entry(self) -> dict[str, str]:
        """Give the keys by which an entry in a decisions file names it."""
        names = dict(zip(_KEYS.get(self.kind, _SCHEMA_KEYS), self.names, strict=True))
        return {"kind": self.kind.value, **names} if self.kind.is_schema_axiom else names
