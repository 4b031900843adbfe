"""Runs a function over many items on threads, processes or a Dask cluster, through the same code."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from grx.options import Options, option
from grx.remote import Pending, Submit, Unsendable, Work, on_cluster, on_processes, processes_allowed

T = TypeVar("T")
R = TypeVar("R")

_TASKS_A_WORKER = 4  # in flight: enough to keep it busy, few enough to bound memory
_TASK_SECONDS = 0.03  # long beside the cost of sending a task, and short beside a job
_TASK_ITEMS = 256
_LOOK_AHEAD = 4096  # items; a stream with more counts as long
_WATCH_SECONDS = 0.2  # over which the use of the cores is measured
_START_SECONDS = 0.7  # about what a process takes to import numba and load the kernels
_FEW_CORES = 4  # with more, the caller is busy enough sending tasks and taking in results
_IDLE = 0.15  # about this share of the time is lost with processes too, in sending tasks and results


class Pool(Options):
    """Where work runs: on `workers` cores, by default all, or on the Dask `scheduler` at an address.

    >>> list(grx.Pool(workers=2).map(abs, [-1, 2, -3]))
    [1, 2, 3]
    """

    workers: int | None = option(None, "Cores to use; by default all.", least=1, most=1024)
    scheduler: str | None = option(None, "Address of a Dask scheduler to run on instead.")

    def map(self, function: Callable[[T], R], items: Iterable[T], *, long: bool = False) -> Iterator[R]:
        """Stream `function(item)` in the order of `items`. For a cluster, both must pickle.

        `function` may run in another process, and again if that is lost, so only its result counts. A job
        starts on threads, and moves to processes if that will pay, or at once if it is known to be `long`.
        """
        workers = self.workers or _cores()
        if self.scheduler:
            return _Job(function, items).on_cluster(self.scheduler)
        return map(function, items) if workers == 1 else _Job(function, items).on_cores(workers, long)


class _Job(Generic[T, R]):
    """The items that are still to do, cut into tasks by the time that the last task took."""

    def __init__(self, function: Callable[[T], R], items: Iterable[T]) -> None:
        self.work, self.items, self.ahead = partial(_timed, function), iter(items), deque[T]()
        self.size, self.done = 1, 0

    def on_cluster(self, address: str) -> Iterator[R]:
        with on_cluster(self.work, address) as (submit, workers):
            yield from self.stream(submit, workers)

    def on_cores(self, workers: int, long: bool) -> Iterator[R]:
        with _on_threads(self.work, workers) as threads:  # even one item, so that Ctrl-C need not wait for it
            if processes_allowed():
                if not long:
                    yield from self.stream(threads, workers, self.watch(workers).__next__)
                if self.has(2):
                    with suppress(Unsendable), _with_processes(self.work, workers, not long) as submit:
                        yield from self.stream(submit, workers)
            yield from self.stream(threads, workers)

    def stream(self, submit: Submit, workers: int, leave: Callable[[], bool] = bool) -> Iterator[R]:
        """The results, until it is time to `leave`. After an error, the unfinished items are still to do."""
        tasks, pending, leaving = deque[list[T]](), deque[Pending](), False
        try:
            while True:
                while not leaving and len(tasks) < _TASKS_A_WORKER * workers and (task := self.take()):
                    tasks.append(task)
                    pending.append(submit(task))
                if not tasks:
                    return
                results, seconds = pending.popleft().result()
                self.done += (count := len(tasks.popleft()))
                self.size = max(min(int(_TASK_SECONDS * count / (seconds + 1e-9)), 4 * count, _TASK_ITEMS), 1)
                yield from results
                leaving = leaving or leave()
        finally:
            self.ahead.extendleft(reversed(list(chain(*tasks))))

    def watch(self, workers: int) -> Iterator[bool]:
        """Asked after each task: whether the GIL leaves the cores so idle that processes would pay."""
        while True:  # from the end of the first task, which may have loaded or compiled what all need
            began, used, done = time.perf_counter(), time.process_time(), self.done
            while (seconds := time.perf_counter() - began) < _WATCH_SECONDS or self.done == done:
                yield False
            idle = 1 - (time.process_time() - used) / seconds / min(workers, _cores())
            yield idle > _IDLE and self.has(math.ceil(_START_SECONDS * (self.done - done) / (idle * seconds)))

    def has(self, count: int) -> bool:
        count = min(count, _LOOK_AHEAD)
        self.ahead.extend(islice(self.items, max(count - len(self.ahead), 0)))
        return len(self.ahead) >= count

    def take(self) -> list[T]:
        self.has(self.size)
        return [self.ahead.popleft() for _ in range(min(self.size, len(self.ahead)))]


@contextmanager
def _on_threads(work: Work, workers: int) -> Iterator[Submit]:
    executor = ThreadPoolExecutor(workers)
    try:
        yield lambda task: Pending((future := executor.submit(work, task)).done, future.result)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _with_processes(work: Work, workers: int, warm_up: bool) -> Iterator[Submit]:
    """A thread works on while the processes `warm_up`. With few cores, it stays in place of one of them."""
    stays = workers <= _FEW_CORES
    with on_processes(work, workers - stays) as there, _on_threads(work, 1) as here:
        queues: dict[Submit, list[Pending]] = {here: [], there: []}
        trial: list[Pending] = []  # the first task, done there too, which loads what the others need

        def submit(task: list[Any]) -> Pending:
            if warm_up and not trial:
                trial.append(there(task))
            for queue in queues.values():
                queue[:] = [one for one in queue if not one.done()]
            has_room = stays and len(queues[here]) * (workers - 1) < len(queues[there])
            place = here if has_room or not all(one.done() for one in trial) else there
            queues[place].append(pending := place(task))
            return pending

        yield submit


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Stream `items` in lists of up to `size`."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def _timed(function: Callable[[T], R], task: list[T]) -> tuple[list[R], float]:
    began = time.perf_counter()
    return [function(item) for item in task], time.perf_counter() - began


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
