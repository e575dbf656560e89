"""The RDF term that a table's name stands for. One name is one thing, across all the inputs."""

import re
import unicodedata
from collections.abc import Collection
from functools import cached_property
from itertools import chain

from extensa.kg._base.warnings import Tally
from extensa.kg.indexing.vocabulary import KNOWN_PREFIXES, SUBCLASS, TEXT, TYPE, WDT
from extensa.kg.namespaces import OBO, RDFS, STANDARD_PREFIXES
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.repair import is_iri, repair_iri
from extensa.kg.readers.tabular.cells import Cells

#: The recognised properties by the names that tables give them, in lower case.
KEYWORDS = {
    f"{prefix}:{iri.removeprefix(namespace)}".lower(): iri
    for iri in (*TYPE, *SUBCLASS, *TEXT)
    for prefix, namespace in KNOWN_PREFIXES.items()
    if iri.startswith(namespace)
} | {"p31": WDT + "P31", "p279": WDT + "P279", "biolink:subclass_of": RDFS + "subClassOf"}

_IRI = re.compile(r"(?i)[a-z][a-z0-9+.-]*://|urn:[a-z0-9-]+:|mailto:\S+@")
_PREFIXED = re.compile(r"([^\s:]*):(\S+)")
_OBO_IRI = re.compile(rf"<{re.escape(OBO)}([A-Za-z]\w*)_[^\W_]+\b")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


class Names:
    """Resolves the names of tables, once every other input has been read.

    ``P:local`` is expanded if the user or another input declares the prefix ``P``, or if another
    input has IRIs in its customary namespace, such as OBO's ``obo/P_``. Any other name but a full
    IRI is placed under the base.
    """

    def __init__(self, tables: Collection[Cells], builder: QuadBuilder) -> None:
        self._tables, self._builder = tables, builder
        self._repaired, self._respelled = Tally(), Tally()
        in_full = (text for table in tables for text in table.texts if "://" in text)
        iris = "\n".join(chain(builder.terms, ("<" + text.lstrip("<") for text in in_full)))
        known = {prefix: iri for prefix, iri in KNOWN_PREFIXES.items() if "<" + iri in iris}
        self._obo = {space: f"{OBO}{space}_" for space in set(_OBO_IRI.findall(iris))}
        self._namespaces = known | self._obo | builder.prefixes | STANDARD_PREFIXES
        self._used: dict[str, str] = {}

    @cached_property
    def keys(self) -> set[str]:
        """The names that have a row of their own in some table."""
        names = (table.distinct(table.rows[:, table.columns("entity")]) for table in self._tables)
        return set(chain(*names))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """For each normalised name that may be spelled in several ways, the spelling to use."""
        texts = [text for table in self._tables for text in table.texts]
        first = {normalize_name(text): text for text in reversed(texts) if _may_vary(text)}
        return first | {text: text for text in texts if text in first}

    def iri(self, text: str) -> str | None:
        """Give the IRI that a name spells out or abbreviates, if it does."""
        if ":" not in text:
            space, _, number = text.rpartition("_")
            return OBO + text if space in self._obo and number.isdecimal() else None
        text = text[1:-1] if text[0] == "<" and text[-1] == ">" else text
        prefixed = _PREFIXED.fullmatch(text)
        if prefixed and prefixed[1] in self._namespaces and prefixed[2][:2] != "//":
            namespace = self._used[prefixed[1]] = self._namespaces[prefixed[1]]
            return namespace + prefixed[2]
        return text if _IRI.match(text) else None

    def term(self, text: str) -> str:
        """Give a name's term."""
        if _may_vary(text) and (usual := self._spellings.get(normalize_name(text), text)) != text:
            if unicodedata.normalize("NFC", text) != unicodedata.normalize("NFC", usual):
                self._respelled.add(f"{text!r} is read as {usual!r}")
            text = usual
        if (iri := self.iri(text)) is None:
            return self._builder.name_term(text)
        if is_iri(iri):
            return f"<{iri}>"
        term = f"<{repair_iri(iri, self._builder.base)}>"
        self._repaired.add(f"{text} is read as {term}")
        return term

    def finish(self, table: str) -> None:
        """Warn of what was changed in a table, and declare the prefixes that it used."""
        self._repaired.report(table, "repaired {}", "illegal IRI")
        self._respelled.report(table, "joined {} with others that differ only in spaces", "name")
        self._repaired, self._respelled = Tally(), Tally()
        self._builder.add_prefixes(self._used)


def _may_vary(text: str) -> bool:
    """Whether normalising could change a name."""
    return not text.isascii() or "  " in text


def normalize_name(text: str) -> str:
    """Compose accents, drop invisible characters, and write every space as one plain space."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())
