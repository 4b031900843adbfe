"""Forked workers. Each test has a fresh process, since one with threads, as pytest's may be, never forks."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

PRELUDE = """
import itertools, multiprocessing, os, signal, threading, time, warnings
import numpy as np
import grx
from grx.pool import Pool

PARENT, POOL = os.getpid(), Pool(workers=2)

def slow(result):
    time.sleep(0.005)
    return result

def pids(count=150, **options):
    return set(POOL.map(lambda _: slow(os.getpid()), range(count), **options))
"""


def command(script):
    return [sys.executable, "-u", "-c", PRELUDE + textwrap.dedent(script)]


def run(script, **environment):
    done = subprocess.run(
        command(script), capture_output=True, text=True, env=os.environ | environment, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_only_a_long_job_forks_and_it_leaves_nothing_behind():
    run("""
        assert set(POOL.map(lambda _: os.getpid(), range(2))) == {PARENT}
        np.ones((500, 500)) @ np.ones((500, 500))  # starts the threads of BLAS
        assert len(pids()) == 3
        assert PARENT not in pids(long=True)
        assert not multiprocessing.active_children() and threading.active_count() == 1
    """)


def test_a_few_long_items_start_at_once_unless_cores_are_to_be_spared():
    run("""
        grx.pool._cores = lambda: 2
        assert len(pids(3, long=True)) == 3
        grx.pool._cores = lambda: 8
        assert len(pids(3, long=True)) == 2
    """)


@pytest.mark.parametrize(
    "thread",
    [
        "threading.Thread(target=time.sleep, args=(99,), daemon=True).start()",
        "from ctypes import *; c = CDLL(None); c.pthread_create(byref(c_ulong()), None, c.pause, None)",
    ],
)
def test_a_process_with_other_threads_keeps_to_threads(thread):
    run(f"{thread}\nassert pids() == {{PARENT}}")


def test_forking_can_be_turned_off():
    run("assert pids() == {PARENT}", GRX_NO_FORK="1")


def test_chained_pools_both_fork_and_nested_ones_do_not():
    run("""
        first = POOL.map(lambda _: slow(os.getpid()), iter(range(300)))
        pairs = list(POOL.map(lambda pid: slow((pid, os.getpid())), first))
        assert len(pairs) == 300 and PARENT not in pairs[-1]
        assert all(POOL.map(lambda _: pids(20) == {os.getpid()}, range(2), long=True))
    """)


def test_what_does_not_pickle_is_still_done_in_order():
    run("""
        assert [get() for get in POOL.map(lambda n: slow(lambda: n), range(200))] == list(range(200))
        getters = ((lambda n=n: n) for n in range(200))
        assert list(POOL.map(lambda get: slow(get()), getters)) == list(range(200))
    """)


def test_results_survive_killed_workers():
    run("""
        def fragile(n):
            if n % 40 == 39 and os.getpid() != PARENT:
                os.kill(os.getpid(), signal.SIGKILL)
            return slow(n)
        assert list(POOL.map(fragile, range(300))) == list(range(300))
    """)


def test_the_first_error_is_raised_as_it_was():
    run("""
        try:
            list(POOL.map(lambda n: slow(n) if n < 70 else {}[n], range(100)))
        except KeyError as error:
            assert error.args == (70,) and error.__context__ is None
        else:
            assert False
    """)


def test_warnings_prints_and_read_only_arrays_come_through():
    printed = run(
        """
        def noisy(n):
            warnings.warn(str(n), grx.GrxWarning)
            print(n)
            return slow(grx.Graph([(0, n)], []))
        with warnings.catch_warnings(record=True) as caught:
            graphs = list(POOL.map(noisy, range(50), long=True))
        assert [str(warning.message) for warning in caught] == list(map(str, range(50)))
        assert not any(graph.points.flags.writeable for graph in graphs)
    """,
        PYTHONUNBUFFERED="",
    )
    assert sum(map(str.isdigit, printed)) == len("".join(map(str, range(50))))


def test_a_kernel_is_compiled_by_the_parent_alone():
    run("""
        from grx.jit import kernel
        double = kernel(lambda n: 2 * n)
        found = list(POOL.map(lambda n: slow((double(n), os.getpid())), range(60), long=True))
        assert [n for n, _ in found] == list(range(0, 120, 2))
        assert found[0][1] == PARENT != found[-1][1]
    """)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_parent_leaves_no_worker(stop):
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        list(POOL.map(lambda _: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(99)), range(9), long=True))
    """
    with subprocess.Popen(command(script), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        workers = [int(parent.stdout.readline()) for _ in range(2)]
        parent.send_signal(stop)
        parent.wait(30)
    deadline = time.monotonic() + 30
    while any(map(alive, workers)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert parent.pid not in workers and not any(map(alive, workers))


def test_every_matcher_gives_the_same_distances_in_forks():
    run("""
        from grx import pool, registry
        pool._WARM_UP_SECONDS = 1e-9
        graphs = [grx.Graph(points) for points in np.random.default_rng(0).random((70, 6, 2))]
        for entry in registry.entries("matcher"):
            for queries, models in (graphs[:3], graphs), (iter(graphs[:9]), graphs[:2]):
                found = grx.distances(queries, models, entry.name, workers=2)
                assert (found == grx.distances(graphs[: len(found)], models, entry.name, workers=1)).all()
    """)
