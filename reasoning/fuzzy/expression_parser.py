"""Class expressions in the style of OWL's Manchester syntax."""

from __future__ import annotations

import re
from functools import cache
from typing import TypeAlias

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from extensa.kg._base.errors import InputError

#: The most characters in an expression.
MAX_LENGTH = 10_000
#: The most operators inside one another.
MAX_DEPTH = 100

# A name is an <IRI>, a quoted label, or bare words up to the next keyword or bracket. Without a
# number after it, "Max" is a word like any other.
_BOUND = r"(?:min|max|exactly)\s+[0-9]{1,9}"
_KEYWORD = rf"(?:and|or|not|some|only|value|inverse|{_BOUND})(?![^\s()])"
_WORD = rf"""(?!{_KEYWORD})[^\s()<>"'][^\s()<>"]*"""
_GRAMMAR = rf"""
?union: intersection (_OR intersection)*
?intersection: unary (_AND unary)*
?unary: NAME -> class
    | _OPEN union _CLOSE
    | _NOT unary -> complement
    | role _SOME unary -> some
    | role _ONLY unary -> only
    | role BOUND unary? -> cardinality
    | role _VALUE NAME -> value
role: NAME | INVERSE NAME | INVERSE _OPEN NAME _CLOSE

_AND.2: /and(?![^\s()])/i
_OR.2: /or(?![^\s()])/i
_NOT.2: /not(?![^\s()])/i
_SOME.2: /some(?![^\s()])/i
_ONLY.2: /only(?![^\s()])/i
BOUND.2: /{_BOUND}(?![^\s()])/i
_VALUE.2: /value(?![^\s()])/i
INVERSE.2: /inverse(?![^\s()])/i
_OPEN: "("
_CLOSE: ")"
NAME: /<[^<>]+>|"(?:[^"\\]|\\.)+"|'(?:[^'\\]|\\.)+'|{_WORD}(?:\s+{_WORD})*/i
%ignore /\s+/
"""


#: A node of the grammar: its rule's name in ``data``, and its parts in ``children``.
Expression: TypeAlias = Tree[Token]


def parse(text: str) -> Expression:
    """Parse an expression. ``not`` and restrictions bind tightest, then ``and``, then ``or``.

    >>> parse("not 'film actor'")
    Tree('complement', [Tree('class', [Token('NAME', "'film actor'")])])

    :raises InputError: pointing at the place of a syntax error, or if a limit is passed.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"The expression has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "Combine its parts as fuzzy sets in Python instead."
        )
    try:
        expression = _parser().parse(text)
    except UnexpectedCharacters as error:
        problem = "This quote or angle bracket is unmatched, or encloses nothing."
        raise error_at(text, error.pos_in_stream or 0, problem) from None
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        found = "the expression ends" if ended else f"found {error.token.value[:40]!r}"
        offset = len(text.rstrip()) if ended else error.token.start_pos or 0
        problem = (
            f"Expected {_wanted(text[:offset], error.expected)}, but {found}. "
            "Put a label in quotes if it contains a bracket or a keyword."
        )
        raise error_at(text, offset, problem) from None
    level = [expression]
    for _ in range(MAX_DEPTH + 1):
        level = [part for node in level for part in node.children if isinstance(part, Tree)]
    if level:
        raise InputError(f"The expression nests more than {MAX_DEPTH} operators. Flatten it.")
    return expression


def unquoted(name: str) -> str:
    """Give the IRI, the prefixed name or the label that a ``NAME`` token spells."""
    if name[0] in "\"'":
        return re.sub(r"\\(.)", r"\1", name[1:-1])
    return name[1:-1] if name[0] == "<" else " ".join(name.split())


def error_at(text: str, offset: int, problem: str) -> InputError:
    """Make an error that shows the expression with a caret under one place."""
    start = max(offset - 50, 0)
    excerpt = re.sub(r"\s", " ", text[start : offset + 25])
    caret = " " * (offset - start) + "^"
    return InputError(
        f"In the expression, at column {offset + 1}:\n  {excerpt}\n  {caret}\n{problem}"
    )


def _wanted(before: str, terminals: set[str]) -> str:
    if "NAME" in terminals and "_AND" not in terminals:
        return "a name"
    if re.search(r"inverse\s*\([^()]*$", before, re.IGNORECASE):
        return "')'"
    if "_SOME" in terminals and "_AND" not in terminals and "inverse" in before.lower():
        return "'some', 'only', 'value', 'min', 'max' or 'exactly'"
    return "'and', 'or' or " + ("')'" if before.count("(") > before.count(")") else "the end")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="union", parser="lalr", lexer="basic")
