"""Models in MLflow's registry, stored as their own files and never as pickles."""

import json
import logging
import os
import platform
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

import yaml
from filelock import FileLock

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.store import StorageError
from deepform_dagster.models.model import (
    SHIPPED_FOLDER,
    Model,
    is_intact,
    shipped_model,
    stored_version,
)
from deepform_dagster.pipeline.registry_file import (
    NAME,
    move_artifacts,
    reset_if_unused,
    setup_lock,
)

# MLflow reads these as it is imported.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")

import mlflow
from mlflow.entities import Metric, Param
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

if TYPE_CHECKING:
    from deepform_dagster.workshop.recipe import Trained

CHAMPION = "champion"
SHIPPED = "shipped"


class Version(NamedTuple):
    number: int
    name: str  # the kind of model
    model_version: str  # as in the `model_version` column
    run_id: str


class Registry:
    def __init__(self, home: Path, uri: str) -> None:
        """Opens the registry, and adds the shipped model. A local one keeps artifacts in `home`."""
        self._models = home / "cache" / "models"
        folder = home / "mlflow"
        folder.mkdir(parents=True, exist_ok=True)
        self.uri = uri
        self._artifacts = folder / "artifacts"
        self._database = Path(make_url(uri).database or "") if uri.startswith("sqlite:") else None
        logging.getLogger("alembic").setLevel(logging.WARNING)
        with self._reaching(), setup_lock(home):
            try:
                self._connect()
            except (MlflowException, SQLAlchemyError, ValueError):
                if not (self._database and reset_if_unused(self._database)):
                    raise
                self._connect()
            self._follow_home()
            self._seed()

    def champion(self) -> Version:
        return self.find(CHAMPION)

    def versions(self) -> list[Version]:
        """Lists the versions, oldest first."""
        with self._reaching():
            return sorted(map(_version, self.client.search_model_versions(f"name = '{NAME}'")))

    def find(self, name: str) -> Version:
        """Finds a version by number, alias or `model_version`, or the latest of a kind."""
        versions, aliases = self.versions(), self._aliases()
        wanted = str(aliases.get(name.removeprefix("@"), name))
        for version in reversed(versions):
            if wanted in (str(version.number), version.name, version.model_version):
                return version
        known = ", ".join(f"{version.number} ({version.name})" for version in versions)
        raise DeepformError(f"there is no model {name!r} in the registry, which has {known}")

    def folder(self, version: Version) -> Path:
        """The model's files. They are downloaded once, and again if that copy is damaged."""
        if version.model_version == stored_version(SHIPPED_FOLDER):
            return SHIPPED_FOLDER
        folder = self._models / version.model_version
        self._models.mkdir(parents=True, exist_ok=True)
        with self._reaching(), FileLock(self._models / "download.lock"):
            if is_intact(folder):
                return folder
            with tempfile.TemporaryDirectory(dir=self._models) as partial:
                with suppress(FileNotFoundError):
                    self.client.download_artifacts(version.run_id, "model", partial)
                fetched = Path(partial, "model", "data")
                if not is_intact(fetched):
                    source = self.client.get_run(version.run_id).info.artifact_uri
                    raise DeepformError(
                        f"model {version.number} in {source} is damaged: restore that folder, "
                        "or run `deepform promote shipped` and train again"
                    )
                shutil.rmtree(folder, ignore_errors=True)
                return fetched.rename(folder)

    def set_champion(self, version: Version) -> None:
        with self._reaching():
            self.client.set_registered_model_alias(NAME, CHAMPION, str(version.number))

    def note(self, version: Version, text: str) -> None:
        with self._reaching():
            self.client.update_model_version(NAME, str(version.number), description=text)

    def register(self, trained: "Trained") -> Version:
        """Logs the settings, scores, errors and curves, and adds the model as a new version."""
        return self._register(trained.model, self.log_trained(trained.model.version, trained))

    def log_trained(
        self, run_name: str, trained: "Trained", parent_run_id: str | None = None
    ) -> str:
        from deepform_dagster.workshop.error_report import error_files

        metrics = {name: [score] for name, score in trained.report.scores.items()} | trained.curves
        files = error_files(trained.report) | trained.artifacts
        return self.log(run_name, _params(trained.model), metrics, files, parent_run_id)

    def log(
        self,
        run_name: str,
        params: Mapping[str, object],
        metrics: Mapping[str, list[float]],
        files: Mapping[str, bytes],
        parent_run_id: str | None = None,
    ) -> str:
        """Records a finished run, which is not a version. Returns its id."""
        tags = {"mlflow.parentRunId": parent_run_id} if parent_run_id else {}
        with self._reaching(), tempfile.TemporaryDirectory() as folder:
            run = self.client.create_run(self.experiment_id(), tags=tags, run_name=run_name).info
            self.client.log_batch(
                run.run_id,
                params=[Param(name, str(value)) for name, value in params.items()],
                metrics=[
                    Metric(_metric_name(name), value, run.start_time, step)
                    for name, values in metrics.items()
                    for step, value in enumerate(values)
                ],
            )
            for name, data in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
            self.client.log_artifacts(run.run_id, folder)
            self.client.set_terminated(run.run_id)
        return str(run.run_id)

    def experiment_id(self) -> str:
        experiment = self.client.get_experiment_by_name(NAME)
        if experiment:
            return str(experiment.experiment_id)
        location = quote(str(self._artifacts)) if self._database else None
        return self.client.create_experiment(NAME, location)

    def _register(self, model: Model, run_id: str) -> Version:
        with self._reaching(), tempfile.TemporaryDirectory() as folder:
            _save_for_mlflow(model, Path(folder))
            self.client.log_artifacts(run_id, folder, "model")
            source = f"{self.client.get_run(run_id).info.artifact_uri}/model"
            about = {"model": model.name, "model_version": model.version}
            return _version(self.client.create_model_version(NAME, source, run_id, about))

    def _connect(self) -> None:
        self.client = mlflow.MlflowClient(self.uri, self.uri)
        if not self.client.search_registered_models(f"name = '{NAME}'"):
            self.client.create_registered_model(NAME, description="Reads political ad filings.")

    def _follow_home(self) -> None:
        """Makes a moved or copied home use its own artifacts. MLflow stores absolute paths."""
        experiment = self.client.get_experiment_by_name(NAME)
        if not (self._database and experiment):
            return
        old, new = experiment.artifact_location, quote(str(self._artifacts))
        is_in_home = self._database.parent == self._artifacts.parent
        if old != new and (is_in_home or not Path(unquote(old)).exists()):
            move_artifacts(self._database, old, new)

    def _seed(self) -> None:
        """Registers the shipped model. It succeeds an earlier shipped champion, but not yours."""
        aliases, wanted = self._aliases(), stored_version(SHIPPED_FOLDER)
        version = next((each for each in self.versions() if each.model_version == wanted), None)
        if version is None:
            model = shipped_model()
            version = self._register(model, self.log(model.version, _params(model), {}, {}))
            self.note(version, "Ships with the package.")
        if aliases.get(SHIPPED) != version.number:
            if aliases.get(CHAMPION) in (None, aliases.get(SHIPPED)):
                self.set_champion(version)
            self.client.set_registered_model_alias(NAME, SHIPPED, str(version.number))

    def _aliases(self) -> dict[str, int]:
        with self._reaching():
            aliases = self.client.get_registered_model(NAME).aliases
        return {alias: int(number) for alias, number in aliases.items()}

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            if self._database and re.search("not a database|malformed", cause):
                raise DeepformError(
                    f"{self._database} is damaged: restore it, or move it away to start again "
                    "from the shipped model"
                ) from error
            raise StorageError(f"cannot use the MLflow registry: {cause}") from error


