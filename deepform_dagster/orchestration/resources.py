"""Resources only build the plain objects that the pipeline's functions take."""

import time
from typing import TYPE_CHECKING, Any

import dagster as dg
from dagster_aws.s3 import S3Resource
from pydantic import Field

from deepform_dagster.lake.lake import Lake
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
    s3: S3Resource

    def lake(self) -> Lake:
        return Lake.at(self.root, self._client_for(self.root))

    def source(self, name: str) -> Source:
        return open_source(name, settings.home(), self._client_for(name))

    def _client_for(self, address: str) -> Any:
        return self.s3.get_client() if address.startswith("s3://") else None


class Models(dg.ConfigurableResource[Any]):
    """MLflow's model registry."""

    tracking_uri: str = Field(description="An MLflow server, or a `sqlite:///` file.")

    def registry(self) -> "Registry":
        from deepform_dagster.pipeline.registry import Registry

        return Registry(settings.home(), self.tracking_uri)


@dg.resource(description="Reports how far a step has come in the run's log.")
def logged_progress() -> Progress:
    logged_at = 0.0

    def report(task: str, done: int, total: int) -> None:
        nonlocal logged_at
        if done == total or time.monotonic() - logged_at > _LOG_EVERY_SECONDS:
            logged_at = time.monotonic()
            dg.get_dagster_logger().info(f"{task}: {done:,} of {total:,}")

    return report
