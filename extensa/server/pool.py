"""Worker processes, which can be killed, as a query inside Oxigraph can't be stopped.

Pebble's pool would do the killing, but it can't stop a task's clock while a store is built, and
does not tell whose memory a process holds.
"""

import asyncio
import json
import math
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import psutil
from starlette.exceptions import HTTPException

from extensa.server.limits import CHUNK, Limits

_POLL_SECONDS = 0.02
_GONE = "The client has gone."
_DIED = "The process that ran the request died. Try a simpler query."
_STOPPED = "Stopped at the {} limit of {}. Narrow the query, or serve with a higher --{}."


class _Worker:
    """A process that answers one request at a time, and what the current one has used."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self._started = math.inf
        self._resident_at_start = 0
        #: What its past requests took and it has not given back.
        self.megabytes_kept = 0.0

    async def ask(self, path: str, parameters: Mapping[str, Any]) -> tuple[int, str, IO[bytes]]:
        """Give the status, the media type and the body. :mod:`.worker` describes the messages."""
        requests: Any = self.process.stdin
        replies: Any = self.process.stdout
        requests.write(json.dumps([path, parameters]).encode() + b"\n")
        try:
            while "metered" in (message := json.loads(await replies.readuntil())):
                self._meter(message["metered"])
        finally:
            self._meter(False)
        # A long reply waits on disk for its client, however slowly that reads.
        body = SpooledTemporaryFile(CHUNK)  # noqa: SIM115
        while left := message["size"] - body.tell():
            body.write(await replies.readexactly(min(left, CHUNK)))
        return message["status"], message["media_type"], body

    def _meter(self, metered: bool) -> None:
        self.megabytes_kept += self.megabytes()
        self._started = time.monotonic() if metered else math.inf
        self._resident_at_start = self._resident() if metered else 0

    def seconds(self) -> float:
        return max(0, time.monotonic() - self._started)

    def megabytes(self) -> float:
        return (self._resident() - self._resident_at_start) / 2**20 if self.seconds() else 0

    def _resident(self) -> int:
        try:
            return psutil.Process(self.process.pid).memory_info().rss
        except psutil.Error:
            return 0

    async def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()
        await asyncio.sleep(0)  # A cancelled read lets go of the pipe.
        await self.process.communicate()


class Pool:
    """Runs each request in a worker, and kills the worker of one that passes a limit.

    :param command: what starts a worker.
    """

    def __init__(self, command: Sequence[str], limits: Limits) -> None:
        self._command, self._limits = command, limits
        self._turns = asyncio.Semaphore(limits.workers)
        self._idle: list[_Worker] = []
        #: The megabytes that each running request has taken.
        self._busy: dict[_Worker, float] = {}
        self._closed = False

    async def answer(
        self, path: str, parameters: Mapping[str, Any], abandoned: Callable[[], Awaitable[bool]]
    ) -> tuple[str, IO[bytes]]:
        """Give the media type of the reply to a request, and a file that ends with its whole body.

        :param abandoned: says whether the client has gone.
        :raises HTTPException: if the worker refused the request, or had to be stopped.
        """
        async with self._turns:
            if await abandoned():
                raise HTTPException(400, _GONE)
            worker = await self._take()
            self._busy[worker] = 0
            asking = asyncio.create_task(worker.ask(path, parameters))
            try:
                await self._watch(worker, asking, abandoned)
                # A process seldom gives memory back, so what idle ones hold is limited too.
                kept = sum(each.megabytes_kept for each in [worker, *self._idle])
                if kept < self._limits.megabytes:
                    self._idle.append(worker)
            finally:
                del self._busy[worker]
                if worker not in self._idle:
                    asking.cancel()
                    await worker.kill()
        status, media_type, body = asking.result()
        if status != 200:
            with body:
                body.seek(0)
                raise HTTPException(status, json.load(body))
        return media_type, body

    async def close(self) -> None:
        """End every worker. Running requests get an error."""
        self._closed = True
        while self._idle:
            await self._idle.pop().kill()

    async def _take(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).process.returncode is None:
                return worker
        pipe, start = asyncio.subprocess.PIPE, asyncio.create_subprocess_exec
        # In a session of its own, it does not get the terminal's Ctrl-C.
        return _Worker(await start(*self._command, stdin=pipe, stdout=pipe, start_new_session=True))

    async def _watch(
        self, worker: _Worker, asking: asyncio.Task[Any], abandoned: Callable[[], Awaitable[bool]]
    ) -> None:
        """Wait for the reply, or raise the reason to stop waiting."""
        limits, busy = self._limits, self._busy
        while True:
            await asyncio.wait([asking], timeout=_POLL_SECONDS)
            if asking.done() and asking.exception():
                raise HTTPException(500, _DIED)
            if self._closed:
                raise HTTPException(503, "The server is shutting down.")
            if asking.done():
                return
            if worker.seconds() > limits.seconds:
                seconds = f"{limits.seconds:g} s"
                raise HTTPException(504, _STOPPED.format("time", seconds, "timeout"))
            busy[worker] = worker.megabytes()
            if sum(busy.values()) > limits.megabytes and busy[worker] == max(busy.values()):
                size = f"{limits.megabytes:,} MB"
                raise HTTPException(507, _STOPPED.format("memory", size, "memory"))
            # Unmetered work, such as building a store, is finished for the next client.
            if worker.seconds() and await abandoned():
                raise HTTPException(400, _GONE)
