"""The resources, which turn settings into the plain objects that the pipeline's functions take."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dagster as dg
from pydantic import Field

from deepform_dagster.lake.lake import Lake
from deepform_dagster.models.model import stored_version
from deepform_dagster.pipeline import settings
from deepform_dagster.pipeline.stage import Progress
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import Source

if TYPE_CHECKING:
    from deepform_dagster.pipeline.registry import Registry

_LOG_EVERY_SECONDS = 15


class Storage(dg.ConfigurableResource[Any]):
    """The lake and the sources. S3 is contacted only for an `s3://` address."""

    root: str = Field(description="A folder or `s3://bucket/prefix`: holds lake/ and release/.")
    default_source: str = Field(description="The source of a run whose config names none.")
    drop_folder: str = Field(description="A folder or `s3://` prefix to watch for PDFs.")
    labels_folder: str = Field(description="A folder to watch for label manifests.")
    s3: dg.ResourceDependency[Any]  # an `S3Resource`, or None for boto3's defaults

    def lake(self) -> Lake:
        return Lake.at(self.root, self._client_for(self.root))

    def source(self, name: str) -> Source:
        name = name or self.default_source
        return open_source(name, settings.home(), self._client_for(name))

    def _client_for(self, address: str) -> Any:
        return self.s3.get_client() if self.s3 and address.startswith("s3://") else None


class Models(dg.ConfigurableResource[Any]):
    """MLflow's model registry."""

    tracking_uri: str = Field(description="An MLflow server, or a `sqlite:///` file.")

    def registry(self) -> "Registry":
        return settings.open_registry(self.tracking_uri)

    def champion_folder(self) -> Path:
        return settings.champion_folder(self.tracking_uri)

    def champion_version(self) -> str:
        return stored_version(self.champion_folder())


@dg.resource(description="Reports how far a step has come in the run's log.")
def logged_progress() -> Progress:
    logged_at = 0.0

    def report(task: str, done: int, total: int) -> None:
        nonlocal logged_at
        if done == total or time.monotonic() - logged_at > _LOG_EVERY_SECONDS:
            logged_at = time.monotonic()
            dg.get_dagster_logger().info(f"{task}: {done:,} of {total:,}")

    return report


def resources_from_settings(s3: object, progress: object) -> dict[str, Any]:
    storage = Storage(
        root=settings.lake_root(),
        default_source=settings.default_source(),
        drop_folder=settings.drop_folder(),
        labels_folder=str(settings.labels_folder()),
        s3=s3,
    )
    models = Models(tracking_uri=settings.tracking_uri())
    return {"storage": storage, "models": models, "progress": progress}