def _params(model: Model) -> dict[str, object]:
    return {"model": model.name, "training_files": model.file_count, **model.settings}


def _version(found: ModelVersion) -> Version:
    tags = found.tags
    return Version(int(found.version), tags["model"], tags["model_version"], str(found.run_id))


def _metric_name(name: str) -> str:
    """Makes a name that MLflow accepts. A score's can hold a `family`, which is any text."""
    return "".join(c if c.isascii() and c.isalnum() else "_" for c in name)[:200]


def _save_for_mlflow(model: Model, folder: Path) -> None:
    """Saves the model in the form that `mlflow.pyfunc.load_model` opens."""
    model.save(folder / "data")
    description = mlflow.models.Model()
    loader, environment = "deepform_dagster.training.pyfunc", "python_env.yaml"
    mlflow.pyfunc.add_to_model(description, loader, data="data", python_env=environment)
    description.save(str(folder / "MLmodel"))
    needs = {"python": platform.python_version(), "dependencies": ["-r requirements.txt"]}
    (folder / environment).write_text(yaml.safe_dump(needs))
    (folder / "requirements.txt").write_text(_own_requirement())


def _own_requirement() -> str:
    """The folder, wheel or commit that this package was installed from.

    It is on no package index, so its bare name would fetch nothing or a stranger's package.
    """
    for installed in distributions(name="deepform-dagster"):
        match json.loads(installed.read_text("direct_url.json") or "{}"):
            case {"url": url, "vcs_info": {"vcs": vcs, "commit_id": commit}}:
                return f"deepform-dagster @ {vcs}+{url}@{commit}\n"
            case {"url": url}:
                return f"deepform-dagster @ {url}\n"
    return "# Install deepform-dagster from its repository.\n"
