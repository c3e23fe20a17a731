"""Kills a run with SIGKILL in the middle of a write to each of the given parts of the lake.

    python -m deepform_dagster_tests.pipeline.killed_runs SOURCE PART...

Each run carries on from the wreck of the one before. It is a script because it forks.
"""

import os
import signal
import sys
from pathlib import Path

from deepform_dagster.pipeline import settings
from deepform_dagster_tests.pipeline.helpers import ingest, publish, released


def run_until(part, source):
    replace = Path.replace

    def die_or_replace(self, target):
        if Path(target).match(part):
            os.kill(os.getpid(), signal.SIGKILL)
        return replace(self, target)

    Path.replace = die_or_replace
    lake = settings.open_lake()
    ingest(lake, source)
    publish(lake)


if __name__ == "__main__":
    source, *parts = sys.argv[1:]
    visible = released(settings.home())
    for part in parts:
        if not (process := os.fork()):
            run_until(part, source)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        assert status == -signal.SIGKILL, f"no run wrote {part}"
        now = released(settings.home())
        assert now == visible or "2020/datapackage.json" not in now, f"a kill at {part} misleads"
