"""Finding a table's header and layout, or what its columns hold where it has no header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product

from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import counted, report
from extensa.kg.readers.document import NotAGraphError
from extensa.kg.readers.options import ReadOptions, for_table
from extensa.kg.readers.tabular.layouts import LAYOUTS, Layout
from extensa.kg.readers.tabular.structure import (
    Roles,
    Row,
    Structure,
    assign_role,
    column_key,
    extent,
    is_comment,
    parse_roles,
    with_stated_roles,
)

#: How many rows are looked at to find the separator and the columns.
SAMPLE_ROWS = 500
#: What the middle cell of a triple may be, to be sure that it is one.
TYPE_PROPERTY = re.compile(r"(?i)rdf:type|rdfs:subClassOf|<?http\S*#type>?|P31|P279")

#: How many rows of titles and notes may stand above a header.
_HEADER_WITHIN = 30
_ADVICE = 'as in `columns="entity=NAME,class=NAME"` or `columns="subject,relation,object"`'


def find_structure(
    table: str, sample: Sequence[Row], options: ReadOptions, *, headed: bool = False
) -> Structure:
    """Work out a table's structure from the first rows that hold anything.

    :param headed: whether the first row is known to be a header.
    :raises InputError: if the columns are not known, or not those that the options name.
    """
    stated = [pair for text in for_table(options.columns, table) for pair in parse_roles(text)]
    named = [name for _, name in stated if not name.isdecimal() and name != "*"]
    found = _by_layout(table, sample, 1 if headed else len(sample), stated=bool(stated))
    if named and not (found and None not in map(found.find, named)):
        found = _by_names(table, sample, named)
    elif headed and not found:
        if not stated:
            raise _unknown(table, sample[0])
        found = _under_header(table, Layout(), {}, sample, 0)
    found = found or _without_header(table, sample, stated=bool(stated))
    if stated:
        found = with_stated_roles(found, stated)

    above = [
        f"line {line}: {' '.join(filter(None, cells))}"
        for line, cells in sample
        if line < found.first_line and cells != found.header and not is_comment(cells)
    ]
    if above:
        report(table, f"skipped {counted(len(above), 'row')} above the data", above)
    return found


def _by_layout(table: str, sample: Sequence[Row], within: int, *, stated: bool) -> Structure | None:
    """Find the first of some rows that is the header of a known layout. Guesses come last."""
    text = "\n".join("\t".join(cells) for _, cells in sample)
    layouts = [each for each in LAYOUTS.values() if each.fits(text)]
    for layout in (layout for layout in layouts if layout.header):
        header = layout.header.split()
        first = next((line for line, cells in sample if not is_comment(cells)), sample[-1][0] + 1)
        return Structure(table, layout, _match(layout, header), header, len(header), first)

    rows = [at for at in range(within) if sum(map(bool, sample[at][1])) > 1][:_HEADER_WITHIN]
    pairs = product(rows, [each for each in layouts if not (stated and each.guessed)])
    for at, layout in sorted(pairs, key=lambda pair: pair[1].guessed):
        line, cells = sample[at]
        if not (roles := _match(layout, cells)):
            continue
        if _is_data(sample, at, roles, guessed=layout.guessed):
            break
        if not (stated or cells[0]) and any(row[0] for _, row in sample[at + 1 :]):
            raise InputError(
                f"{table}, line {line}: the first column has no name, like a row index. Delete it "
                f"(in pandas, save with index=False), or say what the columns hold, {_ADVICE}."
            )
        if layout.guessed:
            entity = cells[roles["entity"][0]]
            what = f"read line {line} as a header, and '{entity}' as the column of entities"
            report(table, what, remedy=f"To settle it, say what the columns hold, {_ADVICE}")
        return _under_header(table, layout, roles, sample, at)
    return None


def _match(layout: Layout, header: Sequence[str]) -> Roles:
    """Give each role its columns. The result is empty if a required role finds none."""
    roles: Roles = {}
    if re.fullmatch(layout.unless, "\t".join(map(column_key, header))) or not all(
        assign_role(roles, role, patterns, header) for role, patterns in layout.required.items()
    ):
        return {}
    for role, patterns in layout.optional.items():
        if role not in roles:
            assign_role(roles, role, patterns, header)
    return roles


def _is_data(sample: Sequence[Row], at: int, roles: Roles, *, guessed: bool) -> bool:
    """Whether a row of column names is a statement about things that happen to have those names."""
    line, cells = sample[at]
    kind = (roles.get("relation") or roles.get("class") or [1])[0]
    recurs = any(other[kind : kind + 1] == [cells[kind]] and other != cells for _, other in sample)
    if TYPE_PROPERTY.fullmatch(cells[kind]) and extent(cells) == 3 and kind == 1:
        return recurs or column_key(cells[2]) != "label"
    full = {n for n, row in sample[:at] if extent(row) >= extent(cells) and not is_comment(row)}
    if guessed:
        return recurs or line - 1 in full or at + 1 == len(sample)
    return line - 1 in full and (line - 2 in full or recurs)


def _under_header(
    table: str, layout: Layout, roles: Roles, sample: Sequence[Row], at: int
) -> Structure:
    line, header = sample[at]
    below = sample[at + 1][0] if at + 1 < len(sample) else line + 1
    return Structure(table, layout, roles, header, extent(header), below)


def _by_names(table: str, sample: Sequence[Row], names: Sequence[str]) -> Structure:
    """Take for the header the first row that has the most of the names that the user gave."""
    keys = set(map(column_key, names))
    scores = [(len(keys & set(map(column_key, cells))), extent(cells)) for _, cells in sample]
    return _under_header(table, Layout(), {}, sample, scores.index(max(scores)))


def _without_header(table: str, sample: Sequence[Row], *, stated: bool) -> Structure:
    """Take two columns for entity and class, and three for a triple."""
    filled = Counter(tuple(at for at, cell in enumerate(cells) if cell) for _, cells in sample)
    places = list(max(filled, key=lambda pattern: (len(pattern) > 1, filled[pattern], pattern)))
    data = [row for row in sample if len(row[1]) > places[-1] and all(row[1][at] for at in places)]
    if stated:
        rows = [row for row in sample if sum(map(bool, row[1])) > 1 and not is_comment(row[1])]
        width = max(extent(cells) for _, cells in rows or data)
        return Structure(table, Layout(), {}, (), width, (rows or data)[0][0])
    if len(places) not in (2, 3):
        raise _unknown(table, data[0])
    names = ["entity", "class"] if len(places) == 2 else ["subject", "relation", "object"]
    typing = [any(TYPE_PROPERTY.fullmatch(cells[at]) for _, cells in data) for at in places]
    if typing[1:] == [False, True]:
        names[1:] = "object", "relation"
    roles = {name: [at] for name, at in zip(names, places, strict=True)}
    return Structure(table, Layout(), roles, (), places[-1] + 1, data[0][0])


def _unknown(table: str, row: Row) -> InputError:
    line, cells = row[0], [cell[:40] for cell in row[1] if cell]
    advice = "Put tabs or commas between columns, or name the `delimiter=`"
    return NotAGraphError(
        f"{table}, line {line}: found {counted(len(cells), 'column')} of no known layout "
        f"({', '.join(cells[:12])}). "
        + (f"Say what they hold, {_ADVICE}." if len(cells) > 1 else f"{advice}.")
    )
