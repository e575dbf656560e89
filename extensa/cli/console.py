"""What commands print: rows on stdout, and messages and progress on stderr."""

from __future__ import annotations

import re
import shlex
import sys
from typing import TYPE_CHECKING, Any

from extensa.kg._base.escaping import terminal_cell

if TYPE_CHECKING:
    from extensa.kg._base.table import Table

_KEYWORD = re.compile(r'`([a-z_]+)=(?:True|"([^`]*)"|([\d.]*))`')


def as_flags(message: str) -> str:
    """Show each option that a message names, as a Python keyword in backticks, as its flag.

    >>> as_flags('Use `skip_bad_lines=True`, `where="a != b"`, `top=3` or `graph=`.')
    "Use --skip-bad-lines, --where 'a != b', --top 3 or --graph."
    """

    def flag(keyword: re.Match[str]) -> str:
        values = filter(None, keyword.groups()[1:])
        return shlex.join(["--" + keyword[1].replace("_", "-"), *values])

    return _KEYWORD.sub(flag, message)


def say(message: str) -> None:
    """Tell the user something, on stderr."""
    sys.stderr.write("".join(terminal_cell(line) + "\n" for line in as_flags(message).split("\n")))


def print_table(table: Table[Any], format: str = "table", *, if_empty: str = "") -> None:
    """Print rows on stdout.

    :param if_empty: what to tell the user if there are none.
    """
    table.write(sys.stdout, format)
    sys.stdout.flush()
    if if_empty and not table:
        say(if_empty)
