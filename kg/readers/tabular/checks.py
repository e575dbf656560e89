"""What a table's content shows about how it was read."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import Tally, report
from extensa.kg.indexing.vocabulary import SUBCLASS, TYPE
from extensa.kg.namespaces import OWL, RDF, RDFS
from extensa.kg.quads import distinct_rows
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.tabular.cells import Cells
from extensa.kg.readers.tabular.names import KEYWORDS, normalize_name
from extensa.kg.readers.tabular.structure import KEY_ROLES

#: Among this many rows, a first row that alone has a class of its own is unlikely to be data.
_MIN_ROWS_TO_REFUSE = 10
#: A longer table comes from a program, and its entities may well differ only in letter case.
_MAX_MANUAL_ROWS = 2_000
#: A prefixed name, an IRI in brackets, or a path such as Freebase's. No column is called so.
_IDENTIFIER = re.compile(r"[\w.-]*:\S+|<.+>|/\S+")
_DIGIT = re.compile(r"\d")
#: A table that extensa wrote has a column of each of these groups.
_RESULT_COLUMNS = (
    {"entity", "subclass", "subject"},
    {"degree", "support", "certainty"},
    {"status", "verdict", "evidence"},
)
#: No entity is expected to have this many times as many classes as the median entity. Of ten real
#: graphs and of samples of their entities, none had, whereas eight have a class so much larger.
_MAX_SKEW = 20


def is_prior_result(cells: Cells) -> bool:
    """Whether extensa wrote a table. If so, warn that it is set aside."""
    found = all(not names.isdisjoint(cells.header) for names in _RESULT_COLUMNS)
    if found:
        report(cells.name, "set aside this table, which is an earlier result of extensa")
    return found


def report_near_duplicates(cells: Cells) -> None:
    """Warn of classes, relations or plainly named entities that may be one name typed twice."""
    pairs, subjects = Tally(), cells.rows[:, cells.columns(*KEY_ROLES)[0]]
    for column in (_categories(cells), subjects)[: 2 if len(subjects) <= _MAX_MANUAL_ROWS else 1]:
        first: dict[str, str] = {}
        for at, row in zip(*np.unique(column, return_index=True), strict=True):
            text = cells.texts[at]
            if column is subjects and (":" in text or "/" in text):
                continue
            key = " ".join(unicodedata.normalize("NFKC", text).casefold().rstrip(".").split())
            other = first.setdefault(key, text)
            if other == text or key in KEYWORDS:
                continue
            if normalize_name(other) != normalize_name(text):
                pairs.add(f"line {cells.lines[row]}: '{text}' and '{other}'")
    remedy = "If they are one, spell them alike"
    pairs.report(cells.name, "kept apart {} of near-identical names", "pair", remedy)


def report_unsplit_lists(cells: Cells, separator: str) -> None:
    """Warn of classes that hold a separator, and another class as one of their parts."""
    texts = cells.distinct(cells.rows[:, cells.columns("class", "superclass")])
    known = set(texts)
    for mark in "|;,".replace(separator or " ", ""):
        lists = [text for text in texts if mark in text]
        lists = [text for text in lists if known.intersection(map(str.strip, text.split(mark)))]
        if lists:
            remedy = f'If they are lists, use `list_separator="{mark}"`'
            report(cells.name, f"read each cell with '{mark}' in it as one class", lists, remedy)


def check_first_row(cells: Cells, tables: Sequence[Cells], *, is_hierarchy: bool) -> None:
    """Warn that a table's first row may be an unknown header, unless its names are those of data.

    They are if they are identifiers like those below them, or if one is seen again.

    :raises InputError: if, besides, the class or relation of every other row is seen again.
    """
    places = np.flatnonzero(cells.rows[0])
    texts = [cells.texts[at] for at in cells.rows[0, places]]
    below = [cells.texts[at] for at in cells.rows[min(1, len(cells.rows) - 1), places]]
    for text, other in zip(texts, below, strict=True):
        if text.lower() in KEYWORDS or all(map(_IDENTIFIER.fullmatch, (text, other))):
            return
    for table in tables:
        indices = [table.texts.index(text) if text in table.texts else -1 for text in texts]
        # Entities may be headed by their class, so their names must recur in their own columns.
        by_column = table is cells and "class" in cells.roles and not is_hierarchy
        recurs = cells.rows[:, places] == indices if by_column else np.isin(table.rows, indices)
        # The same header may stand above another table, or again within this one.
        rows = table.rows[recurs.any(axis=1)].tolist()
        if any([at for at in row if at] != indices for row in rows):
            return

    categories, line = _categories(cells), cells.lines[0]
    is_outlier = (
        len(categories) >= _MIN_ROWS_TO_REFUSE and np.bincount(categories)[categories[1:]].min() > 1
    )
    roles = sorted(cells.roles, key=cells.roles.__getitem__)
    named = ",".join(map("=".join, zip(roles, texts, strict=False)))
    advice = f'If it is a header, say what the columns hold, as in `columns="{named}"`'
    if cells.is_guessed:
        advice += f". If it is data, confirm with {_columns_option(cells, {})}"
        if is_outlier:
            problem = "this looks like an unknown header"
            raise InputError(f"{cells.name}, line {line}: {problem}. {advice}.")
    lacks_digits = any(map(_DIGIT.search, below)) and not any(map(_DIGIT.search, texts))
    if is_outlier or lacks_digits or cells.is_guessed:
        what = f"line {line} is read as data, though its names are on no other"
        report(cells.name, what, texts, advice)


def report_reversed_columns(cells: Cells, blocks: Sequence[Ints], builder: QuadBuilder) -> None:
    """Warn if a table without a header seems to have its classes where the entities belong.

    Read so, it has at least twice as many classes as entities. Besides, either no class has two
    members, or some entity has far more classes than most, since class sizes are so skewed.

    :param blocks: the table's statements.
    """
    members = builder.pairs(blocks, *TYPE)
    pairs = members if len(members) else builder.pairs(blocks, *SUBCLASS)
    per_member, per_class = (np.unique_counts(each).counts for each in distinct_rows(pairs).T)
    if 1 < len(per_member) <= len(per_class) / 2 and (
        per_class.max() == 1 or per_member.max() >= _MAX_SKEW * np.median(per_member)
    ):
        lower, upper = ("entity", "class") if len(members) else ("subclass", "superclass")
        roles = {"entity": upper, "class": lower, "subject": "object", "object": "subject"}
        report(
            cells.name,
            f"the columns seem to be reversed, since {len(per_member):,} things have "
            f"{len(per_class):,} classes",
            remedy=f"If the classes come first, use {_columns_option(cells, roles)}",
        )


def recognise_hierarchy(cells: Cells, rows: Ints, builder: QuadBuilder, is_schema: bool) -> bool:
    """Read unnamed pairs as subclass axioms if their first column holds classes.

    That is so if it holds half of the classes that other files use, or if half of its leaves are
    such classes. A taxonomy's inner classes often have no members of their own.

    :param rows: the table's memberships, whose predicate is changed in place.
    :return: whether they were read so.
    """
    if not (cells.is_guessed and "class" in cells.roles):
        return False
    others = [block for block in builder.blocks if block is not rows]
    declarations = builder.find([OWL + "NamedIndividual", OWL + "Class"])
    classes = np.setdiff1d(builder.pairs(others, RDF + "type")[:, 1], declarations)
    shared = len(np.intersect1d(rows[:, 0], classes))
    if not is_schema:
        if not shared or 2 * shared < min(len(classes), len(np.setdiff1d(rows[:, 0], rows[:, 2]))):
            return False
        # Parents that have parents, or members, leave no doubt.
        if not np.isin(rows[:, 2], np.r_[rows[:, 0], classes]).any():
            report(
                cells.name,
                "read as subclass and superclass, since its first column holds classes",
                remedy="A header, either subclass and superclass or entity and class, settles it",
            )
    rows[:, 1] = builder.terms[f"<{RDFS}subClassOf>"]
    return True


def _columns_option(cells: Cells, renamed: Mapping[str, str]) -> str:
    """Write the option that states the roles as they were guessed, with some of them renamed."""
    roles = {places[0]: renamed.get(role, role) for role, places in cells.roles.items()}
    return f'`columns="{",".join(roles.get(at, "") for at in range(cells.width))}"`'


def _categories(cells: Cells) -> Ints:
    """Give the column whose few values recur: of classes, relations or superclasses."""
    places = cells.columns("class", "relation", "superclass")
    return cells.rows[:, places[0]] if places else np.zeros(len(cells.rows), np.int32)
