"""What a command costs, with all of its subprocesses."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float  # of the largest process, which is at least what its parent had at the start
    output: str

    def __str__(self):
        return f"{self.wall_seconds:.1f} s, {self.peak_mb:,.0f} MB"


def measure(*command, environment=None):
    arguments = list(map(str, command))
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(arguments, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{' '.join(arguments)} failed:\n{output[-3000:]}")
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, peak_mb, output)


def environment_of(home):
    """No setting of the person who runs the benchmark reaches it."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("DEEPFORM", "MLFLOW"))}
    return kept | {"DEEPFORM_HOME": str(home), "DAGSTER_HOME": str(home / "dagster")}
