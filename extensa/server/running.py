"""Starting and stopping the server."""

import os
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from extensa.kg._base.errors import InputError
from extensa.server.app import build_app
from extensa.server.limits import MAX_HEAD, Limits
from extensa.server.pool import Pool
from extensa.storage.layout import CACHE, DECISIONS, STORE
from extensa.storage.load import load_result

HOST = "127.0.0.1"
#: With -P, no module comes from the current folder.
_WORKER = (sys.executable, "-P", "-m", "extensa.server.worker")


class _Server(uvicorn.Server):
    def __init__(self, command: list[str], limits: Limits, origins: Sequence[str]) -> None:
        # All but queries go to one worker, which is never killed and so warms the model up once.
        self._pools = Pool(command, limits), Pool(command, replace(limits, workers=1))
        super().__init__(
            uvicorn.Config(
                build_app(*self._pools, origins, limits),
                http="h11",
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                timeout_graceful_shutdown=2,
                h11_max_incomplete_event_size=MAX_HEAD,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for pool in self._pools:
            await pool.close()
        await super().shutdown(sockets)


@contextmanager
def running(
    folder: str | os.PathLike[str],
    *,
    port: int = 0,
    limits: Limits | None = None,
    origins: Sequence[str] = (),
    decisions: str | os.PathLike[str] | None = None,
) -> Iterator[str]:
    """Serve a result on 127.0.0.1 for the length of a block, and yield the server's address.

    :param port: 0 takes any free one.
    :param origins: those of other web pages that may use the server, such as
        ``http://localhost:3000``.
    :param decisions: the file in which the page saves decisions, if not ``decisions.json`` in the
        folder.
    :raises InputError: if the folder is not a sound result, or the port is taken.
    """
    load_result(Path(folder))
    folder = Path(folder).absolute()
    decisions = Path(decisions or folder / DECISIONS).absolute()
    if decisions.suffix.lower() != ".json" or decisions.parent == folder / STORE:
        raise InputError(f"Decisions can't be saved in {decisions}. Name a .json file of your own.")
    with _listen(port) as listener, _cache(folder) as cache:
        origins = [origin.rstrip("/") for origin in origins]
        server = _Server(
            [*_WORKER, *map(str, (folder, cache, decisions))], limits or Limits(), origins
        )
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        url = f"http://{HOST}:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        fault = os.strerror(error.errno or 0)
        raise InputError(f"Port {port} can't be used: {fault}. Choose another --port.") from None
    # Connections inherit this. Without it, each small reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _cache(folder: Path) -> Iterator[Path]:
    """Give the result's own cache or, if that is read-only, a temporary one for all workers."""
    cache = folder / CACHE
    if os.access(cache if cache.exists() else folder, os.W_OK):
        yield cache
    else:
        with TemporaryDirectory(prefix="extensa-") as temporary:
            yield Path(temporary)
