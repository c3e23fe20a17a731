"""Runs a job inside this process, for the `deepform` command. The runs show in the web UI."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from filelock import FileLock
from sqlalchemy.exc import DBAPIError

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.store import StorageError
from deepform_dagster.orchestration import jobs
from deepform_dagster.orchestration.champion import record_champion
from deepform_dagster.orchestration.event_log import settings_for_command
from deepform_dagster.orchestration.partitions import tags_of
from deepform_dagster.orchestration.resources import resources_from_settings
from deepform_dagster.orchestration.runs import command_tags, runs_under_way
from deepform_dagster.pipeline.plan import Work
from deepform_dagster.pipeline.stage import Progress

# Capturing a step's output would take the terminal away from the progress bars.
_NO_CAPTURE = {
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
}
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_TRAINING_JOBS = (jobs.train.name, jobs.retrain.name)


class EmbeddedDagster:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder = folder
        # Two commands must not both create the databases.
        with self._plain_errors(), FileLock(self._folder / "setup.lock"):
            self._instance = _open_instance(folder)
            runs_under_way(self._instance)
        given = map(dg.ResourceDefinition.hardcoded_resource, (None, progress))
        self._resources = resources_from_settings(*given)
        self._jobs: dict[str, dg.JobDefinition] = {}

    def close(self) -> None:
        self._instance.dispose()

    def record_champion(self, model_version: str) -> None:
        with self._plain_errors():
            record_champion(self._instance, model_version)

    def execute(self, work: Work) -> dict[str, dict[str | None, dict[str, Any]]]:
        """Returns the metadata of each asset that it made, by partition."""
        try:
            with self._plain_errors():
                result = self._job(work.job).execute_in_process(
                    run_config=_QUIET | (work.config or {}),
                    instance=self._instance,
                    tags=command_tags() | tags_of(self._instance, work),
                )
        except dg.Failure as failure:
            raise (failure.__cause__ or DeepformError(failure.description)) from None
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        facts: dict[str, dict[str | None, dict[str, Any]]] = {}
        for made in (event.materialization for event in result.get_asset_materialization_events()):
            values = {name: entry.value for name, entry in made.metadata.items()}
            facts.setdefault(made.asset_key.to_user_string(), {})[made.partition] = values
        return facts

    def _job(self, name: str) -> dg.JobDefinition:
        """Loads the training assets only for their own jobs, because their imports take seconds."""
        if name not in self._jobs:
            names = (
                ["training"]
                if name in _TRAINING_JOBS
                else ["stations", "ingest", "references", "release"]
            )
            modules = [import_module(f"{__package__}.assets.{each}") for each in names]
            job = next(job for job in jobs.JOBS if job.name == name)
            self._jobs[name] = dg.Definitions(
                dg.load_assets_from_modules(modules),
                jobs=[jobs.release_alone if job is jobs.release else job],
                resources=self._resources,
            ).resolve_job_def(name)
        return self._jobs[name]

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            if damaged := next(filter(_is_damaged, sorted(self._folder.rglob("*.db"))), None):
                raise StorageError(
                    f"{damaged} is damaged: delete it. It holds only Dagster's history, and no data"
                ) from error
            cause = getattr(error, "orig", error)
            raise StorageError(
                f"cannot keep Dagster's history in {self._folder}: {cause}"
            ) from error


def _open_instance(folder: Path) -> dg.DagsterInstance:
    try:
        return dg.DagsterInstance.local_temp(
            str(folder), _NO_CAPTURE | settings_for_command(folder)
        )
    except (yaml.YAMLError, dg.DagsterInvalidConfigError) as error:
        raise DeepformError(
            f"{folder / 'dagster.yaml'} is not valid ({str(error).splitlines()[0]}): "
            "mend it, or delete it to get the default settings"
        ) from error


def _is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            return bool(connection.execute("pragma quick_check").fetchone() != ("ok",))
    except sqlite3.DatabaseError as error:
        return not isinstance(error, sqlite3.OperationalError)  # which a full disk is
