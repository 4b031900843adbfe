"""Runs a function over many items on threads, forked processes or a Dask cluster, through the same code."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any, Generic, TypeAlias, TypeVar

from grx.errors import GrxError
from grx.options import Options, option

T = TypeVar("T")
R = TypeVar("R")
Work: TypeAlias = Callable[[list[Any]], Any]
Submit: TypeAlias = Callable[[list[Any]], Callable[[], Any]]  # gives the function that waits for the result

_TASKS_A_WORKER = 4  # in flight: enough to keep it busy, few enough to bound memory
_TASK_SECONDS = 0.03  # long beside the cost of sending a task, and short beside a job
_TASK_ITEMS = 256
_WARM_UP_SECONDS = 0.03
_FORK_SECONDS = 0.2  # less work is not worth a fork
_FEW_A_WORKER = 3  # so few long items all start at once, or cores would idle while the last is done
_MANY_A_WORKER = 8  # with so many, the first runs alone: two would both do the first call's work
_ATTEMPTS = 5  # at forking, after which the rest is left to threads


class Pool(Options):
    """Where work runs."""

    workers: int | None = option(None, "Cores to use; by default all.", least=1, most=1024)
    scheduler: str | None = option(None, "Address of a Dask scheduler to run on instead.")

    def map(self, function: Callable[[T], R], items: Iterable[T], *, long: bool = False) -> Iterator[R]:
        """Stream `function(item)` in the order of `items`. For a cluster, both must pickle.

        `function` may run in another process, and again if that is lost, so only its result counts.
        A job begins on threads, and forks once it proves long, or at once if it is known to be `long`.
        """
        workers = self.workers or _cores()
        if self.scheduler:
            return _on_cluster(_Job(function, items), self.scheduler)
        if workers == 1:
            return map(function, items)
        if not isinstance(items, Sequence):
            return _on_cores(_Job(function, items), workers, long)
        if long and _cores() <= workers < len(items) <= _FEW_A_WORKER * workers:
            workers = len(items)
        indexes = range(len(items))  # a fork has the items already
        return _on_cores(_Job(lambda index: function(items[index]), indexes), workers, long)


class _Job(Generic[T, R]):
    """The items that are still to do, cut into tasks by the time that the last task took."""

    def __init__(self, function: Callable[[T], R], items: Iterable[T]) -> None:
        self.work, self.items, self.size = partial(_timed, function), iter(items), 1
        self.pace = 1.0  # seconds an item

    def has(self, count: int) -> bool:
        ahead = list(islice(self.items, count))
        self.items = chain(ahead, self.items)
        return len(ahead) == count

    def lasts(self, seconds: float) -> bool:
        return self.has(min(math.ceil(seconds / self.pace), _TASKS_A_WORKER * _TASK_ITEMS))

    def tasks(self, count: int) -> Iterator[list[T]]:
        return islice(batched(self.items, self.size), count)

    def results(self, done: tuple[list[R], float]) -> list[R]:
        results, seconds = done
        self.pace = seconds / len(results) + 1e-9
        self.size = max(min(int(_TASK_SECONDS / self.pace), 4 * len(results), _TASK_ITEMS), 1)
        return results

    def stream(self, submit: Submit, workers: int) -> Iterator[R]:
        """All results. After an error, the unfinished items are still to do."""
        running = deque((task, submit(task)) for task in self.tasks(_TASKS_A_WORKER * workers))
        try:
            while running:
                results = self.results(running[0][1]())
                running.popleft()
                running.extend((task, submit(task)) for task in self.tasks(1))
                yield from results
        finally:
            self.items = chain(*(task for task, _ in running), self.items)

    def warm_up(self, workers: int) -> Iterator[R]:
        """The first results, in rounds that leave no thread behind. They load what the forks will inherit."""
        spent, count = 0.0, 1 if self.has(_MANY_A_WORKER * workers) else workers
        while spent < _WARM_UP_SECONDS and (tasks := list(self.tasks(count))):
            with _threads(self.work, workers) as submit:
                done = [wait() for wait in list(map(submit, tasks))]
            spent, count = spent + max(seconds for _, seconds in done), workers
            for one in done:
                yield from self.results(one)


def _on_cores(job: _Job[Any, Any], workers: int, long: bool) -> Iterator[Any]:
    from grx import forks

    for attempt in range(_ATTEMPTS):
        if not (forks.possible() and job.has(2)):
            break
        if attempt or not long:
            yield from job.warm_up(workers)
            if not job.lasts(_FORK_SECONDS):
                break
        with suppress(forks.Lost), forks.Forks(job.work, workers) as forked:
            yield from job.stream(forked.submit, workers)
    with _threads(job.work, workers) as submit:  # even one item, so that Ctrl-C need not wait for a kernel
        yield from job.stream(submit, workers)


@contextmanager
def _threads(work: Work, workers: int) -> Iterator[Submit]:
    executor = ThreadPoolExecutor(workers)
    try:
        yield lambda task: executor.submit(work, task).result
    except BaseException:
        executor.shutdown(wait=False, cancel_futures=True)
        raise
    executor.shutdown()


def _on_cluster(job: _Job[Any, R], address: str) -> Iterator[R]:
    try:
        from distributed import Client

        client = Client(address, timeout=10, set_as_default=False)
    except ImportError as error:
        raise GrxError("scheduler= needs Dask: install grx with the extra 'cluster'") from error
    except (OSError, ValueError) as error:
        raise GrxError(f"scheduler={address}: {error}") from error
    with client:
        # A task, unlike scattered data, is sent once and survives the loss of a worker.
        work = client.submit(_Opaque(job.work).open, pure=False)
        yield from job.stream(
            lambda task: client.submit(_call, work, _Opaque(task), pure=False).result,
            max(sum(client.nthreads().values()), 1),
        )


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Stream `items` in lists of up to `size`."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


class _Opaque:
    """Keeps Dask from searching a value for tasks of its own."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> Any:
        return self.value


def _call(work: Work, task: _Opaque) -> Any:
    return work(task.open())


def _timed(function: Callable[[T], R], task: list[T]) -> tuple[list[R], float]:
    began = time.perf_counter()
    return [function(item) for item in task], time.perf_counter() - began


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
