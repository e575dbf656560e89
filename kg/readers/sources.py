"""Reading files, folders, archives, endpoints and data frames, and what they import, as one."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from extensa.kg._base.checksum import Checksum
from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import counted, grouped_warnings, listed, report
from extensa.kg.namespaces import OWL, RDF, is_url
from extensa.kg.readers.catalog import CATALOG, path_by_name, stated_paths
from extensa.kg.readers.containers import ARCHIVE_SUFFIXES, is_archive, list_folder, unpack
from extensa.kg.readers.document import Document, NotAGraphError
from extensa.kg.readers.options import ReadOptions, check_scopes
from extensa.kg.readers.quad_builder import QuadBuilder, SourceQuads
from extensa.kg.readers.registry import GRAPH_READERS, READERS, find_reader
from extensa.kg.readers.tabular.cells import Cells
from extensa.kg.readers.tabular.spreadsheets import Frame, read_frame

Input = str | os.PathLike[str] | Frame

_SUFFIXES = {suffix for reader in READERS for suffix in reader.suffixes}
#: A file with one of these extensions is meant to be RDF or OWL.
_RDF_SUFFIXES = {s for reader in GRAPH_READERS for s in reader.suffixes} - {".json", ".xml"}


def read_sources(inputs: Sequence[Input], options: ReadOptions) -> QuadBuilder:
    """Collect the statements of some inputs, of the schema files, and of local imports.

    :raises InputError: if one cannot be read, or there is nothing to read.
    """
    if not inputs or not all(isinstance(each, str | os.PathLike | Frame) for each in inputs):
        raise InputError("Give at least one file or frame, and each as an argument of its own.")
    builder = QuadBuilder(options)
    with ExitStack() as cleanup:
        reading = _Reading(builder, cleanup)
        reading.read_all(inputs)
        reading.is_schema = True
        reading.read_all(options.schema)
    check_scopes(options, [cells.name for cells in reading.tables])
    if reading.tables:
        from extensa.kg.readers.tabular.statements import add_tables

        add_tables(reading.tables, builder)
    empty = [source.name for source in builder.sources if not any(map(len, source.blocks))]
    if len(empty) == len(builder.sources):
        raise InputError(f"{listed(empty)}: found no statements. Check that it is the right one.")
    if empty:
        report(listed(empty), "read no statements")
    return builder


class _Reading:
    """Reads each input once, and keeps track of ``owl:imports``.

    :ivar tables: the tables whose statements are still to be added, each with its source.
    :ivar is_schema: whether the inputs that are being read were named as schema.
    """

    def __init__(self, builder: QuadBuilder, cleanup: ExitStack) -> None:
        self.tables: dict[Cells, SourceQuads] = {}
        self.is_schema = False
        self._builder, self._cleanup = builder, cleanup
        self._seen: dict[str, SourceQuads] = {}
        self._folders: dict[Path, None] = {}
        self._imports: deque[tuple[Document, str]] = deque()

    def read_all(self, inputs: Sequence[Input]) -> None:
        for each in inputs:
            if isinstance(each, Frame):
                name = f"frame {len(self._builder.sources) + 1}"
                cells = read_frame(each, name, self._builder.options)
                self.tables[cells] = self._builder.begin_source(name, cells.sha256())
            elif isinstance(each, str) and is_url(each):
                from extensa.kg.readers.endpoint import read_endpoint

                if each not in self._seen:
                    self._seen[each] = read_endpoint(each, self._builder)
                self._seen[each].is_schema |= self.is_schema
            else:
                self._read_path(Path(each).expanduser())
        self._follow_imports()

    def _begin(self, document: Document) -> bool:
        """Begin a file's source, unless it has been read before. Say whether it is new.

        A file in an archive is part of the archive's source.
        """
        is_new = document.uri not in self._seen
        if is_new and not document.origin:
            self._builder.begin_source(document.path.name, Checksum.of(document.path).sha256)
        self._seen.setdefault(document.uri, self._builder.source).is_schema |= self.is_schema
        return is_new

    def _read_path(self, path: Path) -> None:
        document = Document(path, self._builder.options.base)
        if path.is_dir():
            self._read_folder(path, None)
        elif not is_archive(document):
            self._folders.update({path.resolve().parent: None, path.parent.resolve(): None})
            self._read_file(document)
        elif self._begin(document):
            folder = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="extensa-")))
            unpack(document, folder)
            self._read_folder(folder, path)

    def _read_folder(self, folder: Path, archive: Path | None) -> None:
        """Read the files whose extensions are known, and say which were passed over.

        An archive is read in a folder, but not in another archive.
        """
        self._folders[folder.resolve()] = None
        paths, passed, unknown = list_folder(folder), list[str](), []
        for path in paths:
            inside = path.relative_to(folder)
            document = Document(path, self._builder.options.base, archive and archive / inside)
            is_prose = document.suffix == ".txt" and "\t" not in document.head
            source_count = len(self._builder.sources)
            try:
                if document.suffix in ARCHIVE_SUFFIXES and not archive:
                    self._read_path(path)
                elif document.suffix in _SUFFIXES and not is_prose and not is_archive(document):
                    self._read_file(document)
                else:
                    passed.append(str(inside))
            except NotAGraphError as error:
                if document.suffix in _RDF_SUFFIXES:
                    raise
                del self._builder.sources[source_count:]
                unknown.append(error)
                passed.insert(0, str(inside))
        if len(passed) == len(paths):
            if unknown:
                raise unknown[0]
            raise InputError(
                f"{archive or folder} holds no file of RDF, OWL or a table with its usual "
                f"extension{f', but {listed(passed)}' if passed else ''}. Name the files to read."
            )
        if passed:
            report(
                archive or folder,
                f"passed over {counted(len(passed), 'other file')}",
                passed,
                "To read one, give it by itself",
            )

    def _read_file(self, document: Document) -> None:
        """Read a file as a source of its own or, if it is in an archive, as part of that."""
        reader, builder = find_reader(document), self._builder
        if not self._begin(document):
            return
        # An archive's member is also known by the path of its copy, which imports lead to.
        source = self._seen[document.path.resolve().as_uri()] = builder.source
        start = len(source.blocks)
        self.tables |= dict.fromkeys(reader.read(document, builder) or (), source)
        imported = builder.iris(builder.pairs(source.blocks[start:], OWL + "imports")[:, 1])
        self._imports += [(document, iri) for iri in sorted(imported)]

    def _follow_imports(self) -> None:
        """Read the imports that lie in or under the folders of the inputs."""
        missing: dict[Document, list[str]] = {}
        known = _ontologies(self._builder) if self._imports else set()
        while self._imports:
            document, iri = self._imports.popleft()
            if iri in self._seen or iri.rstrip("/#") in known:
                continue
            if (path := next(self._copies(iri, document), None)) is None:
                missing.setdefault(document, []).append(f"<{iri}>")
            else:
                self._read_file(Document(path, document.base))
                known = _ontologies(self._builder)
        for document, iris in missing.items():
            report(
                document,
                f"found no local copy of {counted(len(iris), 'import')}, and nothing is fetched",
                iris,
                f"To include one, name its file too, or list it in {CATALOG}",
            )

    def _copies(self, iri: str, document: Document) -> Iterator[Path]:
        """Give the files that an import names, and then the neighbours that declare its IRI."""
        folder = document.path.parent.resolve()
        # The catalog beside the root ontology also serves the imports of its imports.
        above = [parent for parent in folder.parents if self._is_allowed(parent / CATALOG)]
        stated = stated_paths(iri, dict.fromkeys([folder, *above, *self._folders]))
        if Document(named := path_by_name(iri, folder)).suffix in _RDF_SUFFIXES:
            stated.append(named)
        yield from filter(self._is_allowed, stated)
        for path in sorted(folder.iterdir()):
            unread = self._is_allowed(path) and path.resolve().as_uri() not in self._seen
            if unread and _declares(Document(path), iri.rstrip("/#")):
                yield path

    def _is_allowed(self, path: Path) -> bool:
        # Path.is_file raises for a name that is too long.
        is_file = os.path.isfile(path)  # noqa: PTH113
        return is_file and not self._folders.keys().isdisjoint(path.resolve().parents)


def _declares(document: Document, iri: str) -> bool:
    """Whether a file is the ontology with this IRI."""
    trial = QuadBuilder(ReadOptions())
    trial.begin_source(iri)
    with suppress(InputError), grouped_warnings(emit=False):
        if document.suffix in _RDF_SUFFIXES and iri in document.head:
            find_reader(document).read(document, trial)
    return iri in _ontologies(trial)


def _ontologies(builder: QuadBuilder) -> set[str]:
    """Give the IRIs and version IRIs of the ontologies that have been read."""
    typings = builder.pairs(builder.blocks, RDF + "type")
    named = typings[np.isin(typings[:, 1], builder.find([OWL + "Ontology"])), 0]
    versions = builder.pairs(builder.blocks, OWL + "versionIRI")[:, 1]
    return {iri.rstrip("/#") for iri in builder.iris(np.r_[named, versions])}
