"""Forked worker processes, which run Python code side by side as threads cannot.

A worker inherits the function with all that it uses, so only tasks and results are pickled. Workers are
disposable: whatever goes wrong in one, the parent hears `Lost` and does the work itself.
"""

import copyreg
import ctypes
import gc
import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_NAME = "grx worker"
_PROTOCOL = 5  # the first that keeps an array read-only, as kernels are compiled to expect
_PR_SET_PDEATHSIG = 1
_STOPS = signal.SIGINT, signal.SIGTERM


class Lost(Exception):
    """The workers could not start or finish: one was killed, a task raised, or something did not pickle."""


def possible() -> bool:
    """A fork would copy the locks that other threads hold. A worker of any pool starts none of its own."""
    wanted = sys.platform == "linux" and os.environ.get("GRX_NO_FORK", "") in ("", "0")
    return wanted and threading.active_count() == 1 and multiprocessing.parent_process() is None


def leave_to_parent() -> None:
    """In a worker, give up, so that the parent does once what every worker would."""
    if multiprocessing.current_process().name == _NAME:
        os._exit(0)


class Forks:
    """Up to `most` workers, with one task each at a time. No thread serves them, so pools can be chained."""

    def __init__(self, work: Callable[[Any], Any], most: int) -> None:
        self._work, self._most = work, most
        self._workers: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, Future[Any]] = {}
        self._waiting: deque[tuple[object, Future[Any]]] = deque()
        self._warned: dict[Any, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers.values():
            worker.kill()
        for pipe, worker in self._workers.items():
            worker.join()
            pipe.close()

    def submit(self, task: object) -> Callable[[], Any]:
        """Queue a task, and give the function that waits for its result."""
        self._waiting.append((task, future := Future[Any]()))
        return partial(self._result, future)

    def _result(self, future: Future[Any]) -> Any:
        self._exchange(wait(list(self._busy), timeout=0))
        while not future.done():
            self._exchange(wait(list(self._busy)))
        with _or_lost():
            result, caught = pickle.loads(future.result())
        for message, category, file, line in caught:
            warnings.warn_explicit(message, category, file, line, registry=self._warned)
        return result

    def _exchange(self, ready: list[Any]) -> None:
        """Take in the results that are ready, and give each idle worker a task."""
        with _or_lost():
            for pipe in ready:
                self._busy.pop(pipe).set_result(pipe.recv_bytes())
            while self._waiting and len(self._busy) < self._most:
                pipe = next(iter(self._workers.keys() - self._busy.keys()), None) or self._start()
                task, self._busy[pipe] = self._waiting.popleft()
                pipe.send_bytes(_pickled(task))

    def _start(self) -> Connection:
        if not possible():
            raise Lost
        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        worker = context.Process(
            target=_serve, args=(self._work, theirs, os.getpid()), name=_NAME, daemon=True
        )
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)  # until the worker has shed our handlers
        try:
            with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                worker.start()
            self._workers[ours] = worker
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if len(os.listdir("/proc/self/task")) > 1:  # noqa: PTH208 - only counted
            raise Lost  # OpenBLAS ends its threads for a fork; those of OpenMP, say, would hang the worker
        return ours


def _serve(work: Callable[[Any], Any], pipe: Connection, parent: int) -> None:
    gc.freeze()  # the parent's garbage is not ours to finalise, or to copy
    for stop in _STOPS:
        signal.signal(stop, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    with suppress(BaseException):
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        while os.getppid() == parent:
            task = pickle.loads(pipe.recv_bytes())
            with warnings.catch_warnings(record=True) as caught:
                result = work(task)
            sys.stdout.flush()  # what a plugin has printed
            pipe.send_bytes(
                _pickled((result, [(w.message, w.category, w.filename, w.lineno) for w in caught]))
            )


@contextmanager
def _or_lost() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Lost from error


def _pickled(value: object) -> bytes:
    pickler = pickle.Pickler(file := io.BytesIO(), _PROTOCOL)
    pickler.dispatch_table = {**copyreg.dispatch_table, np.ndarray: _reduced}
    pickler.dump(value)
    return file.getvalue()


def _reduced(array: NDArray[Any]) -> Any:
    """A graph has many small arrays, which numpy's own way would take twice as long to send."""
    if array.dtype.kind not in "biuf" or not array.flags.c_contiguous:
        return array.__reduce_ex__(_PROTOCOL)
    content = array.tobytes()
    return np.ndarray, (array.shape, array.dtype, bytearray(content) if array.flags.writeable else content)
