"""Accuracy, speed and memory beside the peers. Run `python -m benchmarks [NAME...]`."""

import os

for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[_name] = "1"  # every method gets one thread
