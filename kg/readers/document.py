"""One input file: its bytes, its text, and errors that say where in it they are."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from extensa.kg._base.errors import InputError

#: How deep OWL expressions, JSON values and triple terms may nest. Their parsers recurse.
MAX_NESTING = 256

_HEAD = 1 << 16
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
#: The errors that cannot be imported: those of the decompressors that xopen chooses among, and a
#: panic in a library that is written in Rust.
_LIBRARY_ERRORS = {"error", "IsalError", "LZMAError", "ZstdError", "PanicException"}
#: UTF-32 comes first, because one of its marks starts like one of UTF-16.
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
_PARSER_POSITION = re.compile(r"Parser error [^:]*: ")
_COMMENTS = re.compile(r"(?:\s++|#[^\r\n]*+)*+")


class NotAGraphError(InputError):
    """A file that holds something else. Among the files of a folder it may be passed over."""


@dataclass(frozen=True)
class Document:
    """A file, which may be compressed.

    :param base: the IRI that the user gave for resolving relative IRIs.
    :param origin: for the temporary copy of an archive's member, the archive's path and its own.
    """

    path: Path
    base: str | None = None
    origin: Path | None = None

    def __str__(self) -> str:
        return str(self.origin or self.path)

    @cached_property
    def uri(self) -> str:
        """The file's own IRI."""
        return (self.origin or self.path).resolve().as_uri()

    @property
    def base_iri(self) -> str:
        """What relative IRIs resolve against, unless the file says otherwise."""
        return self.base or self.uri

    @property
    def suffix(self) -> str:
        """The extension in lower case, less that of the compression."""
        compressed = self.path.suffix.lower() in _COMPRESSED
        return Path(self.path.stem if compressed else self.path).suffix.lower()

    @cached_property
    def start(self) -> bytes:
        """The first bytes, decompressed."""
        with self.open("rb") as stream:
            return bytes(stream.read(_HEAD))

    @property
    def marked_encoding(self) -> str | None:
        """The encoding that a byte order mark states."""
        marks = _BYTE_ORDER_MARKS.items()
        return next((encoding for encoding, mark in marks if self.start.startswith(mark)), None)

    @cached_property
    def head(self) -> str:
        """The start of the text, from its first statement on. Only its ASCII is reliable."""
        text = self.start.decode(self.marked_encoding or "latin-1", "replace")
        return _COMMENTS.sub("", text.replace("\0", ""), count=1)

    @contextmanager
    def open(self, mode: Any, **options: Any) -> Iterator[Any]:
        """Open the decompressed content, with the arguments of the built-in ``open``."""
        if not self.path.is_file():
            problem = "is not a plain file" if self.path.exists() else "does not exist"
            raise InputError(f"{self} {problem}. Give the path of a file, a folder or an archive.")
        remedy = "Check its permissions, and that it is whole and compressed as its name says"
        with (
            self.reporting("cannot be read", remedy),
            xopen(self.path, mode, threads=0, **options) as stream,
        ):
            yield stream

    @contextmanager
    def text(self, encoding: str | None = None, newline: str | None = "") -> Iterator[IO[str]]:
        """Open the text: in the encoding of its byte order mark, the given one, or UTF-8."""
        encoding = self.marked_encoding or encoding or "utf-8"
        try:
            with self.open("rt", encoding=encoding, newline=newline) as stream:
                yield stream
        except UnicodeError as error:
            raise self.error(
                self.locate(["\ufffd"], encoding).get("\ufffd", 1),
                f"this is not {encoding.removesuffix('-sig').upper()} text. Save the file as "
                'UTF-8 or, unless it is RDF or OWL, name its encoding, as in `encoding="cp1252"`',
            ) from error

    def error(
        self, line: int | None, message: str, kind: type[InputError] = InputError
    ) -> InputError:
        """Make the error for a fault in this file."""
        return kind(f"{self}{f', line {line}' if line else ''}: {message}.")

    @contextmanager
    def reporting(self, problem: str, remedy: str, *kinds: type[Exception]) -> Iterator[None]:
        """Turn a failure of the system or of a decompressor, or an error of some kinds, into ours.

        :raises InputError: with the problem, the library's own words and the remedy.
        """
        try:
            yield
        except BaseException as error:
            is_known = isinstance(error, (OSError, EOFError, *kinds))
            is_known |= type(error).__name__ in _LIBRARY_ERRORS
            if not is_known or isinstance(error, InputError):
                raise
            raise self.error(None, f"{problem} ({error}). {remedy}") from error

    def too_deep(self, line: int | None, limit: int = MAX_NESTING) -> InputError:
        """Make the error for nesting past a limit."""
        return self.error(
            line, f"nesting is deeper than the limit of {limit:,}. Name the inner parts"
        )

    def locate(self, texts: Sequence[str], encoding: str | None = None) -> dict[str, int]:
        """Give the line on which each text first occurs: whole or, failing that, its last part."""
        whole = {text: text.partition("\n")[0] for text in texts}
        endings = {text: re.split("[/#]", start.rstrip("/#"))[-1] for text, start in whole.items()}
        found: dict[str, int] = {}
        encoding = encoding or self.marked_encoding or "utf-8"
        for needles in (whole, endings):
            opened = self.open("rt", encoding=encoding, errors="replace")
            # UTF-16 without its mark fails whatever is to be done with errors.
            with suppress(UnicodeError), opened as stream:
                for number, line in enumerate(stream, 1):
                    if len(found) == len(whole):
                        return found
                    for text, needle in needles.items():
                        if needle in line:
                            found.setdefault(text, number)
        return found


def describe(error: SyntaxError) -> str:
    """Give the message of pyoxigraph's parser without its position."""
    return _PARSER_POSITION.sub("", error.msg, count=1)[:300]
