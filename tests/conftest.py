import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from grx.cli.root import app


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
        result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return run
