"""Jobs that move to processes. Each test is a script with no main guard."""

import os
import signal
import subprocess
import sys
import textwrap
import time

import psutil
import pytest

PRELUDE = """
import os, signal, sys, threading, time, warnings
import numpy as np
import grx, grx.pool

PARENT, POOL = os.getpid(), grx.Pool(workers=2)
grx.pool._cores = lambda: 2
FEW_CORES, grx.pool._FEW_CORES = grx.pool._FEW_CORES, 0  # so that the caller takes no share of a long job

def busy(result):
    "Holds the GIL for 5 ms."
    end = time.thread_time() + 0.005
    while time.thread_time() < end:
        pass
    return result

def pids(count=800, **options):
    return set(POOL.map(lambda _: busy(os.getpid()), range(count), **options))
"""


def command(script):
    return [sys.executable, "-u", "-c", PRELUDE + textwrap.dedent(script)]


def run(script, **environment):
    done = subprocess.run(
        command(script), capture_output=True, text=True, env=os.environ | environment, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stderr.splitlines() if "ompiling" not in line] == []
    return done.stdout


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_only_a_long_job_moves_to_processes_and_it_leaves_none_behind():
    run("""
        import psutil
        threading.Thread(target=time.sleep, args=(99,), daemon=True).start()  # as under Jupyter
        assert pids(20) == {PARENT}
        assert PARENT in (found := pids()) and len(found) > 1
        assert not any(map(psutil.pid_exists, found - {PARENT}))
        assert PARENT not in pids(20, long=True)
        grx.pool._FEW_CORES = FEW_CORES
        assert PARENT in (found := pids(20, long=True)) and len(found) == 2
    """)


def test_processes_can_be_turned_off():
    run("assert pids(20, long=True) == {PARENT}", GRX_NO_FORK="1")


def test_a_worker_starts_no_processes_of_its_own():
    run("assert all(POOL.map(lambda _: pids(9, long=True) == {os.getpid()}, range(2), long=True))")


def test_what_does_not_pickle_is_still_done_in_order():
    run("""
        lock = threading.Lock()
        assert list(POOL.map(lambda n: lock and n, range(50), long=True)) == list(range(50))
        results = POOL.map(lambda n: (n, threading.Lock()), range(50), long=True)
        assert [n for n, _ in results] == list(range(50))
        items = ((n, lock if n == 30 else None) for n in range(50))
        assert list(POOL.map(lambda item: item[0], items, long=True)) == list(range(50))
    """)


def test_results_survive_killed_workers():
    run("""
        def fragile(n):
            if n == 39 and os.getpid() != PARENT:
                os.kill(os.getpid(), signal.SIGKILL)
            return n
        assert list(POOL.map(fragile, range(300), long=True)) == list(range(300))
    """)


def test_the_first_error_is_raised_as_it_was():
    run("""
        try:
            list(POOL.map(lambda n: n if n < 70 else {}[n], range(100), long=True))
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
            return grx.Graph([(0, n)], [])
        with warnings.catch_warnings(record=True) as caught:
            graphs = list(POOL.map(noisy, range(50), long=True))
        assert [str(warning.message) for warning in caught] == list(map(str, range(50)))
        assert not any(graph.points.flags.writeable for graph in graphs)
    """,
        PYTHONUNBUFFERED="",
    )
    assert sum(map(str.isdigit, printed)) == len("".join(map(str, range(50))))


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


def test_every_matcher_and_model_gives_the_same_in_processes():
    run("""
        graphs = [grx.Graph(points) for points in np.random.default_rng(0).random((9, 6, 2))]
        for name in (entry.name for kind in ("matcher", "aligner") for entry in grx.registry.entries(kind)):
            model = grx.learn(graphs[:3], "abc", matcher=name)
            expected = list(map(model.scores, graphs))
            found = list(POOL.map(lambda graph: (model.scores(graph), os.getpid()), graphs, long=True))
            assert [scores for scores, _ in found] == expected and PARENT not in dict(map(reversed, found))
    """)
