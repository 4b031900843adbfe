"""The decorators for compiled code."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import count
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from grx_geometry.caching import KernelCache, note_sources

F = TypeVar("F", bound=Callable[..., Any])

_TICK = 5  # seconds between two reports of progress
_OPENING = threading.Lock()
_log = logging.getLogger("grx")


def kernel(function: F) -> F:
    """Compile `function` at its first call, to run without the GIL, and cache the machine code on disk.

    Python and other compiled code may call the result, with positional arguments. It must return numbers,
    arrays and plain tuples: Ctrl-C can crash Python while numba builds a named tuple.

    >>> kernel(lambda values: values.sum())(np.arange(4))
    6
    """
    if numba.config.DISABLE_JIT:
        return function
    compiled = _Kernel(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled.call(arguments)

    overload(call, jit_options={"error_model": "numpy"}, strict=False)(lambda *_: function)
    return cast(F, note_sources(call, function))


def inner(function: F) -> F:
    """Return `function`, marked so that kernels can call it. Called from Python, it runs uncompiled.

    >>> square = inner(lambda x: x * x)
    >>> kernel(lambda x: square(x) + 1)(3)
    10
    """
    return cast(F, note_sources(register_jitable(error_model="numpy", forceinline=False)(function), function))


def inlined(function: F) -> F:
    """Like `inner`, for a hot loop: `function` is copied into its callers, so that a call costs nothing.

    >>> first = inlined(lambda values: values[0])
    >>> kernel(lambda values: first(values))(np.ones(3))
    1.0
    """
    return cast(F, note_sources(register_jitable(error_model="numpy", forceinline=True)(function), function))


class _Kernel:
    """Calls numba's dispatcher so that neither its cache nor a signal can turn into a strange error."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.signatures = function, 0
        self.dispatcher: Any = None

    def call(self, arguments: tuple[Any, ...]) -> Any:
        if self.dispatcher is None:
            with _OPENING:
                if self.dispatcher is None:
                    return self._first_call(arguments)
        return self._run(self.dispatcher, arguments)

    def _first_call(self, arguments: tuple[Any, ...]) -> Any:
        self.cache = KernelCache(self.function)
        dispatcher = self.cache.dispatcher(nogil=True, error_model="numpy")
        with _progress(self.function, lambda: self.cache.empty and not dispatcher.overloads):
            result = self._run(dispatcher, arguments)
        if _holds_named_tuple(result):
            raise TypeError(f"the kernel {self.function.__name__} must return a plain tuple, not a named one")
        self.dispatcher = dispatcher
        return result

    def _run(self, dispatcher: Any, arguments: tuple[Any, ...]) -> Any:
        try:
            return dispatcher(*arguments)
        except OSError:  # the cache could not be written, but the kernel is compiled
            return dispatcher(*arguments)
        except SystemError as error:  # numba wraps what a signal handler raises while a result is built
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None
        finally:
            if len(dispatcher.overloads) != self.signatures:
                self.signatures = len(dispatcher.overloads)
                self.cache.seal()


def _holds_named_tuple(value: object) -> bool:
    return isinstance(value, tuple) and (type(value) is not tuple or any(map(_holds_named_tuple, value)))


@contextmanager
def _progress(function: Callable[..., Any], compiling: Callable[[], bool]) -> Iterator[None]:
    """Log that `function` is being compiled, at once and then every few seconds."""
    done, name = threading.Event(), f"{function.__module__}.{function.__name__}"

    def tick() -> None:
        for seconds in count(_TICK, _TICK):
            if done.wait(_TICK) or not compiling():
                return
            _log.warning("Still compiling %s (%d s).", name, seconds)

    if compiling():
        _log.warning("Compiling %s for this machine; later runs skip this step.", name)
        threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        done.set()
