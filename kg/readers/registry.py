"""The table of readers, and how a file's content chooses one."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from extensa.kg.readers.document import Document, NotAGraphError
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.syntaxes import json_ld, obo, owl, turtle, xml
from extensa.kg.readers.tabular import spreadsheets, text
from extensa.kg.readers.tabular.cells import Cells


class Reader(NamedTuple):
    """How to tell a syntax, and read it.

    :param read: adds a document's statements to the builder. A reader of tables gives them back
        instead, since their names are resolved once every other file has been read.
    :param opening: a pattern for the start of the text, after any comments.
    :param suffixes: the extensions that are looked for in folders, and that decide where no
        opening fits.
    """

    read: Callable[[Document, QuadBuilder], Sequence[Cells] | None]
    opening: str
    suffixes: Sequence[str]


#: The readers of RDF and OWL. The first whose opening fits is used.
GRAPH_READERS = (
    Reader(xml.read_xml, r"<\?xml|<!|<[\w:.-]+\s[^>]*xmlns", (".owx", ".xml")),
    Reader(json_ld.read_json, r'(\[\s*)?\{\s*["}]', (".jsonld", ".json")),
    Reader(owl.read_functional, r"Prefix\s*\([^)]*=|Ontology\s*\(\s*(<|\)|#|\w+\s*\()", (".ofn",)),
    Reader(owl.read_manchester, r"Prefix:\s+\S*:\s*<|Ontology:\s+<", (".omn",)),
    Reader(obo.read_obo, r"format-version:|(([\w-]+: |!).*\s+)*+\[(Term|Typedef)\]", (".obo",)),
    Reader(
        turtle.read_turtle,
        rf"(?i)@?(prefix\s+\S*:|base)\s*<|{turtle.WHOLE_LINE}|"
        r"(<[^<>\s]*>|_:\S+|\[\]?)[ \r\n]\s*+[^,;|]",
        (*turtle.LINE_SUFFIXES, *turtle.NESTED_SUFFIXES),
    ),
)
#: Those, and the readers of tables. The last reads whatever fits no other.
READERS = (
    *GRAPH_READERS,
    Reader(spreadsheets.read_workbook, r"PK\x03\x04|\xd0\xcf\x11\xe0", spreadsheets.SUFFIXES),
    Reader(text.read_table, "(?!)", (".tsv", ".csv", ".tab", ".txt", ".gaf", ".hpoa")),
)

#: The openings of what people mistake for a graph file, and what to do about each.
_REFUSED = {
    r"(?is)(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?(<!doctype\s+html|<html)": (
        "is an HTML page, as a failed download leaves. Fetch the raw file"
    ),
    r"version https://git-lfs": "is a Git LFS pointer. Fetch the file with `git lfs pull`",
    r"PAR1[\x01-\x08\x0e-\x1f]": (
        "is a Parquet file. Convert it with pandas.read_parquet(path).to_csv(new_path, "
        "index=False), or give that frame to KnowledgeGraph.from_frames"
    ),
    r"ARROW1": "is an Arrow file. Give pandas.read_feather(path) to KnowledgeGraph.from_frames",
    r"\$HDT": "is an HDT file. Convert it to N-Triples with hdt2rdf, from hdt-cpp or hdt-java",
    r"SQLite format 3": "is an SQLite database. Export its tables as CSV",
    r"7z\xbc\xaf|Rar!\x1a": "is a 7z or RAR archive. Unpack it, and give the folder",
    r"%PDF-|\{\\rtf": "is a PDF or RTF document. Save the data as plain text",
}


def find_reader(document: Document) -> Reader:
    """Choose by the content and, where that leaves a doubt, by the extension.

    :raises NotAGraphError: if the file is known to be something else.
    """
    for opening, complaint in _REFUSED.items():
        if re.match(opening, document.head):
            raise NotAGraphError(f"{document} {complaint}.")
    by_content = (reader for reader in READERS if re.match(reader.opening, document.head))
    by_suffix = (reader for reader in GRAPH_READERS if document.suffix in reader.suffixes)
    return next(by_content, None) or next(by_suffix, READERS[-1])
