"""The HTTP side of the server: it checks and reads each request, and hands it to a worker."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any
from urllib.parse import parse_qs

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from extensa.server.limits import CHUNK, LIMITED, MAX_BODY, Limits
from extensa.server.pool import Pool

_JSON = "application/json"
_FORM = "application/x-www-form-urlencoded"
_QUERY = "application/sparql-query"
_UPDATE = "application/sparql-update"
_MAX_FIELDS = 1000
_MAX_NESTING = 16
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Vary": "Accept",
    "X-Content-Type-Options": "nosniff",
}


def build_app(queries: Pool, others: Pool, origins: Sequence[str], limits: Limits) -> Starlette:
    """Build the application.

    :param queries: the workers for the tasks that run a query.
    :param others: those for the rest.
    :param origins: those of other web pages that may read from it.
    """

    async def answer(request: Request) -> Response:
        _check_origin(request, origins)
        path = request.scope["path"]
        parameters = await (_query if path == "/sparql" else _parameters)(request)
        if "changes" in parameters and _is_foreign(request):
            raise HTTPException(403, "Only the report's own page may change decisions.")
        pool = queries if path in LIMITED else others
        reply = await pool.answer(path, parameters, request.is_disconnected)
        return _Reply(*reply, patience=limits.seconds)

    return Starlette(
        routes=[
            Route("/", answer),
            Route("/sparql", answer, methods=["GET", "POST"]),
            Route("/api/{name}", answer, methods=["GET", "POST"]),
        ],
        middleware=[
            # A page that points its own name at 127.0.0.1 still sends that name.
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(CORSMiddleware, origins, allow_methods=["GET", "POST"], allow_headers=["*"]),
        ],
        exception_handlers={
            HTTPException: _refuse,
            ClientDisconnect: lambda *_: Response(None, 400),
        },
    )


class _Reply(Response):
    """Sends a body in pieces, and drops a client that reads nothing for ``patience`` seconds."""

    def __init__(self, media_type: str, body: IO[bytes], *, patience: float) -> None:
        super().__init__(None, 200, _HEADERS | {"Content-Length": str(body.tell())}, media_type)
        self._body, self._patience = body, patience
        body.seek(0)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._body as body, suppress(TimeoutError):
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            more = True
            while more:
                more = len(chunk := body.read(CHUNK)) == CHUNK
                async with asyncio.timeout(self._patience):
                    await send({"type": "http.response.body", "body": chunk, "more_body": more})


def _refuse(request: Request, error: Any) -> Response:
    """Word an ``HTTPException`` in JSON on the routes under ``/api/``, and elsewhere as text."""
    status, headers = error.status_code, _HEADERS | (error.headers or {})
    if request.scope["path"].startswith("/api/"):
        return Response(json.dumps({"error": error.detail}), status, headers, _JSON)
    return Response(f"{error.detail}\n".encode(errors="replace"), status, headers, "text/plain")


def _check_origin(request: Request, origins: Sequence[str]) -> None:
    """Refuse what other web pages send. CORS alone would hide the answer, but run the query."""
    headers = request.headers
    if "origin" in headers:
        allowed = not _is_foreign(request) or headers["origin"] in origins
    else:
        opens_report = request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        allowed = opens_report or headers.get("sec-fetch-site") not in ("cross-site", "same-site")
    if not allowed:
        refusal = "Other web pages may not use this server, unless --allow-origin names them."
        raise HTTPException(403, refusal)


def _is_foreign(request: Request) -> bool:
    """Tell whether a request names an origin other than that of the server's own page."""
    return request.headers.get("origin") not in (None, f"http://{request.headers['host']}")


async def _query(request: Request) -> dict[str, Any]:
    """Read a query in any of the SPARQL Protocol's three shapes, or a request for no query."""
    accept = ",".join(request.headers.getlist("accept"))
    if request.method != "POST" and not request.scope["query_string"]:
        return {"accept": accept, "endpoint": str(request.url)}
    fields, media_type = _fields(request.scope["query_string"]), _media_type(request)
    if request.method == "POST":
        body = await _body(request)
        if media_type == _FORM:
            for name, values in _fields(body).items():
                fields.setdefault(name, []).extend(values)
        elif media_type == _QUERY:
            fields.setdefault("query", []).append(_text(body))
        elif media_type != _UPDATE:
            raise HTTPException(415, f"Post a query as {_QUERY} or as {_FORM}.")
    if "update" in fields or media_type == _UPDATE:
        raise HTTPException(403, "This endpoint is read-only.")
    if len(fields.get("query", [])) != 1:
        raise HTTPException(400, "Send exactly one SPARQL query, as the parameter 'query'.")
    return {
        "accept": accept,
        "query": fields["query"][0],
        "default": fields.get("default-graph-uri", []),
        "named": fields.get("named-graph-uri", []),
    }


async def _parameters(request: Request) -> dict[str, Any]:
    """Read the parameters of a JSON route, from the address or from a posted object."""
    if request.method != "POST":
        fields = _fields(request.scope["query_string"])
        return {name: values if name == "types" else values[-1] for name, values in fields.items()}
    if _media_type(request) != _JSON:
        raise HTTPException(415, f"Post {_JSON}.")
    try:
        parameters = json.loads(_text(await _body(request)))
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not valid JSON: {error}.") from None
    if not isinstance(parameters, dict) or _is_deep(parameters):
        raise HTTPException(400, "The body must be a JSON object, and not deeply nested.")
    return parameters


def _is_deep(value: object, room: int = _MAX_NESTING) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(not room or _is_deep(item, room - 1) for item in items)


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if max(len(body), int(request.headers.get("content-length", 0))) > MAX_BODY:
            raise HTTPException(
                413, f"The request is larger than the limit of {MAX_BODY >> 20} MB."
            )
    return bytes(body)


def _text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HTTPException(400, "The request is not in UTF-8.") from None


def _fields(data: bytes) -> dict[str, list[str]]:
    try:
        return parse_qs(_text(data), errors="strict", max_num_fields=_MAX_FIELDS)
    except ValueError as error:
        raise HTTPException(400, f"The parameters can't be read: {error}.") from None
