"""Work in other processes: those of a loky pool on this machine, or the workers of a Dask cluster."""

import gc
import logging
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from grx.errors import GrxError, GrxWarning


class Pending(NamedTuple):
    """A task that has been handed over."""

    done: Callable[[], bool]
    result: Callable[[], Any]  # waits


Work: TypeAlias = Callable[[list[Any]], Any]
Submit: TypeAlias = Callable[[list[Any]], Pending]

_YOUNG_OBJECTS = 100_000  # between collections; at Python's 700, a job on many graphs spends long in them

_PROTOCOL = 5  # the first that keeps an array read-only, as kernels are compiled to expect
_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 30  # long enough for Dask to restart a worker
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_caller: ContextVar[tuple[Path, list[Warning]] | None] = ContextVar("caller", default=None)
_jobs: list[bytes] = []  # in a process of the pool: the one job that it serves


class Unsendable(Exception):
    """The processes could not finish: one was killed, a task raised, or something did not pickle."""


def callers_path(path: Path) -> Path:
    """What `path` means to the process that asked for the work. A cluster's worker has another folder."""
    caller = _caller.get()
    return path if caller is None or caller[0] == Path.cwd() else caller[0] / path


@dataclass(frozen=True)
class _Remote:
    """Work that keeps its caller's folder, and brings its warnings back."""

    work: Work
    folder: Path = field(default_factory=Path.cwd)

    def __call__(self, task: bytes) -> bytes:
        _divert_warnings()
        caught: list[Warning] = []
        token = _caller.set((self.folder, caught))
        try:
            return _pickled((self.work(pickle.loads(task)), caught))
        finally:
            _caller.reset(token)


def _received(message: bytes) -> Any:
    result, caught = pickle.loads(message)
    for warning in caught:
        warnings.warn(warning, stacklevel=1)
    return result


@cache
def _divert_warnings() -> None:
    """`catch_warnings` would mix up the tasks of a worker that has several threads."""
    show = warnings.showwarning

    def divert(message: Any, *place: Any) -> None:
        caller[1].append(message) if (caller := _caller.get()) else show(message, *place)

    warnings.showwarning = divert  # type: ignore[assignment]
    warnings.simplefilter("always", GrxWarning)


def _pickled(value: object) -> bytes:
    import cloudpickle

    return cloudpickle.dumps(value, _PROTOCOL)  # type: ignore[no-any-return]


def processes_allowed() -> bool:
    """A worker of any pool starts none of its own."""
    from multiprocessing import parent_process

    return os.environ.get("GRX_NO_FORK", "") in ("", "0") and parent_process() is None


@contextmanager
def on_processes(work: Work, workers: int) -> Iterator[Submit]:
    """Whatever goes wrong in a process, the caller hears `Unsendable` and does the work itself."""
    from multiprocessing import Pipe

    from loky import ProcessPoolExecutor

    def submit(task: list[Any]) -> Pending:
        with _or_unsendable(), _deaf_to_ctrl_c():
            future = executor.submit(_serve, _pickled(task))
        return Pending(future.done, partial(result, future))

    def result(future: Any) -> Any:
        with _or_unsendable():
            return _received(future.result())

    with ExitStack() as stack:
        with _or_unsendable():
            lifeline, _ = map(stack.enter_context, Pipe(duplex=False))
            start = _pickled(_Remote(work)), lifeline
            executor = ProcessPoolExecutor(workers, initializer=_start, initargs=start, env=_ONE_THREAD)
        stack.callback(executor.shutdown, kill_workers=True)
        yield submit


def _start(job: bytes, lifeline: Any) -> None:
    def die_with_caller() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_caller, daemon=True).start()
    gc.set_threshold(_YOUNG_OBJECTS)
    _jobs.append(job)


@cache
def _job() -> _Remote:
    job: _Remote = pickle.loads(_jobs.pop())
    return job


def _serve(task: bytes) -> bytes:
    result = _job()(task)
    sys.stdout.flush()  # what a plugin has printed
    return result


@contextmanager
def _or_unsendable() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Unsendable from error


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes that start meanwhile inherit this, so Ctrl-C in a terminal gives no tracebacks of theirs."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()  # or its start, among theirs, would unblock the signal
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextmanager
def on_cluster(work: Work, address: str) -> Iterator[tuple[Submit, int]]:
    """Also gives the number of the cluster's threads."""
    try:
        from distributed import Client, KilledWorker

        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ImportError as error:
        raise GrxError("scheduler= needs Dask: install grx with the extra 'cluster'") from error
    except (OSError, ValueError) as error:
        raise GrxError(f"scheduler={address}: {error}") from error

    def submit(task: list[Any]) -> Pending:
        with _cluster_faults(client, address):
            future = client.submit(_Remote.__call__, job, _pickled(task), pure=False)
        return Pending(future.done, partial(result, future))

    def result(future: Any) -> Any:
        with _cluster_faults(client, address):
            _wait(client, future, address)
            if not (error := future.exception()):
                return _received(future.result())
        if isinstance(error, KilledWorker):
            raise GrxError(f"scheduler={address}: the same task killed one worker after another") from error
        raise error

    with ExitStack() as stack:
        log = logging.getLogger("distributed.client")  # its tracebacks would only repeat our errors
        log.addFilter(brief := lambda record: not record.exc_info)
        stack.callback(log.removeFilter, brief)
        stack.enter_context(client)
        with _cluster_faults(client, address):  # a task, unlike scattered data, survives the loss of a worker
            job = client.submit(pickle.loads, _pickled(_Remote(work)), pure=False)
            threads = sum(client.nthreads().values())
        yield submit, max(threads, 1)


def _wait(client: Any, future: Any, address: str) -> None:
    """For as long as the cluster has a worker, and a while longer."""
    deadline = None
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=1)
        if future.done() or client.nthreads():
            deadline = None
        elif deadline is None:
            deadline = time.monotonic() + _WORKERLESS_SECONDS
            message = f"scheduler={address} has no worker; waiting up to {_WORKERLESS_SECONDS} s for one"
            warnings.warn(message, GrxWarning, stacklevel=1)
        elif time.monotonic() > deadline:
            raise GrxError(f"scheduler={address}: the cluster has no worker; start one with `dask worker`")


@contextmanager
def _cluster_faults(client: Any, address: str) -> Iterator[None]:
    from concurrent.futures import CancelledError

    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | OSError):
            raise
        raise GrxError(f"scheduler={address}: the connection to the scheduler was lost") from error
