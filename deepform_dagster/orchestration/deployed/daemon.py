"""Starts Dagster's daemon, after ending the runs that died with its last container."""

import os
import sys

import dagster as dg

_LAUNCHED = [
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


def fail_orphaned_runs(instance: dg.DagsterInstance) -> None:
    """Fails the last daemon's runs, which would hold their pools and block every release."""
    for run in instance.get_runs(dg.RunsFilter(statuses=_LAUNCHED)):
        if run.remote_job_origin:  # A run started by a command has none, and lives elsewhere.
            instance.report_run_failed(run, "The daemon that launched this run was stopped.")


if __name__ == "__main__":
    with dg.DagsterInstance.get() as instance:
        fail_orphaned_runs(instance)
    os.execvp("dagster-daemon", ["dagster-daemon", "run", *sys.argv[1:]])
