"""The decorators for compiled code."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` on first use, to run without the GIL, and cache it on disk where that is possible.

    Kernels may call those in their own folder and in the packages above it: a change there renews the cache.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError, AttributeError):  # no folder is writable, or NUMBA_DISABLE_JIT is set
        compiled.enable_caching()
        compiled._cache._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename).parent)
    return cast(F, compiled)


def inner(function: F) -> F:
    """Mark a function that only kernels call. It compiles faster, being given no way in from Python."""
    return cast(F, register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))


def leaf(function: F) -> F:
    """An `inner` function that makes no arrays. It counts no references, so a call costs next to nothing."""
    return cast(F, register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function))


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
