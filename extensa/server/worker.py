"""A process that holds a result open and answers the server's requests, one at a time.

A request is a line of JSON on stdin, with the path and the parameters. The reply on stdout is a
line of JSON with the ``status``, the ``media_type`` and the ``size``, and then that many bytes.
Before it come lines that say whether the time and memory from then on are ``metered``.
"""

import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, TypeAlias

from starlette.exceptions import HTTPException

from extensa.kg._base.atomic import current_folder
from extensa.kg._base.errors import InputError, MissingExtraError
from extensa.kg.sparql.engine import Phase
from extensa.knowledge_base import load
from extensa.report import Scope, render_report
from extensa.server.api.entities import EntityRoutes
from extensa.server.api.parameters import Data, Parameters
from extensa.server.api.queries import QueryRoutes
from extensa.server.api.review import ReviewRoutes
from extensa.server.api.search import SearchIndex
from extensa.server.limits import LIMITED
from extensa.sparql.session import SparqlSession
from extensa.storage.layout import MANIFEST

#: A media type and a body.
_Content: TypeAlias = tuple[str, bytes | memoryview]


class _Routes:
    """The answers from one result.

    :param cache: the folder for its SPARQL store.
    :param decisions: the file in which the page saves decisions.
    :param unmetered: gives a context for work that is done once, and counts against no request.
    """

    def __init__(self, folder: Path, cache: Path, decisions: Path, unmetered: Phase) -> None:
        self._kb, self._decisions = load(folder), decisions
        session = SparqlSession(
            self._kb.result, cache=cache, indexing=unmetered, warming=unmetered, quick_start=False
        )
        self._queries = QueryRoutes(self._kb.result, session)

    def answer(self, path: str, parameters: Mapping[str, Any]) -> _Content:
        if path == "/":
            return "text/html", self._page
        if path == "/sparql":
            return self._queries.sparql(parameters)
        # A worker that only runs queries never builds the other routes.
        route = self._queries.preview if path == "/api/preview" else self._api.get(path)
        if route is None:
            raise HTTPException(404)
        return _as_json(route(Parameters(parameters)))

    @cached_property
    def _api(self) -> dict[str, Callable[[Parameters], Data]]:
        kb, graph = self._kb, self._kb.graph
        index = SearchIndex(graph, graph.entities, graph.entity_labels, graph.facts.aliases)
        entities, review = EntityRoutes(kb, index), ReviewRoutes(kb.result, index, self._decisions)
        routes = [self._queries.info]
        routes += [entities.search, entities.entity, entities.complete, entities.explain]
        routes += [review.types, review.reasons, review.members, review.listing]
        routes += [review.decisions, review.patch]
        return {f"/api/{route.__name__}": route for route in routes}

    @cached_property
    def _page(self) -> bytes:
        place = sha256(os.fsencode(self._decisions)).hexdigest()
        return render_report(self._kb.result, Scope(place=place)).encode()


class Worker:
    """Answers from a result folder, which it opens afresh whenever ``enrich`` has replaced it."""

    def __init__(self, replies: IO[bytes], folder: Path, cache: Path, decisions: Path) -> None:
        self._replies, self._folder = replies, folder
        self._open = partial(_Routes, folder, cache, decisions, self._unmetered)
        self._opened: tuple[int, int] | None = None

    def answer(self, path: str, parameters: Mapping[str, Any]) -> None:
        """Send the reply to one request. That of an error is its message, in JSON."""
        try:
            status, content = 200, self._answer_from_one_result(path, parameters)
        except HTTPException as error:
            status, content = error.status_code, _as_json(error.detail)
        except (InputError, MissingExtraError, OSError) as error:
            status, content = 400 if isinstance(error, InputError) else 500, _as_json(str(error))
        except Exception as error:
            traceback.print_exc()
            status, content = 500, _as_json(f"Internal error ({type(error).__name__}).")
        media_type, body = content
        self._send(body, status=status, media_type=media_type, size=len(body))

    def _answer_from_one_result(self, path: str, parameters: Mapping[str, Any]) -> _Content:
        """Parts are read at their first use, so start again if the folder changed on the way."""
        while True:
            stamp = self._stamp()
            try:
                if stamp != self._opened:
                    self._send(metered=False)
                    self._routes, self._opened = self._open(), stamp
                self._send(metered=path in LIMITED)
                return self._routes.answer(path, parameters)
            except Exception:
                if self._stamp() == stamp:
                    raise

    def _stamp(self) -> tuple[int, int]:
        status = (current_folder(self._folder) / MANIFEST).stat()
        return status.st_ino, status.st_mtime_ns

    @contextmanager
    def _unmetered(self) -> Iterator[None]:
        """Tell the server that the time and memory of a block don't count against the request."""
        self._send(metered=False)
        try:
            yield
        finally:
            self._send(metered=True)

    def _send(self, body: bytes | memoryview = b"", **fields: Any) -> None:
        self._replies.writelines([json.dumps(fields).encode(), b"\n", body])
        self._replies.flush()


def _as_json(data: object) -> _Content:
    return "application/json", json.dumps(data).encode()


def main(*paths: str) -> None:
    """Serve the requests on stdin, and end as soon as it closes, even in mid query."""
    worker = Worker(os.fdopen(os.dup(sys.stdout.fileno()), "wb"), *map(Path, paths))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A stray print must not pass for a reply.
    requests: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for request in sys.stdin.buffer:
            requests.put(request)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        worker.answer(*json.loads(requests.get()))


if __name__ == "__main__":
    main(*sys.argv[1:])
