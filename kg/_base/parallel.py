"""Running one function over the shards of a job, on every core."""

import ctypes
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np

from extensa.kg._base.arrays import Ints

Shared = TypeVar("Shared")
Shard = TypeVar("Shard")
Result = TypeVar("Result")

#: Told the name of a stage, the steps done and the steps in all.
Progress: TypeAlias = Callable[[str, int, int], None]


def split(length: int, size: int) -> list[slice]:
    """Cut a range into shards of at most ``size``.

    >>> split(5, 3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def positions_by_group(groups: Ints) -> dict[int, Ints]:
    """Cut a range into one shard for each group, in ascending order.

    >>> positions_by_group(np.array([7, 4, 7]))
    {4: array([1]), 7: array([0, 2])}
    """
    order = np.argsort(groups, kind="stable")
    distinct, starts = np.unique(groups[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))


def cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Executor:
    """Runs sharded stages on this machine's cores, and reports their progress.

    Threads suffice, since numpy and scipy release the interpreter lock. Shards never depend on
    the number of workers, so neither do results.
    """

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress

    def report(self, stage: str, done: int, total: int) -> None:
        """Report the progress of a stage."""
        if self._progress:
            self._progress(stage, done, total)

    def local(self) -> "Executor":
        """Give a runner that reports to the same place, and stays on this machine."""
        return Executor(self._progress)

    def map(
        self,
        stage: str,
        function: Callable[[Shared, Shard], Result],
        shared: Shared,
        shards: Sequence[Shard],
    ) -> Iterator[Result]:
        """Yield ``function(shared, shard)`` for each shard, in order.

        The function must be defined at the top of a module and change nothing, because a cluster
        sends it to other machines and may run it twice.
        """
        self.report(stage, 0, len(shards))
        for done, result in enumerate(self._results(function, shared, shards), start=1):
            self.report(stage, done, len(shards))
            yield result

    def _results(
        self, function: Callable[[Shared, Shard], Result], shared: Shared, shards: Sequence[Shard]
    ) -> Iterator[Result]:
        if len(shards) == 1:
            yield function(shared, shards[0])
            return
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):
            yield from in_threads(partial(function, shared), shards, cores())


def in_threads(
    function: Callable[[Shard], Result], shards: Iterable[Shard], workers: int
) -> Iterator[Result]:
    """Map a function over shards in order, taking each only shortly before a thread is free."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for shard in shards:
            pending.append(pool.submit(function, shard))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    _return_free_memory()


@contextmanager
def in_background(job: Callable[[], object]) -> Iterator[None]:
    """Run a job in a thread of its own, and wait for it at the end of the context."""
    from threadpoolctl import threadpool_limits

    # The limit is the whole process's. It must not change under the job, whose rounding would.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(job)
        yield
        outcome.result()
    _return_free_memory()


def _return_free_memory() -> None:
    """Have glibc give back what threads freed, which it keeps in heaps that others don't use."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
