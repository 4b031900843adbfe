"""The entry point. A verb's module is imported only when that verb runs."""

import gc
import io
import os
import sys

_YOUNG_OBJECTS = 100_000  # between collections; at Python's 700, a job on many graphs spends long in them
_INTERRUPTED = 130


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in every file that grx writes
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that workers need
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # of tidying up after Ctrl-C
    gc.set_threshold(_YOUNG_OBJECTS)
    status = run(sys.argv[1:])
    if status == _INTERRUPTED:  # do not wait for threads that are deep in a kernel
        sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # nor for the collector to go through every module
    sys.exit(status)


def run(words: list[str]) -> int:
    """The exit status of the command `grx WORDS`."""
    try:
        from grx_cli.launch import launch

        return launch(words)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED
