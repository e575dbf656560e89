"""Where the local copy of an imported ontology or a JSON-LD context may be."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError, parse

from extensa.kg._base.errors import InputError

#: The XML catalog in which Protégé and ROBOT map IRIs to files.
CATALOG = "catalog-v001.xml"

_FILE = re.compile(r"file:(//(localhost)?)?(?=/)(/(?=[A-Za-z]:))?")


def path_by_name(iri: str, folder: Path) -> Path:
    """Give the file in a folder that is named like the last segment of an IRI."""
    last = re.split(r"[/:\\]", unquote(re.split("[?#]", iri)[0]).rstrip("/"))[-1]
    return folder / last.replace("\0", "")[:200]


def stated_paths(iri: str, folders: Iterable[Path]) -> list[Path]:
    """Give the path in a ``file:`` IRI, and those that the folders' catalogs map the IRI to."""
    paths = [Path(unquote(_FILE.sub("", iri)))] if _FILE.match(iri) else []
    for folder in folders:
        if not (folder / CATALOG).is_file():
            continue
        try:
            entries = parse(folder / CATALOG).iterfind(".//{*}uri")
        except ParseError as error:
            raise InputError(f"{folder / CATALOG}: {error}. Correct or remove it.") from error
        references = (entry.get("uri", "") for entry in entries if entry.get("name") == iri)
        paths += [folder / unquote(_FILE.sub("", reference)) for reference in references]
    return paths
