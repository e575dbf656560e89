"""What each column of a table holds, and how the user says so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from extensa.kg._base.errors import InputError
from extensa.kg.readers.tabular.layouts import ROLES, TEXT_COLUMNS, Layout

_ASSIGNMENT = re.compile(rf",(?=\s*(?:{'|'.join(ROLES)})\s*=)")
#: The roles that say what a row is about.
KEY_ROLES = ("entity", "subject", "subclass")
#: For each role, the others of which a table needs at least one.
_NEEDED_ROLES = {
    **dict.fromkeys(("label", "alias", "description", "attribute", "link"), ("entity", "subclass")),
    "class": ("entity",),
    "class_label": ("class",),
    "superclass": ("subclass",),
    "subject": ("object",),
    "object": ("subject",),
    "relation": ("subject",),
    "ignore": KEY_ROLES,
}

#: The position of a further column, after the last, that names each row by its file and line.
ROW_NAME = -1

#: The number of a line, and its cells.
Row = tuple[int, list[str]]
Roles = dict[str, list[int]]


@dataclass(frozen=True, eq=False)
class Structure:
    """Where a table's data is, and what its columns hold.

    :param name: what messages call the table.
    :param roles: the positions of the columns that have each role.
    :param header: the names of the columns, if there are any.
    :param width: the number of cells that a row may fill.
    :param first_line: the first line that may hold data.
    :param stated: whether the user gave the roles.
    """

    name: str
    layout: Layout
    roles: Roles
    header: Sequence[str]
    width: int
    first_line: int
    stated: bool = False

    @property
    def stem(self) -> str:
        """The name of the sheet, or of the file without its extensions."""
        name = PurePath(self.name).name
        return name.partition("#")[2] or name.partition(".")[0] or name

    @property
    def is_guessed(self) -> bool:
        """Whether nothing but the number of its columns says what it holds."""
        return not (self.header or self.stated)

    def columns(self, *roles: str) -> list[int]:
        """Give the positions of the columns that have any of some roles."""
        return [at for role in roles for at in self.roles.get(role, ())]

    def title(self, at: int) -> str:
        """Give a column's name, or one made of its number."""
        return self.header[at] if self.header else f"column {at + 1}"

    def find(self, name: str) -> int | None:
        """Give the position of the column with a name or, counting from 1, a number."""
        if name in self.header:
            return self.header.index(name)
        if name.isdecimal() and 0 < int(name) <= self.width:
            return int(name) - 1
        keys = list(map(column_key, self.header))
        return keys.index(column_key(name)) if column_key(name) in keys else None

    def position(self, name: str) -> int:
        """Give the position of a column that the user named.

        :raises InputError: if there is none.
        """
        if (position := self.find(name)) is None:
            raise InputError(
                f"{self.name} has no column '{name}'. It has: "
                f"{', '.join(self.header[:30]) or f'1 to {self.width}'}. If the option is meant "
                "for another table, start it with that file's name and a colon."
            )
        return position


def is_comment(cells: Sequence[str]) -> bool:
    """Whether a row that is no data is a comment, a code fence or Excel's ``sep=`` line."""
    return "".join(cells).lstrip().startswith(("#", "!", "```", "sep="))


def extent(cells: Sequence[str]) -> int:
    """Count the cells up to the last one that holds anything."""
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)


def assign_role(roles: Roles, role: str, patterns: str, header: Sequence[str]) -> bool:
    """Give a role columns that no other has. A subclass may be the entity or the class too."""
    sharing = {"subclass": ("entity", "class"), "entity": ("subclass",)}.get(role, ())
    taken = {at for other, places in roles.items() if other not in sharing for at in places}
    filled = [at for at, cell in enumerate(header) if cell]
    keys = {at: column_key(header[at]) for at in filled if at not in taken}
    names = {at: (header[at], key, "1=" * (at == filled[0]) + key) for at, key in keys.items()}
    compiled = map(re.compile, patterns.split())
    found = [at for pattern in compiled for at in names if any(map(pattern.fullmatch, names[at]))]
    if found:
        roles[role.rstrip("+")] = list(dict.fromkeys(found)) if role[-1] == "+" else found[:1]
    return bool(found)


def parse_roles(text: str) -> list[tuple[str, str]]:
    """Split ``entity=id,class=type`` or ``entity,,class`` into roles and their columns."""
    if "=" in text:
        parts = [part.partition("=") for part in _ASSIGNMENT.split(text)]
        pairs = [(role.strip(), name.strip()) for role, _, name in parts]
    else:
        pairs = [(role.strip() or "ignore", str(n)) for n, role in enumerate(text.split(","), 1)]
    for role, _ in pairs:
        if role not in ROLES:
            raise InputError(f"A column cannot hold '{role}'. Choose from {', '.join(ROLES)}.")
    return pairs


def with_stated_roles(table: Structure, stated: Sequence[tuple[str, str]]) -> Structure:
    """Give columns the roles that the user states. A known layout keeps those that are left.

    With a column of classes and none of entities, each row is an entity.

    :raises InputError: if a column is not there, or a role lacks one that it depends on.
    """
    roles: Roles = {}
    for role, name in stated:
        if name != "*":
            roles.setdefault(role, []).append(table.position(name))
    taken = {at for places in roles.values() for at in places}
    if roles.keys().isdisjoint(KEY_ROLES):
        left = {role: [at for at in ats if at not in taken] for role, ats in table.roles.items()}
        roles = {role: places for role, places in left.items() if places} | roles
    if "class" in roles and roles.keys().isdisjoint(KEY_ROLES):
        roles["entity"] = [ROW_NAME]
    if "entity" in roles or "subclass" in roles:
        for role, patterns in TEXT_COLUMNS.items():
            if role.rstrip("+") not in roles:
                assign_role(roles, role, patterns, table.header)
    if ("ignore", "*") in stated or table.layout.optional.get("ignore+") == ".*":
        roles["ignore"] = list(range(table.width))
    for role, needed in _NEEDED_ROLES.items():
        if role in roles and roles.keys().isdisjoint(needed):
            raise InputError(f"{table.name}: say which column holds the {needed[0]}, too.")
    return replace(table, roles=roles, stated=True)


def column_key(name: str) -> str:
    """Give a column's name in lower case, without spaces and punctuation between words."""
    return re.sub(r"[\s_#?.-]", "", name[:100].casefold())
