"""Run the named benchmarks, or all of them: each module `bench_NAME` has a `main`."""

import sys
from importlib import import_module
from pathlib import Path

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
if not set(sys.argv[1:]) <= set(known):
    sys.exit(f"Choose from: {' '.join(known)}")
for name in sys.argv[1:] or known:
    import_module(f"benchmarks.bench_{name}").main()
