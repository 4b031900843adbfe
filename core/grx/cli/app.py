"""The entry point. A verb's module is imported only when that verb runs."""

import gc
import io
import os
import signal
import sys
from types import FrameType

INTERRUPTED = 130

# Between collections. At Python's 700, a job on many graphs spends much time in them.
_YOUNG_OBJECTS = 100_000

VERBS = {
    "run": ("run:Run", "Match graphs, and score the matches where the truth is known."),
    "infer": ("infer:Infer", "Infer a grammar from example graphs."),
    "parse": ("parse:Parse", "Say whether graphs belong to a grammar's language, and why."),
    "sample": ("sample:Sample", "Draw random graphs from a grammar, or list its language."),
    "learn": ("learn:Learn", "Learn a readable model of each class from a few examples."),
    "classify": ("classify:Classify", "Name the class of each input, with the reasons."),
    "enroll": ("enroll:Enroll", "Learn a writer from genuine samples."),
    "verify": ("verify:Verify", "Say whether samples are an enrolled writer's."),
    "check": ("check:Check", "Find the errors in graph and grammar files."),
    "fmt": ("fmt:Fmt", "Lay out .ieg and .grm files in the standard way."),
    "convert": ("convert:Convert", "Convert a file to another format."),
    "draw": ("draw:Draw", "Draw graphs or productions as SVG or PNG."),
    "plugins": ("plugins:Plugins", "List the installed plugins and their options."),
}


def run(verb: str, words: list[str]) -> int:
    from grx.cli.launch import launch

    return launch(verb, f"grx.cli.{VERBS[verb][0]}", words)


def main() -> None:
    if request := os.environ.get("_GRX_COMPLETE"):
        from grx.cli.completion import answer

        answer(request, os.environ)
    verb, *words = sys.argv[1:] or [""]
    if verb not in VERBS:
        from grx.cli.root import app

        app(prog_name="grx")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in every file that grx writes
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that workers need
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        status = run(verb, words)
    except KeyboardInterrupt:  # during the imports
        status = INTERRUPTED
    if status == INTERRUPTED:  # do not wait for threads that are deep in a kernel
        sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # nor for the collector to go through every module
    sys.exit(status)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """An exception would crash a kernel that is handing back its result, so it waits for the caller."""
    if frame and frame.f_back and frame.f_globals.get("__name__") == "numba.core.serialize":
        frame.f_back.f_trace = lambda *_: signal.default_int_handler(number, None)
        sys.settrace(lambda *_: None)
    else:
        raise KeyboardInterrupt
