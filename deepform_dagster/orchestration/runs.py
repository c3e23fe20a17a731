"""Which runs are under way."""

import os
import socket
from collections.abc import Iterable
from typing import Any

import dagster as dg

# Marks the runs of the `deepform` command with their host and process.
COMMAND_TAG = "deepform/command"

_STATUS = dg.DagsterRunStatus
_UNDER_WAY = [_STATUS.QUEUED, _STATUS.STARTING, _STATUS.STARTED]


def command_tags() -> dict[str, str]:
    return {COMMAND_TAG: f"{socket.gethostname()} {os.getpid()}"}


def is_running(instance: dg.DagsterInstance, jobs: Iterable[Any]) -> bool:
    names = {job.name for job in jobs}
    return any(run.job_name in names for run in runs_under_way(instance))


def runs_under_way(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    """A command that was killed leaves its run started, holding its pools. Those are ended here."""
    runs = []
    for run in instance.get_runs(dg.RunsFilter(statuses=_UNDER_WAY)):
        host, _, process = run.tags.get(COMMAND_TAG, "").rpartition(" ")
        if host == socket.gethostname() and not _is_alive(int(process)):
            instance.report_run_failed(run, "The command that started this run was killed.")
        else:
            runs.append(run)
    return runs


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
