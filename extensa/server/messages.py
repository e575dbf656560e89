"""What the server and its workers say to each other: lines of JSON, and bodies of bytes."""

from __future__ import annotations

import json
from typing import Any, NamedTuple, Self

TEXT = "text/plain; charset=utf-8"
JSON = "application/json"
#: A worker's task is to answer a query...
SPARQL = "sparql"
#: ...or one of the routes under ``/api/``.
ROUTES = ("info", "search", "entity", "complete", "explain")


class Reply(NamedTuple):
    """An HTTP response. It exists only once it is whole."""

    status: int
    media_type: str
    body: bytes

    @classmethod
    def of_data(cls, data: object, status: int = 200) -> Self:
        """Reply in JSON."""
        return cls(status, JSON, json.dumps(data).encode())

    @classmethod
    def of_error(cls, task: str, status: int, message: str) -> Self:
        """Refuse in plain text, as SPARQL clients expect, or in JSON on the other routes."""
        if task == SPARQL:
            return cls(status, TEXT, f"{message}\n".encode(errors="replace"))
        return cls.of_data({"error": message}, status)


def line(**fields: Any) -> bytes:
    """Write one message."""
    return json.dumps(fields).encode() + b"\n"
