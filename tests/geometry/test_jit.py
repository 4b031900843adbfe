"""Kernels in fresh processes: their cache, and Ctrl-C."""

import os
import resource
import subprocess
import sys
from functools import partial

import pytest

from grx_geometry import kernel
from grx_geometry.kdtree import KdTree

CALLER = """
from grx_geometry import kernel
from {callee} import step

@kernel
def answer(x):
    return step(x) * 10
"""
CALLEE = "from grx_geometry import inner\nSTEP = {step}\n\n@inner\ndef step(x):\n    return x + STEP\n"


@pytest.fixture
def answer(tmp_path):
    """Lays out a plugin. Gives its kernel's answer in a new process, and whether it had to compile."""
    for package in "mine", "mine/deep", "other":
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").touch()
    (tmp_path / "mine/caller.py").write_text(CALLER.format(callee="mine.deep.callee"))
    (tmp_path / "mine/deep/callee.py").write_text(CALLEE.format(step=1))
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def run(**options):
        words = sys.executable, "-B", "-c", "from mine.caller import answer; print(answer(1))"
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return int(done.stdout), "Compiling mine.caller.answer" in done.stderr

    return run


@pytest.mark.parametrize("callee", ["mine.deep.callee", "other.callee"])
def test_editing_a_callee_renews_the_cache(answer, tmp_path, callee):
    (tmp_path / "mine/caller.py").write_text(CALLER.format(callee=callee))
    (source := tmp_path / f"{callee.replace('.', '/')}.py").write_text(CALLEE.format(step=1))
    assert [answer(), answer()] == [(20, True), (20, False)]
    source.write_text(CALLEE.format(step=2))
    assert [answer(), answer()] == [(30, True), (30, False)]
    assert len(list(tmp_path.rglob("*.nbi"))) == 1


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_replaced(answer, tmp_path, suffix):
    answer()
    for damage in lambda _: b"", lambda whole: whole[:40], lambda whole: whole[:-99] + b"\xff" + whole[-98:]:
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert answer() == (20, True)
    assert answer() == (20, False)


def test_a_cache_that_cannot_be_written_does_not_stop_the_job(answer):
    assert answer(preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100)))[0] == 20
    assert [answer()[0], answer()] == [20, (20, False)]


def test_a_kernel_may_not_return_a_named_tuple():
    with pytest.raises(TypeError, match="plain tuple"):
        kernel(lambda x: (x, KdTree(x, x, x)))(1)


@pytest.mark.parametrize(
    "call",
    [
        "grx.match(small, other)",
        "grx.match(large, large)",
        "grx.match(small, other, 'elastic')",
        "grx.extract(page)",
        "grx.learn([small, other], 'ab', workers=1).rank(small)",
    ],
)
def test_ctrl_c_is_a_keyboard_interrupt(call):
    script = f"""
import signal, numpy as np, grx
random = np.random.default_rng(0)
small, other, large = (grx.Graph(random.random((n, 2))) for n in (25, 25, 2000))
page = np.kron(random.random((30, 30)) < 0.8, np.ones((9, 9)))
{call}
signal.signal(signal.SIGALRM, signal.default_int_handler)
for delay in random.uniform(0.001, 0.03, 40):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay, 0.5)
        while True:
            {call}
    except KeyboardInterrupt:
        signal.setitimer(signal.ITIMER_REAL, 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
