"""The decorators for compiled code."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` on first use, to run without the GIL, and cache it on disk where that is possible.

    Kernels may call those in their own folder and in the packages above it: a change there renews the cache.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def inner(function: F) -> F:
    """Mark a function that kernels call. It compiles faster, because from Python it runs uncompiled."""
    return _callee(function, _nrt=True)


def leaf(function: F) -> F:
    """An `inner` function that makes no arrays. It counts no references, so a call costs next to nothing."""
    return _callee(function, _nrt=False)


def _callee(function: F, **options: bool) -> F:
    fixed = {"nopython": True, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, _Callee(function, targetoptions=fixed | options))


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """Compiled once for each list of types, however many constants its callers pass."""

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.py_func(*args, **kwargs)


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load without setting up the compiler, which is half the start-up time of a warm process."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


@cache
def _stamp(folder: Path) -> list[tuple[float, int]]:
    above = _stamp(folder.parent) if (folder.parent / "__init__.py").exists() else []
    return above + [(stat.st_mtime, stat.st_size) for stat in map(Path.stat, sorted(folder.glob("*.py")))]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains, once, why the first run is slow."""

    given = False

    def on_start(self, _: object) -> None:
        if not self.given:
            self.given = True
            logging.getLogger("grx").info("Compiling kernels for this machine; later runs skip this step.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileNotice())
