"""The decorators for compiled code. This module alone leans on numba's internals, hence its narrow pin."""

import gc
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from grx import forks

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
    return cast(F, _Callee(function, targetoptions=fixed | options, pipeline_class=_CalleeCompiler))


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """Translated once for each list of types, however many constants its callers pass."""

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)

    def add_overload(self, result: Any) -> None:
        key = partial(self.py_func)  # stands in for the machine code, by which numba looks a callee up
        self.targetctx.insert_user_function(key, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=key)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.py_func(*args, **kwargs)


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.flags.no_compile = True
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), "callee")


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Stays LLVM code. The kernel that links it is optimised and assembled, once, with all that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Stored(CompileResultCacheImpl):  # type: ignore[misc]
    def reduce(self, result: Any) -> tuple[Any, ...]:
        """Without the empty environments of numba's array functions, for which loading would import scipy."""
        *parts, environments = super().reduce(result)
        return *parts, [e for e in environments if e.consts or "numba.np." not in e.globals["__name__"]]


class _Cache(FunctionCache):  # type: ignore[misc]
    _impl_class = _Stored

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


class _Compiling(event.Listener):  # type: ignore[misc]
    """Explains, once, why the first run is slow, and spares the compiler needless work."""

    explained, depth, collecting = False, 0, True

    def on_start(self, started: Any) -> None:
        forks.leave_to_parent()
        dispatcher = started.data["dispatcher"]
        if self.depth and dispatcher.py_func.__module__.startswith(("numba.np.", "numba.cpython.")):
            dispatcher.targetoptions["no_cfunc_wrapper"] = True  # C never calls numba's own np.zeros or max
        if not self.explained:
            self.explained = True
            logging.getLogger("grx").info("Compiling kernels for this machine; later runs skip this step.")
        if not self.depth:
            self.collecting = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1
        if not self.depth and self.collecting:
            gc.enable()


event.register("numba:compile", _Compiling())
