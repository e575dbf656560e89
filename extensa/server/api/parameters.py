"""The parameters of a request, checked as they are read, and the warnings about them."""

import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from extensa.kg._base.errors import InputError, InputWarning

#: What a route answers.
Data: TypeAlias = dict[str, Any]

#: The most characters in a name or a description.
MAX_TEXT = 100_000


@dataclass(frozen=True)
class Parameters:
    """Values from the address or from a posted object. Each method raises ``InputError``."""

    given: Mapping[str, Any]

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def text(self, name: str, default: str | None = None) -> str:
        """Give a text, which is required unless it has a default."""
        if name not in self and default is None:
            raise InputError(f"The parameter '{name}' is missing.")
        return _checked(name, self.given.get(name, default))

    def items(self, name: str) -> list[Any]:
        """Give any number of values."""
        values = self.given.get(name, [])
        return values if isinstance(values, list) else [values]

    def texts(self, name: str) -> list[str]:
        """Give any number of texts."""
        return [_checked(name, value) for value in self.items(name)]

    def choice(self, name: str, options: Collection[str]) -> str:
        """Give one of some texts. The parameter may be left out if the empty text is among them."""
        if (value := self.text(name, "")) not in options:
            listed = ", ".join(filter(None, options))
            raise InputError(f"The parameter '{name}' takes one of: {listed}.")
        return value

    def top(self, least: int = 1) -> int:
        """Give how many rows are wanted."""
        top = str(self.given.get("top", 10))
        if not (top.isdecimal() and len(top) < 10 and int(top) >= least):
            raise InputError(f"The parameter 'top' takes a whole number from {least}.")
        return int(top)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Yield a list that holds, after the block, the messages of its warnings about input."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        yield messages
    messages += [str(each.message) for each in caught or () if each.category is InputWarning]


def _checked(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise InputError(f"The parameter '{name}' takes text of up to {MAX_TEXT:,} characters.")
    return value
