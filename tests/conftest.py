import errno
import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

from grx_cli import app


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets that GRX_DATA names."""
    folder = os.environ.get("GRX_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set GRX_DATA to the folder of public data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Keep the cache of models out of the user's."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def full_disk(monkeypatch):
    """Every output fails at the last moment."""

    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli():
    """Run the command line in this process: cli("run", "seed=1").status"""

    def run(*words):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            status = app.run(list(map(str, words)))
        return Outcome(status, out.getvalue(), err.getvalue())

    return run
