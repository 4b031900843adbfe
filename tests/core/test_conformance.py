import pytest

import grx.testing
from grx import registry

BUILT_INS = [entry for entry in registry.entries() if entry.package == "grx"]


@pytest.mark.parametrize("entry", BUILT_INS, ids=lambda entry: f"{entry.kind}-{entry.name}")
def test_built_ins_conform(entry):
    getattr(grx.testing, f"check_{entry.kind}")(entry.name)
