"""Runs a function over many items, on threads or on a Dask cluster, through the same code."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from grx.errors import GrxError
from grx.options import Options, option

T = TypeVar("T")
R = TypeVar("R")
Submit = Callable[[Any], Future[Any]]

_TASKS_A_WORKER = 4  # in flight: enough to keep it busy, few enough to bound memory


class Pool(Options):
    """Where work runs."""

    workers: int | None = option(None, "Threads to use; by default one a core.", least=1, most=1024)
    scheduler: str | None = option(None, "Address of a Dask scheduler to run on instead.")

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Stream `function(item)` in the order of `items`. For a cluster, both must pickle."""
        if self.scheduler is None and self.workers == 1:
            yield from map(function, items)
            return
        items = iter(items)
        with (self._cluster if self.scheduler else self._threads)(function) as (submit, workers):
            running = deque(map(submit, islice(items, _TASKS_A_WORKER * workers)))
            while running:
                result = running.popleft().result()
                running.extend(map(submit, islice(items, 1)))
                yield result

    @contextmanager
    def _threads(self, function: Callable[[T], R]) -> Iterator[tuple[Submit, int]]:
        workers = self.workers or _cores()
        executor = ThreadPoolExecutor(workers)
        try:
            yield (lambda item: executor.submit(function, item)), workers
        finally:
            executor.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def _cluster(self, function: Callable[[T], R]) -> Iterator[tuple[Submit, int]]:
        try:
            from distributed import Client

            client = Client(self.scheduler, timeout=10, set_as_default=False)
        except ImportError as error:
            raise GrxError("scheduler= needs Dask: install grx with the extra 'cluster'") from error
        except (OSError, ValueError) as error:
            raise GrxError(f"scheduler={self.scheduler}: {error}") from error
        with client:
            # A task, unlike scattered data, is sent once and survives the loss of a worker.
            shared = client.submit(lambda: function, pure=False)
            threads = sum(client.nthreads().values())
            yield (lambda item: client.submit(_call, shared, _Opaque(item), pure=False)), max(threads, 1)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Stream `items` in lists of up to `size`, to make tasks of work too small to be worth one each."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


class _Opaque:
    """Keeps Dask from searching an item for tasks of its own."""

    def __init__(self, item: object) -> None:
        self.item = item


def _call(function: Callable[[Any], R], wrapped: _Opaque) -> R:
    return function(wrapped.item)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
