"""What the benchmarks share: the data folder, timing and tables."""

import os
import subprocess
import sys
import time
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table


def data_folder():
    if not (folder := os.environ.get("GRX_DATA")):
        sys.exit("Set GRX_DATA to the folder of public data.")
    return Path(folder)


def timed(function, repeats=3):
    """The least wall time of `repeats` calls in seconds, and the last result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - start)
    return best, result


def timed_command(*words, repeats=3):
    """The least wall time of a fresh Python process, as in timed_command("-m", "grx", "--help")."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def run():
        done = subprocess.run(
            [sys.executable, *map(str, words)], env=environment, capture_output=True, text=True
        )
        if done.returncode > 1:
            raise RuntimeError(done.stderr)

    return timed(run, repeats)[0]


def report(title, columns, rows):
    """Print a table in Markdown, as the manual has it."""
    table = Table(*columns, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(width=200, markup=False, highlight=False)
    console.print(f"## {title}")
    console.print(table)
