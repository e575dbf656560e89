"""Stream the text of plain or compressed files, without Project Gutenberg's boilerplate."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from extensa.kg._base.errors import InputError
from extensa.kg.readers.document import Document

#: A file or a folder, or several.
Corpus: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]

#: Text is handed on in blocks of about this many characters, so a novel is one block or two.
BLOCK = 1 << 21

_TEXT_FILE = re.compile(r"[^.]+(.*\.(txt|text|md|rst|utf-?8))?(\.(gz|bz2|xz|zst))?", re.I)
_HEADER_END = re.compile(
    r"^(\*{3} ?START OF [^*]*PROJECT GUTENBERG[^*]*\*{3}|\*END\W*THE SMALL PRINT.*)"
    r"(\s*(Produced|E-?text prepared|Transcribed) (by|from) .*(\n.+)*)?",
    re.I | re.M,
)
_FOOTER = re.compile(r"\n(\*{3} ?END|End) (OF|of) (?i:(the |this )?Project Gutenberg)")
_ILLUSTRATION = re.compile(r"\[Illustration[^]]{0,1000}]")
#: How the formats start that people take for text. Their markup would be read as words.
_NOT_PLAIN = {
    "HTML": r"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+"
    r"<(!doctype\s+html|html|head|body|meta|title|style|div|p|span|font|h[1-6]|table|article)[\s>]",
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
    "a Word document or an archive": r"PK\x03\x04|\xd0\xcf\x11\xe0",
}
_HTML_SUFFIXES = {".html", ".htm", ".xhtml", ".mht", ".mhtml"}
#: A hyphen between letters at the end of a line, and the words on either side of one.
_LINE_END_HYPHEN = re.compile(r"[-\u2010\xad](?<=[^\W\d_].)[ \t]*\n\s*(?=[^\W\d_])")
_WORD = re.compile(r"\w{1,64}")
#: A block ends before its last line break, by which a footer is known, or else before a space.
_LINES, _WORDS = (re.compile(rf"(?s).*[^-\u2010\xad\s](?={end})") for end in (r"[ \t]*\n", " "))
#: How many characters each way are searched for the usual spelling of a broken word.
_SPELLING_REACH = 50_000


def text_files(corpus: Corpus) -> list[Path]:
    """List the files of a corpus.

    A folder stands for the text files in it at any depth, in order of name: those called ``.txt``,
    ``.text``, ``.md``, ``.rst`` or nothing, compressed or not, and not hidden.

    :raises InputError: if a path does not exist, or a folder has no text file.
    """
    files: list[Path] = []
    for path in map(Path, [corpus] if isinstance(corpus, str | PathLike) else corpus):
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: no such file or folder. Give the path of a saved text.")
        files += _files_in(path) if path.is_dir() else [path]
    if not files:
        raise InputError("No text was given. Name a text file or a folder of them.")
    return files


def read_corpus(corpus: Corpus) -> Iterator[str]:
    """Yield the text of a corpus in blocks. None splits a word or spans two files.

    :raises InputError: if a file is missing, damaged or not plain text.
    """
    for path in text_files(corpus):
        yield from read_blocks(path)


def read_blocks(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the text of one file in blocks.

    Project Gutenberg's header, credits, illustration tags and licence are left out. Words that a
    line break split are joined.

    :param encoding: the file's encoding, if it is not UTF-8.
    :raises InputError: if the file is damaged or not plain text.
    """
    for number, block in enumerate(_decoded_blocks(path, encoding)):
        if number == 0 and (header := _HEADER_END.search(block, 0, 50_000)):
            block = block[header.end() :]
        footer = _FOOTER.search(block)
        yield dehyphenate(_ILLUSTRATION.sub("", block[: footer.start()] if footer else block))
        if footer:
            return


def dehyphenate(text: str) -> str:
    r"""Join the words that a hyphen splits at the end of a line, and drop soft hyphens.

    The hyphen stays if the text nearby writes the word with one. Where it has neither spelling, the
    hyphen stays before a capital.

    >>> dehyphenate("Mrs. March-\nbanks met Smith-\nJones, Ban Ki-\nmoon and Ki-moon's aide")
    "Mrs. Marchbanks met Smith-Jones, Ban Ki-moon and Ki-moon's aide"
    """

    def joint(hyphen: re.Match[str]) -> str:
        start, end = hyphen.span()
        left = _WORD.findall(text, max(start - 64, 0), start)[-1]
        right = _WORD.findall(text, end, end + 64)[0]
        for between in "-", "":
            reach = max(start - _SPELLING_REACH, 0), end + _SPELLING_REACH
            if text.find(left + between + right, *reach) >= 0:
                return between
        return "-" if right.istitle() else ""

    return _LINE_END_HYPHEN.sub(joint, text).replace("\xad", "")


def _files_in(folder: Path) -> list[Path]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if _TEXT_FILE.fullmatch(path.name)
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    if not files:
        raise InputError(
            f"{folder}: the folder has no text files. End their names in .txt, or name each one."
        )
    return files


def _decoded_blocks(path: Path, encoding: str | None) -> Iterator[str]:
    document = Document(path)
    for name, opening in _NOT_PLAIN.items():
        by_suffix = name == "HTML" and document.suffix in _HTML_SUFFIXES
        if by_suffix or re.match(opening, document.head):
            raise InputError(f"{path}: this is {name}, not plain text. Save it as plain text.")
    with document.text(encoding or "utf-8-sig", newline=None) as file:
        rest = ""
        while block := file.read(BLOCK):
            if "\0" in block:
                raise document.error(
                    None, f"this is not {encoding or 'UTF-8'} text. Save it as UTF-8"
                )
            text = rest + block
            complete = _LINES.match(text) or _WORDS.match(text) if len(block) == BLOCK else None
            cut = complete.end() if complete else len(text)
            yield text[:cut]
            rest = text[cut:]
        if rest:
            yield rest
